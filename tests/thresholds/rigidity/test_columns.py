from math import comb, sqrt

import networkx as nx
import numba
import numpy as np
import pytest

from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.packed import adjacency_of, rows_of
from ggmcat.thresholds.rigidity.columns import (
    are_circuits,
    completion_ranks,
    peel_each,
    rigid_dimensions,
)
from ggmcat.thresholds.rigidity.modular import PRIME
from rigidity_oracles import completion_rank, is_circuit, rigidity_rank, rows_of_graphs, two_sum


def columns(rows):
    """Without the help of counting, so that every value comes from a rank."""
    gcr = completion_ranks(rows, peel_each(rows)._replace(least_gcr=np.ones(len(rows), int)))
    connectivity = [nx.node_connectivity(nx.Graph(matrix)) for matrix in adjacency_of(rows)]
    return gcr, are_circuits(rows, gcr), rigid_dimensions(rows, np.array(connectivity, int))[0]


def sample(order):
    if order <= 6:
        return [graph for graph in nx.graph_atlas_g() if len(graph) == order]
    return [nx.gnp_random_graph(order, p, seed) for seed, p in enumerate(np.linspace(0.2, 1, 40))]


@pytest.mark.parametrize("order", range(1, 11))
def test_columns_agree_with_their_definitions(order):
    graphs = sample(order)
    rows = rows_of_graphs(graphs)
    for graph, kcore_bound, gcr, circuit, rigid in zip(
        graphs, peel_each(rows).kcore_bound, *columns(rows), strict=True
    ):
        assert kcore_bound == max(nx.core_number(graph).values()) + 1
        assert gcr == completion_rank(graph)
        assert circuit == (not nx.number_of_isolates(graph) and is_circuit(graph, gcr - 2))
        assert rigid == max(
            d for d in range(order) if rigidity_rank(graph, d) == d * order - comb(d + 1, 2)
        )


@pytest.mark.parametrize(
    ("dimension", "counts"),
    [
        (2, {3: 1, 4: 1, 5: 3, 6: 13, 7: 70, 8: 608}),  # OEIS A227117
        (3, {4: 1, 5: 1, 6: 4, 7: 26, 8: 374}),  # OEIS A328419
    ],
)
def test_counts_of_minimally_rigid_graphs(dimension, counts):
    for order, count in counts.items():
        rows = rows_of(order, graph_classes(order))
        edges = np.bitwise_count(rows).sum(axis=1) // 2
        rows = rows[edges == dimension * order - comb(dimension + 1, 2)]
        gcr, _, rigid_dimension = columns(rows)
        assert np.sum(rigid_dimension == dimension) == count
        assert np.sum(gcr == dimension + 1) == count


def test_the_double_banana_is_a_circuit_that_counting_edges_misses():
    gcr, circuit, rigid = columns(rows_of_graphs([two_sum(5)]))
    assert (gcr[0], circuit[0], rigid[0]) == (5, True, 2)


def test_a_result_depends_on_neither_the_batch_nor_the_labelling():
    graphs = sample(9)
    together = np.array(columns(rows_of_graphs(graphs)))
    rng = np.random.default_rng(0)
    for graph, expected in zip(graphs, together.T, strict=True):
        shuffled = nx.empty_graph(rng.permutation(9).tolist())
        shuffled.add_edges_from(graph.edges)
        assert np.array_equal(np.ravel(columns(rows_of_graphs([shuffled]))), expected)


def test_an_empty_batch():
    assert all(len(column) == 0 for column in columns(np.zeros((0, 10), np.int64)))


@pytest.mark.parametrize("order", range(2, 11))
def test_the_prime_is_large_enough_for_the_error_bound_in_the_docs(order):
    """Hadamard's bound on a minor's coefficients is below the prime, and its degree at most 24."""
    for hubs in range(1, order):
        inner, most_edges = order - hubs, comb(order - hubs, 2)
        norms = [4 * sqrt(most_edges)] * comb(hubs, 2) + [2 * sqrt(inner - 1)] * (hubs * inner)
        degrees = [2] * comb(hubs, 2) + [1] * (hubs * inner)
        assert np.prod(norms[:most_edges]) < 2**54 < PRIME
        assert sum(degrees[:most_edges]) <= 24


@pytest.mark.parametrize("method", ["bit_count", "bit_length"])
def test_other_code_in_the_process_finds_numba_as_it_was(method):
    """numba's integers have neither method, and compiling our kernels must not add them."""
    assert peel_each(np.array([[2, 1]])).kcore_bound.tolist() == [2]
    users = {"bit_count": lambda x: x.bit_count(), "bit_length": lambda x: x.bit_length()}
    with pytest.raises(numba.TypingError, match=method):
        numba.njit(users[method])(5)
