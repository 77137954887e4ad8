import pickle

import duckdb
import networkx as nx
import numpy as np
import pytest

from ggmcat import Catalogue, GgmcatError, Graph
from ggmcat.graphs.convert import read_graphs
from ggmcat.store.memory import LoadedGraphs

GRAPHS = [Graph(network).graph6 for network in nx.graph_atlas_g()[1:209:3]] + ["x-y,y-z", "K6"]


def test_rows_from_memory_are_those_of_a_query(small):
    catalogue = Catalogue(small)
    expected = catalogue.entries(read_graphs(GRAPHS)).dicts()
    entries = catalogue.lookup_many(GRAPHS)
    assert [entry.to_dict() for entry in entries] == entries.dicts() == expected
    assert [catalogue.lookup(graph).to_dict() for graph in GRAPHS] == expected
    assert repr(entries[-1].to_dict()) == repr(expected[-1])  # the same types too
    assert entries.column("girth") == [row["girth"] for row in expected]
    assert [entry.input for entry in entries[-2:]] == GRAPHS[-2:]


@pytest.mark.parametrize(
    "first_mlt",
    [
        lambda entries: entries.to_frame().mlt[0],
        lambda entries: entries.head(1)[0][1],
        lambda entries: next(entries.batches(1))[0][1],
    ],
)
def test_any_view_of_rows_from_memory_may_come_first(first_mlt, small):
    assert first_mlt(Catalogue(small).lookup_many(["C5", *GRAPHS], columns=["mlt"])) == 3


@pytest.mark.parametrize("order", [1, 2, 7, 10])
def test_codes_are_read_from_the_table_in_any_order(order):
    graphs = {Graph(nx.gnp_random_graph(order, seed / 10, seed)) for seed in range(11)}
    connection = duckdb.connect()
    connection.execute(
        f"CREATE TABLE graphs AS SELECT {order} AS vertices, unnest(?) AS graph6, "
        "unnest(?) AS mlt, 1 AS clique_number, 1 AS gcr, 1 AS weak_mlt",
        [[graph.graph6 for graph in graphs], [graph.size for graph in graphs]],
    )
    loaded = LoadedGraphs(connection, order)
    for graph in graphs:
        place = loaded.place(graph.code)
        assert loaded.value("mlt", place) == graph.size
        assert loaded.value("graph6", place) == graph.graph6


def test_entries_outlast_their_catalogue(small):
    with Catalogue(small) as catalogue:
        entries = [catalogue.lookup(graph) for graph in GRAPHS]
    entries[-1].degree_sequence.clear()
    copy = pickle.loads(pickle.dumps(entries[-1]))
    assert (copy.input, copy.triangles, copy.degree_sequence) == ("K6", 20, [5] * 6)


@pytest.mark.parametrize("graphs", [["C5"], GRAPHS, ["C5", "grotzsch", "Q4"]])
def test_only_the_columns_asked_for(graphs, catalogue):
    whole, part = catalogue.lookup_many(graphs), catalogue.lookup_many(graphs, columns="MLT,edges")
    assert part.columns == ["input", "mlt", "edges"]
    assert part.records == [(entry.input, entry.mlt, entry.edges) for entry in whole]
    assert not hasattr(part[0], "girth")
    with pytest.raises(GgmcatError, match="Did you mean 'girth'"):
        catalogue.lookup(graphs[0], columns=["grith"])


def test_the_rows_of_a_query_and_of_a_lookup_can_be_pickled(small):
    catalogue = Catalogue(small)
    rows = catalogue.query("SELECT name FROM graphs WHERE vertices = 1")
    assert pickle.loads(pickle.dumps(rows)).dicts() == [{"name": "K1"}]
    for graphs in (["C5", "K3"], ["C5", "C12"]):
        entries = catalogue.lookup_many(graphs)
        copy = pickle.loads(pickle.dumps(entries))
        assert copy.dicts() == entries.dicts() and copy[1].mlt == 3
        assert copy.column("mlt") == list(copy.to_frame().mlt) == [3, 3]


def test_a_query_takes_numpys_numbers(small):
    catalogue, four = Catalogue(small), np.int64(4)
    sql = "SELECT count(*) FROM graphs WHERE vertices = "
    assert catalogue.query(sql + "?", [four]).records == [(11,)]
    assert catalogue.query(sql + "$p", {"p": four}).records == [(11,)]
