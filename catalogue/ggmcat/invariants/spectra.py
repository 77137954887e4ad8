"""Invariants from eigenvalues, for a batch of graphs.

LAPACK takes several microseconds for each small matrix. Here each step of its usual method, a
reduction to tridiagonal form and then bisection, is instead vectorised across the batch.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

DECIMALS = 12
"""Eigenvalues are rounded to this many places, so that one that is an integer is exactly that."""

_BISECTIONS = 52  # one for each bit of a float
_SLICE = 512  # graphs at a time, so that their matrices stay in the processor's cache


class Spectra(NamedTuple):
    spectral_radius: Floats
    algebraic_connectivity: Floats
    spanning_trees: Ints


def spectra(neighbours: Ints) -> Spectra:
    order, vertices = len(neighbours), np.arange(len(neighbours))
    parts = []
    for start in range(0, neighbours.shape[1], _SLICE):
        edges = neighbours[:, None, start : start + _SLICE] >> vertices[:, None].astype("i2") & 1
        matrices = np.concatenate([-edges, 1 - edges], axis=2, dtype=float)
        degrees = edges.sum(axis=1)
        matrices[vertices, vertices] = np.hstack([np.full_like(degrees, order), degrees + 1])
        # These are order·I − A, and the Laplacian plus a matrix of ones. Adding the ones turns
        # the Laplacian's first eigenvalue, 0, into `order`, which none of the others exceeds.
        least, determinants = _least_eigenvalues_and_determinants(matrices)
        parts.append([*least.reshape(2, -1), determinants.reshape(2, -1)[1]])
    below_order, connectivity, determinants = np.hstack(parts)
    trees = np.rint(determinants / order**2).astype(np.int64)  # Kirchhoff's theorem
    return Spectra((order - below_order).round(DECIMALS), connectivity.round(DECIMALS), trees)


def _least_eigenvalues_and_determinants(matrices: Floats) -> tuple[Floats, Floats]:
    """For semidefinite matrices along the last axis, with least eigenvalues up to their order."""
    order, _, count = matrices.shape
    squares, v, w = np.zeros((3, order, count))
    _tridiagonalise(matrices, squares, v, w, np.empty(count))
    diagonal, least = matrices.diagonal().T.copy(), np.zeros(count)
    _bisect(diagonal, squares, least, np.empty(count))
    before, determinants = np.zeros(count), np.ones(count)
    for entry, square in zip(diagonal, squares, strict=True):
        before, determinants = determinants, entry * determinants - square * before
    return least, determinants


@jit(allocates=False)
def _tridiagonalise(matrices: Floats, squares: Floats, v: Floats, w: Floats, dot: Floats) -> None:
    """Householder's reflections in vectors v, from the last row up, using the lower triangles.

    The diagonals stay in place, and `squares[i]` becomes the square of the entry left of place i.
    """
    order, _, count = matrices.shape
    for row in range(order - 1, 0, -1):
        for i in range(row):
            for g in range(count):
                v[i, g], w[i, g] = matrices[row, i, g], 0.0
                squares[row, g] += v[i, g] ** 2
        for g in range(count):
            v[row - 1, g] += np.copysign(np.sqrt(squares[row, g]), v[row - 1, g])
            # Row `row` of v is free to hold 2 / |v|². A row of mere rounding is left alone.
            half = np.sqrt(squares[row, g]) * abs(v[row - 1, g])
            v[row, g], dot[g] = 1 / half if half > 1e-100 else 0.0, 0.0
        for i in range(row):
            for j in range(row):
                high, low = max(i, j), min(i, j)
                for g in range(count):
                    w[i, g] += matrices[high, low, g] * v[j, g] * v[row, g]
            for g in range(count):
                dot[g] += w[i, g] * v[i, g] * v[row, g] / 2
        for i in range(row):
            for g in range(count):
                w[i, g] -= dot[g] * v[i, g]
            for j in range(i + 1):
                for g in range(count):
                    matrices[i, j, g] -= v[i, g] * w[j, g] + w[i, g] * v[j, g]


@jit(allocates=False)
def _bisect(diagonal: Floats, squares: Floats, least: Floats, pivots: Floats) -> None:
    """x is below the least eigenvalue of T exactly when all pivots of T − xI are positive."""
    order, count = diagonal.shape
    for halvings in range(1, _BISECTIONS):
        step = order * 0.5**halvings
        for g in range(count):
            pivots[g] = 1.0
        for i in range(order):
            for g in range(count):
                pivot = diagonal[i, g] - (least[g] + step) - squares[i, g] / pivots[g]
                pivots[g] = pivot if pivots[g] > 0 else 0.0
        for g in range(count):
            least[g] += step if pivots[g] > 0 else 0.0
