import networkx as nx
import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.report.plots.network.placement import lay_out


def graph_of(source, pattern="x{}"):
    edges = nx.convert_node_labels_to_integers(source).edges
    return Graph.from_edges(len(source), edges, map(pattern.format, range(len(source))))


def lengths(graph, layout):
    return np.array([abs(layout.points[i] - layout.points[j]) for i, j in graph.edges])


def test_the_weights_alone_bring_clusters_together():
    graph = graph_of(nx.complete_graph(18))
    is_within = np.array([i % 3 == j % 3 for i, j in graph.edges])
    found = lengths(graph, lay_out(graph, np.where(is_within, -0.3, 0.03)))
    assert found[is_within].mean() < 0.5 * found[~is_within].mean()


@pytest.mark.parametrize("source", [nx.path_graph(40), nx.cycle_graph(12), nx.grid_graph([5, 6])])
def test_simple_shapes_have_no_crossing_and_fill_the_page(source):
    graph = graph_of(source)
    layout = lay_out(graph, np.ones(graph.size))
    starts, ends = layout.points[np.array(graph.edges)].T

    def side(points):
        return ((points[:, None] - starts) / (ends - starts)).imag.round(9)

    straddles = side(starts) * side(ends) < 0
    assert not (straddles & straddles.T).any()
    assert 0.5 < layout.inches.real / layout.inches.imag < 2


def test_components_are_packed_apart():
    parts = [nx.cycle_graph(9), *map(nx.path_graph, [1, 2, 5, 1, 3, 2, 1, 4] * 3)]
    source = nx.disjoint_union_all(parts)
    layout = lay_out(graph_of(source), np.ones(source.size()))
    for members in map(list, nx.connected_components(source)):
        own, others = layout.points[members], np.delete(layout.points, members)
        is_across = (own.real.min() - 1 < others.real) & (others.real < own.real.max() + 1)
        is_level = (own.imag.min() - 1 < others.imag) & (others.imag < own.imag.max() + 1)
        assert not (is_across & is_level).any()
    assert 0.6 < layout.inches.real / layout.inches.imag < 1.7
    assert layout.inches.real * layout.inches.imag * (72 / layout.font) ** 2 < 70 * len(source)


@pytest.mark.parametrize("seed", range(3))
def test_edges_pass_clear_of_other_vertices_and_of_most_names(seed):
    graph = graph_of(nx.gnm_random_graph(20, 28, seed), "name {}")
    layout = lay_out(graph, np.random.default_rng(seed).uniform(0.2, 0.4, graph.size))
    crossed = set()
    for i, j in graph.edges:
        line = np.linspace(layout.points[i], layout.points[j], 200)[:, None]
        assert abs(line - np.delete(layout.points, [i, j])).min() > layout.radius
        gaps = line - layout.name_centres
        crossed |= set(np.nonzero((abs(gaps.real) < 1.7) & (abs(gaps.imag) < 0.4))[1])
    assert len(crossed) <= 3


def test_long_names_that_begin_alike_stay_distinct():
    graph = graph_of(nx.path_graph(3), "How often in the last week, item {}")
    assert len(set(lay_out(graph).names)) == 3
