"""trueTree and varianceTest. Section 3.6 of Bass (2012) explains the arguments."""

import os
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from pvboot.base.arrays import Array
from pvboot.base.files import PathLike, require_writable, resolved
from pvboot.base.options import ByLabel, as_clades, require_share, whole_number
from pvboot.data.reading import read_labels, read_table
from pvboot.data.table import Table, TableLike, as_table
from pvboot.engine import reporting, worker_count
from pvboot.errors import InputError, PvbootError, PvbootWarning, file_problem, warn
from pvboot.results.cophenetic import Cophenetic
from pvboot.stats.spread import spread
from pvboot_compat import running
from pvboot_compat.names import dotted, make_names, r_distance, r_linkage
from pvboot_compat.results import Distances, Provenance, RList, as_hclust, assemble, warn_of_doubts
from pvboot_compat.streams import USUAL, Kinds, seeded
from pvboot_plugins.colorings import TRAILING_COLUMNS


class _Log:
    """The original's log: appended to a file, or printed."""

    def __init__(self, path: PathLike | None) -> None:
        self.path = path
        self.write()  # an unwritable log is found before the work

    def write(self, *lines: str) -> None:
        text = "".join(f"{line}\n" for line in lines)
        if self.path == "":
            print(text, end="", flush=True)
        elif self.path is not None:
            try:
                with open(resolved(self.path), "a", encoding="utf-8") as file:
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
        f"{name} Cophenetic correlation {'values ' if key == 'n' else ''}{figures[key]:.15g}"
        for key, name in (names | {"sd": "Standard Deviation"}).items()
    ]


def _read(source: PathLike | TableLike, transposed: bool, metadata: bool) -> Table:
    if isinstance(source, str | os.PathLike):
        objects, trailing = "rows" if transposed else "columns", TRAILING_COLUMNS if metadata else None
        return read_table(source, objects, metadata_columns=trailing, rename_header=make_names)
    if transposed or isinstance(source, Table):
        return as_table(source)
    return as_table(source.T if isinstance(source, pd.DataFrame) else as_table(source).values.T)


def _new_labels(
    n: int, textlabs: str | Sequence[str] | None, chunksize: int | Sequence[int] | None, label_file: PathLike | None
) -> list[str] | None:
    if (textlabs is None) != (chunksize is None):
        raise InputError("textlabs and chunksize go together: give both or neither")
    if textlabs is not None and chunksize is not None:
        texts, sizes = np.atleast_1d(textlabs), [whole_number("chunksize", size) for size in np.atleast_1d(chunksize)]
        if len(texts) != len(sizes) or sum(sizes) != n:
            raise InputError(f"chunksize needs one number for each of textlabs, adding up to the {n} chunks")
        return [f"{text}{number}" for text, size in zip(texts, sizes, strict=True) for number in range(1, size + 1)]
    if label_file is None:
        return None
    labels = read_labels(label_file)
    if len(labels) != n:
        raise InputError(f"{label_file} has {len(labels)} labels for {n} chunks")
    return labels


def _backend(cluster_type: str) -> str:
    kind = str(cluster_type).upper()
    if kind not in ("SOCK", "MPI"):
        raise InputError(f"clusterType {cluster_type!r} is not supported; use 'SOCK' or 'MPI'")
    if kind == "MPI":
        try:
            worker_count("mpi", -1)
            return "mpi"
        except PvbootError as error:
            warn(f"running on this machine's cores, which gives the same numbers, because {error}")
    return "joblib"


def _plot_histogram(cophenetic: Cophenetic, stem: PathLike | None, confidence: float) -> None:
    if stem is None:
        cophenetic.plot(confidence=confidence)
        return
    # The original writes the first name and the thesis promises the second.
    for name in f"{stem}histogram.png", f"{stem}-histogram.png":
        cophenetic.plot(name, confidence=confidence)


@dotted
def trueTree(
    input_file: PathLike | TableLike,
    outputFilename: PathLike | None = None,
    main: str | None = None,
    textlabs: str | Sequence[str] | None = None,
    chunksize: int | Sequence[int] | None = None,
    labelFileName: PathLike | None = None,
    distMetric: str = "euclidean",
    clustMethod: str = "average",
    use_cor: str = "pairwise.complete.obs",
    input_transposed: bool = True,
    nboot: int = 100,
    runParallel: bool = False,
    numCPUs: int = 2,
    clusterType: str = "SOCK",
    confidenceInterval: float = 0.95,
    seed: running.Seeds = None,
    cladeChunkIn: ByLabel | None = None,
    storehClust: bool = False,
    storeChunks: bool = False,
    rowSample: bool = False,
    r: Iterable[float] = running.DEFAULT_R,
    height: int = 800,
    width: int = 800,
    highlightFileName: PathLike | None = None,
    metadata: bool = False,
    plotOut: bool = True,
    logFileName: PathLike | None = "",
    *,
    rng_kind: str = USUAL.rng_kind,
    sample_kind: str = USUAL.sample_kind,
    binom_kind: str = USUAL.binom_kind,
) -> RList:
    """The original's list. With a `seed` that R accepts (one a worker), its `count` equals the original's.

    The three kinds are those of R's RNGkind().
    """
    kinds = Kinds(rng_kind, sample_kind, binom_kind)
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
                by_tokens = "intra-chunk" if cladeChunkIn is None else "intra-clade"
                resample = "row" if rowSample else by_tokens
                distance, linkage = r_distance(distMetric, use_cor, table.has_missing), r_linkage(clustMethod)
                scales = running.r_scales(r, table.shape[1], distinct=False)
                clades = None if rowSample or cladeChunkIn is None else as_clades(cladeChunkIn, table.labels)
                call = running.Call(table, distance, linkage, scales, relative=True, clades=clades)
                pipeline = call.pipeline(resample, seeds)
            with log.timing("Bootstrap"):
                streams = [seeded(one, kinds) for one in (seeds * n_workers)[:n_workers]]
                keep = [what for what, asked in ((running.TREES, storehClust), (running.TABLES, storeChunks)) if asked]
                run = running.run(pipeline, nboot, streams, backend, progress, keep)
        with log.timing("Cophenetic analysis"):
            log.write(*_cophenetic_lines(run.cophenetic, confidenceInterval))

        def hclust(tree: Array) -> RList | None:
            return as_hclust(tree, table.labels, linkage.name, distance.name)

        def frame(values: Array) -> pd.DataFrame:
            return pd.DataFrame(values.T, None if rowSample else table.features, table.labels)

        x = assemble("trueTree", hclust(run.observed.linkage), run.hits, scales, nboot)
        x.storehClust = [list(map(hclust, trees)) for trees in run.totals[running.TREES]] if storehClust else None
        x.storeCop = list(run.cophenetic.by_scale)
        x.distance = Distances(run.observed.distances.values, table.labels, distance.name)
        x.seed = seeds[0] if len(seeds) == 1 else seeds
        x.storeChunks = [list(map(frame, tables)) for tables in run.totals[running.TABLES]] if storeChunks else None
        if metadata:
            x.metaTable = table.metadata
        x.provenance = Provenance(run.cophenetic, resample, highlighted, run.streams)
        warn_of_doubts(x)
        if plotOut:
            from pvboot_compat.pictures import plot_trueTree

            plot_trueTree(x, outputFilename, main=main, height=height, width=width, specialLabels=highlighted)
            _plot_histogram(run.cophenetic, outputFilename, confidenceInterval)
    return x


@dotted
def varianceTest(
    input_file: PathLike | TableLike,
    distMetric: str = "euclidean",
    clustMethod: str = "average",
    input_transposed: bool = True,
    nboot: int = 10,
    runParallel: bool = False,
    numCPUs: int = 2,
    clusterType: str = "SOCK",
    cladeChunkIn: ByLabel | None = None,
    rowSample: bool = False,
    r: Iterable[float] = running.DEFAULT_R,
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
