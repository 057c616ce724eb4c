"""Every resampler × distance × linkage on every shape, beside R and the library loop, on one core.

A replicate's stages are timed apart and added up, which covers all combinations in minutes. Needs R with
pvclust, ape and cluster. Usage: grid.py [PART OF A SHAPE'S NAME …]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from common import gram_euclidean
from pvboot.analyses.method import Method
from pvboot.base.arrays import Workspace
from pvboot.engine import Observed, Pipeline
from pvboot.engine.backends import one_blas_thread
from pvboot.engine.tasks import Task
from pvboot.loading.registry import installed
from shapes import SHAPES


def gram_cosine(x):
    gram = x @ x.T
    lengths = np.sqrt(np.diag(gram))
    return squareform(1 - gram / lengths / lengths[:, None], checks=False)


def scores(x):
    spread = x.std(axis=0, ddof=1)
    return (x - x.mean(axis=0)) / np.where(spread > 0, spread, 1)


def gappy_euclidean(x):
    present, filled = (~np.isnan(x)).astype(float), np.nan_to_num(x)
    own = (filled * filled) @ present.T
    return np.sqrt(squareform((own + own.T - 2 * filled @ filled.T) * x.shape[1] / (present @ present.T), checks=False))


def gappy_correlation(x):
    present, filled = (~np.isnan(x)).astype(float), np.nan_to_num(x)
    count, sums = present @ present.T, filled @ present.T
    spread = (filled * filled) @ present.T - sums * sums / count
    return squareform(1 - (filled @ filled.T - sums * sums.T / count) / np.sqrt(spread * spread.T), checks=False)


DISTANCES = {
    "euclidean": gram_euclidean,
    "minkowski": gram_euclidean,
    "manhattan": lambda x: pdist(x, "cityblock"),
    "maximum": lambda x: pdist(x, "chebyshev"),
    "canberra": lambda x: pdist(x, "canberra"),
    "binary": lambda x: pdist(x != 0, "jaccard"),
    "correlation": lambda x: gram_cosine(x - x.mean(axis=1, keepdims=True)),
    "abscor": lambda x: gram_cosine(x - x.mean(axis=1, keepdims=True)),
    "uncentered": gram_cosine,
    "delta": lambda x: pdist(scores(x), "cityblock"),
    "cosine-delta": lambda x: gram_cosine(scores(x)),
    "bray-curtis": lambda x: pdist(x, "braycurtis"),
    "hellinger": lambda x: gram_euclidean(np.sqrt(x)),
    "jensen-shannon": lambda x: pdist(x, "jensenshannon"),
}
WITH_GAPS = {"euclidean": gappy_euclidean, "minkowski": gappy_euclidean, "correlation": gappy_correlation}
WITH_GAPS |= {"abscor": gappy_correlation, "uncentered": lambda x: gram_cosine(x[:, ~np.isnan(x).any(axis=0)])}
LINKAGES = {name: name for name in ("average", "single", "complete", "centroid", "median")}
LINKAGES |= {"mcquitty": "weighted", "ward.D": "ward", "ward.D2": "ward", "ultrametric": "single"}
ALIASES = ("cosine", "jaccard", "ward")


def seconds(call, budget: float = 0.06) -> float:
    """The best of as many calls as fit the budget, and of at least two if they are short."""
    times = []
    while sum(times) < budget or (len(times) < 2 and sum(times) < 0.5):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def built_in(kind: str) -> list[str]:
    return [offer.name for offer in installed().offers(kind) if offer.plugin == "builtin" and offer.name not in ALIASES]


def our_stages(table, resamplers: list[str]) -> dict:
    def first_batch(resample="row", **options) -> tuple[Pipeline, Callable]:
        clades = np.arange(table.shape[0]) % 4 if resample == "intra-clade" else None
        pipeline = Method(resample=resample, clades=clades, scales=[1], **options).pipeline(table)
        return pipeline, partial(pipeline.draw, Task(0, 0, pipeline.batch_size), 0, Workspace())

    def link_and_score(pipeline, observed, batch, distances, spare):
        np.copyto(spare, distances)
        trees = pipeline.grow(batch, spare)
        observed.count(trees)
        observed.distances.correlate(trees)

    def each(pipeline, call) -> float:
        call()
        return seconds(call) / pipeline.batch_size

    times = {}
    for resample in resamplers:
        times["draw", resample] = each(*first_batch(resample))
        for distance in built_in("distance"):
            is_composition = distance in ("hellinger", "jensen-shannon", "bray-curtis")
            if not (is_composition and table.first_negative) and not (distance == "order" and table.shape[0] > 1000):
                pipeline, draw = first_batch(resample, distance=distance)
                times["distance", resample, distance] = each(pipeline, partial(pipeline.measure, draw()))
    for linkage in built_in("linkage"):
        pipeline, draw = first_batch(linkage=linkage)
        batch = draw()
        distances = pipeline.measure(batch).copy()
        call = partial(link_and_score, pipeline, Observed.of(pipeline), batch, distances, distances.copy())
        times["linkage", linkage] = each(pipeline, call)
    return times


def loop_stages(table, resamplers: list[str]) -> dict:
    """An able user drops the features that no object has."""
    rng, values = np.random.default_rng(0), table.dense[:, (table.dense != 0).any(axis=0)]
    n, p = values.shape

    def relative(x):
        return x / x.sum(axis=1, keepdims=True) if table.holds_counts else x

    shares, totals = relative(values), np.nansum(values, axis=1).astype(int)
    pooled = relative(np.array([values[clade::4].sum(axis=0) for clade in range(4)])[np.arange(n) % 4])
    draws = {
        "row": lambda: relative(values.take(rng.integers(p, size=p), axis=1)),
        "intra-chunk": lambda: relative(rng.multinomial(totals, shares)),
        "intra-clade": lambda: relative(rng.multinomial(totals, pooled)),
    }
    times = {("draw", name): seconds(draws[name]) for name in resamplers}
    for name, distance in (WITH_GAPS if table.has_missing else DISTANCES).items():
        times["distance", name] = seconds(lambda: distance(shares))  # noqa: B023
    observed = (gappy_euclidean if table.has_missing else gram_euclidean)(shares)
    for name, method in LINKAGES.items():
        times["linkage", name] = seconds(lambda: hierarchy.cophenet(hierarchy.linkage(observed, method), observed))  # noqa: B023
    return times


def r_stages(table) -> dict:
    with tempfile.NamedTemporaryFile() as file:
        table.dense.tofile(file.name)
        given = [file.name, *map(str, table.shape), "counts" if table.holds_counts else "measurements"]
        printed = subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), *given], capture_output=True, check=True)
    return {(stage, name): float(spent) for stage, name, spent in map(str.split, printed.stdout.decode().splitlines())}


def combinations(shape: str) -> pd.DataFrame:
    table = SHAPES[shape]()
    resamplers = ["row", "intra-chunk", "intra-clade"] if table.holds_counts else ["row"]
    ours, loop, in_r, rows = our_stages(table, resamplers), loop_stages(table, resamplers), r_stages(table), []
    for resample, distance, linkage in product(resamplers, built_in("distance"), built_in("linkage")):
        stages = ("draw", resample), ("distance", distance), ("linkage", linkage)
        own = [ours[stages[0]], ours.get(("distance", resample, distance), np.nan), ours[stages[2]]]
        ratios = [sum(peer.get(stage, np.nan) for stage in stages) / sum(own) for peer in (loop, in_r)]
        rows.append([shape, resample, distance, linkage, *(1e3 * part for part in own), *ratios])
    names = ["shape", "resample", "distance", "linkage", "draw ms", "distance ms", "linkage ms", "× loop", "× R"]
    return pd.DataFrame(rows, columns=names).dropna(subset="distance ms")


if __name__ == "__main__":
    with one_blas_thread():
        grid = pd.concat(combinations(name) for name in SHAPES if any(part in name for part in sys.argv[1:] or [""]))
    grid["margin"] = np.fmin(grid["× loop"] / 2, grid["× R"] / 5)
    show = {"float_format": "{:.2f}".format}
    print(grid.groupby("shape", sort=False)[["× loop", "× R"]].agg(["min", "median"]).to_string(**show))
    print(
        f"\n{(grid.margin < 1).sum()} of {grid.margin.count()} combinations that have a peer miss a target. The worst:"
    )
    worst = grid.sort_values("margin").drop_duplicates(["shape", "resample", "distance"])
    print(worst[: max(5, (worst.margin < 1.15).sum())].drop(columns="margin").to_string(index=False, **show))
    print(
        "\nNJ and DIANA, least × R:",
        grid[grid.linkage.isin(["nj", "diana"])].groupby("linkage")["× R"].min().round(1).to_dict(),
    )
