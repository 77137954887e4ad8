import networkx as nx
import pytest

from ggmcat import Graph, watching
from ggmcat.cli import app, lookup
from ggmcat.thresholds import many
from ggmcat.thresholds.any_size import reductions
from ggmcat.thresholds.bounds import Bounds

LINES = "\n".join(Graph(network).graph6 for network in nx.graph_atlas_g()[1:150])


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_list_in_parts_prints_as_one_table(format, run, monkeypatch):
    whole = run("lookup", "--format", format, stdin=LINES).stdout
    monkeypatch.setattr(lookup, "_GRAPHS_AT_A_TIME", 60)
    assert run("lookup", "--format", format, stdin=LINES).stdout == whole
    assert len(whole.splitlines()) in (150, 151)


def test_columns(run):
    outcome = run(
        "lookup", "double-banana", "grid3x3x3", "--columns", "name,mlt", "--format", "csv"
    )
    assert outcome.stdout.splitlines()[:2] == ["input,name,mlt", "double-banana,double-banana,5"]
    assert "The first 100 of 149" in run("lookup", "--columns", "mlt", stdin=LINES).stdout


def test_a_line_each_gives_the_mlt_and_the_rows_needed(run):
    lines = run("lookup", "P3", "C5", "K4", "K5,5").stdout.splitlines()[-4:]
    expected = ["P3 2 3", "C5 3 4", "K4 4 5", "K5,5 4 5"]
    assert [" ".join(line.split()[:3]) for line in lines] == expected


def test_bounds_that_do_not_meet_are_never_taken_for_the_mlt(run, catalogue, monkeypatch):
    for module in reductions, many:
        monkeypatch.setattr(module, "mlt_bounds", lambda *_, **__: Bounds(4, 6))
    words = " ".join(run("lookup", "K6,6").stdout.split())
    assert "MLT from 4 to 6" in words and "7 rows of data are enough" in words
    assert catalogue.query("SELECT mlt('K6,6')").records == [(None,)]
    enough_for_a_batch = [f"K{side},{42 - side}" for side in range(21, 1, -1)]
    entry = catalogue.lookup_many(enough_for_a_batch, columns="mlt,gcr,mlt_lower,mlt_upper")[0]
    assert (entry.mlt, entry.gcr, entry.mlt_lower, entry.mlt_upper) == (None, None, 4, 6)


def test_a_misspelt_name_is_first_said_to_be_an_edge(run):
    assert run("lookup", "triple-banana").stdout.startswith("'triple-banana' is read as one edge")
    assert "one edge" in run("lookup", "triple-banana", "--format", "json").stderr
    assert run("lookup", "a-b").stdout.startswith("a-b has MLT 2")


def test_a_union_of_cycles_and_its_complement_get_their_keys(catalogue):
    lengths = [3] * 4 + [4] * 4 + [5] * 3 + [6] * 2 + [7]
    unions = [nx.disjoint_union_all(map(nx.cycle_graph, each)) for each in (lengths, lengths[::-1])]
    graphs = [unions[0], nx.complement(unions[1])]
    sparse, dense = catalogue.lookup_many(graphs, columns="graph6,complement,orbits")
    assert (sparse.graph6, sparse.complement, sparse.orbits) == (dense.complement, dense.graph6, 5)


@pytest.fixture
def shown(monkeypatch):
    """The steps that reach the display of progress."""
    steps = []
    monkeypatch.setattr(app, "show_progress", lambda: watching(lambda *step: steps.append(step)))
    return steps


def test_a_large_graph_shows_progress(run, shown):
    assert run("lookup", "C400", "--explain").exit_code == 0
    assert {("Finding the reasons", 0, 1), ("Computing mlt on 400 vertices", 0, 1)} <= set(shown)


def test_the_progress_of_a_long_list_goes_on_from_batch_to_batch(run, shown, monkeypatch):
    monkeypatch.setattr(lookup, "_GRAPHS_AT_A_TIME", 2)
    lines = "\n".join(Graph(name).graph6 for name in ["C12", "P12", "C11", "P11", "W12"])
    assert run("lookup", "--columns", "edges", "--format", "csv", stdin=lines).exit_code == 0
    assert [step[1:] for step in shown if step[2]] == [(0, 2), (1, 2), (2, 4), (4, 5)]
