from math import comb

import networkx as nx
import numpy as np
import pytest

from ggmcat.thresholds.rigidity.framework import Framework
from rigidity_oracles import is_circuit, matrix_of, rigidity_rank, two_sum


@pytest.mark.parametrize(
    ("order", "edges", "dimension"),
    [(12, 30, 3), (12, 45, 4), (20, 60, 3), (30, 200, 9), (70, 210, 3), (90, 170, 2)],
)
def test_rank_agrees_with_floating_point(order, edges, dimension):
    graph = nx.gnm_random_graph(order, edges, seed=order)
    framework, rank = Framework(matrix_of(graph), dimension), rigidity_rank(graph, dimension)
    assert framework.stress_count == edges - rank
    assert framework.is_rigid == (rank == dimension * order - comb(dimension + 1, 2))


def test_global_rigidity_in_the_plane_is_redundant_rigidity_with_3_connectivity():
    # Jackson and Jordán's theorem, as PyRigi's documentation gives it.
    graphs = [nx.gnm_random_graph(8, 14 + seed % 5, seed) for seed in range(40)] + [two_sum(4)]
    expected = [
        nx.node_connectivity(graph) >= 3
        and all(
            rigidity_rank(nx.restricted_view(graph, [], [edge]), 2) == 2 * len(graph) - 3
            for edge in graph.edges
        )
        for graph in graphs
    ]
    assert [Framework(matrix_of(graph), 2).is_globally_rigid() for graph in graphs] == expected
    assert 5 < sum(expected) < 35


def test_k55_is_rigid_and_stressed_in_space_but_not_globally_rigid():
    framework = Framework(matrix_of(nx.complete_bipartite_graph(5, 5)), 3)
    assert (framework.is_rigid, framework.stress_count) == (True, 1)
    assert not framework.is_globally_rigid()
    assert not framework.stressed_diagonal().any()


def test_circuits_and_the_vertices_that_they_stress():
    graph = nx.gnm_random_graph(12, 33, seed=3)
    graph.add_edges_from([(12, 0), (12, 1), (12, 2)])
    framework = Framework(matrix_of(graph), 3)
    circuits = list(framework.circuits())
    assert len(circuits) == framework.stress_count > 1
    assert all(is_circuit(nx.from_numpy_array(circuit), 3) for circuit in circuits)
    stressed = framework.stressed_diagonal()
    assert np.array_equal(stressed, np.any(circuits, axis=(0, 1)))
    assert not stressed[12]
