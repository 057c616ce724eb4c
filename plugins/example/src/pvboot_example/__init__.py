"""The hooks. They import inside, so that `pvboot --help` stays instant."""

from typing import Any

from pvboot import hookimpl


@hookimpl
def pvboot_colorings() -> dict[str, Any]:
    from pvboot_example.lineage import by_lineage

    return {"lineage": by_lineage}


@hookimpl
def pvboot_distances() -> dict[str, Any]:
    from pvboot_example.aitchison import aitchison

    return {"aitchison": aitchison}
