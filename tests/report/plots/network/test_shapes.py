from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.report.plots.network.shapes import shape_of


def side(a, b, point):
    return ((point - a) / (b - a)).imag


@pytest.mark.parametrize("name", ["W5", "W9", "cube", "prism", "grid4x6", "net", "C20", "P30"])
def test_a_familiar_planar_graph_has_no_crossing(name):
    graph = Graph(name)
    for (a, b), (c, d) in combinations(shape_of(graph.rows)[np.array(graph.edges)], 2):
        assert max(side(a, b, c) * side(a, b, d), side(c, d, a) * side(c, d, b)) > -1e-9


@pytest.mark.parametrize("is_quick", [False, True])
def test_no_vertex_is_hidden_in_any_graph_on_up_to_six(is_quick):
    for graph in map(Graph, nx.graph_atlas_g()[1:209]):
        points = shape_of(graph.rows, is_quick)
        assert abs(points.view(float)).max() < 1.001
        assert all(abs(a - b) > 0.2 for a, b in combinations(points, 2))
        for i, j in graph.edges:
            line = np.linspace(points[i], points[j], 100)
            assert (abs(np.delete(points, [i, j])[:, None] - line) > 0.08).all()
