import random
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from ggmcat import Graph
from ggmcat.thresholds.weak.maximal import are_maximal
from ggmcat.thresholds.weak.orientations import has_no_orientation
from rigidity_oracles import cone, rows_of_graphs
from witness_checks import check_weak_lower, check_weak_upper, has_good_orientation

GROTZSCH = nx.mycielski_graph(4)
CLEBSCH = nx.Graph((v, v ^ step) for v in range(16) for step in (1, 2, 4, 8, 15))


def shuffled(graph, seed):
    names = random.Random(seed).sample(list(graph), len(graph))
    return Graph(nx.to_numpy_array(graph, names, dtype=bool))


def clique_number(graph):
    return max(map(len, nx.find_cliques(graph)))


def checked_bounds(catalogue, graph):
    bounds = catalogue.explain_weak(graph)
    check_weak_lower(graph.to_networkx(), bounds.lower_reason.witness)
    check_weak_upper(graph.to_networkx(), bounds.upper_reason.witness)
    return bounds[:2]


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.cycle_graph(31), 2),
        (nx.cycle_graph(301), 2),
        (nx.disjoint_union_all([nx.cycle_graph(5)] * 9), 2),
        (nx.lexicographic_product(nx.cycle_graph(5), nx.empty_graph(7)), 2),
        (nx.dodecahedral_graph(), 2),
        (nx.wheel_graph(40), 3),
        (GROTZSCH, 3),
        (nx.disjoint_union(GROTZSCH, nx.path_graph(70)), 3),
        (CLEBSCH, 3),
        (nx.mycielski_graph(5), 3),
        (cone(GROTZSCH), 4),
    ],
)
def test_easy_graphs_are_settled_in_any_labelling(graph, expected, catalogue):
    for seed in range(2):
        relabelled = shuffled(graph, seed)
        entry = catalogue.lookup(relabelled, columns="weak_mlt,weak_mlt_lower,weak_mlt_upper")
        assert entry.weak_mlt == entry.weak_mlt_lower == entry.weak_mlt_upper == expected
    assert checked_bounds(catalogue, relabelled) == (expected, expected)


def test_each_catalogued_value_has_a_witness_on_demand(catalogue):
    rows = catalogue.query(
        """SELECT graph6, weak_mlt FROM graphs WHERE chromatic_number > clique_number
           OR hash(graph6) % 10 = 0 ORDER BY hash(graph6 || '') LIMIT 150"""
    )
    for seed, (graph6, weak_mlt) in enumerate(rows):
        graph = shuffled(Graph(graph6).to_networkx(), seed)
        assert checked_bounds(catalogue, graph) == (weak_mlt, weak_mlt), graph6


def test_bounds_that_do_not_meet_give_no_value(catalogue, run):
    graph = Graph(nx.gnp_random_graph(60, 0.5, 1))
    entry = catalogue.lookup(graph, columns="weak_mlt,weak_mlt_lower,weak_mlt_upper")
    lower, upper = checked_bounds(catalogue, graph)
    assert (entry.weak_mlt, entry.weak_mlt_lower, entry.weak_mlt_upper) == (None, lower, upper)
    assert f"weak MLT is from {lower} to {upper}" in run("lookup", graph.graph6).stdout


def test_the_search_for_an_orientation_against_an_integer_program():
    graphs = [GROTZSCH, nx.chvatal_graph(), nx.petersen_graph(), nx.complete_graph(3)]
    graphs += [nx.restricted_view(GROTZSCH, [], [edge]) for edge in list(GROTZSCH.edges)[::4]]
    verdicts = [has_no_orientation(Graph(nx.Graph(graph)).rows) for graph in graphs]
    assert verdicts == [not has_good_orientation(graph, 8) for graph in graphs]
    assert set(verdicts) == {True, False}


def test_maximal_graphs_against_adding_each_edge():
    graphs = [graph for graph in nx.graph_atlas_g() if len(graph) == 6]
    sizes = list(map(clique_number, graphs))
    expected = [
        all(clique_number(nx.compose(graph, nx.Graph([e]))) > size for e in nx.non_edges(graph))
        for graph, size in zip(graphs, sizes, strict=True)
    ]
    assert are_maximal(rows_of_graphs(graphs), np.array(sizes)).tolist() == expected


def test_the_script_for_eleven_vertices_finds_the_catalogues_maximal_graphs(catalogue):
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts" / "weak_eleven.py"))
    names, sizes = zip(
        *catalogue.query("SELECT graph6, clique_number FROM graphs WHERE vertices = 8"), strict=True
    )
    is_maximal = are_maximal(np.array([Graph(name).rows for name in names]), np.array(sizes))
    found = {graph.graph6 for graph in script["maximal_graphs"](8)}
    assert found == set(np.array(names)[is_maximal])
    maximal, exceptions = script["survey"](8)
    assert maximal[2] == 10 and not exceptions  # OEIS A216783: maximal triangle-free graphs
