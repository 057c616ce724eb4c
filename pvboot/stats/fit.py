"""The multiscale fit: from how often a clade appears at each scale to AU, BP and SI.

z = −Φ⁻¹(frequency) is fitted to v·√r + c/√r by weighted least squares (Shimodaira, 2004). Then
AU = Φ(c − v), BP = Φ(−v − c) and SI = 1 − Φ(v − c)/Φ(−c), with standard errors by the delta method.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from pvboot.base.arrays import Array

COLUMNS = ("au", "bp", "si", "se_au", "se_bp", "se_si", "v", "c", "pchi")


@dataclass(frozen=True)
class FitRule:
    """Scales whose frequency is within `margin` of 0 or 1 are left out, and `least_scales` must remain."""

    margin: float
    least_scales: int

    def uses(self, frequency: Array) -> Array:
        return (frequency > self.margin) & (frequency < 1 - self.margin)


PVCLUST_RULE = FitRule(margin=0.001, least_scales=3)


@dataclass(frozen=True)
class Fit:
    """One value an edge, or one an edge and scale. An edge that is not `fitted` has AU, BP and SI of 0 or 1."""

    columns: dict[str, Array]
    fitted: Array
    used: Array
    z: Array
    rss: Array
    se_au_z: Array
    """The standard error of c − v, which unlike AU's own does not vanish as AU nears 0 or 1."""


def _density(z: Array) -> Array:
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)


@np.errstate(invalid="ignore", divide="ignore")
def fit_curves(frequency: Array, scales: Array, replicates: Array, rule: FitRule = PVCLUST_RULE) -> Fit:
    """Fit `frequency[edge, scale]`, which rests on `replicates[scale]` replicates. NaN is left out."""
    used = rule.uses(frequency)
    fitted = used.sum(axis=1) >= rule.least_scales
    usable = np.where(used, frequency, 0.5)
    z = -ndtri(usable)
    weights = used * _density(z) ** 2 * replicates / (usable * (1 - usable))

    root = np.sqrt(scales)
    vv, vc, cc = weights @ scales, weights.sum(axis=1), weights @ (1 / scales)
    determinant = vv * cc - vc * vc
    fitted &= determinant > 1e-12 * vv * cc  # repeated scales alone cannot separate v from c
    along_v, along_c = (weights * z) @ root, (weights * z) @ (1 / root)
    v, c = (cc * along_v - vc * along_c) / determinant, (vv * along_c - vc * along_v) / determinant

    def standard_error(by_v: Array | float, by_c: Array | float) -> Array:
        return np.sqrt((by_v * by_v * cc - 2 * by_v * by_c * vc + by_c * by_c * vv) / determinant)

    rss = (weights * (z - np.outer(v, root) - np.outer(c, 1 / root)) ** 2).sum(axis=1)
    freedom = used.sum(axis=1) - 2
    selected, missed = ndtr(-c), ndtr(v - c)
    si = np.clip(1 - missed / selected, 0, 1)
    slope = _density(v - c) / selected
    se_si = standard_error(-slope, slope - missed * _density(c) / selected**2)
    columns = {
        "au": ndtr(c - v),
        "bp": ndtr(-v - c),
        "si": si,
        "se_au": _density(v - c) * standard_error(1, -1),
        "se_bp": _density(v + c) * standard_error(1, 1),
        "se_si": np.where((si > 0) & (si < 1), se_si, 0),
        "v": v,
        "c": c,
        "pchi": np.where(freedom > 0, chdtrc(freedom, rss), 1),
    }
    mostly = np.nansum(frequency, axis=1) / np.isfinite(frequency).sum(axis=1) >= 0.5
    for name, values in columns.items():
        columns[name] = np.where(fitted, values, mostly if name in ("au", "bp", "si") else 0.0)
    return Fit(columns, fitted, used, z, np.where(fitted, rss, 0), np.where(fitted, standard_error(1, -1), 0))
