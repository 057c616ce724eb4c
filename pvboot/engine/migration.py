"""Checkpoints of earlier formats, brought to the present one."""

import numpy as np

from pvboot.base.arrays import Array


def from_version_1(arrays: dict[str, Array], scales: list[float]) -> dict[str, Array]:
    """Version 1 gave each analysis its own layout, and kept the consensus's trees in no order."""
    moved = {"linkage": arrays["linkage"], "done": arrays["done"]}
    moved |= {"scores/counts": arrays["counts"].T, "scores/cophenetic": arrays["cophenetic"]}
    n, nboot = len(arrays["linkage"]) + 1, arrays["done"].shape[1]
    if "sums/affinity" in arrays:
        moved["scores/affinity"] = arrays["sums/affinity"]
    if "sums/moves" in arrays:
        moved["scores/transfer"] = np.stack([np.append(arrays["sums/moves"], 0), arrays["sums/moved"]])
    if "rows/merges" in arrays:
        places = np.flatnonzero(arrays["done"][scales.index(1)])[: len(arrays["rows/merges"])]
        moved["scores/merges"] = np.full((nboot, n - 1, 2), -1, np.int32)
        moved["scores/merges"][places] = arrays["rows/merges"]
    return moved
