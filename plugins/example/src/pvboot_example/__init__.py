"""The hooks. They import inside, so that `pvboot --help` stays instant."""

from pvboot import hookimpl


@hookimpl
def pvboot_colorings() -> dict[str, object]:
    from pvboot_example.lineage import by_lineage

    return {"lineage": by_lineage}


@hookimpl
def pvboot_distances() -> dict[str, object]:
    from pvboot_example.aitchison import aitchison
    from pvboot_example.unifrac import UniFrac

    return {"aitchison": aitchison, "unifrac": UniFrac()}
