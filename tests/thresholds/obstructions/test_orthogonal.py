import networkx as nx
import numpy as np
import pytest

from ggmcat import graphical_lasso
from ggmcat.graphs.convert import as_graph
from ggmcat.thresholds.bounds import Effort
from ggmcat.thresholds.many import bounds_of_many
from ggmcat.thresholds.obstructions import search
from ggmcat.thresholds.obstructions.orthogonal import data_with_semidefinite_stress
from ggmcat.thresholds.rigidity.framework import Framework
from rigidity_oracles import completion_rank, cone, matrix_of

K55 = nx.complete_bipartite_graph(5, 5)


def is_proved(circuit, dimension):
    framework = Framework(circuit, dimension)
    assert framework.stress_count == 1
    return data_with_semidefinite_stress(circuit, dimension, framework.stress_rank()) is not None


def test_every_circuit_on_8_vertices(catalogue):
    """Their MLT is their gcr, by the theorem on 9 vertices."""
    circuits = catalogue.query("SELECT graph6, gcr FROM graphs WHERE is_circuit AND vertices = 8")
    assert len(circuits) > 200
    for graph6, gcr in circuits:
        assert is_proved(as_graph(graph6).adjacency(), gcr - 2), graph6


def glued_to_k5():
    """K5,5 and K5 less an edge that they share. Its stress is zero on most of the diagonal."""
    graph = nx.compose(K55, nx.complete_graph([0, 5, 10, 11, 12]))
    graph.remove_edge(0, 5)
    return graph


@pytest.mark.parametrize(
    ("circuit", "dimension"),
    [(K55, 3), (cone(K55), 4), (glued_to_k5(), 3)],
)
def test_a_circuit_with_no_semidefinite_stress_is_never_proved(circuit, dimension):
    assert not is_proved(matrix_of(circuit), dimension)


def test_the_lassos_graphs_from_very_few_rows_are_decided(monkeypatch):
    rng = np.random.default_rng(3)
    data = rng.standard_normal((150, 20, 3))
    graphs = np.array([graphical_lasso(S, 0.02).precision != 0 for S in data @ data.mT / 3])
    graphs &= ~np.eye(20, dtype=bool)
    lower, upper, _ = bounds_of_many(graphs, Effort.RANKS)
    assert np.array_equal(lower, upper)
    monkeypatch.setattr(search, "data_with_semidefinite_stress", lambda *_: None)
    (hard,) = np.nonzero(bounds_of_many(graphs, Effort.RANKS)[0] < upper)
    assert len(hard) > 0
    assert upper[hard].tolist() == [completion_rank(nx.Graph(graph)) for graph in graphs[hard]]
