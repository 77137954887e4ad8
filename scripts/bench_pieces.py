"""Tasks on a real Dask cluster, and how many cores one command could keep busy."""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from ggmcat import simulate
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.build import build
from harness import sized

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def spent(action: Callable[[], object], client) -> np.ndarray:
    """The CPU seconds of this process, the scheduler and the workers; and the seconds that pass."""

    def clocks() -> np.ndarray:
        scheduler = client.run_on_scheduler(time.process_time)
        workers = sum(client.run(time.process_time).values())
        return np.array([time.process_time(), scheduler, workers, time.perf_counter()])

    before = clocks()
    action()
    return clocks() - before


def measure(name: str, job: Callable[[], object], client) -> None:
    sizes, hand_out = [], Workers.map_bundles

    def counted(*arguments):
        for result in hand_out(*arguments):
            sizes.append(len(pickle.dumps(result)))
            yield result

    with patch.object(Workers, "map_bundles", counted):
        main, scheduler, workers, seconds = spent(job, client) / len(sizes)
    # A scheduler's timers run with work or without, so they are no part of a task's cost.
    _, idling, _, pause = spent(partial(time.sleep, seconds * len(sizes) / 4), client)
    scheduler -= seconds * idling / pause
    print(
        f"{name}: {len(sizes)} tasks, each {workers * 1e3:.0f} ms on a worker, {main * 1e3:.1f} ms "
        f"in the main process, {scheduler * 1e3:.1f} ms in the scheduler and "
        f"{np.mean(sizes) / 1e3:.0f} kB; so about {workers / max(main, scheduler):.0f} cores",
        flush=True,
    )


def measure_all(folder: Path, client) -> None:
    url, trials, vertices = client.scheduler.address, sized(30_000, 4), sized(9, 5)
    simulation = partial(simulate, scheduler=url)
    # So that loading is not timed.
    simulation(p=[9, 20], n=4, trials=min(trials, 100), existence=True)
    build(folder / "small.duckdb", 5, workers=Workers(scheduler=url))
    jobs = {
        "simulate": partial(simulation, trials=trials),
        "simulate --p 20": partial(simulation, p=20, n=10, trials=trials // 2),
        "simulate --existence": partial(simulation, trials=trials, existence=True),
        "build": partial(build, folder / "c.duckdb", vertices, workers=Workers(scheduler=url)),
    }
    for name, job in jobs.items():
        measure(name, job, client)


def main(folder: Path) -> None:
    """Start a scheduler and two workers, each in a process of its own, as on a real cluster."""
    from distributed import Client

    file = str(folder / "scheduler.json")
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        for role in ["scheduler", "--port", "0"], worker, worker:
            command = [sys.executable, "-m", "dask", *role, "--scheduler-file", file, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        client = stack.enter_context(Client(scheduler_file=file, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        measure_all(folder, client)


if __name__ == "__main__":
    if find_spec("distributed"):
        with TemporaryDirectory() as scratch:
            main(Path(scratch))
    else:
        print("Skipped: Dask is not installed.")
