import numpy as np
from scipy.spatial.distance import pdist


def aitchison(values: np.ndarray) -> np.ndarray:
    """Euclidean, on centred log ratios. A zero becomes half of the object's smallest value."""
    smallest = np.where(values > 0, values, np.inf).min(axis=1, keepdims=True)
    logs = np.log(np.where(values > 0, values, smallest / 2))
    return pdist(logs - logs.mean(axis=1, keepdims=True))
