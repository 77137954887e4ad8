"""The one entry point for the MLE, against the likelihood equations."""

import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.likelihood import mle
from ggmcat.likelihood.mle import mle_on_graph

CYCLE = Graph("C8").adjacency()


def correlations(rows):
    S = np.corrcoef(np.random.default_rng(rows).normal(size=(8, rows)))
    return (S + S.T) / 2


def assert_is_mle(estimate, S, tolerance):
    given = CYCLE | np.eye(8, dtype=bool)
    assert estimate.verdict.exists and not estimate.precision[~given].any()
    np.testing.assert_allclose(np.linalg.inv(estimate.precision)[given], S[given], atol=tolerance)
    np.testing.assert_allclose(estimate.precision @ estimate.covariance, np.eye(8), atol=1e-9)


@pytest.mark.parametrize("rows", [5, 50])
@pytest.mark.parametrize("newton_fails", [False, True])
@pytest.mark.parametrize(("roughly", "tolerance"), [(False, 1e-11), (True, 1e-5)])
def test_every_route_solves_the_equations(rows, newton_fails, roughly, tolerance, monkeypatch):
    if newton_fails:
        monkeypatch.setattr(mle, "fit_precision", lambda *_: None)
    S = correlations(rows)
    assert_is_mle(mle_on_graph(S, CYCLE, roughly=roughly), S, tolerance)


@pytest.mark.parametrize("start", ["found", "near"])
def test_a_wrong_precision_matrix_is_neither_believed_nor_overwritten(start):
    S, wrong = correlations(50), np.eye(8)
    assert_is_mle(mle_on_graph(S, CYCLE, **{start: wrong}), S, 1e-11)
    assert np.array_equal(wrong, np.eye(8))


@pytest.mark.parametrize(
    ("options", "verdict"), [({}, False), ({"roughly": True}, False), ({"near": np.eye(8)}, None)]
)
def test_a_clique_larger_than_the_sample_gets_no_estimate(options, verdict):
    estimate = mle_on_graph(correlations(5), Graph("K8").adjacency(), **options)
    assert estimate.verdict.exists is verdict and estimate.precision is None


def test_a_precision_matrix_that_has_lost_digits_is_mended():
    S = correlations(50)
    rough = mle_on_graph(S, CYCLE).precision + 1e-6 * np.eye(8)
    assert_is_mle(mle_on_graph(S, CYCLE, found=rough), S, 1e-11)
