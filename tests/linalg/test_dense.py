import numpy as np
import pytest

from ggmcat.linalg.dense import factor_in_panels


@pytest.mark.parametrize("size", [5, 512, 1100])
def test_the_factor_in_panels_is_the_cholesky_factor(size):
    matrix = np.cov(np.random.default_rng(0).normal(size=(size, 2 * size)))
    factor = np.tril(factor_in_panels(np.tril(matrix)))
    np.testing.assert_allclose(factor, np.linalg.cholesky(matrix), atol=1e-12)
