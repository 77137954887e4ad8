import networkx as nx
import numpy as np
import pytest

from ggmcat.wishart import log_constant
from ggmcat.wishart.sampling.gibbs import GibbsChains


def chain(graph, delta, scale):
    graphs, start = nx.to_numpy_array(graph)[None], np.eye(len(graph))[None]
    return GibbsChains(graphs, start, delta, scale, np.random.default_rng(0))


def test_a_complete_graph_has_the_wishart_mean():
    scale = np.array([[2, 0.8, -0.3], [0.8, 1, 0.2], [-0.3, 0.2, 3]])
    (draws,) = chain(nx.complete_graph(3), 4.5, scale).draws(100_000)
    assert draws.mean(axis=0) == pytest.approx(6.5 * np.linalg.inv(scale), abs=0.08)


def test_log_determinants_on_a_cycle_match_the_derivatives_of_the_constant():
    below, at, above = (log_constant("C4", delta).log_constant for delta in (2.95, 3, 3.05))
    logs = np.linalg.slogdet(chain(nx.cycle_graph(4), 3, np.eye(4)).draws(100_000, 2))[1]
    assert logs.mean() == pytest.approx(2 * (above - below) / 0.1, abs=0.02)
    assert logs.var() == pytest.approx(4 * (above - 2 * at + below) / 0.05**2, abs=0.05)


def test_the_inverse_stays_exact_and_the_zeros_stay_zero():
    graph = nx.gnp_random_graph(20, 0.3, seed=1)
    sampler = chain(graph, 3, np.eye(20) + 0.9)
    last = sampler.draws(2, thin=5000)[0, -1]
    assert last @ sampler.covariances[0] == pytest.approx(np.eye(20), abs=1e-9)
    assert np.array_equal(last != 0, nx.to_numpy_array(graph) + np.eye(20) != 0)
