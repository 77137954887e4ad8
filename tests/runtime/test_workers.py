import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from ggmcat import Catalogue, GgmcatError, watching
from ggmcat.analyses.simulate import trials
from ggmcat.runtime import cluster
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.build import build

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_results_come_in_order_and_pieces_are_drawn_lazily():
    drawn = []

    def pieces():
        for piece in range(100):
            drawn.append(piece)
            yield piece

    with Workers(2) as workers:
        for expected, result in enumerate(
            workers.map(lambda k: time.sleep(k % 3 / 999) or k, pieces())
        ):
            assert result == expected
            assert len(drawn) < expected + 10


def test_bundles_double_for_each_round_of_the_threads_up_to_two_seconds():
    def sizes(count, seconds):
        bundles = list(cluster.bundles(range(count), 2, seconds))
        assert [piece for bundle in bundles for piece in bundle] == list(range(count))
        return list(map(len, bundles))

    assert sizes(49, None) == [1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 3]
    assert sizes(300, lambda _: 1 / 32)[-6:] == [16, 32, 32, 64, 64, 46]
    assert sizes(5, lambda _: 3) == [1] * 5


def test_overlapping_pools_give_blas_its_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = Workers(1).__enter__(), Workers(1).__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_an_illegal_instruction_in_nauty_is_seen(monkeypatch):
    assert not cluster.nauty_crashes.__wrapped__()
    monkeypatch.setattr(
        cluster, "_NAUTY_TRIAL", "import signal; signal.raise_signal(signal.SIGILL)"
    )
    assert cluster.nauty_crashes.__wrapped__()


def test_an_unreachable_scheduler(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        outcome = run("build", "--db", tmp_path / "c.duckdb", "--scheduler", address)
    assert outcome.exit_code == 1 and "No Dask scheduler answers" in outcome.stderr
    assert not (tmp_path / "c.duckdb").exists()


def test_a_real_cluster(run, catalogue, tmp_path, monkeypatch):
    """A scheduler and two workers with no catalogue, of which one is killed in mid-run."""
    from distributed import Client

    environment = os.environ | {"GGMCAT_DB": os.devnull}
    with ExitStack() as stack:

        def start(*arguments):
            options = {"env": environment, "cwd": tmp_path, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(
                subprocess.Popen([*DASK, *arguments, *LOOPBACK], **options)
            )
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        joining = ["worker", "--scheduler-file", file, "--nthreads", "1", "--no-nanny"]
        victim, _ = start(*joining), start(*joining)
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        address = json.loads(file.read_text())["address"]

        grid = [
            "simulate",
            "--p",
            "5,6",
            "--alpha",
            "0.1,0.5",
            "--trials",
            "300",
            "--format",
            "json",
        ]
        grid += ["--existence"]
        expected = run(*grid, "--workers", "1").json()
        with monkeypatch.context() as patch:
            patch.setattr(trials, "_SECONDS_PER_PIECE", 5e-4)  # so that workers have sums to make
            assert run(*grid, "--scheduler", address).json() == expected

        def kill_one(stage, done, total):
            if stage == "Computing columns" and done:
                victim.kill()

        with watching(kill_one):
            build(tmp_path / "c.duckdb", 8, workers=Workers(scheduler=address))
        assert victim.wait(timeout=10) != 0
        expected = catalogue.query("FROM graphs WHERE vertices <= 8").records
        assert Catalogue(tmp_path / "c.duckdb").query("FROM graphs").records == expected

        with monkeypatch.context() as patch:
            patch.setattr(cluster, "__version__", "0.0.1")
            assert "not 0.0.1" in run(*grid, "--scheduler", address).stderr

        with (
            pytest.raises(GgmcatError, match="stopped working"),
            Workers(scheduler=address) as pool,
        ):
            for _ in pool.map(time.sleep, [0.1] * 100):
                scheduler.kill()
