"""The constants that have a formula."""

import math

from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats


def log_complete_prior(order: int, delta: float) -> float:
    """log C(δ, I) of the complete graph on k vertices: 2^(ak) Γ_k(a), with a = (δ + k − 1)/2."""
    return math.fsum(log_row_volume(delta, edges) for edges in range(order))


def log_complete(delta: float, scales: Floats) -> Floats:
    """log C(δ, D) = log C(δ, I) − a·log det D of a complete graph, for one D or a stack."""
    order = scales.shape[-1]
    power = (delta + order - 1) / 2
    return log_complete_prior(order, delta) - power * log_dets(lower_factors(scales))


def log_row_volume(delta: float, edges: int) -> float:
    """log ∫ 2t^(δ + edges − 1) exp(−(t² + |ψ|²)/2) dt dψ, for one row of K's Cholesky factor."""
    half = (delta + edges) / 2
    return half * math.log(2) + math.lgamma(half) + edges / 2 * math.log(2 * math.pi)


def log_gamma_step(x: float) -> float:
    """log Γ(x)/Γ(x + ½), by Stirling's series where the difference would lose digits."""
    if x < 200:
        return math.lgamma(x) - math.lgamma(x + 0.5)
    return -math.log(x) / 2 + 1 / (8 * x) - 1 / (192 * x**3)


def approximate_ratio(delta: float, common_neighbours: int) -> float:
    """The usual approximation to C_G(δ, I)/C_{G+ij}(δ, I), by the common neighbours of i and j."""
    return math.exp(log_gamma_step((delta + common_neighbours) / 2)) / (2 * math.sqrt(math.pi))
