import networkx as nx
import pytest

from ggmcat import Catalogue, GgmcatError, Graph, ml_degree
from ggmcat.degrees import product
from ggmcat.degrees.monodromy import count_solutions

# From Singular 4.3.1, by the program in scripts/bench_ml_degree.py.
BY_SINGULAR = {"K3,3": 63, "prism": 45, "octahedron": 21, "K3,3-e": 25, "K3,4": 141, "C7": 129}


def test_the_product_agrees_with_a_count_on_the_whole_graph(catalogue):
    """Counting uses no theorem, so this checks those on prime components and on cones."""
    rows = catalogue.query(
        """SELECT graph6, ml_degree FROM graphs WHERE vertices <= 8 AND ml_degree < 100
           AND clique_number < vertices AND (NOT is_prime OR max_degree = vertices - 1)
           ORDER BY hash(graph6) LIMIT 60"""
    ).records
    assert {1, 5, 17, 25} <= {degree for _, degree in rows}
    for graph6, degree in rows:
        assert count_solutions(Graph(graph6)) == degree == ml_degree(graph6), graph6


def test_against_groebner_bases(catalogue):
    assert {name: catalogue.lookup(name).ml_degree for name in BY_SINGULAR} == BY_SINGULAR


def test_laws_of_the_whole_column(catalogue):
    ((uncounted, wrong),) = catalogue.query(
        """SELECT count_if(ml_degree IS NULL AND vertices <= 7),
               count_if(coalesce(ml_degree = 1, false) <> is_chordal) FROM graphs"""
    ).records
    assert uncounted == wrong == 0
    below_a_subgraph = catalogue.query(
        """SELECT g.graph6 FROM (FROM graphs WHERE vertices = 7) g,
               unnest(vertex_deletions(g.graph6)) AS t(part) JOIN graphs h ON h.graph6 = part
           WHERE h.ml_degree > g.ml_degree"""
    )
    assert not below_a_subgraph.records


@pytest.mark.parametrize("order", [9, 11, 12])
def test_a_batch_multiplies_out_as_one_graph_does(order, catalogue):
    graphs = [Graph(nx.gnp_random_graph(order, seed / 150, seed)) for seed in range(15, 145)]
    expected = [product.ml_degree_cell(graph, catalogue.stored_degrees, 0) for graph in graphs]
    for entry, degree in zip(catalogue.lookup_many(graphs), expected, strict=True):
        is_long_cycle = entry.ml_degree is None and degree and degree >= 321  # not in the column
        assert entry.ml_degree == degree or is_long_cycle
    assert len(set(expected)) > 5


def test_an_even_ml_degree():
    assert count_solutions(Graph("G@N~vo")) == 84  # as in Singular


def test_graphs_of_any_size(catalogue):
    assert ml_degree("grid2x40") == 5**39  # past 64 bits, where the column is null
    assert [catalogue.lookup(f"grid2x{k}").ml_degree for k in (5, 20, 40)] == [625, 5**19, None]
    assert ml_degree("W30") == ml_degree("C29") == 26 * 2**27 + 1
    assert ml_degree(nx.balanced_tree(3, 4)) == catalogue.lookup("K70").ml_degree == 1
    with pytest.raises(GgmcatError, match=r"on 10 vertices.*limit for an ML degree is 9"):
        ml_degree("petersen")


def test_what_is_not_stored_is_counted_on_demand(small, run):
    catalogue, many = Catalogue(small), ["K2,5", "C4", "K2,7", "petersen", "K2,5", "P12"]
    assert catalogue.lookup_many(many).column("ml_degree") == [None, 5, None, None, None, 1]
    counted = [11, 5, 15, None, 11, 1]
    assert catalogue.lookup_many(many, columns="ml_degree").column("ml_degree") == counted
    assert catalogue.query("SELECT ml_degree(input) FROM mine", graphs=many).records == [
        (degree,) for degree in counted
    ]
    assert ml_degree("K2,6", catalogue=small) == 13
    few = run("lookup", "K2,6", "K2,7", "--format", "json").json()
    assert [row["ml_degree"] for row in few] == [13, None]
    assert "ml_degree 321" in run("lookup", "C8").stdout


def test_rows_in_memory_do_not_stand_in_for_a_count(catalogue):
    entries = catalogue.lookup_many(["K2,6"] * 9, columns="ml_degree")
    assert entries.column("ml_degree") == [13] * 9
    assert catalogue.lookup("K2,6", columns="ml_degree").ml_degree == 13


def test_a_count_that_fails_its_checks_is_no_answer(small, monkeypatch):
    monkeypatch.setattr(product, "_counted", lambda _: None)
    assert Catalogue(small).lookup("K2,5", columns="ml_degree").ml_degree is None
    with pytest.raises(GgmcatError, match="passed its checks"):
        ml_degree("K2,5", catalogue=small)
