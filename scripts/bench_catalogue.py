"""The build, beside a plain loop."""

from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np

import ggmcat
from harness import GGMCAT, algorithm_1, own_cache, report, shell, sized, timed

SAMPLE = sized(5000, 20)
VERTICES = sized(9, 5)

rng = np.random.default_rng(2)


def plain_row(text: str) -> tuple[int, int, int, int]:
    graph = nx.from_graph6_bytes(text.encode())
    gcr = algorithm_1(nx.to_numpy_array(graph), rng)
    return len(graph), graph.size(), gcr, max(nx.core_number(graph).values()) + 1


def bench_build(catalogue: ggmcat.Catalogue, folder: Path) -> None:
    sql = "SELECT graph6 FROM graphs WHERE vertices <= ?"
    texts = catalogue.query(sql, [VERTICES]).column("graph6")
    sample = rng.choice(texts, SAMPLE).tolist()
    plain = timed(lambda: list(map(plain_row, sample)), 3) / SAMPLE * len(texts)

    def build() -> tuple[float, float]:
        (path := folder / "built.duckdb").unlink(missing_ok=True)
        words = "build", "--db", path, "--max-vertices", VERTICES
        return shell(GGMCAT, *words, **own_cache(folder / "cache"))

    seconds, peak = build()
    report("Build, first run", seconds, plain, "networkx and Algorithm 1", 3)
    seconds, _ = min(build() for _ in range(sized(3, 1)))
    report("Build, compiled code cached", seconds, plain, "networkx and Algorithm 1", 8)
    print(f"Build, peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        bench_build(ggmcat.Catalogue(), Path(scratch))
