import networkx as nx
import pytest

from ggmcat import Graph
from ggmcat.cli import lookup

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
