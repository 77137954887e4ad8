"""The public path and matrices of penalties, against the optimality conditions and closed forms."""

import pickle
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

from ggmcat import GgmcatError, graphical_lasso, graphical_lasso_path
from ggmcat.lasso.columns import solver
from ggmcat.lasso.path import path_segments


def tree_covariance(p, n, seed=0):
    rng = np.random.default_rng([p, n, seed])
    data = rng.normal(size=(p, n))
    for v in range(1, p):
        weight = rng.uniform(0.2, 0.7)
        data[v] = weight * data[rng.integers(v)] + np.sqrt(1 - weight**2) * data[v]
    data *= rng.uniform(0.9, 1.1, (p, 1))
    return data @ data.T / n


def violation(S, alpha, K):
    gradient, alpha = np.linalg.inv(K) - S, np.broadcast_to(alpha, S.shape)
    error = np.where(K != 0, np.abs(gradient - np.copysign(alpha, K)), np.abs(gradient) - alpha)
    np.fill_diagonal(error, np.abs(gradient.diagonal()))
    return error.max()


@pytest.mark.parametrize(
    ("p", "least"), [(6, 0.02), (25, 0.02), (70, 0.05), (150, 0.1), (600, 0.3)]
)
def test_each_fit_of_a_path_is_optimal_and_stays_so(p, least):
    S, alphas = tree_covariance(p, 120), np.geomspace(1.2, least, 30 if p < 100 else 6)
    fits = list(graphical_lasso_path(S, alphas))
    assert [fit.alpha for fit in fits] == alphas.tolist()
    for fit in fits:
        K = fit.precision
        assert fit.converged and violation(S, fit.alpha, K) < 1e-8
        assert np.array_equal(K, K.T) and np.array_equal(K, fit.sparse_precision.toarray())
        assert np.abs(fit.covariance @ K - np.eye(p)).max() < 1e-7
        assert np.abs(fit.covariance - S).max() <= fit.alpha + 1e-15
        pieces = connected_components(fit.graph.adjacency())[1]
        assert np.array_equal(pieces, connected_components(np.abs(S) > fit.alpha)[1])
    assert fits[0].graph.size == 0 and fits[-1].graph.size >= p
    assert fits[-1].graph == graphical_lasso(S, least).graph


@pytest.mark.parametrize("p", [8, 40, 140])
def test_the_losses_of_a_segment_are_those_of_its_precisions(p):
    S, other = tree_covariance(p, 50), tree_covariance(p, 50, 1)
    for fits in path_segments(S, [0.9, 0.5, 0.3]):
        K = np.array([precision.dense() for precision in fits.sparse_precisions()])
        expected = (K * other).sum(axis=(1, 2)) - np.linalg.slogdet(K)[1]
        assert fits.losses(other) == pytest.approx(expected, abs=1e-10)
        assert np.array_equal(fits.supports(), K != 0)


def test_a_path_solves_no_more_than_it_is_asked_for(monkeypatch):
    solved, descend = [], solver.descend
    monkeypatch.setattr(
        solver, "descend", lambda *given: solved.append(given[4]) or descend(*given)
    )
    path = graphical_lasso_path(tree_covariance(140, 50), [0.6, 0.5, 0.4, 0.3])
    assert solved == []
    next(path), next(path)
    assert solved == [0.6, 0.5]


def test_penalties_may_come_in_any_order_and_repeat():
    S, alphas = tree_covariance(40, 50), [0.1, 0.5, 0.1, 0.3, 2]
    for alpha, fit in zip(alphas, graphical_lasso_path(S, iter(alphas)), strict=True):
        assert fit.alpha == alpha and violation(S, alpha, fit.precision) < 1e-8
    assert list(graphical_lasso_path(S, [])) == []


def test_a_fit_keeps_its_names_and_can_be_pickled():
    frame = pd.DataFrame([[2, 1], [1, 2]], columns=["a", "b"])
    [fit] = pickle.loads(pickle.dumps(list(graphical_lasso_path(frame, [0.5]))))
    assert fit.graph.edge_list == "a-b"
    assert fit.covariance == pytest.approx(np.array([[2, 0.5], [0.5, 2]]))


@pytest.mark.parametrize("alphas", [0.1, "0.1", None, [0.1, 0], [np.nan], np.ones((2, 2))])
def test_bad_penalties_are_refused_before_the_first_fit(alphas):
    with pytest.raises(GgmcatError, match="alphas"):
        graphical_lasso_path(np.eye(2), alphas)


@pytest.mark.parametrize(("p", "n"), [(5, 30), (30, 10), (140, 60)])
def test_a_matrix_of_penalties_with_free_and_forbidden_pairs(p, n):
    S, rng = tree_covariance(p, n), np.random.default_rng(p)
    alpha = np.triu(np.where(rng.random((p, p)) < 0.2, np.inf, rng.uniform(0.05, 0.5, (p, p))), 2)
    alpha += alpha.T  # The chain 0–1–2–… is not penalised.
    fit = graphical_lasso(S, alpha)
    assert fit.converged and violation(S, alpha, fit.precision) < 1e-8
    assert fit.precision.diagonal(1).all() and not fit.precision[alpha == np.inf].any()
    assert fit.covariance.diagonal(1) == pytest.approx(S.diagonal(1), abs=1e-13)


def test_a_constant_matrix_of_penalties_is_one_penalty_and_zeros_give_the_inverse():
    S = tree_covariance(12, 40)
    expected = graphical_lasso(S, 0.1).precision
    assert graphical_lasso(S, np.full(S.shape, 0.1)).precision == pytest.approx(expected, abs=1e-8)
    assert graphical_lasso(S, 0 * S).precision == pytest.approx(np.linalg.inv(S), abs=1e-7)


def test_unpenalised_pairs_that_leave_no_estimate_do_not_converge():
    assert not graphical_lasso(tree_covariance(6, 3), np.zeros((6, 6))).converged


@pytest.mark.parametrize(
    ("alpha", "message"),
    [
        ([0.1, 0.2], "graphical_lasso_path"),
        ([[0, -1], [-1, 0]], "-1 in row 1, column 2"),
        ([[0, 1], [np.nan, 0]], "nan in row 2, column 1"),
        ([[0, 1], [0, 0]], "not symmetric"),
        ([["0", "1"], ["1", "0"]], "real numbers"),
        (pd.DataFrame(np.ones((2, 2)), columns=["b", "a"]), "same order"),
    ],
)
def test_a_bad_matrix_of_penalties_is_refused(alpha, message):
    with pytest.raises(GgmcatError, match=message):
        graphical_lasso(pd.DataFrame(np.eye(2), columns=["a", "b"]), alpha)


def test_ctrl_c_stops_the_kernel_of_a_large_fit(monkeypatch):
    descend, outcome, done = solver.descend, [], threading.Event()

    def interrupt(*given):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(1000):
            time.sleep(0 if given[-1][0] else 0.01)
        outcome.append(descend(*given))
        done.set()
        return outcome[0]

    monkeypatch.setattr(solver, "descend", lambda *given: time.sleep(0.1) or interrupt(*given))
    with pytest.raises(KeyboardInterrupt):
        graphical_lasso(tree_covariance(140, 50), 0.2)
    assert done.wait(60) and outcome == [np.inf]
