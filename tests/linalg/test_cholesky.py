import numpy as np
import pytest

from ggmcat.linalg.cholesky import cholesky, invert, log_det, solve


@pytest.mark.parametrize("size", [0, 1, 2, 7, 30])
def test_agrees_with_lapack_and_stays_in_its_block(size):
    rng = np.random.default_rng(size)
    rows = rng.normal(size=(size + 3, size))
    matrix, vector = rows.T @ rows, rng.normal(size=size)
    factor, inverse = np.full((2, size + 2, size + 2), np.nan)
    factor[np.tril_indices(size)] = matrix[np.tril_indices(size)]
    solution = np.append(vector, 7.0)

    assert cholesky(factor, size)
    solve(factor, solution, size)
    invert(factor, inverse, size)

    np.testing.assert_allclose(np.tril(factor[:size, :size]), np.linalg.cholesky(matrix))
    np.testing.assert_allclose(solution, [*np.linalg.solve(matrix, vector), 7])
    np.testing.assert_allclose(inverse[:size, :size], np.linalg.inv(matrix))
    assert log_det(factor, size) == pytest.approx(np.linalg.slogdet(matrix)[1])
    assert np.isnan(inverse[size:]).all() and np.isnan(factor[:, size:]).all()


@pytest.mark.parametrize("entry", [1.0, 2.0, np.nan])
def test_reports_a_matrix_that_is_not_definite(entry):
    assert not cholesky(np.array([[1.0, entry], [entry, 1.0]]), 2)
