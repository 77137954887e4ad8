import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmcat import GgmcatError, Graph
from ggmcat.graphs import graph6
from ggmcat.graphs.canonical import canonical, canonical_codes, symmetry
from ggmcat.graphs.convert import as_graph
from ggmcat.graphs.decomposition import components, is_chordal, prime_components
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.forms.parse import parse_graph, parse_many
from ggmcat.graphs.graph import members
from ggmcat.graphs.packed import rows_of

networks = st.builds(
    nx.gnp_random_graph,
    st.integers(1, 12) | st.sampled_from([16, 32, 62, 63, 64]),
    st.floats(0, 1),
    st.integers(0, 10**6),
)


@given(networks)
def test_text_forms_agree_with_networkx(network):
    text = nx.to_graph6_bytes(network, header=False).decode().strip()
    graph = as_graph(network)
    assert graph.graph6 == text
    assert as_graph(text) == graph
    assert as_graph(nx.to_sparse6_bytes(network).decode()) == graph
    assert graph.edges == sorted(network.edges)


@given(networks)
def test_views_agree_with_networkx(network):
    graph, matrix = as_graph(network), nx.to_numpy_array(network, dtype=bool)
    assert (graph.adjacency() == matrix).all()
    assert Graph.from_adjacency(matrix) == Graph.from_rows(graph.rows) == as_graph(matrix) == graph
    assert nx.utils.graphs_equal(graph.complement().to_networkx(), nx.complement(network))
    kept = list(network)[::-2]
    assert nx.utils.graphs_equal(graph.subgraph(kept).to_networkx(), network.subgraph(kept))


@given(networks, st.randoms(use_true_random=False))
def test_canonical_form_ignores_labels(network, random):
    order = list(network)
    random.shuffle(order)
    form = canonical(as_graph(network))
    assert canonical(as_graph(network).subgraph(order)) == form
    assert nx.faster_could_be_isomorphic(form.to_networkx(), network)
    if len(network) <= 12:
        assert nx.is_isomorphic(form.to_networkx(), network)


def test_arrays_of_codes_behave_as_single_graphs():
    codes = np.random.default_rng(0).integers(0, 2**45, 50)
    graphs = [Graph(10, code) for code in codes.tolist()]
    assert rows_of(10, codes).tolist() == [list(graph.rows) for graph in graphs]
    assert canonical_codes(10, codes).tolist() == [canonical(graph).code for graph in graphs]
    assert graph6.decode(graph6.encode(10, codes.tolist())) == (10, codes.tolist())


def test_a_group_order_that_nauty_rounds_is_withheld():
    assert symmetry(as_graph("petersen")) == (120, 1)
    assert symmetry(as_graph("K20")) == (None, 1)


def test_enumeration_finds_the_atlas():
    atlas = [as_graph(network) for network in nx.graph_atlas_g()[1:]]
    for order in range(1, 8):
        expected = sorted(canonical(graph).code for graph in atlas if graph.order == order)
        assert graph_classes(order).tolist() == expected


@given(st.builds(nx.gnp_random_graph, st.integers(1, 11), st.floats(0.1, 0.7), st.integers(0, 999)))
def test_prime_components_are_a_perfect_sequence_of_maximal_primes(network):
    graph, seen = as_graph(network), set()
    parts = prime_components(graph)
    for part in parts:
        assert set(part.separator) == seen & set(part.vertices)
        assert nx.density(network.subgraph(part.separator)) == (len(part.separator) > 1)
        assert sum(set(part.vertices) <= set(other.vertices) for other in parts) == 1
        piece = network.subgraph(part.vertices)
        for clique in [[], *nx.enumerate_all_cliques(piece)]:
            assert nx.number_connected_components(piece.subgraph(piece.nodes - clique)) <= 1
        seen |= set(part.vertices)
    assert seen == set(network)
    assert all(any({a, b} <= set(part.vertices) for part in parts) for a, b in network.edges)
    assert is_chordal(graph) == nx.is_chordal(network)
    found = components(graph.rows, 2**graph.order - 1)
    assert list(map(members, found)) == sorted(map(sorted, nx.connected_components(network)))


def test_a_run_of_one_length_may_mix_orders_and_forms():
    readings = parse_many(["A_", "Bw", "C~", "K3", "C5"], parse_graph)
    assert [(r.order, r.codes[0].bit_count()) for r in readings] == [
        (2, 1),
        (3, 3),
        (4, 6),
        (3, 3),
        (5, 5),
    ]


def test_an_edge_outside_the_graph_is_refused():
    with pytest.raises(GgmcatError, match="not a pair"):
        Graph.from_edges(3, [(0, 3)])
