import numpy as np
import pytest

from ggmcat import GgmcatError
from ggmcat.linalg.covariance import checked_covariance


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "not positive semidefinite.*-0.8"),
        ([[1, 0], [0, -2]], "-2 in row 2, column 2"),
        ([[1, np.nan], [np.nan, 1]], "nan in row 1, column 2"),
        ([[1, 0], [0, np.inf]], "inf in row 2, column 2"),
        ([[1, 0.5], [0.4, 1]], "not symmetric.*0.5 in row 1, column 2"),
        ([[1e-12, 1e-3], [1e-3, 1]], "beyond ±1"),
        ([[1, 0, 0], [0, 1, 0]], "square"),
        ([[1, 0], [0]], "square array"),
        ([[1j]], "real numbers"),
        (np.empty((0, 0)), "not empty"),
    ],
)
def test_names_what_is_wrong(matrix, message):
    with pytest.raises(GgmcatError, match=message):
        checked_covariance(matrix, definite=False)


def test_definiteness_does_not_depend_on_units():
    units = np.outer([1e-30, 1e30], [1e-30, 1e30])
    checked_covariance(units * [[1, 0.5], [0.5, 1]], definite=True)
    checked_covariance(units, definite=False)
    with pytest.raises(GgmcatError, match="not positive definite"):
        checked_covariance(units, definite=True)


def test_rounding_is_symmetrised():
    matrix = checked_covariance([[1, 0.5 + 1e-13], [0.5, 1]], definite=True)
    assert matrix[0, 1] == matrix[1, 0]
