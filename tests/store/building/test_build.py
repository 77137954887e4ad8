import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import duckdb
import pytest

from ggmcat import Catalogue, GgmcatError, mlt, watching
from ggmcat.runtime.workers import Workers
from ggmcat.store.building import fill
from ggmcat.store.building.build import build
from progress_lines import without_progress

GGMCAT = [sys.executable, "-m", "ggmcat"]


def edit(path, sql):
    with duckdb.connect(path) as connection:
        connection.execute(sql)


def contents(path):
    with Catalogue(path) as catalogue:
        names = catalogue.query("SHOW TABLES").column("name")
        return {name: catalogue.query(f'FROM "{name}"').records for name in names}


def thresholds_and_structure(catalogue):
    """A catalogue that grows keeps its size for ML degrees, so that column may be less full."""
    return catalogue.query("SELECT * EXCLUDE (ml_degree) FROM graphs WHERE vertices <= 8").records


def leftovers(path):
    return [p.name for p in path.parent.iterdir() if p != path and p.suffix != ".lock"]


def test_builds_agree_for_any_workers_and_a_second_does_nothing(small, tmp_path):
    other = tmp_path / "it's here" / "é.duckdb"
    assert build(other, 6, workers=Workers(1))
    assert contents(other) == contents(small)
    before = other.stat()
    assert not build(other)
    assert (other.stat().st_ino, other.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert not leftovers(other)


def test_only_force_shrinks(small):
    with pytest.raises(GgmcatError, match="--force"):
        build(small, 5)
    assert build(small, 5, force=True)
    assert len(contents(small)["graphs"]) == 52
    assert build(small, 7)
    assert len(contents(small)["graphs"]) == 1252


@pytest.mark.parametrize("sizes", [(11, None), (0, None), (6, 7), (10, 10), (6, 6, 7), (9, 6, 9)])
def test_sizes_out_of_range(sizes, tmp_path):
    with pytest.raises(GgmcatError, match="must be"):
        build(tmp_path / "c.duckdb", *sizes)


@pytest.mark.parametrize("change", ["format_version = 99", "labelling = 'x'"])
def test_an_outdated_catalogue_is_rebuilt_with_what_a_user_added(change, small, run):
    expected = contents(small)
    edit(
        small,
        f"""UPDATE ggmcat_info SET {change}; ALTER TABLE graphs DROP COLUMN girth;
        CREATE TABLE "my notes" (id INT PRIMARY KEY, note TEXT);
        INSERT INTO "my notes" VALUES (1, 'é');
        CREATE SCHEMA lab; CREATE TABLE lab.graphs AS SELECT 7 AS n;
        CREATE VIEW dense AS SELECT name FROM graphs WHERE edges > 14;
        CREATE MACRO twice(x) AS 2 * x""",
    )
    refused = run("lookup", "C5", "--db", small)
    assert refused.exit_code == 1 and "ggmcat build" in refused.stderr
    assert run("build", "--db", small).exit_code == 0
    assert contents(small) == expected | {"my notes": [(1, "é")], "dense": [("K6",)]}
    with Catalogue(small) as catalogue:
        assert catalogue.query("SELECT twice(n), name FROM lab.graphs, dense").records == [
            (14, "K6")
        ]


def test_a_table_that_is_only_in_the_log_of_a_killed_writer_is_kept(small):
    writer = f"""import duckdb, os
connection = duckdb.connect({str(small)!r})
connection.sql("CREATE TABLE mine AS SELECT 1")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", writer], check=True)
    assert leftovers(small) == [small.name + ".wal"]
    build(small, force=True)
    assert contents(small)["mine"] == [(1,)]
    assert not leftovers(small)


@pytest.mark.parametrize("kind", ["text", "empty", "database"])
def test_another_file_is_never_replaced(kind, tmp_path, run):
    path = tmp_path / "precious.duckdb"
    if kind == "database":
        edit(path, "CREATE TABLE graphs AS SELECT 1")
    else:
        path.write_text("a,b\n1,2\n" * (kind == "text"))
    before = path.read_bytes()
    for command in (["build", "--force"], ["lookup", "C5"], ["info"]):
        outcome = run(*command, "--db", path)
        assert outcome.exit_code == 1 and "ggmcat build" in outcome.stderr
    assert path.read_bytes() == before


def test_damage_anywhere_gives_the_right_answer_or_the_remedy(small, run):
    whole, refusals = small.read_bytes(), 0
    expected = run("lookup", "K3,3", "--db", small).stdout
    places = [20, 5000, *range(13_000, len(whole), 2**18)]
    flipped = [whole[:k] + bytes([whole[k] ^ 255]) + whole[k + 1 :] for k in places]
    for damaged in [*flipped, whole[:100], whole[: len(whole) // 2]]:
        small.write_bytes(damaged)
        outcome = run("lookup", "K3,3", "--db", small)
        refusals += outcome.exit_code
        assert "ggmcat build" in outcome.stderr if outcome.exit_code else outcome.stdout == expected
    assert refusals > 2


def test_a_missing_row_is_never_an_answer(small, run):
    edit(small, "DELETE FROM graphs WHERE name = 'C5'")
    assert "build --force" in run("lookup", "C5", "--db", small).stderr
    with pytest.raises(GgmcatError, match="build --force"):
        mlt("C5", catalogue=small)
    assert build(small)
    assert mlt("C5", catalogue=small) == 3


@pytest.mark.parametrize("loss", ["DROP TABLE graphs", "ALTER TABLE graphs DROP COLUMN mlt"])
def test_a_lost_table_or_column_names_the_remedy(loss, small, run):
    edit(small, loss)
    for command in (["lookup", "C5"], ["info"], ["verify"]):
        assert "run `ggmcat build`" in run(*command, "--db", small).stderr
    assert build(small)
    assert mlt("C5", catalogue=small) == 3


@pytest.mark.parametrize(
    "doctoring",
    [
        "UPDATE graphs SET mlt = 4 WHERE name = 'K3,3'",
        "UPDATE graphs SET mlt = 4, gcr = 4 WHERE name = 'K3,3'",
        "UPDATE graphs SET mlt = NULL WHERE name = 'C5'",
        "UPDATE graphs SET is_planar = true WHERE name = 'K3,3'",
        "UPDATE graphs SET graph6 = 'Dhc' WHERE name = 'C5'",
        "DELETE FROM graphs WHERE name = 'C5'",
        "UPDATE graphs SET weak_mlt = 3 WHERE name = 'C5'",
        "UPDATE graphs SET ml_degree = 15 WHERE name = 'W6'",
        "UPDATE graphs SET ml_degree = NULL WHERE name = 'house'",
        "DELETE FROM ggmcat_ml_degrees WHERE ml_degree = 63",
        "UPDATE graphs SET ml_degree = 61 WHERE ml_degree = 63; "
        "UPDATE ggmcat_ml_degrees SET ml_degree = 61 WHERE ml_degree = 63",
        "UPDATE graphs SET spectral_radius = spectral_radius - 1e-8 WHERE name = 'W6'",
    ],
)
def test_verify_finds_a_doctored_row(doctoring, small, run):
    edit(small, doctoring)
    outcome = run("verify", "--all", "--db", small)
    assert outcome.exit_code == 1 and "fails at" in outcome.stdout


def test_verify_passes_the_real_one(run):
    assert all(check["passed"] for check in run("verify", "--format", "json").json())


def test_a_reader_keeps_its_answers_through_a_rebuild(small):
    reader = Catalogue(small)
    subprocess.run([*GGMCAT, "build", "--db", small, "--max-vertices", "5", "--force"], check=True)
    assert len(reader.query("FROM graphs")) == 208
    assert reader.lookup("K3,3").mlt == 3
    assert Catalogue(small).max_vertices == 5


def test_a_stopped_build_goes_on_from_its_last_commit(small, monkeypatch, catalogue):
    monkeypatch.setattr(fill, "_GRAPHS_PER_PIECE", 4096)
    monkeypatch.setattr(fill, "_GRAPHS_PER_COMMIT", 4096)
    before, seen = small.read_bytes(), []

    def stop_late(stage, done, total):
        if stage == "Computing columns" and done > 9000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(stop_late):
        build(small, 8)
    assert small.read_bytes() == before
    with watching(lambda *step: seen.append(step)):
        build(small, 8)
    assert next(done for stage, done, _ in seen if stage == "Computing columns") == 8192
    assert thresholds_and_structure(Catalogue(small)) == thresholds_and_structure(catalogue)


def test_a_stopped_count_of_ml_degrees_goes_on_and_no_count_is_repeated(small, monkeypatch):
    build(small, 6, ml_degree_vertices=5, force=True)
    assert Catalogue(small).lookup("K3,3").ml_degree is None
    monkeypatch.setattr(fill, "_COUNTS_PER_COMMIT", 5)
    seen = []

    def stop_once(stage, done, total):
        if stage == "Counting ML degrees":
            seen.append(done)
            if len(seen) == 7:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), watching(stop_once):
        build(small, ml_degree_vertices=6)
    with watching(stop_once):
        build(small, ml_degree_vertices=6)
    assert seen == [*range(5, 12), *range(10, 24)]  # there are 4 factors on up to 5 vertices
    assert Catalogue(small).lookup("K3,3").ml_degree == 63
    with pytest.raises(GgmcatError, match=r"6 for ML degrees.*--force"):
        build(small, ml_degree_vertices=5)


def test_kills_at_random_moments_leave_a_whole_catalogue(small, catalogue):
    command = [*GGMCAT, "build", "--db", small, "--max-vertices", "8", "--force"]
    work, moments = small.with_name(f".{small.name}.build"), random.Random(0)
    for _ in range(5):
        since = time.time()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not touched_since(work, since):
                time.sleep(0.01)
            time.sleep(moments.uniform(0, 0.6))
            process.send_signal(signal.SIGKILL)
        assert len(contents(small)["graphs"]) in (208, 13598)
        assert leftovers(small) in ([], [work.name])
    build(small, 8, force=True)
    assert thresholds_and_structure(Catalogue(small)) == thresholds_and_structure(catalogue)
    assert not leftovers(small)


def touched_since(folder, moment):
    with suppress(FileNotFoundError):
        return any(path.stat().st_mtime > moment for path in folder.rglob("*"))


def test_a_full_disk_leaves_the_old_catalogue(small):
    """A limit on file size fails writes as a full disk does."""
    before = small.read_bytes()
    outcome = subprocess.run(
        [*GGMCAT, "build", "--db", small, "--max-vertices", "8"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
        capture_output=True,
        text=True,
    )
    assert outcome.returncode == 1
    assert without_progress(outcome.stderr).count("\n") == 1 and "Could not write" in outcome.stderr
    assert small.read_bytes() == before
    assert not leftovers(small)


def test_two_first_uses_at_once(tmp_path, catalogue):
    path = tmp_path / "data" / "catalogue.duckdb"
    environment = os.environ | {"GGMCAT_DB": str(path)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    users = [subprocess.Popen([*GGMCAT, "lookup", "C5"], env=environment, **pipes) for _ in "ab"]
    outputs = [user.communicate() for user in users]
    assert all(stdout.startswith("C5 has MLT 3") for stdout, _ in outputs), outputs
    assert any("being built" in stderr for _, stderr in outputs)
    assert not leftovers(path)
    digest = "SELECT bit_xor(hash(graphs)) FROM graphs WHERE vertices <= 9"
    assert Catalogue(path).query(digest).records == catalogue.query(digest).records


@pytest.mark.parametrize("wishart", [3, 7])
def test_too_few_or_too_many_wishart_vertices_are_refused(wishart, tmp_path):
    with pytest.raises(GgmcatError, match=f"must be 4 to 6 here, not {wishart}"):
        build(tmp_path / "c.duckdb", 6, wishart)
