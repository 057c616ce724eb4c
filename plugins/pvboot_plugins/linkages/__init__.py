"""The linkages of R's hclust, and tree builders of other kinds."""

import numpy as np

from pvboot.base.arrays import Array, object_count
from pvboot.contracts import Linkage
from pvboot_plugins.linkages.kernels import agglomerate as kernels
from pvboot_plugins.linkages.kernels import builders


class LanceWilliams(Linkage):
    """Updates the distances as given: unlike SciPy, `ward`, `centroid` and `median` do not square them."""

    releases_gil = True

    def __init__(self, method: int, summary: str) -> None:
        self.method, self.__doc__ = method, summary

    def _run(self, distances: Array, margins: Array, *, eager: bool = False) -> Array:
        trees = np.empty((len(distances), object_count(distances.shape[1]) - 1, 4))
        kernels.agglomerate(distances.reshape(-1), self.method, eager, trees, margins)
        return trees

    def __call__(self, condensed: Array) -> Array:
        distances = np.array(condensed, float, ndmin=2)
        trees, margins = self.link_with_margins(distances)
        if margins[0] == 0:
            distances[0] = condensed
            trees = self._run(distances, np.empty(0), eager=True)
        return trees[0]

    def link(self, distances: Array) -> Array:
        return self._run(distances, np.empty(0))

    def link_with_margins(self, distances: Array) -> tuple[Array, Array]:
        """Also says, for each tree, by how little its closest merge was decided."""
        margins = np.empty(len(distances))
        return self._run(distances, margins), margins


class Builder(Linkage):
    """A kernel that fills in the trees of a batch."""

    releases_gil = True

    def __init__(self, kernel_name: str, summary: str, *, unrooted: bool = False) -> None:
        self.kernel_name, self.__doc__, self.unrooted = kernel_name, summary, unrooted

    def __call__(self, condensed: Array) -> Array:
        return self.link(np.array(condensed, float, ndmin=2))[0]

    def link(self, distances: Array) -> Array:
        trees = np.empty((len(distances), object_count(distances.shape[1]) - 1, self.columns))
        getattr(builders, self.kernel_name)(distances, trees)
        return trees


class NearestUltrametric(Builder):
    def __init__(self) -> None:
        super().__init__("lift_to_nearest", "The ultrametric with the least largest error; single linkage's clades.")

    def link(self, distances: Array) -> Array:
        trees = LINKAGES["single"].link(distances.copy())
        builders.lift_to_nearest(distances, trees)
        return trees


LINKAGES: dict[str, Linkage] = {
    "average": LanceWilliams(kernels.AVERAGE, "Mean distance between the members (UPGMA)."),
    "single": LanceWilliams(kernels.SINGLE, "Distance between the nearest members."),
    "complete": LanceWilliams(kernels.COMPLETE, "Distance between the farthest members."),
    "mcquitty": LanceWilliams(kernels.MCQUITTY, "Mean of the two parts' distances; SciPy's weighted."),
    "ward": LanceWilliams(kernels.WARD, "The same as ward.D, as in R."),
    "ward.D": LanceWilliams(kernels.WARD, "Ward's update on the distances as given."),
    "ward.D2": LanceWilliams(kernels.WARD_SQUARED, "Ward's update on squared distances; SciPy's ward."),
    "centroid": LanceWilliams(kernels.CENTROID, "Centroid update on the distances as given."),
    "median": LanceWilliams(kernels.MEDIAN, "Median update on the distances as given."),
    "nj": Builder("neighbor_joining", "Neighbor-joining, midpoint-rooted; support is for splits.", unrooted=True),
    "diana": Builder("divide", "Top-down division by splinter groups."),
    "incremental": Builder("insert_in_turn", "Inserts the objects one by one, in the table's order."),
    "ultrametric": NearestUltrametric(),
}
