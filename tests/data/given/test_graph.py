import networkx as nx
import numpy as np
import pandas as pd
import pytest

from ggmcat import GgmcatError
from ggmcat.data.given.graph import graph_on

NAMES = ["pre", "post", "e-p", "IL-6", "a, b"]


def edges(source, names=NAMES):
    graph = graph_on(names, source, [])
    return [(names[i], names[j]) for i, j in graph.edges]


def test_an_edge_list_is_cut_where_the_names_allow():
    assert edges("pre-post") == [("pre", "post")]
    assert edges("e-p-pre, IL-6 - a, b,post") == [("pre", "e-p"), ("IL-6", "a, b")]
    assert edges("double-banana", ["double", "banana"]) == [("double", "banana")]


def test_a_list_that_can_be_cut_in_two_ways_is_refused():
    with pytest.raises(GgmcatError, match="one variable or several"):
        edges("a-b-c", ["a", "b", "c", "a-b"])


def test_an_unknown_name_is_blamed_and_not_half_of_a_known_one():
    with pytest.raises(GgmcatError, match="no column 'prre'"):
        edges("IL-6-prre")


@pytest.mark.parametrize("text", ["IL-6,e-p", "IL-6-e-p", "left,right\ne-p,IL-6"])
def test_the_names_settle_what_a_file_means(text, tmp_path):
    (path := tmp_path / "graph.csv").write_text(text)
    assert edges(path) == [("e-p", "IL-6")]


def test_numbered_vertices_are_the_variables_in_order(tmp_path):
    notes = []
    assert graph_on(list("xyz"), "2-1,1-3", notes).edges == [(0, 1), (0, 2)]
    assert "1 to 3 are the variables in order" in notes[0]
    nx.write_graphml(nx.star_graph(2), path := tmp_path / "star.graphml")
    assert edges(path, list("xyz")) == [("x", "y"), ("x", "z")]
    assert edges(path, list("201")) == [("2", "0"), ("0", "1")]


@pytest.mark.parametrize("format", ["csv", "json"])
@pytest.mark.parametrize("graph", ["pre-post,IL-6-a, b", "E5"])
def test_what_fit_prints_reads_back(format, graph, run, tmp_path):
    table, saved = tmp_path / "table.csv", tmp_path / f"graph.{format}"
    pd.DataFrame(np.random.default_rng(0).normal(size=(30, 5)), columns=NAMES).to_csv(table)
    printed = run("fit", table, "--graph", graph, "--format", format).stdout
    saved.write_text(printed, encoding="utf-8")
    assert edges(saved) == edges(graph)


def test_the_ids_that_igraph_keeps_as_an_attribute_are_names(tmp_path):
    network = nx.Graph([("n0", "n1"), ("n1", "n2")])
    nx.set_node_attributes(network, {"n0": "y", "n1": "z", "n2": "x"}, "id")
    nx.write_graphml(network, path := tmp_path / "graph.graphml")
    assert edges(path, list("xyz")) == [("x", "z"), ("y", "z")]


def test_columns_named_as_igraph_numbers_vertices_are_matched_by_name(tmp_path):
    nx.write_graphml(nx.Graph([("n0", "n1"), ("n0", "n2")]), path := tmp_path / "graph.graphml")
    notes = []
    assert graph_on(["n2", "n1", "n0"], path, notes).edges == [(0, 2), (1, 2)] and not notes
    assert graph_on(list("xyz"), path, notes).edges == [(0, 1), (0, 2)]
    assert "n0 to n2 are the variables in order" in notes[0]


@pytest.mark.parametrize("source", ["P3", "Bg", nx.path_graph(3), np.eye(3, k=1)])
def test_matching_by_position_is_always_said(source):
    notes = []
    assert graph_on(list("xyz"), source, notes).edges == [(0, 1), (1, 2)]
    assert "the variables in order: x, y, z" in notes[0]


def test_variables_may_be_named_like_graphs():
    assert edges("K4-e", ["K4", "e"]) == [("K4", "e")]
    with pytest.raises(GgmcatError, match="no column 'prise'"):
        edges("house-prise", ["house", "price"])
