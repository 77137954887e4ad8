"""Importance sampling of the Cholesky factor Φ of K = ΦᵀΦ.

Φ is upper triangular. Its entries on the diagonal and the edges are free, and K's zeros fix the
rest: φ_ij = −Σ_{k<i} φ_ki φ_kj / φ_ii.

Atay-Kayis and Massam (2005), A Monte Carlo method for computing the marginal likelihood in
nondecomposable Gaussian graphical models.
"""

import math

import numpy as np

from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.wishart.closed_forms import log_row_volume

_ENTRIES = 1 << 21  # of Φ, held at once over all draws


def log_estimate(
    adjacency: Bools, delta: float, scale: Floats, draws: int, rng: np.random.Generator
) -> float:
    """The estimate of log C_G as published: in the given vertex order, from D as it is.

    With D⁻¹ = TᵀT, the free entries of Ψ = ΦT⁻¹ are drawn as if the others did not exist.
    """
    order = len(scale)
    root = lower_factors(np.linalg.inv(scale)).T
    later, degrees = np.triu(adjacency).sum(axis=1), adjacency.sum(axis=1)
    log_volume = sum(log_row_volume(delta, count) for count in later.tolist())
    log_volume += (delta + degrees) @ np.log(root.diagonal())
    batch, total = max(1, _ENTRIES // order**2), -math.inf
    for start in range(0, draws, batch):
        count = min(batch, draws - start)
        phi, psi = np.zeros((order, order, count)), np.empty((order, count))
        penalty = np.zeros(count)
        with np.errstate(all="ignore"):
            for i in range(order):
                psi[i] = np.sqrt(rng.chisquare(delta + later[i], count))
                phi[i, i] = psi[i] * root[i, i]
                for j in range(i + 1, order):
                    known = root[i:j, j] @ psi[i:j]
                    if adjacency[i, j]:
                        psi[j] = rng.standard_normal(count)
                        phi[i, j] = known + psi[j] * root[j, j]
                    else:
                        phi[i, j] = -(phi[:i, i] * phi[:i, j]).sum(axis=0) / phi[i, i]
                        psi[j] = (phi[i, j] - known) / root[j, j]
                        penalty += psi[j] ** 2 / 2
        # A draw whose fixed entries overflowed has weight 0.
        total = np.logaddexp.reduce(-penalty[np.isfinite(penalty)], initial=total)
    return float(log_volume + total - math.log(draws))
