import networkx as nx
import numpy as np
import pytest

from ggmcat.graphs.convert import as_graph
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.many import bounds_of_many
from rigidity_oracles import completion_rank, cone, matrix_of, rows_of_graphs, two_sum


@pytest.mark.parametrize(("order", "densest"), [(1, 1), (11, 1), (24, 1), (63, 0.2), (64, 0.1)])
def test_random_graphs_in_every_form(order, densest):
    graphs = [nx.gnp_random_graph(order, densest * seed / 19, seed) for seed in range(20)]
    forms = [list(map(as_graph, graphs)), np.array(list(map(matrix_of, graphs)))]
    expected = list(map(completion_rank, graphs))
    for form in forms + [rows_of_graphs(graphs)] * (order < 64):
        assert [each.tolist() for each in bounds_of_many(form)] == [expected] * 3


def test_the_gcr_is_not_passed_off_as_the_mlt():
    bipartite = nx.complete_bipartite_graph(5, 5)
    hard = [bipartite, cone(bipartite), nx.complete_bipartite_graph(7, 9), two_sum(7)]
    graphs = [as_graph(nx.disjoint_union(g, nx.empty_graph(20 - len(g)))) for g in hard]
    lower, upper, gcr = bounds_of_many(graphs)
    assert lower.tolist() == upper.tolist() == [4, 5, 6, 7]
    assert gcr.tolist() == [mlt_bounds(graph).gcr for graph in graphs] == [5, 6, 7, 7]


def test_no_graphs():
    for nothing in ([], np.zeros((0, 12), int)):
        assert [len(each) for each in bounds_of_many(nothing)] == [0, 0, 0]
