"""The old files are from versions 0.1.0 and 0.2.0, in formats 1 and 2.

Each was made by `ggmcat build --max-vertices 5 --wishart-vertices 4`. The runs in format 2 are from
`ggmcat simulate --p 5 --n 3 --alpha 0.2 --trials 40 --classes --out`.
"""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from ggmcat import Catalogue, GgmcatError, mlt
from ggmcat.store import identity

ADDITIONS = """
    CREATE TYPE mood AS ENUM ('good', 'bad'); CREATE SEQUENCE ids START 7;
    CREATE TABLE notes (id INT PRIMARY KEY DEFAULT nextval('ids'), graph6 TEXT, mood mood);
    INSERT INTO notes (graph6, mood) SELECT graph6, 'good' FROM graphs WHERE name = 'C5';
    COMMENT ON TABLE notes IS 'mine';
    CREATE SCHEMA lab; CREATE TABLE lab.weak_samples AS SELECT 'é' AS x;
    CREATE VIEW lab.noted AS SELECT g.* FROM graphs g JOIN notes USING (graph6);
    COMMENT ON VIEW lab.noted IS 'a view';
    CREATE MACRO twice(x) AS 2 * x; CREATE INDEX by_mlt ON graphs (mlt)"""

LOOKUP = [sys.executable, "-m", "ggmcat", "lookup", "C5", "--db"]
both_formats = pytest.mark.parametrize("old", [1, 2], indirect=True)


def edit(path, sql):
    with duckdb.connect(path) as connection:
        return connection.execute(sql).fetchall()


def unpacked(name, folder):
    packed = Path(__file__).with_name(name + ".gz")
    (path := folder / name).write_bytes(gzip.decompress(packed.read_bytes()))
    return path


@pytest.fixture
def old(tmp_path, request):
    path = unpacked(f"catalogue_format_{getattr(request, 'param', 2)}.duckdb", tmp_path)
    edit(path, ADDITIONS)
    return path


def assert_upgraded(path):
    with Catalogue(path) as catalogue:
        assert catalogue.info[:4] == (identity.FORMAT_VERSION, identity.labelling(), 5, 4)
        assert catalogue.query(
            "SELECT twice(id), mood, weak_mlt, ml_degree, x FROM notes, lab.noted, lab.weak_samples"
        ).records == [(14, "good", 2, 17, "é")]


@both_formats
def test_the_first_use_upgrades_it_with_all_that_was_added(old, run):
    before = edit(old, "FROM graphs")
    first, second = run("lookup", "C5", "--db", old), run("lookup", "C5", "--db", old)
    assert "weak MLT is 2" in first.stdout and first.stdout == second.stdout
    assert "being upgraded" in first.stderr and not second.stderr
    assert_upgraded(old)
    assert [row[: len(before[0])] for row in edit(old, "FROM graphs")] == before
    assert edit(old, "SELECT nextval('ids')") == [(8,)]
    assert edit(old, "SELECT index_name FROM duckdb_indexes()") == [("by_mlt",)]
    assert edit(old, "SELECT comment FROM duckdb_views() WHERE NOT internal") == [("a view",)]
    assert ("mine",) in edit(old, "SELECT comment FROM duckdb_tables()")


@both_formats
def test_stored_runs_still_join_with_it(old, tmp_path):
    runs = unpacked("runs_format_2.duckdb", tmp_path)
    before = runs.read_bytes()
    with Catalogue(old, attach=runs) as catalogue:
        sql = "SELECT sum(selected) FROM run_selections JOIN graphs USING (graph6) WHERE ml_degree"
        assert catalogue.query(sql + " > 0").records == [(40,)]
    assert runs.read_bytes() == before


@both_formats
def test_columns_added_to_graphs_are_set_aside(old, capsys):
    edit(old, 'ALTER TABLE graphs ADD "my score" INT DEFAULT 3')
    edit(old, "ALTER TABLE graphs ADD ml_degree TEXT DEFAULT 'many'")
    # Before DuckDB 1.5, a user who adds a column must also make the view again.
    edit(old, "CREATE OR REPLACE VIEW lab.noted AS SELECT * FROM graphs JOIN notes USING (graph6)")
    assert mlt("C5", catalogue=old) == 3
    assert "graphs_added_columns" in capsys.readouterr().err
    with Catalogue(old) as catalogue:
        assert catalogue.query(
            """SELECT "my score", a.ml_degree, n.ml_degree
               FROM graphs_added_columns a JOIN lab.noted n USING (graph6)"""
        ).records == [(3, "many", 17)]


def test_two_processes_at_once(old):
    users = [subprocess.Popen([*LOOKUP, old], stdout=subprocess.PIPE, text=True) for _ in "ab"]
    assert all(user.communicate()[0].startswith("C5 has MLT 3") for user in users)
    assert_upgraded(old)


def test_a_kill_while_the_users_tables_are_carried_over(old):
    before = old.read_bytes()
    script = f"""import os, ggmcat
from ggmcat.store.building import swap
swap.create_tables = lambda _: os._exit(9)
ggmcat.Catalogue({str(old)!r})"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert old.read_bytes() == before
    assert_upgraded(old)


def test_a_read_only_file_is_left_alone(old, monkeypatch):
    before = old.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # a file's mode would not stop root
    with pytest.raises(GgmcatError, match=r"read-only.*copy it"):
        Catalogue(old)
    assert old.read_bytes() == before


def test_a_file_that_is_open_for_writing_is_left_alone(old):
    with duckdb.connect(old) as writer:
        outcome = subprocess.run([*LOOKUP, old], capture_output=True, text=True)
        assert outcome.returncode == 1 and "open in another program" in outcome.stderr
        with pytest.raises(GgmcatError, match="open in another program"):
            Catalogue(old)
        writer.execute("CREATE TABLE late AS SELECT 1")
    assert_upgraded(old)
    assert edit(old, "FROM late") == [(1,)]


def test_keys_are_never_changed_unasked(old):
    edit(old, "UPDATE ggmcat_info SET labelling = 'another'")
    with pytest.raises(GgmcatError, match=r"another canonical labelling.*ggmcat build"):
        Catalogue(old)
