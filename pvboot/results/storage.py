"""Saving and loading results. docs/result-format.md describes the file."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import pandas as pd

from pvboot.base.archive import read_archive, write_archive
from pvboot.base.files import PathLike
from pvboot.results.consensus import Consensus
from pvboot.results.cophenetic import Cophenetic
from pvboot.results.record import Record
from pvboot.results.settings import Settings
from pvboot.stats.reliability import Doubt, as_doubts

VERSION = 1
FILE_NAME = "result.pvboot"
R = TypeVar("R", bound=Record)


def _cells(column: pd.Series) -> list[float | str | None]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [cell if cell is None or isinstance(cell, int | float) else str(cell) for cell in cells]


def write_result(result: Record, path: PathLike) -> None:
    header = {
        "settings": dict(result.settings),
        "labels": result.labels,
        "made_by_length": result.made_by_length,
        "doubts": list(result.doubts.items()),
        "metadata": {str(name): _cells(column) for name, column in result.metadata.items()},
    }
    arrays = {
        "linkage": result.linkage,
        "counts": result.counts.to_numpy(),
        "replicates": result.replicates.to_numpy(),
        "cophenetic_original": result.cophenetic.original,
        "cophenetic": result.cophenetic.by_scale,
    }
    arrays |= {f"edges/{name}": column.to_numpy() for name, column in result.edges.items()}
    if result.leaf_heights is not None:
        arrays["leaf_heights"] = result.leaf_heights
    if result.affinity is not None:
        header["affinity_groups"], arrays["affinity"] = list(result.affinity), result.affinity.to_numpy()
    if result.wandering is not None:
        arrays["wandering"] = result.wandering.to_numpy()
    if result.consensus is not None:
        arrays |= {"consensus_parents": result.consensus.parents, "consensus_support": result.consensus.support}
    write_archive(path, "result", VERSION, header, arrays)


def read_result(path: PathLike, kind: type[R]) -> R:
    if Path(path).is_dir():
        path = Path(path, FILE_NAME)
    with read_archive(path, "result", VERSION) as (header, arrays):
        labels, cophenetic = header["labels"], Cophenetic(float(arrays["cophenetic_original"]), arrays["cophenetic"])
        metadata = pd.DataFrame(header["metadata"], index=labels)
        result = kind.from_counts(
            labels,
            arrays["linkage"],
            arrays["counts"],
            arrays["replicates"],
            cophenetic,
            Settings(**header["settings"]),
            metadata,
            arrays.get("leaf_heights"),
        )
        # The stored figures stand, even if a later release would fit or judge them differently.
        columns = {name.removeprefix("edges/"): array for name, array in arrays.items() if name.startswith("edges/")}
        edges = pd.DataFrame(columns, result.edges.index)
        doubts = as_doubts({edge: Doubt(text) for edge, text in header["doubts"]})
        result = replace(result, edges=edges, doubts=doubts, made_by_length=header["made_by_length"])
        if "affinity" in arrays:
            groups = pd.Index(header["affinity_groups"], name="group")
            result = replace(result, affinity=pd.DataFrame(arrays["affinity"], labels, groups))
        if "wandering" in arrays:
            result = replace(result, wandering=pd.Series(arrays["wandering"], labels, name="wandering"))
        if "consensus_parents" in arrays:
            consensus = Consensus(labels, arrays["consensus_parents"], arrays["consensus_support"])
            result = replace(result, consensus=consensus)
        return result
