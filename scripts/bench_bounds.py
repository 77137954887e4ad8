"""Bounds on the MLT of graphs past the catalogue, beside Algorithm 1, which gives only the gcr."""

from functools import partial

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from ggmcat.graphs.convert import as_graph
from ggmcat.graphs.graph import Graph
from ggmcat.thresholds.any_size import mlt_bounds
from harness import algorithm_1, report, timed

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


def share_decided(count: int) -> None:
    graphs = (random_adjacency(rng.integers(10, 31), rng.random()) for _ in range(count))
    decided = sum(mlt_bounds(Graph.from_adjacency(graph)).mlt is not None for graph in graphs)
    print(f"The bounds meet on {decided:,} of {count:,} random graphs of 10 to 30 vertices.")


def large_sparse_graphs() -> None:
    graphs = {
        f"random, mean degree {degree}": nx.gnm_random_graph(1000, 500 * degree, seed=1)
        for degree in (4, 10, 15)
    } | {
        "cubic lattice": nx.grid_graph([10, 10, 10]),
        "preferential attachment": nx.barabasi_albert_graph(1000, 4, seed=1),
    }
    for name, graph in graphs.items():
        bound = partial(mlt_bounds, as_graph(graph))
        seconds, (lower, upper, *_) = timed(bound), bound()
        print(f"1,000 vertices, {name}: {lower} ≤ MLT ≤ {upper} in {seconds:.2g} s", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        mlt_bounds(Graph.from_adjacency(random_adjacency(30, 0.5)))  # loads the kernels
        beside_algorithm_1(10, 0.5, 1000, None)
        beside_algorithm_1(30, 0.5, 30, None)
        for density in (0.05, 0.1, 0.5, 0.9):
            beside_algorithm_1(50, density, 3 if density > 0.1 else 30, 2)
        share_decided(20_000)
        large_sparse_graphs()
