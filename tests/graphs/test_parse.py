from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ggmcat import GgmcatError, Graph
from ggmcat.graphs.canonical import names_by_code
from ggmcat.graphs.convert import as_graph, graphs_of, read_graph
from ggmcat.graphs.forms.names import WELL_KNOWN
from ggmcat.graphs.forms.parse import parse_graph6


@pytest.mark.parametrize(
    ("name", "network"),
    {
        "K4": nx.complete_graph(4),
        "K_4": nx.complete_graph(4),
        "K_{3, 3}": nx.complete_bipartite_graph(3, 3),
        "K4-e": nx.diamond_graph(),
        "K_{2,3} - e": nx.tadpole_graph(4, 1),
        "C5-e": nx.path_graph(5),
        "co-C4": nx.Graph(["ab", "cd"]),
        "co-house": nx.path_graph(5),
        "4-cycle": nx.cycle_graph(4),
        "3-cube": nx.cubical_graph(),
        "e3": nx.empty_graph(3),
        "P4": nx.path_graph(4),
        "Cycle7": nx.cycle_graph(7),
        "W6": nx.wheel_graph(6),
        "S5": nx.star_graph(4),
        "k2,3,1": nx.complete_multipartite_graph(1, 2, 3),
        "grid3x4": nx.grid_2d_graph(3, 4),
        "grid2x3x4": nx.grid_graph([2, 3, 4]),
        "Q4": nx.hypercube_graph(4),
        "hypercube3": nx.cubical_graph(),
        "Grötzsch": nx.mycielski_graph(4),
        "Double Banana": nx.full_join(
            nx.empty_graph(2), nx.disjoint_union(*[nx.complete_graph(3)] * 2), rename="ab"
        ),
        "PETERSEN": nx.petersen_graph(),
        "bull": nx.bull_graph(),
        "house": nx.house_graph(),
        "diamond": nx.diamond_graph(),
        "cube": nx.cubical_graph(),
        "octahedron": nx.octahedral_graph(),
        "prism": nx.circular_ladder_graph(3),
        "domino": nx.ladder_graph(3),
        "wagner": nx.circulant_graph(8, [1, 4]),
        "paley9": nx.cartesian_product(nx.cycle_graph(3), nx.cycle_graph(3)),
        "utility": nx.complete_bipartite_graph(3, 3),
        "claw": nx.star_graph(3),
        "paw": nx.lollipop_graph(3, 1),
        "banner": nx.tadpole_graph(4, 1),
        "butterfly": nx.windmill_graph(2, 3),
        "net": nx.corona_product(nx.complete_graph(3), nx.empty_graph(1)),
        "sun": nx.complement(nx.corona_product(nx.complete_graph(3), nx.empty_graph(1))),
        "gem": nx.complement(nx.disjoint_union(nx.path_graph(4), nx.empty_graph(1))),
        "dart": nx.complement(nx.disjoint_union(nx.lollipop_graph(3, 1), nx.empty_graph(1))),
        "cricket": nx.complement(nx.disjoint_union(nx.diamond_graph(), nx.empty_graph(1))),
        "fork": nx.Graph(["ab", "bc", "cd", "ce"]),
        "kite": nx.complement(nx.Graph(["ab", "bc", "cd", "ce"])),
    }.items(),
)
def test_names(name, network):
    assert nx.is_isomorphic(as_graph(name).to_networkx(), network)


def test_the_moser_spindle_needs_four_colours_without_a_k4(catalogue):
    spindle = catalogue.lookup("moser")
    assert (spindle.vertices, spindle.edges) == (7, 11)
    assert (spindle.chromatic_number, spindle.clique_number) == (4, 3)


def test_no_name_is_also_graph6():
    for name in WELL_KNOWN:
        for spelling in (name, name.upper(), name.title()):
            with pytest.raises(GgmcatError):
                parse_graph6(spelling)


def test_families_are_preferred_to_other_names():
    assert {"K3", "P3", "E3"} == set(names_by_code(3).values())
    assert "K2,2,2" in names_by_code(6).values()


def test_an_edge_list_keeps_its_names():
    graph = as_graph("sepal length-é, é - c-d, alone")
    assert graph.labels == ("sepal length", "é", "c", "d", "alone")
    assert graph.edges == [(0, 1), (1, 2), (2, 3)]
    assert as_graph(graph.edge_list) == graph


@pytest.mark.parametrize(
    "text",
    ["K5-P3", "K6-K3", "W5-e", "K2,2,3-e", "K4-minus-e", "co-K4-e", "5-wheel", "3-sun", "bull-v"],
)
def test_what_resembles_a_name_is_refused_unless_it_has_two_dashes(text):
    with pytest.raises(GgmcatError, match="looks like a graph's name"):
        as_graph(text)
    assert as_graph(text.replace("-", "--")).size == text.count("-")


@pytest.mark.parametrize("text", ["q1-q2-q3", "c4-x,x-y", "age-income-tax", "1-2-3"])
def test_other_dashes_are_edges(text):
    assert as_graph(text).size == 2


@pytest.mark.parametrize("quotes", ['""', "''", "“”"])
def test_quotes_keep_a_name_whole(quotes):
    graph = as_graph("<IL-6>-<a, b>, <a, b> - O'Neil".translate(str.maketrans("<>", quotes)))
    assert (graph.labels, graph.edges) == (("IL-6", "a, b", "O'Neil"), [(0, 1), (1, 2)])


def test_sql_knows_the_same_names_and_refuses_a_doubtful_edge(catalogue):
    sql = "SELECT canonical('K4-e') = canonical('diamond'), mlt('age--income')"
    assert catalogue.query(sql).records == [(True, 2)]
    with pytest.raises(GgmcatError, match="two dashes"):
        list(catalogue.query("SELECT mlt('triple-banana')"))


def test_graph_reads_any_form():
    network = nx.cycle_graph(5)
    forms = ["C5", network, nx.to_graph6_bytes(network), nx.to_sparse6_bytes(network)]
    assert {Graph(form) for form in [*forms, nx.to_numpy_array(network), Graph("C5")]} == {
        as_graph("Dhc")
    }
    assert Graph("P3", labels="xyz") == Graph("x-y-z")


def test_a_solvers_noise_is_not_a_direction():
    noisy = [[2, -0.3, 0, 1e-5], [-0.3004, 1, 0.02, 0], [0, 0.0201, 1, 0], [0, 0, 0, 1]]
    assert as_graph(noisy).edges == [(0, 1), (0, 3), (1, 2)]
    assert as_graph([[1, 0.5, 0.0009], [0.5, 1, 0], [0, 0, 1]]).size == 2
    with pytest.raises(GgmcatError, match="directed"):
        as_graph([[1, 0.5, 0.0011], [0.5, 1, 0], [0, 0, 1]])


def test_sparse6_of_one_edge():
    assert as_graph(":An") == as_graph("K2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Dh", "cut short"),
        ("Dhcc", "too long"),
        ("Dh!", "outside the range"),
        ("Dhd", "past the last pair"),
        ("petersn", "Did you mean petersen"),
        ("", "cut short"),
        ("?", "at least one vertex"),
        ("a", "cut short"),
        ("a,b", "^Write a graph as a name.*Nor is it a name"),
        ('"IL-6-TNF', "quotes around whole names"),
        ("a-a", "loop at 'a'"),
        (":AF", "loop"),
        ("a->b", "directed"),
        ("&DI?AO?", "directed"),
        (">>digraph6<<&DI?AO?", "is digraph6"),
        (";n", "incremental sparse6"),
        ("Q13", "the limit is 5,000"),
        ("data/my-graph.csv", "looks like a file"),
        ("a-", "lacks a vertex"),
        ("a-b b-c", "use commas"),
        ("C2", "at least 3"),
        ("K100000", "the limit is 5,000"),
        ("K3000,3000", "the limit is 5,000"),
        ("grid999999x999999", "the limit is 5,000"),
        (":~~?zekg?", "the limit is 5,000"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(GgmcatError, match=cause):
        as_graph(text)


@settings(max_examples=1000)
@given(
    st.text() | st.text("KCWgridx019,-:~?@_ >&", max_size=12) | st.from_regex(r"\A:?[?-~]{1,9}\Z")
)
def test_any_text_gives_a_graph_or_our_error(text):
    with suppress(GgmcatError):
        graph = as_graph(text)
        assert graph.code < 2 ** (graph.order * (graph.order - 1) // 2)


@pytest.mark.parametrize(
    "fill", [np.triu, np.tril, np.asarray, lambda m: -0.3 * m, np.ndarray.tolist]
)
def test_one_triangle_of_a_matrix_is_enough(fill):
    assert as_graph(fill(as_graph("house").adjacency().astype(int))) == as_graph("house")


def test_an_inverted_covariance_gives_its_graph_at_any_scale():
    scale = np.diag([1e-6, 1, 1e3, 1e6, 7])
    precision = scale @ (np.eye(5) + 0.3 * as_graph("C5").adjacency()) @ scale
    reading = read_graph(np.linalg.inv(np.linalg.inv(precision)))
    assert graphs_of(reading) == [as_graph("C5")]
    assert "under 1e-08 as zero" in reading.form
    assert as_graph(precision, tolerance=0.5).size == 0


def test_a_frame_is_read_by_its_names():
    frame = pd.DataFrame([[0, 1, 0], [1, 0, 0], [0, 0, 0]], list("abc"), list("abc"))
    assert as_graph(frame.loc[list("cab")]) == as_graph("a-b,c")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], "directed"),
        ([[1, 1], [1, 0]], "loop"),
        ([[1, np.nan], [np.nan, 1]], "row 1, column 2 is not a finite"),
        ([[np.nan, 0], [0, 1]], "row 1, column 1 is NaN"),
        ([[1, 2, 3], [4, 5, 6], [7, 8, 9]], "directed"),
        ([[-1, 0], [0, 1]], "row 1, column 1"),
        ([[0, 1, 0], [1, 0, 1]], "square"),
        ([[0, 1j], [1j, 0]], "real numbers"),
        (None, "square"),
        (nx.DiGraph([(0, 1)]), "directed"),
        (nx.Graph([(0, 0)]), "loop"),
        (nx.Graph(), "at least one vertex"),
    ],
)
def test_refused_objects(source, cause):
    with pytest.raises(GgmcatError, match=cause):
        as_graph(source)
