import networkx as nx
import pytest

from ggmcat.graphs.convert import as_graph
from ggmcat.thresholds.any_size import explain as explain_module
from ggmcat.thresholds.any_size.explain import explain
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from rigidity_oracles import completion_rank, cone, is_circuit, rigidity_rank, two_sum

K = nx.complete_bipartite_graph


@pytest.mark.parametrize("order", [1, 2, 5, 7, 9, 12, 16])
def test_what_a_reason_marks_bears_it_out(order):
    for seed in range(25):
        graph = nx.gnp_random_graph(order, seed / 25, seed)
        lower, upper, _, below, above = found = explain(as_graph(graph))
        assert found[:3] == mlt_bounds(as_graph(graph))[:3]

        marked = nx.Graph(below.edges)
        assert all(graph.has_edge(*edge) for edge in [*below.edges, *above.edges])
        assert set(marked) == set(below.vertices)
        assert lower == 1 or completion_rank(marked) == lower
        assert ("clique" in below.text) == (1 < lower == max(map(len, nx.find_cliques(graph))))
        if "adds 1" in below.text + above.text:
            continue
        if "circuit" in below.text or "cycle" in below.text:
            assert is_circuit(marked, lower - 2)
        if "in the order" in above.text:
            assert sorted(above.vertices) == list(graph)
            for turn, vertex in enumerate(above.vertices):
                assert len(set(graph[vertex]) & set(above.vertices[turn:])) < upper
        elif "rank" in above.text:
            assert set(above.vertices) == set(nx.k_core(graph, upper))
            assert rigidity_rank(nx.Graph(above.edges), upper - 1) == len(above.edges)


@pytest.mark.parametrize(
    ("graph", "below", "above"),
    [
        ("a-b,b-c,c-d,d-a,d-e", "the edges a–b, a–d, b–c, c–d form a cycle", "in the order e,"),
        ("K3,3", "form a cycle", "has rank 9 in dimension 2"),
        ("K6,6", "Blekherman and Sinn", "between {0, 1, 2, 3, 4, 5} and {6, 7, 8, 9, 10, 11}"),
        (cone(K(5, 5)), "joined to all others (10) adds 1", "the rest needs at most 4"),
        (nx.restricted_view(K(8, 8), [], [(0, 8)]), "globally rigid in dimension 4", "every such"),
        (nx.disjoint_union(K(5, 5), K(5, 5)), "circuit in dimension 2", "zeros on its diagonal"),
        (nx.disjoint_union(K(90, 90), K(9, 9)), "Blekherman", "splits into components"),
        (two_sum(6), "comes apart at pairs of vertices into 2 circuits", "in the order"),
        ("Jt~^jwtLHi_", "semidefinite on an open set", "more than 5 of its neighbours"),
        ("C1000", "1,000 edges among 0, 1, 2", "and 980 more"),
    ],
)
def test_wording(graph, below, above):
    found = explain(as_graph(graph))
    assert found.lower_reason.text.startswith(f"The MLT is at least {found.lower}: ")
    assert found.upper_reason.text.startswith(f"The MLT is at most {found.upper}: ")
    assert below in found.lower_reason.text
    assert above in found.upper_reason.text


def test_the_catalogue_explains_a_piece_but_not_a_catalogued_graph():
    large = as_graph(nx.disjoint_union(K(3, 3), nx.path_graph(8)))
    assert "the catalogue gives 3" in explain(large, lambda _: 3).upper_reason.text
    assert "catalogue" not in explain(as_graph("K3,3"), lambda _: 3).upper_reason.text


def test_a_graph_too_large_for_a_rank_is_explained_by_its_edge_count(monkeypatch):
    monkeypatch.setattr(explain_module, "MAX_CIRCUIT_EDGES", 10)
    reason = explain(as_graph("K4,4")).lower_reason
    assert "exceed the 13 that can be independent in dimension 2" in reason.text
