"""A large Cholesky factor and its solutions, in calls to LAPACK short enough for Ctrl-C."""

import numpy as np

from ggmcat.runtime.arrays import Floats

_PANEL = 256


def factor_in_panels(matrix: Floats) -> Floats:
    """Overwrite the lower triangle with its Cholesky factor; LinAlgError if it is not definite."""
    for start in range(0, len(matrix), _PANEL):
        done, panel = matrix[start:, :start], matrix[start:, start : start + _PANEL]
        if start:
            panel -= done @ done[:_PANEL].T
        top, rest = panel[:_PANEL], panel[_PANEL:]
        top[:] = np.linalg.cholesky(top)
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
