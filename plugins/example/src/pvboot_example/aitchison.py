import numpy as np


def aitchison(values: np.ndarray) -> np.ndarray:
    """Euclidean, on centred log ratios. A zero becomes half of the object's smallest value."""
    from scipy.spatial.distance import pdist  # here, as every run lists the distances, and few use this one

    smallest = np.where(values > 0, values, np.inf).min(axis=1, keepdims=True)
    logs = np.log(np.where(values > 0, values, smallest / 2))
    return pdist(logs - logs.mean(axis=1, keepdims=True))
