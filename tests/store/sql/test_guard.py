import os
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from ggmcat import Catalogue, GgmcatError
from ggmcat.io.duck import plain_errors


@pytest.mark.parametrize(
    "sql",
    [
        "FROM enable_profiling(save_location = '{0}/profile.json', format = 'json')",
        "FROM system.main.\"Enable_Logging\" /* é */ (storage = 'file', storage_path = '{0}')",
        "CREATE TEMP MACRO m() AS TABLE FROM enable_logging(storage_path = '{0}'); FROM m()",
        "FROM query('FROM enable_' || 'logging(storage_path = ''{0}'')')",
        "CREATE OR REPLACE PERSISTENT SECRET s (TYPE http); SELECT 1",
        "PRAGMA enable_profiling; SELECT 1",
        "EXPLAIN (ANALYZE) COPY (SELECT 1) TO '{0}/copy.csv'",
        "COPY (SELECT 1) TO '{0}/copy.csv'",
    ],
)
def test_a_query_writes_no_file(sql, catalogue, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with Catalogue() as fresh:
        for run in (fresh.query, lambda sql: pd.read_sql(sql, fresh.engine)):
            with pytest.raises(GgmcatError, match="read-only"):
                run(sql.format(tmp_path))
    assert not os.listdir(tmp_path)


def test_those_words_are_harmless_as_text_or_names(catalogue):
    sql = "SELECT 'enable_logging(' AS query, 1 AS secret -- query("
    assert catalogue.query(sql).records == [("enable_logging(", 1)]


@pytest.mark.parametrize("start", ["EXPLAIN", "explain analyze", "EXPLAIN (FORMAT json)"])
def test_explain_gives_a_plan(start, run):
    outcome = run("query", f"{start} SELECT max(mlt) FROM graphs WHERE girth = 5")
    assert outcome.exit_code == 0 and "girth=5" in outcome.stdout


def test_the_engine_keeps_the_lock_on_the_file(small):
    with Catalogue(small) as catalogue:
        pd.read_sql("SELECT 1", catalogue.engine)
        writer = [sys.executable, "-c", f"import duckdb; duckdb.connect({str(small)!r})"]
        assert "lock" in subprocess.run(writer, capture_output=True, text=True).stderr


def test_a_file_from_a_newer_duckdb_names_the_remedy():
    said = (  # by DuckDB 1.5.6, of a file from 2.0.1
        "IO Error: Trying to read a database file with version number 69, but we can only read "
        "versions between 64 and 68.\nThe database file was created with a newer version of DuckDB."
    )
    with pytest.raises(GgmcatError, match="STORAGE_VERSION"), plain_errors():
        raise duckdb.IOException(said)


def test_json_has_no_nan_at_any_depth(run):
    sql = (
        """SELECT ['nan'::DOUBLE, 1.5] AS list, {'x': '-inf'::FLOAT, 'NaN': 'a "NaN"'} AS struct"""
    )
    outcome = run("query", sql, "--format", "json")
    assert outcome.json() == [{"list": [None, 1.5], "struct": {"x": None, "NaN": 'a "NaN"'}}]
