import gc
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import networkx as nx
import pandas as pd
import pytest

from ggmcat import Catalogue, GgmcatError, Graph
from ggmcat.graphs.subgraphs import Pattern
from ggmcat.store import uncatalogued

QUERIES = Path(__file__).parents[3] / "db" / "queries"


def one(catalogue, expression, *parameters):
    return catalogue.query(f"SELECT {expression}", parameters).records[0][0]


def changed(network, change, items):
    for item in items:
        change(copy := network.copy(), *item)
        yield nx.convert_node_labels_to_integers(copy)


@pytest.mark.parametrize("order", [2, 5, 9, 11, 13])
def test_edits_against_networkx(order, catalogue):
    network = nx.gnp_random_graph(order, 0.4, order)
    expected = {
        "edge_deletions": changed(network, nx.Graph.remove_edge, network.edges),
        "edge_additions": changed(network, nx.Graph.add_edge, nx.non_edges(network)),
        "vertex_deletions": changed(network, nx.Graph.remove_node, zip(network)),
    }
    for function, graphs in expected.items():
        classes = {one(catalogue, "canonical(?)", Graph(graph).graph6) for graph in graphs}
        assert one(
            catalogue, f"{function}(?)", Graph(network).edge_list if network.size() else "E2"
        ) == sorted(classes)
    cone = nx.from_graph6_bytes(one(catalogue, "cone(?)", Graph(network).graph6).encode())
    assert nx.is_isomorphic(cone, nx.full_join(network, nx.empty_graph(1), rename="ab"))


def test_any_spelling_gives_the_catalogues_key_and_mlt(catalogue):
    sql = "SELECT name, mlt(?) FROM graphs WHERE graph6 = canonical(?)"
    for spelling in ("c4", "a-b-c-d-a", "Cl", ":Cda"):
        assert catalogue.query(sql, [spelling] * 2).records == [("C4", 3)]
    assert one(catalogue, "[mlt('K5,5'), mlt(cone('grid10x10')), mlt(NULL)]") == [4, 4, None]
    assert one(catalogue, "[canonical('P65'), canonical(NULL), cone(NULL)]") == [None] * 3
    assert one(catalogue, "vertex_deletions('K1') || edge_additions('K3')") == []


def test_complements_joins_and_ranks(catalogue):
    wrong = """SELECT graph6 FROM (FROM graphs ORDER BY hash(graph6) LIMIT 500)
        WHERE gcr(graph6) <> gcr OR complement(graph6) <> complement
            OR graph_join('K1', graph6) <> cone(graph6)"""
    assert not catalogue.query(wrong).records
    first, second = nx.bull_graph(), nx.gnp_random_graph(7, 0.4, 0)
    join = one(catalogue, "graph_join(?, ?)", Graph(first).graph6, Graph(second).graph6)
    assert join == one(catalogue, "canonical(?)", Graph(nx.full_join(first, second, "ab")).graph6)
    assert one(catalogue, "[gcr('K5,5'), gcr('K6,6'), gcr('grid10x10')]") == [5, 6, 3]
    assert one(catalogue, "complement('E70')") == Graph("K70").graph6
    calls = "gcr(NULL)", "ml_degree(NULL)", "complement(NULL)", "graph_join('K1', NULL)"
    assert [one(catalogue, call) for call in (*calls, "has_minor(NULL, 'K1')")] == [None] * 5


def test_counts_of_graphs_by_their_subgraphs(catalogue):
    counts = catalogue.query(
        """SELECT count_if(NOT has_subgraph(graph6, 'K3')), count_if(has_subgraph(graph6, 'C7')),
               count_if(NOT has_induced_subgraph(graph6, 'P4')) FROM graphs WHERE vertices = 7"""
    )
    assert counts.records == [(107, 383, 180)]  # OEIS A006785, A003216 and A000084


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("mlt('petersn')", "^Write a graph.*'petersn' is not usable.*petersen\\?$"),
        ("edge_deletions('P65')", "limit for a canonical form is 64"),
        ("canonical('README.txt')", "looks like a file"),
    ],
)
def test_a_bad_graph_gets_our_own_message(call, cause, catalogue):
    with pytest.raises(GgmcatError, match=cause):
        one(catalogue, call)


@pytest.mark.parametrize(
    "sql", ["SELECT mlt('C20')", "SELECT count(*) FROM graphs WHERE has_subgraph(graph6, 'K3')"]
)
def test_ctrl_c_reaches_a_slow_function_in_planning_or_on_any_thread(sql, catalogue, monkeypatch):
    first, finished = threading.Lock(), []

    def slow(*_):
        if threading.current_thread() is threading.main_thread():
            time.sleep(0.1)  # so that one of DuckDB's own threads also makes a call
        if first.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(500):
            time.sleep(0.01)
        finished.append(sql)
        raise GgmcatError("It was not interrupted.")

    monkeypatch.setattr(Pattern, "is_in", slow)
    monkeypatch.setattr(uncatalogued, "bounds_together", slow)
    with pytest.raises(KeyboardInterrupt):
        list(Catalogue(catalogue.path).query(sql))  # a new one has kept no search
    assert not finished


ENDLESS = "SELECT sum(hash(a.graph6 || b.graph6)) FROM graphs a, graphs b"
INTERRUPTED = """
import signal, sys, threading, time
import pandas as pd
from ggmcat import Catalogue
from ggmcat.io.output import write_rows

signal.signal(signal.SIGINT, signal.default_int_handler)
catalogue, sql, out = Catalogue(sys.argv[1]), *sys.argv[2:]
pd.read_sql("SELECT 1", catalogue.engine)
kept = []  # as a notebook keeps its last error, and so the query's connection
for job in (
    lambda: catalogue.query(sql).records,
    lambda: catalogue.query(sql).to_frame(),
    lambda: list(catalogue.query(sql).batches(10)),
    lambda: catalogue.query("EXPLAIN ANALYZE " + sql),
    lambda: write_rows(catalogue.query(sql), out),
    lambda: pd.read_sql(sql, catalogue.engine),
):
    threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
    try:
        job()
    except KeyboardInterrupt as error:
        kept.append(error)
for _ in range(100):
    before = time.process_time()
    time.sleep(0.1)
    if time.process_time() - before < 0.002:
        sys.exit(print(len(kept), "stopped, and idle"))
"""


def test_ctrl_c_stops_a_query_on_duckdbs_own_threads_too(catalogue, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED, catalogue.path, ENDLESS, tmp_path / "rows.csv"]
    assert subprocess.check_output(command, text=True, timeout=60) == "6 stopped, and idle\n"


def test_a_slow_query_holds_up_no_other_thread(small, monkeypatch):
    catalogue = Catalogue(small)
    begun, answered = threading.Event(), threading.Event()
    monkeypatch.setattr(Pattern, "is_in", lambda *_: begun.set() or answered.wait(5))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(lambda: catalogue.query("SELECT has_subgraph('C5', 'K3')").records)
        begun.wait(5)
        assert catalogue.query("SELECT 1").records == [(1,)]
        answered.set()
        assert slow.result() == [(True,)]


def test_a_users_graphs_all_join(run, tmp_path):
    draws, lines = random.Random(1), []
    for network in nx.graph_atlas_g()[53:209]:
        graph = Graph(network)
        lines.append(Graph(6, graph.subgraph(draws.sample(range(6), 6)).code).graph6)
    (path := tmp_path / "mine.g6").write_text("\n".join([*lines, Graph("C12").graph6]))
    sql = "SELECT input, edges FROM mine JOIN graphs USING (graph6)"
    outcome = run("query", sql, "--graphs", path, "--format", "json")
    found = {row["input"]: row["edges"] for row in outcome.json()}
    assert found == {line: Graph(line).size for line in lines}
    assert "drops 1 graph" in outcome.stderr
    assert "would overwrite" in run("query", sql, "--graphs", path, "--out", path).stderr


def test_the_engine_and_a_pickle_see_what_query_sees(small, tmp_path):
    with duckdb.connect(notes := tmp_path / "notes.duckdb") as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'K3,3' AS graph")
    original = Catalogue(small, attach=notes)
    sql = (
        "SELECT mlt(graph) AS mlt, current_setting('autoinstall_known_extensions') AS x FROM notes"
    )
    for catalogue in (original, pickle.loads(pickle.dumps(original))):
        for frame in (catalogue.query(sql).to_frame(), pd.read_sql(sql, catalogue.engine)):
            assert frame.to_dict("list") == {"mlt": [3], "x": [False]}
    assert len(pd.read_sql_table("graphs", original.engine)) == 208


def test_rows_outlive_their_catalogue_and_then_let_go_of_its_file(small):
    rows = Catalogue(small).query("SELECT mlt('C5')")
    gc.collect()
    assert rows.records == [(3,)]
    del rows
    with duckdb.connect(small) as writer:
        assert writer.sql("SELECT count(*) FROM graphs").fetchall() == [(208,)]


def test_saved_queries_agree_with_theory(catalogue):
    def saved(name):
        return catalogue.query((QUERIES / f"{name}.sql").read_text(encoding="utf-8"))

    circuits = catalogue.query("SELECT graph6 FROM graphs WHERE is_circuit AND vertices <= 8")
    assert sorted(saved("minimal_graphs").column("graph6")) == sorted(circuits.column("graph6"))
    assert saved("effect_of_coning").records == [(1, 1, 1, 13598)]
    assert saved("smallest_counterexamples").column("name")[0] == "K3,4"
