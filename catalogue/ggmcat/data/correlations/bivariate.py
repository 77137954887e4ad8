"""The cells that thresholds cut from a standard bivariate normal, for many pairs at once.

The derivative of the distribution function in ρ is the density, so the function is an integral
from ρ = 0, which is smooth in the angle arcsin ρ. See Genz (2004), "Numerical computation of
rectangular bivariate and trivariate normal and t probabilities".
"""

from functools import cache

import numpy as np
from scipy.special import ndtr

from ggmcat.runtime.arrays import Floats

FAR = 9.0
"""A threshold that stands for infinity: the tail beyond it is 10⁻¹⁹."""
LARGEST_CORRELATION = 0.999

# Up to each |ρ|, so many Gauss–Legendre nodes give about 14 decimals.
_NODES = {0.3: 6, 0.75: 12, 0.925: 20, 1.0: 48}


def cell_probabilities(rho: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The probability of each cell, and its derivative in ρ, both as pairs × levels × levels.

    `first` and `second` hold a row of increasing thresholds for each ρ, from −FAR to FAR.
    """
    nodes, weights = _rule(next(count for most, count in _NODES.items() if max(abs(rho)) <= most))
    angles = np.arcsin(rho)[:, None]
    sines = np.column_stack([np.sin(angles * nodes), rho])  # the last column gives the density
    h, k = first[:, 1:-1, None], second[:, None, 1:-1]
    corners = np.stack([h * k, -(h * h + k * k) / 2], axis=-1).reshape(len(rho), -1, 2)
    factors = np.stack([sines, np.ones_like(sines)], axis=1) / (1 - sines * sines)[:, None]
    heights = corners @ factors
    np.exp(heights, out=heights)

    # At each corner: what ρ adds to the distribution function, and the density. Both are 0 at ±FAR.
    at_corners = np.zeros((2, len(rho), first.shape[1], second.shape[1]))
    inner = at_corners[:, :, 1:-1, 1:-1]
    inner[0] = (heights[..., :-1] @ weights * angles).reshape(inner.shape[1:])
    inner[1] = (heights[..., -1] / np.sqrt(1 - rho * rho)[:, None]).reshape(inner.shape[1:])
    added, derivatives = np.diff(np.diff(at_corners, axis=2), axis=3) / (2 * np.pi)
    return np.diff(ndtr(first))[:, :, None] * np.diff(ndtr(second))[:, None] + added, derivatives


@cache
def _rule(count: int) -> tuple[Floats, Floats]:
    """Gauss–Legendre nodes and weights on the interval from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2
