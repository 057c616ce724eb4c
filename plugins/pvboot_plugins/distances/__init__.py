"""The built-in distances by name."""

from pvboot.contracts import Distance
from pvboot_plugins.distances import metrics
from pvboot_plugins.distances.correlation import AbsoluteCorrelation, Correlation, Uncentered
from pvboot_plugins.distances.ecology import OnShares
from pvboot_plugins.distances.folded import Binary, Euclidean, Folded, Minkowski
from pvboot_plugins.distances.order import OrderDistance
from pvboot_plugins.distances.stylometry import CosineDelta, Delta

DISTANCES: dict[str, Distance] = {
    "euclidean": Euclidean(),
    "manhattan": Folded(metrics.Manhattan(), "Σ|x − y|."),
    "maximum": Folded(metrics.Maximum(), "max |x − y|."),
    "minkowski": Minkowski(),
    "canberra": Folded(metrics.Canberra(), "Σ |x − y| / (|x| + |y|).", always_counts=True),
    "binary": Binary(),
    "correlation": Correlation(),
    "abscor": AbsoluteCorrelation(),
    "uncentered": Uncentered(),
    "cosine": Uncentered(),
    "delta": Delta(),
    "cosine-delta": CosineDelta(),
    "bray-curtis": Folded(metrics.BrayCurtis(), "Σ|x − y| / Σ(x + y).", always_counts=True),
    "jaccard": Binary(),
    "hellinger": OnShares(metrics.Euclidean(), "Euclidean, on the square roots of the shares.", rooted=True),
    "jensen-shannon": OnShares(metrics.JensenShannon(), "The root of the Jensen–Shannon divergence, in nats."),
    "order": OrderDistance(),
}
