"""The build, beside a plain loop."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np

import ggmcat
from harness import GGMCAT, algorithm_1, report, shell, timed

SAMPLE = 5000


# A build that reports the seconds that importing and filling the G-Wishart tables take.
WISHART_SHARE = """import pathlib, sys, time
start = time.perf_counter()
import ggmcat.store.building.schema
before = time.perf_counter()
import ggmcat.store.building.wishart_tables
share = time.perf_counter() - before
from ggmcat.store.building import build, fill
def timed_fill(*arguments, fill_wishart=fill.fill_wishart):
    global share
    before = time.perf_counter()
    fill_wishart(*arguments)
    share += time.perf_counter() - before
fill.fill_wishart = timed_fill
build.build(pathlib.Path(sys.argv[1]), force=True)
print(share / (time.perf_counter() - start - share))"""

rng = np.random.default_rng(2)


def plain_row(text: str) -> tuple[int, int, int, int]:
    graph = nx.from_graph6_bytes(text.encode())
    gcr = algorithm_1(nx.to_numpy_array(graph), rng)
    return len(graph), graph.size(), gcr, max(nx.core_number(graph).values()) + 1


def bench_build(catalogue: ggmcat.Catalogue, folder: Path) -> None:
    texts = catalogue.query("SELECT graph6 FROM graphs WHERE vertices <= 9").column("graph6")
    sample = rng.choice(texts, SAMPLE).tolist()
    plain = timed(lambda: list(map(plain_row, sample)), 3) / SAMPLE * len(texts)

    def build() -> tuple[float, float]:
        (path := folder / "built.duckdb").unlink(missing_ok=True)
        return shell(GGMCAT, "build", "--db", path, NUMBA_CACHE_DIR=str(folder / "cache"))

    seconds, peak = build()
    report("Build, first run", seconds, plain, "networkx and Algorithm 1", 3)
    seconds, _ = min(build() for _ in range(3))
    report("Build, compiled code cached", seconds, plain, "networkx and Algorithm 1", 8)
    print(f"Build, peak memory: {peak:.0f} MB")
    command = [sys.executable, "-c", WISHART_SHARE, folder / "built.duckdb"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "another cache")}
    for run in ("first run", "compiled code cached"):
        share = float(subprocess.check_output(command, env=environment))
        print(f"Build, {run}: the G-Wishart tables add {share:.0%} (aim 25% or less)")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        bench_build(ggmcat.Catalogue(), Path(scratch))
