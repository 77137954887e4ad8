"""Bounds on the MLT of graphs past the catalogue, beside Algorithm 1, which gives only the gcr."""

import time
from collections.abc import Iterable, Iterator
from itertools import product

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from ggmcat import Graph, graphical_lasso
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.many import bounds_of_many
from harness import algorithm_1, report, sized, timed

rng = np.random.default_rng(1)


def random_adjacency(order: int, density: float) -> np.ndarray:
    upper = np.triu(rng.random((order, order)) < density, 1)
    return upper | upper.T


def beside_algorithm_1(order: int, density: float, count: int, target: float | None) -> None:
    graphs = [random_adjacency(order, density) for _ in range(count)]
    ours = timed(lambda: [mlt_bounds(Graph.from_adjacency(graph)) for graph in graphs])
    peer = timed(lambda: [algorithm_1(graph, rng) for graph in graphs])
    job = f"MLT of G({order}, {density})"
    report(job, 1e3 * ours / count, 1e3 * peer / count, "Algorithm 1", target, "ms")


def in_batches(order: int, density: float) -> None:
    graphs = np.array([random_adjacency(order, density) for _ in range(sized(2000, 2))])
    ours = timed(lambda: bounds_of_many(graphs), 3) / len(graphs)
    peer = timed(lambda: [algorithm_1(graph, rng) for graph in graphs[:50]]) / len(graphs[:50])
    report(f"In a batch, G({order}, {density})", 1e6 * ours, 1e6 * peer, "Algorithm 1", 2, "µs")


def share_decided(kind: str, stacks: Iterable[np.ndarray]) -> None:
    meet = np.concatenate([np.equal(*bounds_of_many(stack)[:2]) for stack in stacks])
    print(f"The bounds meet on {meet.sum():,} of {len(meet):,} {kind}.", flush=True)


def random_graphs() -> Iterator[np.ndarray]:
    for order in range(10, 51, 10):
        yield np.array([random_adjacency(order, rng.random()) for _ in range(sized(4000, 2))])


def lasso_graphs() -> Iterator[np.ndarray]:
    """Few rows and small penalties give the graphs that are hardest to decide."""
    for order, rows in product(sized((20, 30, 40, 50), [20]), (2, 3, 4, 6, 10)):
        data = rng.standard_normal((sized(100, 1), order, rows))
        problems = product(data @ data.mT / rows, (0.2, 0.05, 0.01))
        supports = np.array([graphical_lasso(*problem).precision != 0 for problem in problems])
        yield supports & ~np.eye(order, dtype=bool)


def large_graphs() -> None:
    sizes = sized([(200, 0.5), (1000, 0.02), (2000, 0.005), (400, 0.5)], [(20, 0.5)])
    graphs = {f"G{size}": nx.gnp_random_graph(*size, seed=1) for size in sizes}
    graphs["A cubic lattice"] = nx.grid_graph([sized(17, 3)] * 3)
    graphs["Preferential attachment"] = nx.barabasi_albert_graph(sized(3000, 30), 6, seed=1)
    for name, graph in graphs.items():
        start = time.perf_counter()
        lower, upper, *_ = mlt_bounds(Graph(graph))
        answer = f"{lower} ≤ MLT ≤ {upper} in {time.perf_counter() - start:.2g} s"
        print(f"{name}, {len(graph):,} vertices: {answer}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        mlt_bounds(Graph.from_adjacency(random_adjacency(30, 0.5)))  # loads the kernels
        for density in (0.05, 0.1, 0.5, 0.9):
            beside_algorithm_1(sized(50, 15), density, 3 if density > 0.1 else 30, 2)
        for size in (11, 0.5), (15, 0.3), (30, 0.15), (60, 0.08):
            in_batches(*size)
        share_decided("random graphs of 10 to 50 vertices", random_graphs())
        share_decided("lasso graphs of 20 to 50 variables", lasso_graphs())
        large_graphs()
