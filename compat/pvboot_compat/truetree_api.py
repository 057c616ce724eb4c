"""trueTree and varianceTest. Section 3.6 of Bass (2012) explains the arguments."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pvboot.analyses.variance import spread
from pvboot.base.files import require_writable
from pvboot.base.options import as_clades, require_share, whole_number
from pvboot.data.reading import read_labels, read_table
from pvboot.data.table import Table, as_table
from pvboot.engine import mpi
from pvboot.engine.progress import reporting
from pvboot.errors import InputError, PvbootError, PvbootWarning, file_problem, warn
from pvboot.results.cophenetic import Cophenetic
from pvboot_compat import running
from pvboot_compat.names import dotted, make_names, r_distance, r_linkage
from pvboot_compat.results import Distances, RList, as_hclust, assemble, warn_of_doubts
from pvboot_compat.streams import mersenne_twister
from pvboot_plugins.colorings import TRAILING_COLUMNS


class _Log:
    """The original's log: appended to a file, or printed."""

    def __init__(self, path: Any) -> None:
        self.path = path
        self.write()  # an unwritable log is found before the work

    def write(self, *lines: str) -> None:
        text = "".join(f"{line}\n" for line in lines)
        if self.path == "":
            print(text, end="", flush=True)
        elif self.path is not None:
            try:
                with open(self.path, "a", encoding="utf-8") as file:
                    file.write(text)
            except OSError as error:
                raise file_problem("write", self.path, error) from error

    @contextmanager
    def timing(self, what: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.write(f"{what} runtime:", f"{time.perf_counter() - began:.7g} secs")


def _cophenetic_lines(cophenetic: Cophenetic, confidence: float) -> list[str]:
    figures, tail = cophenetic.summary(confidence), (1 - confidence) / 2
    names = {"original": "Original", "n": "Number of", "min": "Minimum", "lower": f"{tail * 100:.12g}% interval"}
    names |= {"median": "Median", "upper": f"{(1 - tail) * 100:.12g}% interval", "max": "Maximum", "mean": "Mean"}
    return [
        f"{name} Cophenetic correlation {'values ' * (key == 'n')}{figures[key]:.15g}"
        for key, name in (names | {"sd": "Standard Deviation"}).items()
    ]


def _read(source: Any, transposed: bool, metadata: bool) -> Table:
    if isinstance(source, str | Path):
        objects, trailing = "rows" if transposed else "columns", TRAILING_COLUMNS if metadata else None
        return read_table(source, objects, metadata_columns=trailing, rename_header=make_names)
    return as_table(
        source
        if transposed or isinstance(source, Table)
        else source.T
        if isinstance(source, pd.DataFrame)
        else as_table(source).values.T
    )


def _new_labels(n: int, textlabs: Any, chunksize: Any, label_file: Any) -> list[str] | None:
    if (textlabs is None) != (chunksize is None):
        raise InputError("textlabs and chunksize go together: give both or neither")
    if textlabs is not None:
        texts, sizes = np.atleast_1d(textlabs), [whole_number("chunksize", size) for size in np.atleast_1d(chunksize)]
        if len(texts) != len(sizes) or sum(sizes) != n:
            raise InputError(f"chunksize needs one number for each of textlabs, adding up to the {n} chunks")
        return [f"{text}{number}" for text, size in zip(texts, sizes, strict=True) for number in range(1, size + 1)]
    if label_file is not None and len(labels := read_labels(label_file)) != n:
        raise InputError(f"{label_file} has {len(labels)} labels for {n} chunks")
    return None if label_file is None else labels


def _backend(cluster_type: Any) -> str:
    kind = str(cluster_type).upper()
    if kind not in ("SOCK", "MPI"):
        raise InputError(f"clusterType {cluster_type!r} is not supported; use 'SOCK' or 'MPI'")
    if kind == "MPI":
        try:
            mpi.worker_count(-1)
            return "mpi"
        except PvbootError as error:
            warn(f"running on this machine's cores, which gives the same numbers, because {error}")
    return "joblib"


@dotted
def trueTree(
    input_file: Any,
    outputFilename: Any = None,
    main: str | None = None,
    textlabs: Any = None,
    chunksize: Any = None,
    labelFileName: Any = None,
    distMetric: str = "euclidean",
    clustMethod: str = "average",
    use_cor: str = "pairwise.complete.obs",
    input_transposed: bool = True,
    nboot: int = 100,
    runParallel: bool = False,
    numCPUs: int = 2,
    clusterType: str = "SOCK",
    confidenceInterval: float = 0.95,
    seed: Any = None,
    cladeChunkIn: Any = None,
    storehClust: bool = False,
    storeChunks: bool = False,
    rowSample: bool = False,
    r: Any = running.DEFAULT_R,
    height: int = 800,
    width: int = 800,
    highlightFileName: Any = None,
    metadata: bool = False,
    plotOut: bool = True,
    logFileName: Any = "",
) -> RList:
    """The original trueTree. With a `seed` that R accepts (one a worker), `count` equals the original's."""
    nboot, seeds = whole_number("nboot", nboot), running.as_seeds(seed)
    require_share("confidenceInterval", confidenceInterval)
    n_workers = whole_number("numCPUs", numCPUs) if runParallel else 1
    if runParallel and running.suits_r(seeds) and len(seeds) != n_workers:
        raise InputError(f"a parallel run needs one seed for each of its {n_workers} CPUs, not {len(seeds)}")
    seeds, backend = seeds[:n_workers], _backend(clusterType) if runParallel else "serial"
    if plotOut and outputFilename is not None:
        require_writable(f"{outputFilename}.png")
        width, height = whole_number("width", width, 50), whole_number("height", height, 50)
    highlighted = None if highlightFileName is None else read_labels(highlightFileName)
    log = _Log(logFileName)

    with log.timing("Total"):
        with reporting(None) as progress:
            with log.timing("Inital"):  # so spelt in the original
                table = _read(input_file, input_transposed, metadata)
                if labels := _new_labels(table.shape[0], textlabs, chunksize, labelFileName):
                    table = Table(table.values, labels, table.features, metadata=table.metadata)
                table.require_clusterable()
                resample = "row" if rowSample else "intra-chunk" if cladeChunkIn is None else "intra-clade"
                distance, linkage = r_distance(distMetric, use_cor, table.has_missing), r_linkage(clustMethod)
                job = running.make_job(
                    table, resample, distance, linkage, seeds,
                    relative=True,
                    scales=running.r_scales(r, table.shape[1], distinct=False),
                    clades=as_clades(cladeChunkIn, table.labels) if resample == "intra-clade" else None,
                )  # fmt: skip
                job.collectors += [running.Keep("trees")] * bool(storehClust) + [running.Keep("tables")] * bool(
                    storeChunks
                )
            with log.timing("Bootstrap"):
                streams = [mersenne_twister(one) for one in (seeds * n_workers)[:n_workers]]
                totals = running.run(job, nboot, streams, backend, progress)
        with log.timing("Cophenetic analysis"):
            cophenetic = Cophenetic(job.cophenetic, totals.cophenetic)
            log.write(*_cophenetic_lines(cophenetic, confidenceInterval))

        def hclust(tree: Any) -> RList | None:
            return as_hclust(tree, table.labels, linkage.name, distance.name)

        def frame(values: Any) -> pd.DataFrame:
            return pd.DataFrame(values.T, None if rowSample else table.features, table.labels)

        def stored(name: str, convert: Any) -> list[list[Any]] | None:
            kept = name in totals.extras
            return [list(map(convert, items)) for items in running.kept_by_scale(totals, name)] if kept else None

        x = assemble("trueTree", hclust(job.tree), totals.hits, job.scales, nboot)
        x.update(storehClust=stored("trees", hclust), storeCop=list(totals.cophenetic))
        x.update(
            distance=Distances(job.distances, table.labels, distance.name), seed=seeds[0] if len(seeds) == 1 else seeds
        )
        x.update(storeChunks=stored("tables", frame), **({"metaTable": table.metadata} if metadata else {}))
        x.__dict__.update(cophenetic=(job.cophenetic, totals.cophenetic), resample=resample, highlighted=highlighted)
        warn_of_doubts(x)
        if plotOut:
            from pvboot_compat.pictures import plot_trueTree

            plot_trueTree(x, outputFilename, main=main, height=height, width=width, specialLabels=highlighted)
            # The original writes the first name and the thesis promises the second.
            names: Any = (
                [] if outputFilename is None else [f"{outputFilename}{dash}histogram.png" for dash in ("", "-")]
            )
            for name in names or [None]:
                cophenetic.plot(name, confidence=confidenceInterval)
    return x


@dotted
def varianceTest(
    input_file: Any,
    distMetric: str = "euclidean",
    clustMethod: str = "average",
    input_transposed: bool = True,
    nboot: int = 10,
    runParallel: bool = False,
    numCPUs: int = 2,
    clusterType: str = "SOCK",
    cladeChunkIn: Any = None,
    rowSample: bool = False,
    r: Any = running.DEFAULT_R,
    metadata: bool = False,
    testRuns: int = 5,
) -> RList:
    """Print and return, as `au` and `bp`, the most that any clade's value differs between runs, in points."""
    options = {name: value for name, value in locals().items() if name not in ("input_file", "testRuns")}
    table, n_runs = _read(input_file, input_transposed, metadata), whole_number("testRuns", testRuns, 2)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "AU is given as R", PvbootWarning)  # the spread says it better
        runs = [trueTree(table, plotOut=False, logFileName=None, **options).edges for _ in range(n_runs)]
    ranges = spread(runs)
    worst = RList(**{name: 100 * float(ranges[f"{name}_range"].max()) for name in ("au", "bp")})
    for name, points in worst.items():
        print(f"Greatest difference in {name.upper()} values {points:.15g}", flush=True)
    return worst
