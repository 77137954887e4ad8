"""Cholesky factors and log determinants through LAPACK, for callers in Python."""

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.runtime.arrays import Floats

_PANEL = 256  # columns of a large matrix in one call to LAPACK, which cannot hear Ctrl-C


def lower_factors(matrices: ArrayLike) -> Floats:
    """The Cholesky factor L of one matrix, or of each in a stack; LinAlgError if there is none."""
    return np.asarray(np.linalg.cholesky(np.asarray(matrices)), np.float64)


def log_dets(factors: Floats) -> Floats:
    """log det LLᵀ, for one triangular L or a stack."""
    return 2 * np.log(factors.diagonal(0, -2, -1)).sum(axis=-1)


def log_dets_or_nan(matrices: Floats) -> Floats:
    """log det of each symmetric matrix in a stack, or NaN if it is not positive definite."""
    try:
        return log_dets(lower_factors(matrices))
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.array([np.nan])
        return np.concatenate([log_dets_or_nan(matrix[None]) for matrix in matrices])


def factor_in_panels(matrix: Floats) -> Floats:
    """`lower_factors` for one large matrix, whose lower triangle it overwrites."""
    for start in range(0, len(matrix), _PANEL):
        done, panel = matrix[start:, :start], matrix[start:, start : start + _PANEL]
        if start:
            panel -= done @ done[:_PANEL].T
        top, rest = panel[:_PANEL], panel[_PANEL:]
        top[:] = lower_factors(top)
        if len(rest):
            from scipy.linalg import solve_triangular

            rest[:] = solve_triangular(top, rest.T, lower=True, check_finite=False).T
    return matrix


def solve_in_panels(factor: Floats, columns: Floats) -> Floats:
    """Overwrite the columns with L⁻¹ times them, where L is the factor's lower triangle."""
    from scipy.linalg import solve_triangular

    for start in range(0, len(factor), _PANEL):
        rows = slice(start, start + _PANEL)
        known = columns[rows] - factor[rows, :start] @ columns[:start]
        columns[rows] = solve_triangular(factor[rows, rows], known, lower=True, check_finite=False)
    return columns
