import numpy as np
import pytest

from ggmcat.data.correlations.repair import repair


def equal_correlations(value):
    return np.full((3, 3), value) + (1 - value) * np.eye(3)


@pytest.mark.parametrize(("r", "floor"), [(-0.51, 0.02), (-0.9, 0.05)])
def test_equal_correlations_have_a_closed_form(r, floor):
    # Of the eigenvalues 1 + 2r and 1 − r, the first is raised to the floor.
    expected = (floor - (1 - r)) / (floor + 2 * (1 - r))
    found = repair(equal_correlations(r))
    np.testing.assert_allclose(found.matrix, equal_correlations(expected))
    assert found.smallest_eigenvalue == pytest.approx(1 + 2 * r)
    assert found.largest_change == pytest.approx(expected - r)


@pytest.mark.parametrize("seed", range(3))
def test_a_repair_is_a_definite_correlation_matrix(seed):
    upper = np.triu(np.random.default_rng(seed).uniform(-1, 1, (8, 8)), 1)
    matrix = repair(upper + upper.T + np.eye(8)).matrix
    assert np.linalg.eigvalsh(matrix)[0] > 0.01
    assert (matrix == matrix.T).all() and (matrix.diagonal() == 1).all()


def test_a_singular_matrix_is_left_alone():
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(20, 4)))
    assert repair(matrix).matrix is matrix and repair(matrix).largest_change == 0
