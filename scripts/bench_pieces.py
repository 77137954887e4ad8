"""Pieces of work on a real Dask cluster, and how many cores the main process could keep busy."""

import pickle
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import ggmcat
from ggmcat.runtime.workers import Workers
from ggmcat.store.building.build import build


def measure(name: str, job: Callable[[str], object], client) -> None:
    """The main process's time includes the scheduler's, which runs in it here."""
    sizes, hand_out = [], Workers.map

    def counted(self, function, pieces):
        for result in hand_out(self, function, pieces):
            sizes.append(len(pickle.dumps(result)))
            yield result

    def clocks() -> tuple[float, float]:
        return time.process_time(), sum(client.run(time.process_time).values())

    job(client.scheduler.address)  # so that loading is not timed
    before = clocks()
    with patch.object(Workers, "map", counted):
        job(client.scheduler.address)
    main, workers = (end - start for start, end in zip(before, clocks(), strict=True))
    count = len(sizes)
    print(
        f"{name}: {count} pieces, each {workers / count * 1e3:.0f} ms on a worker, "
        f"{main / count * 1e3:.1f} ms in the main process and {sum(sizes) / count / 1e3:.0f} kB; "
        f"so about {workers / main:.0f} cores"
    )


def main(folder: Path) -> None:
    from distributed import Client

    jobs = {
        "simulate": lambda url: ggmcat.simulate(trials=6000, scheduler=url),
        "simulate, p = 20": lambda url: ggmcat.simulate(p=20, n=10, trials=300, scheduler=url),
        "build": lambda url: build(folder / "c.duckdb", force=True, workers=Workers(scheduler=url)),
    }
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=2, threads_per_worker=1, **local) as client:
        for name, job in jobs.items():
            measure(name, job, client)


if __name__ == "__main__":
    if find_spec("distributed"):
        with TemporaryDirectory() as scratch:
            main(Path(scratch))
    else:
        print("Skipped: Dask is not installed.")
