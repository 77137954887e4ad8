"""The command as a process: closed streams, signals and the locale."""

import os
import re
import resource
import signal
import subprocess
import sys
import time

import pytest

from progress_lines import without_progress

pytestmark = pytest.mark.usefixtures("catalogue")

GGMCAT = [sys.executable, "-m", "ggmcat"]


def shell(words):
    return subprocess.run(
        ["sh", "-c", f'"$@" {words}', "sh", *GGMCAT], capture_output=True, text=True
    )


@pytest.mark.parametrize(("words", "stream"), [("fit - <&-", "input"), ("lookup C5 >&-", "output")])
def test_a_closed_stream_gets_one_line(words, stream):
    outcome = shell(words)
    assert outcome.returncode == 1
    assert re.fullmatch(f"(?i)Error: standard {stream}.* is closed.*\n", outcome.stderr)
    assert outcome.stderr.count("\n") == 1


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="macOS has no such device")
def test_a_full_disk_under_standard_output_gets_one_line(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    outcome = shell("lookup C5 >/dev/full")
    assert outcome.returncode == 1 and outcome.stderr == "Error: No space left on device.\n"


def test_running_out_of_memory_gets_one_line(run, monkeypatch):
    monkeypatch.setattr("ggmcat.store.catalogue.Catalogue.query", lambda *_, **__: bytes(2**62))
    outcome = run("query", "SELECT 1")
    assert outcome.exit_code == 1 and outcome.stderr.startswith("Error: There is not enough memory")


def test_results_do_not_need_standard_error():
    assert "MLT 3" in shell("lookup C5 2>&-").stdout


def test_only_a_first_run_says_that_it_is_compiling(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert [shell("lookup K6,6").stderr.count("Compiling") for _ in range(2)] == [1, 0]


def test_a_terminated_export_leaves_no_file(tmp_path):
    endless = ["query", "FROM range(1000000000000)", "--out", tmp_path / "rows.csv"]
    with subprocess.Popen([*GGMCAT, *endless], stderr=subprocess.PIPE) as process:
        try:
            while not any(tmp_path.glob("*/*")) and process.poll() is None:
                time.sleep(0.01)
            process.terminate()
            assert process.wait(timeout=20) == 128 + signal.SIGTERM
        finally:
            process.kill()
        assert not without_progress(process.stderr.read()) and not any(tmp_path.iterdir())


SPILLING = """
import duckdb, glob, os, signal, sys, threading, time
from ggmcat.__main__ import start
def interrupt():
    while not glob.glob("spills/*/*"):
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
connect, small = duckdb.connect, {"memory_limit": "80MB", "threads": 2}
duckdb.connect = lambda config: connect(config=config | small)
threading.Thread(target=interrupt, daemon=True).start()
sys.argv[1:] = ["query", "FROM range(30_000_000) ORDER BY hash(range)", "--out", "rows.csv"]
start()
"""


def test_ctrl_c_leaves_none_of_the_files_that_a_query_spilled(catalogue, tmp_path):
    (spills := tmp_path / "spills").mkdir()
    environment = os.environ | {"TMPDIR": str(spills)}
    outcome = subprocess.run([sys.executable, "-c", SPILLING], cwd=tmp_path, env=environment)
    assert outcome.returncode == 130
    assert list(tmp_path.rglob("*")) == [spills]


@pytest.mark.parametrize("format", ["csv", "json"])
def test_an_endless_query_prints_as_it_goes_and_fills_no_file(format, tmp_path):
    command = [*GGMCAT, "query", "FROM range(1000000000000)", "--format", format]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            assert len(process.stdout.read(5 * 10**6)) == 5 * 10**6
            process.stdout.close()
            assert process.wait(timeout=20) == 1
        finally:
            process.kill()
        assert not without_progress(process.stderr.read()) and not any(tmp_path.iterdir())


def test_a_long_result_is_whole_and_a_short_one_that_fails_prints_nothing(run):
    rows = run("query", "FROM range(100000)", "--format", "json").json()
    assert [row["range"] for row in rows] == list(range(100_000))
    failed = run("query", "SELECT graph6::INT FROM graphs", "--format", "csv")
    assert failed.exit_code == 1 and "convert" in failed.stderr and not failed.stdout


@pytest.mark.parametrize(("graph", "status"), [("C5", 0), ("no graph", 1), ("--no-such-flag", 2)])
def test_the_quick_exit_keeps_the_status_and_waits_for_exit_handlers(graph, status):
    script = """import atexit
from ggmcat import __main__
from ggmcat.cli import app
app.announce_compilation = lambda: atexit.register(print, "handled", end="")
__main__.start()"""
    command = [sys.executable, "-c", script, "lookup", graph]
    outcome = subprocess.run(command, capture_output=True, text=True)
    assert outcome.returncode == status and outcome.stdout.endswith("handled")
