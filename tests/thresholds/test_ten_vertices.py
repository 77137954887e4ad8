import networkx as nx
import numpy as np

from ggmcat.thresholds.obstructions import search
from ggmcat.thresholds.obstructions.witness import is_witness
from ggmcat.thresholds.rigidity.columns import are_circuits, completion_ranks, peel_each
from ggmcat.thresholds.ten_vertices import exact_thresholds
from rigidity_oracles import completion_rank, matrix_of, rows_of_graphs, two_sum

K55 = nx.complete_bipartite_graph(5, 5)


def thresholds(*graphs):
    rows = rows_of_graphs(graphs)
    cliques = np.array([max(map(len, nx.find_cliques(graph))) for graph in graphs])
    gcr = completion_ranks(rows, peel_each(rows))
    is_circuit = are_circuits(rows, gcr)
    return gcr.tolist(), exact_thresholds(rows, gcr, is_circuit, cliques)


def plus(graph, *edges):
    return nx.compose(graph, nx.Graph(edges))


def test_k55_is_an_exception_and_its_supergraphs_are_not():
    gcr, (mlt, _) = thresholds(K55, plus(K55, (0, 1)), plus(K55, (0, 1), (5, 6)))
    assert gcr == [5, 5, 5]
    assert mlt.tolist() == [4, 5, 5]


def test_random_graphs_need_as_many_samples_as_their_rank():
    graphs = [nx.gnm_random_graph(10, 22 + seed % 20, seed) for seed in range(200)]
    _, (mlt, _) = thresholds(*graphs)
    assert mlt.tolist() == [completion_rank(graph) for graph in graphs]
    assert set(mlt) >= {4, 5, 6, 7}


def test_a_circuit_that_is_not_globally_rigid_gets_a_witness_and_so_does_its_supergraph():
    circuit = two_sum(6)
    gcr, (mlt, witnesses) = thresholds(nx.petersen_graph(), circuit, plus(circuit, (0, 9)))
    assert gcr == mlt.tolist() == [3, 6, 6]
    assert [witness.graph for witness in witnesses] == [1, 2]
    for witness in witnesses:
        assert np.array_equal(witness.circuit, matrix_of(circuit))
        assert witness.data.shape == (10, 5)
        assert is_witness(witness.circuit, witness.data)


def test_a_graph_without_a_witness_is_left_undecided(monkeypatch):
    monkeypatch.setattr(search, "find_witness", lambda *_: None)
    _, (mlt, witnesses) = thresholds(two_sum(6), nx.complete_graph(10))
    assert (mlt.tolist(), witnesses) == ([0, 10], [])
