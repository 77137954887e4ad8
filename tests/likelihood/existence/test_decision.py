from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from ggmcat.likelihood.existence.certificates import check_completion, check_obstruction
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.existence.projection import project_identity
from ggmcat.likelihood.existence.ridge import follow_ridge
from ggmcat.linalg.covariance import correlation


def adjacency_of(graph):
    return nx.to_numpy_array(graph, sorted(graph), dtype=bool)


def proved(rows, graph, method=decide):
    """The verdict, once its certificate has been checked from the definitions."""
    S, adjacency = correlation(rows.T @ rows), adjacency_of(graph)
    verdict, given = method(S, adjacency), adjacency | np.eye(len(S), dtype=bool)
    if verdict.exists:
        assert (verdict.matrix[given] == S[given]).all()
        np.linalg.cholesky(verdict.matrix)
    elif verdict.exists is False:
        assert not verdict.matrix[~given].any()
        assert verdict.matrix.trace() == pytest.approx(1)
        assert np.linalg.eigvalsh(verdict.matrix)[0] > -1e-12
        assert np.abs(S @ verdict.matrix).max() < 1e-9
    return verdict


@pytest.mark.parametrize("order", [4, 5, 7])
@pytest.mark.parametrize("method", [decide, follow_ridge, project_identity])
def test_a_cycle_with_two_samples_fails_just_when_its_lines_are_in_cyclic_order(order, method):
    """Buhl's theorem (1993)."""
    rng, seen = np.random.default_rng(order), set()
    for trial in range(25):
        lines = (np.arange(order) + 0.8 * rng.random(order)) * np.pi / order
        angles = rng.permutation(lines) if trial % 3 else lines
        turns = np.sum(np.roll(angles, -1) < angles)
        rows = np.array([np.cos(angles), np.sin(angles)]) * rng.normal(size=order)
        exists = proved(rows, nx.cycle_graph(order), method).exists
        assert exists == (turns not in (1, order - 1))
        seen.add(exists)
    assert seen == {True, False}


def test_a_chordal_graph_needs_as_many_samples_as_its_largest_clique():
    rng = np.random.default_rng(0)
    for seed in range(15):
        graph, _ = nx.complete_to_chordal_graph(nx.gnp_random_graph(12, 0.3, seed))
        largest = nx.chordal_graph_treewidth(graph) + 1
        assert proved(rng.normal(size=(largest, 12)), graph).exists
        assert proved(rng.normal(size=(largest - 1, 12)), graph).exists is False


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    ("order", "samples", "density"), [(9, 3, 0.45), (15, 3, 0.3), (20, 4, 0.38), (24, 4, 0.31)]
)
def test_graphs_near_their_threshold_are_decided(order, samples, density, tied):
    rng, verdicts = np.random.default_rng(order), Counter()
    for seed in range(60):
        rows = rng.normal(size=(samples, order))
        rows = np.ceil(3 * rows) - 0.5 if tied else rows
        verdicts[proved(rows, nx.gnp_random_graph(order, density, seed)).exists] += 1
    assert verdicts[True] and verdicts[False] and verdicts[None] <= 1


@pytest.mark.parametrize(("degree", "exists"), [(8, True), (30, False)])
def test_a_large_graph_with_no_large_clique(degree, exists):
    rows = np.random.default_rng(0).normal(size=(8, 100))
    graph = nx.random_regular_graph(degree, 100, seed=0)
    assert max(map(len, nx.find_cliques(graph))) <= 8
    assert proved(rows, graph).exists is exists


def test_one_relation_in_a_large_dense_graph():
    rows = np.random.default_rng(0).normal(size=(200, 80))
    rows[:, 0] = rows[:, 1] + rows[:, 2]
    graph = nx.compose(nx.gnp_random_graph(80, 0.7, seed=0), nx.complete_graph(3))
    omega = proved(rows, graph, project_identity).matrix
    assert np.flatnonzero(omega.diagonal()).tolist() == [0, 1, 2]


def test_only_the_variables_at_fault_are_in_the_obstruction():
    angles = np.array([0.1, 0.9, 1.7, 2.5, 0.5, 2.0, 1.2])
    graph = nx.cycle_graph(4)
    nx.add_path(graph, [1, 4, 5, 6, 0])
    verdict = proved(np.array([np.cos(angles), np.sin(angles)]), graph)
    assert np.flatnonzero(verdict.matrix.diagonal()).tolist() == [0, 1, 2, 3]


def test_an_exact_relation_matters_only_inside_a_clique():
    rows = np.random.default_rng(0).normal(size=(50, 5))
    rows[:, 4] = rows[:, 0] - 2 * rows[:, 2]
    graph = nx.complete_graph(5)
    assert np.flatnonzero(proved(rows, graph).matrix.diagonal()).tolist() == [0, 2, 4]
    for pair in combinations([0, 2, 4], 2):
        assert proved(rows, nx.restricted_view(graph, [], [pair])).exists


@pytest.mark.parametrize(("gap", "exists"), [(1e-4, True), (1e-7, None), (1e-13, False)])
def test_near_twins_are_too_close_to_call_only_in_between(gap, exists):
    rows = np.random.default_rng(0).normal(size=(30, 3))
    rows[:, 1] = rows[:, 0] + gap * rows[:, 1]
    assert proved(rows, nx.path_graph(3)).exists is exists


def test_false_certificates_are_refused():
    S, edge = np.ones((2, 2)), adjacency_of(nx.path_graph(2))
    relation = np.array([[1.0, -1.0], [-1.0, 1.0]])
    assert check_obstruction(relation, S, edge).exists is False
    assert check_obstruction(relation, S, np.zeros_like(edge)).exists is None
    assert check_obstruction(np.zeros((2, 2)), S, edge).exists is None
    assert check_obstruction(np.diag([2.0, -1.0]), S, edge).exists is None
    assert check_completion(np.eye(2), S, edge).exists is None
