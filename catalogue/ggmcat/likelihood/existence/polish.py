"""Refine a rough obstruction (see `certificates`) until it is exact up to rounding."""

import numpy as np

from ggmcat.likelihood.equations import conjugate_gradients
from ggmcat.likelihood.existence.certificates import Verdict, check_obstruction
from ggmcat.linalg.covariance import SINGULAR, support
from ggmcat.runtime.arrays import Bools, Floats

_MAX_STEPS = 40  # of the Gauss–Newton method
_MAX_GRADIENT_STEPS = 1000  # for one of those steps
_PATIENCE = 4
"""If this many steps do not cut the error to a quarter, there is no obstruction nearby."""


def kernel_of(S: Floats) -> Floats:
    """An orthonormal basis, as columns, of the linear relations among the variables."""
    spectrum, vectors = np.linalg.eigh(S)
    return vectors[:, spectrum <= SINGULAR]


def _range_of(S: Floats) -> Floats:
    """The complement of `kernel_of`. With few samples it is small, so projections are cheap."""
    spectrum, vectors = np.linalg.eigh(S)
    return vectors[:, spectrum > SINGULAR]


def _without(span: Floats, columns: Floats) -> Floats:
    return columns - span @ (span.T @ columns)


def obstruction_near(root: Floats, S: Floats, adjacency: Bools) -> Verdict:
    """An obstruction near root·rootᵀ, if possible without the variables that weigh little in it."""
    weights = np.linalg.norm(root, axis=1)
    heavy = weights > 1e-2 * weights.max()
    for kept in [heavy] if heavy.all() else [heavy, weights > 0]:
        block, omega = np.ix_(kept, kept), np.zeros_like(S)
        omega[block] = _polished(root[kept], _range_of(S[block]), ~support(adjacency)[block])
        if (verdict := check_obstruction(omega, S, adjacency)).exists is False:
            break
    return verdict


def _polished(root: Floats, span: Floats, missing: Bools) -> Floats:
    """Gauss–Newton steps on root, orthogonal to `span`, until root·rootᵀ is 0 where it must be."""
    root, errors = _without(span, root), [np.inf] * _PATIENCE
    for _ in range(_MAX_STEPS):
        if not root.any():
            break
        basis, weights, _ = np.linalg.svd(root / np.linalg.norm(root), full_matrices=False)
        basis, weights = basis[:, weights > 1e-9], weights[weights > 1e-9]
        root = basis * weights
        stray = missing * (root @ root.T)
        error = float(np.linalg.norm(stray))
        if error < 1e-15 or not error < errors[-_PATIENCE] / 4:
            break
        errors.append(error)
        step = _correction(basis, stray, span, missing, error / 100) / weights
        root = _without(span, root - step)
    return root @ root.T


def _correction(
    basis: Floats, stray: Floats, span: Floats, missing: Bools, damping: float
) -> Floats:
    """The small C orthogonal to `span` for which C·basisᵀ + basis·Cᵀ has the stray entries."""

    def pull_back(entries: Floats) -> Floats:
        return _without(span, entries @ basis)

    def normal(change: Floats) -> Floats:
        half = change @ basis.T
        return pull_back(missing * (half + half.T)) + damping * change

    return conjugate_gradients(normal, pull_back(stray), _MAX_GRADIENT_STEPS, 1e-8)[0]
