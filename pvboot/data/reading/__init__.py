"""Reading tables, and the files that go with them, as people save them."""

from pvboot.data.reading.side_files import read_labels, read_mapping, read_metadata
from pvboot.data.reading.tables import read_table

__all__ = ["read_labels", "read_mapping", "read_metadata", "read_table"]
