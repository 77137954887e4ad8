"""Newton's method on K, against the likelihood equations and the certificates."""

import networkx as nx
import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.likelihood.completion import pd_completion
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.search.newton import fit_precision, free_entries
from ggmcat.likelihood.search.steps import LargeSteps, direct_step
from ggmcat.linalg.sparse_factor import SparseFactor


def adjacency(graph):
    return nx.to_numpy_array(graph) > 0


def correlations(rows, order, seed=0, walk=False):
    values = np.random.default_rng(seed).normal(size=(rows, order))
    S = np.corrcoef((values.cumsum(axis=1) if walk else values + values[:, :1]).T)
    return (S + S.T) / 2


def assert_is_mle(S, graph, K, W):
    given = graph | np.eye(len(S), dtype=bool)
    np.testing.assert_allclose(W[given], S[given], atol=1e-8)
    np.testing.assert_allclose(K @ W, np.eye(len(S)), atol=1e-7)
    assert not K[~given].any()


@pytest.mark.parametrize("walk", [False, True])
@pytest.mark.parametrize(("order", "density"), [(7, 0.5), (30, 0.3), (70, 0.3), (150, 0.04)])
def test_each_fit_starts_from_the_last_and_solves_the_likelihood_equations(order, density, walk):
    S, K = correlations(200, order, walk=walk), np.eye(order)
    for seed in range(2):
        graph = adjacency(nx.gnp_random_graph(order, density, seed=seed))
        assert_is_mle(S, graph, K, fit_precision(S, graph, K, 1e-20))


def test_it_converges_exactly_where_the_certificates_show_an_mle():
    graph, verdicts = adjacency(nx.cycle_graph(4)), []
    for seed in range(40):
        S = correlations(3, 4, seed)
        verdicts.append(decide(S, graph).exists)
        assert (fit_precision(S, graph, np.eye(4), 1e-6) is not None) == verdicts[-1]
    assert 5 < sum(verdicts) < 35


@pytest.mark.parametrize(("order", "density"), [(50, 0.0), (60, 0.05), (120, 0.2), (50, 1.0)])
def test_the_sparse_factor_agrees_with_numpy(order, density):
    links = adjacency(nx.gnp_random_graph(order, density, seed=1)) * 1.0
    K = np.diag(links.sum(axis=1) + 0.5) - links
    factor, W = SparseFactor(np.full_like(K, np.nan)), np.full_like(K, np.nan)
    log_det = factor.log_det(K)
    factor.invert(W)
    assert log_det == pytest.approx(np.linalg.slogdet(K)[1])
    np.testing.assert_allclose(W, np.linalg.inv(K), atol=1e-12)
    assert np.isnan(factor.log_det(K - np.eye(order)))


def test_the_iterative_step_is_exact_on_a_band():
    graph = adjacency(nx.power(nx.path_graph(45), 3))
    S, W, pairs = correlations(90, 45), correlations(90, 45, seed=1), free_entries(graph)
    W = pd_completion(W, Graph.from_adjacency(graph))
    direct, iterated = np.empty((2, len(pairs)))
    decrement = direct_step(S, W, pairs, direct)
    assert LargeSteps(S, graph, pairs)._iterate(W, iterated, 2) == pytest.approx(decrement)
    np.testing.assert_allclose(iterated, direct, atol=1e-9)
