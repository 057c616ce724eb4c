"""The Python end of trueTree.r: reads one call from a folder, makes it, and leaves the answer there."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pvboot.cli import prepare_process
from pvboot.engine import watched
from pvboot.errors import PvbootError
from pvboot_compat import rds
from pvboot_compat.results import RList
from pvboot_compat.truetree_api import trueTree, varianceTest
from pvboot_plugins.colorings import kingdom


def _true_tree(**arguments: Any) -> dict[str, Any]:
    x = trueTree(**arguments)
    colors = list(kingdom(x.hclust.labels, x.metaTable)) if "metaTable" in x else None
    original = x.provenance.cophenetic and x.provenance.cophenetic.original
    return {"x": x, "colors": colors, "original": original, "highlighted": x.provenance.highlighted}


def _plot(x: dict[str, Any], **arguments: Any) -> None:
    from pvboot_compat.pictures import plot_trueTree

    index = pd.RangeIndex(1, len(x["hclust"]["height"]) + 1)
    frames = {name: pd.DataFrame(x[name], index) for name in ("edges", "count")}
    if x["metaTable"]:
        frames["metaTable"] = pd.DataFrame(x["metaTable"])
    numbers = {name: np.atleast_1d(x[name]) for name in ("r", "nboot")}
    plot_trueTree(RList("trueTree", hclust=RList("hclust", **x["hclust"]), **frames, **numbers), **arguments)


def main(folder: Path) -> None:
    prepare_process()
    watched.set(True)  # R's console is seldom a terminal
    call = json.loads((folder / "call.json").read_text())
    function: Any = {"trueTree": _true_tree, "varianceTest": varianceTest, "plot": _plot}[call["name"]]
    answer: dict[str, Any] = {}
    with warnings.catch_warnings(record=True) as caught:
        try:
            answer["value"] = function(**call["arguments"])
        except (PvbootError, MemoryError) as error:
            answer["error"] = str(error) or "out of memory"
        except Exception as error:
            answer["error"] = f"{type(error).__name__}: {error}"
    answer["warnings"] = [str(warning.message) for warning in caught]
    (folder / "answer.rds").write_bytes(rds.serialize(answer))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(130)
