import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.special import softmax

import wishart_oracles as oracles
from ggmcat.analyses.reproduce.approximations import posterior_shifts
from ggmcat.wishart import ratio_approximation, roverato


def test_the_shifts_on_four_variables_against_direct_integrals():
    graphs, pairs = list(oracles.labelled_graphs(4)), list(itertools.combinations(range(4), 2))
    edges = np.array([[graph.has_edge(*pair) for pair in pairs] for graph in graphs])
    scale = np.eye(4) + 20 * np.linalg.inv(np.eye(4) - 0.3 * nx.to_numpy_array(nx.cycle_graph(4)))
    priors = np.array([oracles.log_integral(graph, 3, np.eye(4)) for graph in graphs])
    constants = np.array([oracles.log_integral(graph, 23, scale) for graph in graphs])
    exact = softmax(constants - priors)

    moves = np.zeros((64, 64))
    for a, b in itertools.permutations(range(64), 2):
        if len(changed := np.flatnonzero(edges[a] != edges[b])) == 1:
            ratio = ratio_approximation(3, len(nx.common_neighbors(graphs[a], *pairs[changed[0]])))
            odds = np.exp(constants[b] - constants[a]) * ratio ** (1 if b > a else -1)
            moves[a, b] = odds / (1 + odds) / 6
    sampled = np.linalg.matrix_power(moves + np.diag(1 - moves.sum(axis=1)), 10_000)[0]
    conjectured = softmax([roverato(graph, 23, scale) for graph in graphs] - priors)

    (row,) = posterior_shifts(4, (20,)).dicts()
    assert row["equation_1"] == pytest.approx(abs((sampled - exact) @ edges).max(), rel=1e-4)
    assert row["roverato"] == pytest.approx(abs((conjectured - exact) @ edges).max(), rel=1e-3)
