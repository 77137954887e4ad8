"""The build and look-ups, each beside its baseline."""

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
MANY = 100_000

# With a literal, not a parameter, which would import pandas and treble the baseline's time.
BARE_SCRIPT = """import sys, duckdb, typer, pynauty
connection = duckdb.connect(sys.argv[1], read_only=True)
print(connection.sql("FROM graphs WHERE graph6 = 'DqK'").fetchall())"""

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


def bench_lookups(catalogue: ggmcat.Catalogue, folder: Path) -> None:
    ours = GGMCAT, "lookup", "C5", "--db", catalogue.path
    bare = sys.executable, "-c", BARE_SCRIPT, catalogue.path
    pairs = [(shell(*ours)[0], shell(*bare)[0]) for _ in range(15)]
    report("One lookup from the shell", *np.median(pairs, axis=0), "a bare script", 1 / 1.3)

    upper = np.triu(rng.random((MANY, 9, 9)) < 0.5, 1)
    matrices = upper | upper.mT
    graphs = [ggmcat.Graph.from_adjacency(matrix) for matrix in matrices]
    peer = timed(lambda: [algorithm_1(matrix, rng) for matrix in matrices[:SAMPLE]], 3) / SAMPLE

    def per_graph(job: str, seconds: float, count: int, target: float | None) -> None:
        report(job, seconds / count * 1e6, peer * 1e6, "Algorithm 1", target, "µs a graph")

    texts = [graph.graph6 for graph in graphs]
    forms = {
        "graph6": texts,
        "arrays": matrices,
        "networkx": [graph.to_networkx() for graph in graphs[: MANY // 5]],
    }
    for name, form in forms.items():
        seconds = timed(lambda form=form: catalogue.lookup_many(form).column("mlt"), 3)
        per_graph(f"lookup_many, {name}", seconds, len(form), 20)
        seconds = timed(lambda form=form: list(map(ggmcat.mlt, form[:SAMPLE])), 3)
        per_graph(f"mlt in a loop, {name}", seconds, SAMPLE, 3)
    seconds = timed(lambda: catalogue.lookup_many(texts).to_frame(), 3)
    per_graph("lookup_many, graph6, every column as a data frame", seconds, MANY, None)
    seconds = timed(lambda: list(map(catalogue.lookup, texts[:200])), 3)
    per_graph("Catalogue.lookup in a loop, every column", seconds, 200, None)
    (file := folder / "many.g6").write_text("\n".join(texts))
    seconds = min(shell(GGMCAT, "lookup", "--file", file, "--format", "csv")[0] for _ in range(3))
    per_graph("lookup --file --format csv", seconds, MANY, 10)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        bench_build(ggmcat.Catalogue(), Path(scratch))
        bench_lookups(ggmcat.Catalogue(), Path(scratch))
