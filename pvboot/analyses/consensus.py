"""Building the majority-rule consensus of the replicates' trees."""

from dataclasses import replace

import numpy as np

from pvboot.analyses.companion import Companion
from pvboot.base.arrays import Array
from pvboot.compiled.jit import kernel
from pvboot.engine import Observed, Replicates
from pvboot.results.consensus import REPLICATES, Consensus
from pvboot.results.result import Result

NO_TREE = -1


@kernel
def _clade_hashes(merges: Array, leaves: Array, out: Array) -> None:
    """A clade's hash is the sum of its leaves' random numbers."""
    n = len(leaves)
    for k in range(len(merges)):
        for merge in range(n - 1):
            left, right = merges[k, merge, 0], merges[k, merge, 1]
            out[k, merge] = leaves[left] if left < n else out[k, left - n]
            out[k, merge] += leaves[right] if right < n else out[k, right - n]


def _leaves_below(merges: Array, merge: int) -> list[int]:
    n, leaves, waiting = len(merges) + 1, [], merges[merge].tolist()
    while waiting:
        node = waiting.pop()
        if node < n:
            leaves.append(node)
        else:
            waiting += merges[node - n].tolist()
    return sorted(leaves)


def majority(merges: Array, labels: list[str], trees: str = REPLICATES) -> Consensus:
    """The clades that over half of the trees `[tree, merge, side]` hold."""
    n, hashes = len(labels), np.empty(merges.shape[:2], np.uint64)
    _clade_hashes(merges, np.random.SeedSequence(0).generate_state(n, np.uint64), hashes)
    _, first, times = np.unique(hashes, return_index=True, return_counts=True)
    in_most = 2 * times > len(merges)
    members = [_leaves_below(merges[at // (n - 1)], at % (n - 1)) for at in first[in_most].tolist()]
    clades = sorted(zip(members, times[in_most].tolist(), strict=True), key=lambda pair: (len(pair[0]), pair[0][0]))
    parents, top = np.empty(n + len(clades) - 1, np.int64), np.arange(n)
    for node, (leaves, _) in enumerate(clades, n):
        parents[top[leaves]], top[leaves] = node, node
    return Consensus(labels, parents, np.array([count for _, count in clades]) / len(merges), trees)


class Merges(Companion):
    """Keeps which nodes each tree joins."""

    name = "merges"
    per_replicate = True

    def blank(self, observed: Observed) -> Array:
        return np.full((observed.n_edges, 2), NO_TREE, np.int32)

    def score(self, replicates: Replicates) -> Array:
        return np.nan_to_num(replicates.trees[:, :, :2], nan=NO_TREE).astype(np.int32)

    def add_to(self, result: Result, score: Array) -> Result:
        return replace(result, consensus=majority(score[score[:, 0, 0] != NO_TREE], result.labels))
