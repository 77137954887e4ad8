"""Integrate the Fourier integrand to a tolerance, on ever finer grids or lattices."""

import math

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.wishart.integration import points
from ggmcat.wishart.integration.integrand import Integrand

MAX_GRID_DIMENSION = 3
"""Beyond this many added edges, a lattice is better than a grid."""

WORK = 1e10
"""The most multiplications for one lattice size and one scale matrix: about a second."""

# The accuracies of the successive grids.
_DIGITS = (2.5, 3.5, 5, 7, 9.5, 13, 18, 26, 38, 55, 80, 120)
_SAFETY = 2  # the stated error is so many times the change from one grid to the next
_MAX_GAIN = 15  # one refinement is believed to divide the error by at most this
_WIDEST_DIGITS = 13  # grids for more digits than this are finer, but reach no further
_MAX_GRID_POINTS = 4e6
_STANDARD_ERRORS = 4.0  # of a lattice. Student's t on 7 degrees of freedom exceeds this once in 190


def laplace(integrand: Integrand) -> Floats:
    """log C_G if the integrand were Gaussian."""
    return integrand.log_factor + integrand.dimension / 2 * math.log(2 * math.pi)


def integrate(
    integrand: Integrand, tolerance: Floats | float, seed: int, work: float = WORK
) -> tuple[Floats, Floats]:
    """log C_G and its error for each scale matrix, which may each have their own tolerance.

    An error stays above its tolerance if `work` multiplications were not enough.
    """
    tolerances = np.broadcast_to(tolerance, integrand.log_factor.shape)
    if integrand.dimension <= MAX_GRID_DIMENSION:
        logs, errors = _on_grids(integrand, tolerances)
    else:
        logs, errors = _on_lattices(integrand, tolerances, seed, work)
    return integrand.log_factor + logs, errors


def _on_grids(integrand: Integrand, tolerances: Floats) -> tuple[Floats, Floats]:
    """Refine until two grids agree. The coarser one's error then bounds the finer one's."""
    dimension, delta = integrand.dimension, integrand.delta
    ladder = [d for d in _DIGITS if points.trapezoid_size(dimension, delta, d) <= _MAX_GRID_POINTS]
    # A grid often gives a digit more than it aims at, and starting too coarse costs little.
    first = np.searchsorted(ladder, -np.log10(tolerances) - 1.1).clip(max=len(ladder) - 2)
    sums, changes, errors = np.full((3, len(tolerances)), np.nan)
    for level in range(first.min(), len(ladder)):
        pending = np.flatnonzero(~(errors <= tolerances) & (first <= level))
        if len(pending):
            nodes, weights = points.trapezoid(dimension, delta, ladder[level])
            values = integrand.values(nodes, pending)
            finer = values @ weights
            change = _SAFETY * abs(sums[pending] / finer - 1)
            # Two grids may agree by chance, so the error may fall only so fast, and only so far.
            gradual = np.maximum(change, np.nan_to_num(changes[pending]) / _MAX_GAIN)
            errors[pending] = gradual + 10 ** (0.5 - min(ladder[level], 14))
            if ladder[level] > _WIDEST_DIGITS:  # the change no longer shows what lies beyond
                errors[pending] += _SAFETY * _mass_beyond(values, nodes, weights, delta) / finer
            sums[pending], changes[pending] = finer, change
    return np.log(sums), errors


def _mass_beyond(values: Floats, nodes: Floats, weights: Floats, delta: float) -> Floats:
    """What a grid leaves out, judged by the outer half of its radius.

    The tails are heaviest where the scale matrix is nearly singular. The mass beyond a radius then
    falls only as that radius to the power −(δ + 1).
    """
    radii = np.linalg.norm(nodes, axis=0)
    is_outer, ratio = radii > radii.max() / 2, 0.5 ** (delta + 1)
    return abs(values[:, is_outer]) @ weights[is_outer] * ratio / (1 - ratio)


def _on_lattices(
    integrand: Integrand, tolerances: Floats, seed: int, work: float
) -> tuple[Floats, Floats]:
    logs, errors = np.empty(len(tolerances)), np.full(len(tolerances), np.inf)
    pending, needed = np.arange(len(tolerances)), 0.0
    sizes = [n for n in points.LATTICE_SIZES if n * points.REPLICATES * integrand.cost <= work]
    for size in sizes or points.LATTICE_SIZES[:1]:
        if size < needed and size < sizes[-1]:
            continue
        shifts = points.lattices(integrand.dimension, integrand.delta, size, seed)
        sums = [np.vecdot(integrand.values(x, pending).reshape(-1, *w.shape), w) for x, w in shifts]
        means, spreads = np.hstack(sums).mean(axis=1), np.hstack(sums).std(axis=1, ddof=1)
        margins = _STANDARD_ERRORS * spreads / math.sqrt(points.REPLICATES)
        with np.errstate(all="ignore"):  # if not even the sign is known, the error is infinite
            logs[pending] = np.log(abs(means))
            errors[pending] = np.where(margins < means, -np.log1p(-margins / means), np.inf)
        pending = np.flatnonzero(errors > tolerances)
        if not len(pending):
            break
        needed = size * (errors / tolerances)[pending].min() ** (2 / 3)  # as if error ∝ size^−1.5
    return logs, errors
