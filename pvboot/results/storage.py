"""Saving and loading results. docs/result-format.md describes the file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pvboot.base.archive import read_archive, write_archive
from pvboot.base.files import PathLike
from pvboot.results.consensus import Consensus
from pvboot.results.result import Result

VERSION = 1
FILE_NAME = "result.pvboot"


def _cells(column: pd.Series) -> list[Any]:
    cells = column.astype(object).where(column.notna(), None).tolist()
    return [cell if cell is None or isinstance(cell, int | float) else str(cell) for cell in cells]


def save(result: Result, path: PathLike) -> None:
    header = {
        "settings": result.settings,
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


def load(path: PathLike) -> Result:
    """Read a saved result, or the one in a run's output folder."""
    if Path(path).is_dir():
        path = Path(path, FILE_NAME)
    with read_archive(path, "result", VERSION) as (header, arrays):
        labels, cophenetic = header["labels"], (float(arrays["cophenetic_original"]), arrays["cophenetic"])
        metadata = pd.DataFrame(header["metadata"], index=labels)
        result = Result.from_counts(
            labels,
            arrays["linkage"],
            arrays["counts"],
            arrays["replicates"],
            cophenetic,
            header["settings"],
            metadata,
            arrays.get("leaf_heights"),
        )
        # The stored figures stand, even if a later release would fit or judge them differently.
        columns = {name.removeprefix("edges/"): array for name, array in arrays.items() if name.startswith("edges/")}
        edges = pd.DataFrame(columns, result.edges.index)
        doubts = pd.Series(dict(header["doubts"]), edges.index, result.doubts.dtype, "doubt")[~edges["reliable"]]
        parts: dict[str, Any] = {"edges": edges, "doubts": doubts, "made_by_length": header["made_by_length"]}
        if "affinity" in arrays:
            parts["affinity"] = pd.DataFrame(
                arrays["affinity"], labels, pd.Index(header["affinity_groups"], name="group")
            )
        if "wandering" in arrays:
            parts["wandering"] = pd.Series(arrays["wandering"], labels, name="wandering")
        if "consensus_parents" in arrays:
            parts["consensus"] = Consensus(labels, arrays["consensus_parents"], arrays["consensus_support"])
        return replace(result, **parts)
