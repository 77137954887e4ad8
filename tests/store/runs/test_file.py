"""Stored runs: they resume, grow, sit side by side and join to the catalogue."""

import resource
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from ggmcat import Catalogue, GgmcatError, simulate, watching
from ggmcat.analyses.simulate import running
from ggmcat.analyses.simulate import trials as simulate_trials
from ggmcat.analyses.simulate.pipeline import stored_simulation
from ggmcat.runtime.workers import Workers
from ggmcat.store.runs.file import open_runs

pytestmark = pytest.mark.usefixtures("catalogue")

GRID = {"p": "5-6", "n": "2-4", "alpha": [0.05, 0.2, 0.5]}
QUERIES = Path(__file__).parents[3] / "db" / "queries"
# Made by: ggmcat simulate --p 6 --n 3-4 --alpha 0.05,0.2 --trials 200 --classes --out FILE
SAMPLE = Path(__file__).parents[1] / "runs_format_1.duckdb"

# Stops in the middle of a run, with some pieces saved, until it is killed.
STALLING_WRITER = f"""
import sys
from ggmcat.analyses.simulate import running, simulate, trials
from ggmcat import watching
running._SECONDS_BETWEEN_SAVES, trials._SECONDS_PER_PIECE = 0, 1e-3
def stall(stage, done, total):
    if done > total * 0.6:
        print(flush=True), input()
with watching(stall):
    simulate(**{GRID}, trials=400, classes=True, out=sys.argv[1])
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "Léa's runs.duckdb"


def select(file, sql):
    with Catalogue(attach=file) as both:
        return [tuple(record) for record in both.query(sql)]


def fits_computed(**settings):
    told = [0]
    with watching(lambda stage, done, total: told.append(done)):
        result = simulate(**GRID, **settings)
    return result, told[-1]


def test_a_killed_run_resumes_to_the_numbers_of_an_unbroken_one(file, tmp_path):
    command = [sys.executable, "-c", STALLING_WRITER, file]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        with pytest.raises(GgmcatError, match="another program"):
            simulate(**GRID, out=file)
        writer.kill()
    assert "unfinished" in stored_simulation(file).notes[0]

    resumed, fits = fits_computed(trials=400, classes=True, out=file)
    unbroken = simulate(**GRID, trials=400, classes=True, out=tmp_path / "whole.duckdb")
    assert 0 < fits < 18 * 400 * 0.6
    assert resumed.cells.dicts() == unbroken.cells.dicts()
    selections = "FROM run_selections ORDER BY ALL"
    assert select(file, selections) == select(tmp_path / "whole.duckdb", selections)


def test_an_interruption_between_parts_of_a_path_loses_no_trial(file, monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PATH", 0)

    def interrupt(stage, done, total):
        if done == 5 * 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(interrupt):
        simulate(**GRID, trials=30, out=file)
    resumed, fits = fits_computed(trials=30, out=file)
    assert fits == 15 * 30
    assert resumed.cells.dicts() == simulate(**GRID, trials=30).cells.dicts()


@pytest.mark.parametrize("seconds_per_path", [1, 3e-7])
def test_bundles_as_on_a_cluster_store_and_resume_the_same_run(
    seconds_per_path, file, tmp_path, monkeypatch
):
    settings = GRID | {"trials": 60, "classes": True, "existence": True}
    unbroken = simulate(**settings, out=tmp_path / "whole.duckdb")

    def in_sevens(self, function, pieces, seconds):
        pieces = list(pieces)
        return (function(pieces[first : first + 7]) for first in range(0, len(pieces), 7))

    def interrupt(stage, done, total):
        if done > 2.6 * 3 * 60:
            raise KeyboardInterrupt

    monkeypatch.setattr(Workers, "map_bundles", in_sevens)
    monkeypatch.setattr(running, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PIECE", 1e-5)
    monkeypatch.setattr(simulate_trials, "_SECONDS_PER_PATH", seconds_per_path)
    with pytest.raises(KeyboardInterrupt), watching(interrupt):
        simulate(**settings, out=file)
    *_, first, second, third = stored_simulation(file).cells.column("trials")
    assert 0 < first == second == third < 60
    assert simulate(**settings, out=file).cells.dicts() == unbroken.cells.dicts()
    selections = "FROM run_selections ORDER BY ALL"
    assert select(file, selections) == select(tmp_path / "whole.duckdb", selections)


def test_raising_the_trials_computes_only_the_new_ones(file):
    simulate(**GRID, trials=100, out=file)
    grown, fits = fits_computed(trials=350, out=file)
    assert (grown.run_id, fits) == (1, 18 * 250)
    assert grown.cells.dicts() == simulate(**GRID, trials=350).cells.dicts()
    assert fits_computed(trials=350, out=file)[1] == 0


def test_other_settings_add_a_run_beside_the_old_one(file):
    variants = [{}, {"seed": 2**63 - 1}, {"center": True}, {"scale": "scatter"}, {"trials": 5}]
    variants.append({"p": None, "n": None, "covariance": [[1, 1 / 3], [1 / 3, 1]]})
    settings = [GRID | {"trials": 20} | variant for variant in variants]
    results = [simulate(**each, out=file) for each in settings]
    for run_id, (each, result) in enumerate(zip(settings, results, strict=True), 1):
        stored = stored_simulation(file, run_id)
        assert (stored.grid, stored.cells.dicts()) == (result.grid, result.cells.dicts())
        assert simulate(**each, out=file).run_id == run_id
    assert stored_simulation(file).run_id == 6
    with pytest.raises(GgmcatError, match="Its runs: 1, 2"):
        stored_simulation(file, 7)


def test_a_second_writer_in_the_same_process_is_refused(file):
    def intrude(stage, done, total):
        simulate(**GRID, trials=5, out=file)

    with pytest.raises(GgmcatError, match="another program"), watching(intrude):
        simulate(**GRID, trials=5, out=file)


def test_classes_joined_to_the_catalogue_give_the_cells_again(file):
    result = simulate(**GRID | {"p": [5, 9]}, trials=100, classes=True, out=file)
    expected = [(*cell[:5], cell[7], *cell[10:12]) for cell in result.cells]
    joined = """
        SELECT p, n, alpha, sum(selected) AS total, sum(selected * (mlt <= n)::INTEGER) AS fitted,
            fitted / total, sum(selected * edges) / total, sum(selected * mlt) / total
        FROM run_selections JOIN graphs USING (graph6) GROUP BY p, n, alpha ORDER BY p, n, alpha"""
    assert select(file, joined) == expected
    view = "SELECT p, n, alpha, trials, successes, q, mean_edges, mean_mlt FROM run_cells"
    assert sorted(select(file, view)) == expected


def test_the_committed_sample_of_format_1_opens(file):
    shutil.copy(SAMPLE, file)
    stored = stored_simulation(file)
    assert (stored.trials, stored.grid.p, stored.grid.alpha) == (200, [6], [0.05, 0.2])
    assert stored.cells.column("successes") == [18, 149, 146, 199]

    def query(name):
        return select(file, (QUERIES / f"runs_{name}.sql").read_text())

    assert len(query("favourite_graphs")) == 6
    assert all(0 < share < 1 for *_, share in query("chordal"))
    assert [fits for _, _, _, fits, *_ in query("kcore_refusals")] == [400, 400]


def test_another_format_is_refused(file):
    shutil.copy(SAMPLE, file)
    with duckdb.connect(file) as connection:
        connection.execute("UPDATE run_format SET format_version = 3")
    with pytest.raises(GgmcatError, match="format 1"):
        simulate(**GRID, out=file)


def test_a_file_that_holds_something_else_is_left_alone(file, catalogue):
    with duckdb.connect(file) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 1")
    text = file.with_name("text.duckdb")
    text.write_text("a,b\n1,2\n")
    for path, message in (file, "not a file of"), (text, "not a DuckDB"):
        before = path.read_bytes()
        with pytest.raises(GgmcatError, match=message):
            simulate(**GRID, out=path)
        assert path.read_bytes() == before
    with pytest.raises(GgmcatError, match="would overwrite"):
        simulate(**GRID, out=catalogue.path)


@pytest.mark.parametrize("room", [0, 6000, 13_000, 20_000])
def test_a_full_disk_leaves_a_new_file_whole_or_not_there(room, file):
    """A limit on file size fails writes as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        with pytest.raises(GgmcatError, match="Could not create"), open_runs(file, write=True):
            pass
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not any(file.parent.iterdir())
    assert simulate(**GRID, trials=5, out=file).run_id == 1


def test_the_log_of_a_deleted_file_is_not_replayed_on_a_new_one(file):
    with open_runs(file, write=True) as runs:
        runs._connection.execute("INSERT INTO run_settings (run_id, versions) VALUES (7, '{}')")
        log = Path(f"{file}.wal").read_bytes()
    file.unlink()
    Path(f"{file}.wal").write_bytes(log)
    assert simulate(**GRID, trials=5, out=file).run_id == 1
