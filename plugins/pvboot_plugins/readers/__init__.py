"""Readers for the formats that declare their own layout."""

from pvboot.formats import Reader
from pvboot_plugins.readers.counted import CountedSparse, CountedText

READERS: dict[str, Reader] = {"counts": CountedText(), "sparse-counts": CountedSparse()}
