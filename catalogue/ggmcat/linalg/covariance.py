"""Covariance matrices: what they must satisfy, and how they are rescaled."""

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.linalg.dense import factor_in_panels
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError

SINGULAR = 1e-12
"""An eigenvalue on the correlation scale that is no larger than this counts as zero."""

VARIANCES = (1e-200, 1e200)
"""Within this range, neither a covariance nor its inverse overflows."""

_ASYMMETRY = 1e-8  # between two mirrored correlations; up to this it is put down to rounding
_NEGATIVE_ROUNDING = 1e-10  # how far below zero rounding may take an eigenvalue
_LARGEST_SPECTRUM = 2000  # past this size, an eigenvalue for a message would take seconds


def checked_covariance(
    matrix: ArrayLike, *, definite: bool, what: str = "covariance matrix"
) -> Floats:
    """An exactly symmetric copy of `matrix`, or an error that names what is wrong with it.

    Symmetry and definiteness are judged on the correlation scale, so units do not matter.
    """
    values = _square(matrix, what)
    for i, j in _first(~np.isfinite(values)):
        raise GgmcatError(f"The {what} has {_entry(values, i, j)}; every entry must be finite.")
    variances = values.diagonal()
    for i in np.flatnonzero(variances <= 0)[:1]:
        raise GgmcatError(f"The {what} has {_entry(values, i, i)}; a variance must be positive.")
    for i in np.flatnonzero((variances < VARIANCES[0]) | (variances > VARIANCES[1]))[:1]:
        raise GgmcatError(f"The {what} has {_entry(values, i, i)}; change that variable's unit.")

    with np.errstate(over="ignore"):
        symmetric, units = np.add(values, values.T, order="C"), unit_products(values)
        symmetric /= 2
        scaled = symmetric / units
        asymmetry = values - symmetric
    units *= _ASYMMETRY / 2
    kind = "positive definite" if definite else "positive semidefinite"
    for i, j in _first((np.abs(asymmetry, out=asymmetry) > units) & np.isfinite(scaled)):
        raise GgmcatError(
            f"The {what} is not symmetric: it has {_entry(values, i, j)} "
            f"but {_entry(values, j, i)}."
        )
    for i, j in _first(np.abs(scaled, out=asymmetry) > 1 + _NEGATIVE_ROUNDING):
        raise GgmcatError(
            f"The {what} is not {kind}: {_entry(values, i, j)} makes a correlation beyond ±1."
        )
    del units, asymmetry
    if not _eigenvalues_exceed(SINGULAR if definite else -_NEGATIVE_ROUNDING, scaled):
        raise GgmcatError(
            f"The {what} is not {kind}{_evidence(symmetric)}. Check its entries, and give them "
            "unrounded."
        )
    return symmetric


def is_definite(correlations: Floats) -> bool:
    """Whether no eigenvalue of a correlation matrix counts as zero."""
    return _eigenvalues_exceed(SINGULAR, correlations.copy())


def correlation(covariance: Floats) -> Floats:
    """A matrix, or each in a stack, rescaled to an exactly unit diagonal."""
    scaled, index = covariance / unit_products(covariance), np.arange(covariance.shape[-1])
    scaled[..., index, index] = 1.0
    return scaled


def unit_products(covariance: Floats) -> Floats:
    """σ_i σ_j, which turns correlations into these covariances."""
    deviations = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1))
    return deviations[..., None] * deviations[..., None, :]


def support(adjacency: Bools) -> Bools:
    """The entries that a graph specifies: its edges and the diagonal."""
    return adjacency | np.eye(adjacency.shape[-1], dtype=bool)


def _eigenvalues_exceed(floor: float, correlations: Floats) -> bool:
    """Tested by a Cholesky factor, which overwrites the matrix."""
    np.fill_diagonal(correlations, 1 - floor)
    try:
        factor_in_panels(correlations)
    except np.linalg.LinAlgError:
        return False
    return True


def _square(matrix: ArrayLike, what: str) -> Floats:
    try:
        values = np.asarray(matrix)
        if np.iscomplexobj(values):
            raise TypeError
        values = values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise GgmcatError(f"The {what} must be a square array of real numbers.") from None
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not values.size:
        raise GgmcatError(f"The {what} must be square and not empty; its shape is {values.shape}.")
    return values


def _first(faults: Bools) -> list[tuple[int, int]]:
    """The row and column of the first fault, if there is one."""
    return [divmod(int(faults.argmax()), len(faults))] if faults.any() else []


def _evidence(covariance: Floats) -> str:
    if len(covariance) > _LARGEST_SPECTRUM:
        return ""
    smallest = np.linalg.eigvalsh(correlation(covariance))[0]
    return f": as correlations, its smallest eigenvalue is {smallest:.3g}"


def _entry(values: Floats, i: int, j: int) -> str:
    return f"{values[i, j]:.12g} in row {i + 1}, column {j + 1}"
