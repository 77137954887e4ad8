"""Files of runs from the first release, and from another version of nauty."""

import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from ggmcat import Catalogue, GgmcatError, Graph, simulate, stored_simulation
from ggmcat.analyses.simulate import pipeline

pytestmark = pytest.mark.usefixtures("catalogue")

SAMPLE = Path(__file__).parents[1] / "runs_format_1.duckdb"
ITS_RUN = {"p": 6, "n": "3-4", "alpha": [0.05, 0.2], "classes": True}
JOINED = """SELECT p, n, alpha, graph6, mlt, sum(selected) FROM run_selections
    JOIN graphs USING (graph6) WHERE run_id = 1 GROUP BY ALL ORDER BY ALL"""

# Dies without warning once the upgrade has run so many statements.
DYING_UPGRADE = """
import os, sys
from ggmcat.store.runs import file, migrations

class Dying:
    def __init__(self, connection, left):
        self.connection, self.left = connection, left
    def __getattr__(self, name):
        def call(*arguments):
            getattr(self.connection, name)(*arguments)
            self.left -= 1
            if not self.left or name == "commit":
                os.kill(os.getpid(), 9)
        return call

upgrade = migrations._upgrade
dying = lambda connection, **rest: upgrade(Dying(connection, int(sys.argv[2])), **rest)
migrations._upgrade = dying
with file.open_runs(sys.argv[1], write=True):
    pass
"""


@pytest.fixture
def file(tmp_path):
    return Path(shutil.copy(SAMPLE, tmp_path))


def sql(file, statement):
    with duckdb.connect(file) as connection:
        return connection.execute(statement).fetchall()


def joined(file):
    with Catalogue(attach=file) as both:
        return list(both.query(JOINED))


def test_reading_format_1_changes_nothing_and_gives_todays_numbers(file):
    today = simulate(**ITS_RUN | {"classes": False}, trials=200)
    stored = stored_simulation(file)
    assert (stored.grid, list(stored.cells)) == (today.grid, list(today.cells))
    assert sum(record[-1] for record in joined(file)) == 800
    assert file.read_bytes() == SAMPLE.read_bytes()


def test_a_run_of_format_1_grows_under_other_versions(file, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "version", lambda package: "99.0")
    grown = simulate(**ITS_RUN, trials=500, out=file)
    fresh = simulate(**ITS_RUN, trials=500, out=tmp_path / "fresh.duckdb")
    assert (grown.run_id, list(grown.cells)) == (1, list(fresh.cells))
    assert sql(file, "SELECT DISTINCT first_trial FROM run_pieces ORDER BY 1") == [(0,), (200,)]
    assert joined(file) == joined(tmp_path / "fresh.duckdb")
    assert "began under numpy" in grown.notes[0]
    for table in "run_settings", "run_pieces", "run_cells":
        assert sql(file, f"DESCRIBE {table}") == sql(tmp_path / "fresh.duckdb", f"DESCRIBE {table}")


def test_a_selectors_run_does_not_grow_under_another_ggmcat(file, monkeypatch):
    settings = {"p": 3, "n": 20, "select": "bic", "out": file}
    assert [simulate(**settings, trials=trials).run_id for trials in (2, 4)] == [2, 2]
    monkeypatch.setattr(pipeline, "version", lambda package: "99.0")
    assert simulate(**settings, trials=6).run_id == 3


def test_the_upgrade_keeps_what_users_added(file):
    sql(
        file,
        """CREATE TABLE fresh AS SELECT 1 AS a; CREATE TABLE merged AS SELECT 2 AS b;
        CREATE TABLE remarks (run_id INTEGER REFERENCES run_settings, remark VARCHAR);
        INSERT INTO remarks VALUES (1, 'for the thesis'); CREATE INDEX mine ON run_pieces (n);
        CREATE VIEW best AS SELECT * FROM run_cells WHERE q > 0.9; CREATE MACRO twice(x) AS 2 * x;
        COMMENT ON VIEW best IS 'Léa''s'; CREATE TABLE gone (x INTEGER);
        CREATE VIEW all_best AS FROM best; CREATE VIEW elsewhere AS FROM gone; DROP TABLE gone;
        ALTER TABLE run_selections ADD COLUMN seen BOOLEAN DEFAULT false""",
    )
    simulate(**ITS_RUN, trials=300, out=file)
    simulate(graph="C4", trials=10, n=2, out=file)
    assert sql(file, "FROM fresh, merged, remarks") == [(1, 2, 1, "for the thesis")]
    assert sql(file, "SELECT twice(trials) FROM all_best") == [(600,)]
    views = "SELECT view_name, comment FROM duckdb_views WHERE view_name < 'run' ORDER BY 1"
    assert sql(file, views) == [("all_best", None), ("best", "Léa's"), ("elsewhere", None)]
    assert sql(file, "SELECT index_name FROM duckdb_indexes()") == [("mine",)]
    assert sql(file, "SELECT sum(selected), bool_or(seen) FROM run_selections") == [(1200, False)]


def test_a_users_column_with_a_new_name_is_not_taken_over(file):
    sql(file, "ALTER TABLE run_settings ADD COLUMN Truth VARCHAR DEFAULT 'mine'")
    with pytest.raises(GgmcatError, match=r"your column run_settings\.truth"):
        simulate(**ITS_RUN, trials=300, out=file)
    assert stored_simulation(file).grid.truth is None
    assert sql(file, "SELECT truth, format_version FROM run_settings, run_format") == [("mine", 1)]


@pytest.mark.parametrize(("statements", "format_after"), [(7, 1), (14, 1), (99, 2)])
def test_a_kill_during_the_upgrade_loses_nothing(file, statements, format_after):
    before = list(stored_simulation(file).cells), joined(file)
    killed = subprocess.run([sys.executable, "-c", DYING_UPGRADE, file, str(statements)])
    assert killed.returncode == -9
    assert (list(stored_simulation(file).cells), joined(file)) == before
    assert sql(file, "FROM run_format") == [(format_after,)]
    assert simulate(**ITS_RUN, trials=210, out=file).run_id == 1


def test_classes_in_another_labelling_still_join(file, tmp_path):
    expected = joined(file)
    with duckdb.connect(file) as connection:
        names = connection.execute("SELECT DISTINCT graph6 FROM run_selections").fetchall()
        reversed_ = [
            Graph.from_adjacency(Graph(g).adjacency()[::-1, ::-1]).graph6 for (g,) in names
        ]
        connection.execute(
            "UPDATE run_selections SET graph6 = $2[list_position($1, graph6)]",
            [[name for (name,) in names], reversed_],
        )
    assert len(set(reversed_) - {name for (name,) in names}) > 20
    relabelled = file.read_bytes()
    assert joined(file) == expected
    assert file.read_bytes() == relabelled

    simulate(**ITS_RUN, trials=300, out=file)
    simulate(**ITS_RUN, trials=300, out=tmp_path / "fresh.duckdb")
    selections = "FROM run_selections ORDER BY ALL"
    assert sql(file, selections) == sql(tmp_path / "fresh.duckdb", selections)


@pytest.mark.parametrize(
    "settings",
    [
        {"p": 6, "n": 3, "alpha": [0.1, 0.3], "existence": True},
        {"graph": "K3,3", "n": "2-3"},
        {"truth": "C5", "strength": 0.4, "n": 40, "select": "stepwise", "classes": True},
        {"truth": "C70", "strength": 0.4, "n": 60, "alpha": 0.5, "standardize": True},
    ],
)
def test_each_kind_of_run_grows_and_has_its_cells_in_sql(file, settings):
    simulate(**settings, trials=7, out=file)
    grown = simulate(**settings, trials=20, out=file)
    stored, unbroken = stored_simulation(file), simulate(**settings | {"classes": False}, trials=20)
    assert (grown.run_id, stored.grid) == (2, unbroken.grid)
    assert list(grown.cells) == list(stored.cells) == list(unbroken.cells)
    with Catalogue(attach=file) as both:
        view = both.query("FROM run_cells WHERE run_id = 2 ORDER BY n, alpha").dicts()
    for row, cell in zip(view, unbroken.cells.dicts(), strict=True):
        assert row == pytest.approx({name: cell.get(name) for name in row} | {"run_id": 2})
