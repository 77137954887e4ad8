import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ggmcat
from ggmcat import Catalogue, GgmcatError, Graph
from ggmcat.invariants.columns import COLUMNS
from ggmcat.store.identity import catalogue_path
from ggmcat.thresholds.rigidity.floating_rank import algorithm_1

QUERIES = Path(__file__).parents[2] / "db" / "queries"


def test_thresholds_from_the_paper(catalogue):
    expected = {"E4": 1, "K2": 2, "P6": 2, "C4": 3, "C9": 3, "K3,3": 3, "K4": 4, "K9": 9}
    assert {name: ggmcat.mlt(name) for name in expected} == expected


def test_every_way_to_ask_agrees_with_algorithm_1(catalogue):
    rng = np.random.default_rng(1)
    graphs = [Graph(9, code) for code in rng.integers(0, 2**36, 300).tolist()]
    matrices = [graph.adjacency() for graph in graphs]
    expected = [algorithm_1(matrix, rng) for matrix in matrices]
    assert len(set(expected)) > 2
    forms = [[g.graph6 for g in graphs], [g.to_networkx() for g in graphs], np.array(matrices)]
    for form in [graphs, matrices, *forms]:
        assert catalogue.lookup_many(form).column("mlt") == expected
        assert list(map(ggmcat.mlt, form)) == expected


def test_answers_come_in_input_order_whatever_the_sizes(catalogue):
    names = ["K12", "C5", "petersen", "@", "K12", "a';-b", "C30", "C5"]
    entries = catalogue.lookup_many(iter(names))
    assert [entry.input for entry in entries] == names
    assert entries.to_frame()["mlt"].tolist() == [12, 3, 3, 1, 12, 2, 3, 3]
    assert list(entries[0].to_dict()) == [
        "input",
        *(c.name for c in COLUMNS),
        "mlt_lower",
        "mlt_upper",
        "weak_mlt_lower",
        "weak_mlt_upper",
    ]
    assert len(catalogue.lookup_many([])) == 0
    with pytest.raises(GgmcatError, match="one graph"):
        catalogue.lookup_many("C5")


def test_labels_come_back(catalogue):
    assert catalogue.lookup(nx.Graph([("é", "\0b")])).input == "é-\0b"


def test_threads_and_pickles_share_a_catalogue(catalogue):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda order: catalogue.lookup(f"K{order}").mlt, range(1, 10))
    assert list(found) == list(range(1, 10))
    assert pickle.loads(pickle.dumps(catalogue)).path == catalogue.path


def test_query_and_engine_give_frames(catalogue):
    sql = "SELECT name, mlt FROM graphs WHERE vertices = 3 AND name IS NOT NULL ORDER BY mlt"
    for frame in (catalogue.query(sql).to_frame(), pd.read_sql(sql, catalogue.engine)):
        assert frame.to_dict("list") == {"name": ["E3", "P3", "K3"], "mlt": [1, 2, 3]}
    assert catalogue.query("SELECT ? AS text", ["a'; --"]).dicts() == [{"text": "a'; --"}]


def test_a_wrong_column_suggests_the_right_one(catalogue):
    with pytest.raises(GgmcatError, match='Did you mean "is_chordal"'):
        catalogue.query("SELECT chordal FROM graphs")
    with pytest.raises(GgmcatError, match='Did you mean "mlt"'):
        catalogue.query("SELECT g.mtl FROM graphs g")
    with pytest.raises(GgmcatError, match=r"There are .*graphs.*`attach`"):
        catalogue.query("FROM run_cells")


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM graphs",
        "DROP TABLE graphs; SELECT 1",
        "CREATE TABLE mine AS SELECT 1; SELECT 1",
        "COPY (SELECT 1) TO '{path}'",
        "EXPLAIN ANALYZE COPY (SELECT 1) TO '{path}'",
        "DETACH catalogue; ATTACH '{path}' AS w; DELETE FROM w.graphs; SELECT 1",
        "",
    ],
)
def test_a_query_cannot_change_the_file(sql, small):
    before = small.read_bytes()
    with Catalogue(small) as catalogue, pytest.raises(GgmcatError, match="read-only"):
        catalogue.query(sql.format(path=small))
    assert small.read_bytes() == before


def test_a_plain_client_reads_the_file_and_its_descriptions(small):
    with duckdb.connect(small, read_only=True) as client:
        (tags,) = client.execute(
            "SELECT tags FROM duckdb_databases() WHERE NOT internal"
        ).fetchone()
        undescribed = client.sql("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL")
        assert tags["storage_version"].startswith("v1.2.0")
        assert not undescribed.fetchall()


@pytest.mark.parametrize(
    "path", [p for p in sorted(QUERIES.glob("*.sql")) if not p.name.startswith("runs_")], ids=str
)
def test_saved_queries_run(path, run):
    assert path.read_text(encoding="utf-8").startswith("-- ")
    assert run("query", "--file", path, "--format", "json").json()


def test_saved_queries_agree_with_theory(catalogue):
    def saved(name):
        return catalogue.query((QUERIES / f"{name}.sql").read_text()).records

    # 38 of the 64 labelled graphs on 4 vertices are forests, one of them with no edge.
    assert (4, 2, 37, 37 / 64) in saved("random_graph_mlt")
    # Maxwell's count of independent edges in dimension n − 1.
    for p, n, edges, *_ in saved("densest_for_samples"):
        assert edges == (n - 1) * p - n * (n - 1) // 2
    assert all(row[2] == 1 for row in saved("circuits_by_dimension") if row[0] == 1)
    assert saved("decomposable_share")[5][:2] == (6, 18154)  # OEIS A058862


def test_where_the_catalogue_is_looked_for(tmp_path, monkeypatch, small):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GGMCAT_DB", raising=False)
    assert catalogue_path().parts[-2:] == ("ggmcat", "catalogue.duckdb")
    Path("db").mkdir()
    shutil.copy(small, "db/catalogue.duckdb")
    assert catalogue_path() == Path("db/catalogue.duckdb")
    monkeypatch.setenv("GGMCAT_DB", "from-environment")
    assert catalogue_path() == Path("from-environment")
    assert catalogue_path("given") == Path("given")


def test_a_small_catalogue_gives_the_same_answers(small, catalogue):
    names = ["cube", "K4,4", "W9", "C4"]
    assert Catalogue(small).lookup_many(names).records == catalogue.lookup_many(names).records
    assert [ggmcat.mlt(name, catalogue=small) for name in names] == [3, 4, 4, 3]
