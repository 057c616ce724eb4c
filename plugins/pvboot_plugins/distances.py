"""The built-in distances by name."""

from pvboot.contracts import Distance
from pvboot_plugins import metrics
from pvboot_plugins.correlation import AbsoluteCorrelation, Correlation, Uncentered
from pvboot_plugins.folded import Binary, Euclidean, Folded, Minkowski

DISTANCES: dict[str, Distance] = {
    "euclidean": Euclidean(),
    "manhattan": Folded(metrics.Manhattan(), "Σ|x − y|."),
    "maximum": Folded(metrics.Maximum(), "max |x − y|."),
    "minkowski": Minkowski(),
    "canberra": Folded(metrics.Canberra(), "Σ |x − y| / (|x| + |y|).", skips_zeros=True),
    "binary": Binary(),
    "correlation": Correlation(),
    "abscor": AbsoluteCorrelation(),
    "uncentered": Uncentered(),
}
