import numpy as np
import pytest

from ggmcat.linalg.dense import log_dets_or_nan
from ggmcat.linalg.sparse import SparseMatrix, sparse_log_det


@pytest.mark.parametrize("p", [40, 700])
@pytest.mark.parametrize("link", [0.4, 0.6])
def test_a_log_determinant_is_given_only_for_a_definite_matrix(p, link):
    K = np.eye(p) + link * (np.eye(p, k=1) + np.eye(p, k=-1))  # definite only for the weaker link
    K[0], K[:, 0], K[0, 0] = 0, 0, 3
    expected = pytest.approx(np.linalg.slogdet(K)[1] if link < 0.5 else np.nan, nan_ok=True)
    assert sparse_log_det(SparseMatrix(p, np.flatnonzero(K), K[K != 0])) == expected
    assert log_dets_or_nan(np.array([np.eye(p), K])).tolist() == [0, expected]
