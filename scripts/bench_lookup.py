"""Look-ups and SQL's graph functions, each beside its baseline."""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
from networkx.algorithms.isomorphism import GraphMatcher

import ggmcat
from harness import GGMCAT, algorithm_1, report, shell, sized, timed

SAMPLE = sized(5000, 20)
MANY = sized(100_000, 100)
UNCATALOGUED = sized(20_000, 20)
SEARCHED = f"(FROM graphs WHERE vertices <= {sized(9, 5)})"

# With a literal, not a parameter, which would import pandas and treble the baseline's time.
BARE_SCRIPT = """import sys, duckdb, typer, pynauty
connection = duckdb.connect(sys.argv[1], read_only=True)
print(connection.sql("FROM graphs WHERE graph6 = 'DqK'").fetchall())"""

DELETIONS = f"""SELECT g.mlt - s.mlt AS fall, count(*) FROM graphs s
JOIN (SELECT mlt, unnest(edge_deletions(graph6)) AS graph6 FROM {SEARCHED}) g USING (graph6)
GROUP BY ALL"""

rng = np.random.default_rng(2)


def random_matrices(count: int, order: int) -> np.ndarray:
    upper = np.triu(rng.random((count, order, order)) < 0.5, 1)
    return upper | upper.mT


def texts_of(matrices: np.ndarray) -> list[str]:
    return [ggmcat.Graph.from_adjacency(matrix).graph6 for matrix in matrices]


def seconds_of_algorithm_1(matrices: np.ndarray) -> float:
    return timed(lambda: [algorithm_1(matrix, rng) for matrix in matrices], 3) / len(matrices)


def bench_start(catalogue: ggmcat.Catalogue) -> None:
    bare = sys.executable, "-c", BARE_SCRIPT, catalogue.path
    for words in ("lookup", "C5"), ("query", "FROM graphs WHERE graph6 = 'DqK'"):
        pairs = [(shell(GGMCAT, *words)[0], shell(*bare)[0]) for _ in range(sized(11, 1))]
        report(
            f"One {words[0]} from the shell", *np.median(pairs, axis=0), "a bare script", 1 / 1.3
        )


def bench_lookups(catalogue: ggmcat.Catalogue, folder: Path) -> None:
    matrices = random_matrices(MANY, 9)
    texts, peer = texts_of(matrices), seconds_of_algorithm_1(matrices[:SAMPLE])

    def per_graph(name: str, job: Callable, graphs: list, target: float | None) -> None:
        seconds = timed(lambda: job(graphs), 3) / len(graphs)
        report(name, seconds * 1e6, peer * 1e6, "Algorithm 1", target, "µs a graph")

    def iterate(graphs: list) -> list:
        return [entry.mlt for entry in catalogue.lookup_many(graphs)]

    def loop(graphs: list) -> list:
        return [catalogue.lookup(graph).mlt for graph in graphs]

    networks = [ggmcat.Graph(text).to_networkx() for text in texts[: MANY // 5]]
    for name, form in {"graph6": texts, "arrays": matrices, "networkx": networks}.items():
        per_graph(f"Iterating lookup_many, {name}", iterate, form, 20)
        per_graph(f"Catalogue.lookup in a loop, {name}", loop, form[:SAMPLE], 2)
        per_graph(f"mlt in a loop, {name}", lambda x: list(map(ggmcat.mlt, x)), form[:SAMPLE], 3)
    per_graph("lookup_many to a frame", lambda x: catalogue.lookup_many(x).to_frame(), texts, None)
    for copies in 1, 10:
        (file := folder / "many.g6").write_text("\n".join(texts * copies))
        seconds, peak = shell(GGMCAT, "lookup", "--file", file, "--format", "csv")
        job = f"lookup --file --format csv, {copies * MANY:,} graphs in {peak:.0f} MB"
        report(job, seconds / copies / MANY * 1e6, peer * 1e6, "Algorithm 1", 10, "µs a graph")


def bench_uncatalogued(folder: Path) -> None:
    matrices = random_matrices(UNCATALOGUED, 11)
    (file := folder / "eleven.g6").write_text("\n".join(texts_of(matrices)))
    command = GGMCAT, "lookup", "--file", file, "--columns", "mlt", "--format", "csv"
    seconds = min(shell(*command)[0] for _ in range(sized(2, 1)))
    peer = seconds_of_algorithm_1(matrices[:1000]) * len(matrices)
    job = f"--columns mlt, {UNCATALOGUED:,} graphs on 11 vertices (aim 5 s)"
    report(job, seconds, peer, "Algorithm 1", None)


def bench_functions(catalogue: ggmcat.Catalogue) -> None:
    """The peers are timed on a sample, and scaled to the whole table."""
    texts = catalogue.query(f"SELECT graph6 FROM {SEARCHED}").column("graph6")
    sample = [nx.from_graph6_bytes(text.encode()) for text in rng.choice(texts, 200)]
    scale = len(texts) / len(sample)
    for name in "K4", "K3,3", "C9":
        sql = f"SELECT count(*) FROM {SEARCHED} WHERE has_subgraph(graph6, '{name}')"
        seconds = min(shell(GGMCAT, "query", sql)[0] for _ in range(sized(2, 1)))
        matchers = [GraphMatcher(graph, ggmcat.Graph(name).to_networkx()) for graph in sample]
        peer = timed(lambda matchers=matchers: [m.subgraph_is_monomorphic() for m in matchers])
        report(f"has_subgraph, {name} (aim 3 s)", seconds, peer * scale, "networkx", None)
    shell(GGMCAT, "query", "SELECT edge_deletions('C5')")  # compiles
    seconds, peak = shell(GGMCAT, "query", DELETIONS)
    deletions = sum(graph.size() for graph in sample) * scale
    peer = seconds_of_algorithm_1(random_matrices(sized(1000, 20), 9)) * deletions
    report(f"Every edge deletion, in {peak:.0f} MB (aim 20 s)", seconds, peer, "Algorithm 1", None)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        bench_start(ggmcat.Catalogue())
        bench_lookups(ggmcat.Catalogue(), Path(scratch))
        bench_uncatalogued(Path(scratch))
        bench_functions(ggmcat.Catalogue())
