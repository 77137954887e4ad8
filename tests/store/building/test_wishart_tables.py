import math
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from sklearn.datasets import load_iris

import wishart_oracles as oracles
from ggmcat.data.iris import virginica
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.wishart_tables import wishart_priors, wishart_rows

QUERIES = Path(__file__).parents[3] / "db" / "queries"


def from_graph6(text):
    return nx.from_graph6_bytes(text.encode())


def test_the_iris_table_is_scikit_learns():
    flowers = load_iris()
    assert np.array_equal(
        virginica(), flowers.data[flowers.target_names[flowers.target] == "virginica"]
    )


def test_every_class_on_6_vertices_has_an_accurate_prior(catalogue):
    methods = "SELECT name, method FROM wishart_priors JOIN graphs USING (graph6) WHERE delta = 3"
    by_name = dict(catalogue.query(methods))
    assert (by_name["K3,3"], by_name["C5"]) == ("closed-form", "quadrature")  # a join, and not
    rows = catalogue.query(
        "SELECT graph6, vertices, is_chordal, log_constant, error, method"
        " FROM wishart_priors JOIN graphs USING (graph6) WHERE delta = 3"
    )
    assert len(rows) == len(set(rows.column("graph6"))) == 1 + 2 + 4 + 11 + 34 + 156  # OEIS A000088
    for graph6, vertices, is_chordal, value, error, method in rows:
        assert error < 1e-7
        assert method in (["closed-form"] if is_chordal else ["closed-form", "quadrature"])
        if vertices <= 5:
            expected = oracles.log_integral(from_graph6(graph6), 3, np.eye(vertices))
            assert value == pytest.approx(expected, abs=1e-8)


def test_the_ratios_hold_each_way_to_remove_an_edge(catalogue):
    rows = catalogue.query(
        "SELECT graph6, minus_edge, common_neighbours FROM wishart_ratios JOIN graphs"
        " USING (graph6) WHERE vertices = 5"
    )
    classes = catalogue.query("SELECT graph6 FROM graphs WHERE vertices = 5").column("graph6")
    graphs, expected = {text: from_graph6(text) for text in classes}, set()
    for text, graph in graphs.items():
        for edge in graph.edges:
            reduced = nx.restricted_view(graph, [], [edge])
            twin = next(t for t, other in graphs.items() if nx.is_isomorphic(other, reduced))
            expected.add((text, twin, len(nx.common_neighbors(graph, *edge))))
    assert sorted(map(tuple, rows)) == sorted(expected)


def test_equation_1_is_exact_on_chordal_graphs_and_not_on_the_4_cycle(catalogue):
    rows = catalogue.query(
        "SELECT name, is_chordal, exact, approximate FROM wishart_ratios JOIN graphs USING (graph6)"
    )
    assert max(abs(exact / rough - 1) for _, chordal, exact, rough in rows if chordal) < 1e-7
    ((exact, rough),) = [row[2:] for row in rows if row[0] == "C4"]
    root = 2 * math.sqrt(math.pi)
    assert exact == pytest.approx(math.gamma(3) / root / math.gamma(2.5) ** 3)  # equation 4
    assert rough == pytest.approx(math.gamma(1.5) / root)  # equation 5


def test_iris_has_64_graphs_that_join_the_catalogue(catalogue):
    query = "SELECT count(DISTINCT edge_list), sum(probability), count(label) FROM iris_graphs"
    assert catalogue.query(query + " JOIN graphs USING (graph6)")[0] == pytest.approx((64, 1, 3))


def test_the_saved_query_gives_table_1(catalogue):
    rows = catalogue.query((QUERIES / "wishart_table1.sql").read_text())
    assert rows.column("label") == ["G1", "G2", "G3"]
    assert np.round(rows.column("exact"), 4).tolist() == [83.6851, 111.3223, 112.7664]
    assert np.round(rows.column("conjectured"), 4).tolist() == [83.6836, 111.3175, 112.7618]


def test_the_saved_query_finds_where_equation_1_is_worst(catalogue):
    worst = catalogue.query((QUERIES / "wishart_worst_ratios.sql").read_text()).dicts()[0]
    ((largest,),) = catalogue.query("SELECT max(abs(approximate / exact - 1)) FROM wishart_ratios")
    assert abs(worst["relative_error"]) == pytest.approx(largest, abs=1e-6)
    assert largest > 0.04


def test_7_vertices_against_the_exact_formula_for_joins(catalogue):
    with Workers(2) as workers:
        tables = list(wishart_rows(7, workers))
    priors = [columns for table, columns in tables if table is wishart_priors][-1]
    assert len(priors["graph6"]) == 1044
    assert priors["error"].max() <= 1e-4
    place = {graph6: row for row, graph6 in enumerate(priors["graph6"])}
    chordal = [graph for graph in nx.graph_atlas_g()[1:19] if nx.is_chordal(graph)]
    for first, second in ((a, b) for a in chordal for b in chordal if (len(a), len(b)) == (3, 4)):
        row = place[catalogue.lookup(oracles.join(first, second)).graph6]
        exact = oracles.log_join(first, second, 3)
        assert abs(priors["log_constant"][row] - exact) <= priors["error"][row]
