"""G-Wishart constants against BDgraph's gnorm: the median error in the same time.

Our error is taken to be the larger of the one that we state and the distance to the reference,
which is the integral on another labelling, with another seed. So the ratios are lower bounds.
Then `sample_precision` is timed against BDgraph's rgwish.
"""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
from threadpoolctl import threadpool_limits

from ggmcat import Graph, log_constant, sample_precision
from ggmcat.data import iris
from ggmcat.linalg.covariance import correlation
from ggmcat.wishart import atay_kayis_massam
from harness import have_r, report, run_r, sized, timed

GRAPHS_A_JOB = sized(15, 1)
LARGE_SIDE = sized(10, 3)
ROWS = 50

Case = tuple[Graph, float, np.ndarray]


def jobs() -> Iterator[tuple[str, list[Case]]]:
    yield (
        "Iris cycles",
        [(Graph(g.graph6), *iris.posterior_parameters()) for g in iris.CYCLES.values()],
    )
    rng = np.random.default_rng(0)
    for order in range(5, sized(10, 6)):
        graphs = [random_graph(order, rng) for _ in range(GRAPHS_A_JOB)]
        yield f"{order} vertices, prior", [(g, 3.0, np.eye(order)) for g in graphs]
        yield f"{order} vertices, posterior", [(g, 3.0 + ROWS, scale(order, rng)) for g in graphs]


def random_graph(order: int, rng: np.random.Generator) -> Graph:
    """Uniform among the graphs that have no closed form."""
    while True:
        graph = Graph(order, int(rng.integers(2 ** (order * (order - 1) // 2))))
        if not nx.is_chordal(graph.to_networkx()):
            return graph


def scale(order: int, rng: np.random.Generator) -> np.ndarray:
    data = rng.normal(size=(ROWS, order)) @ (np.eye(order) + rng.normal(0, 0.3, (order, order)))
    return np.eye(order) + ROWS * correlation(data.T @ data)


def in_r(script: str, cases: list[Case], amounts: list[float]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            [graph.order, delta, limit, *np.triu(graph.adjacency()).ravel("F"), *matrix.ravel()]
            for (graph, delta, matrix), limit in zip(cases, amounts, strict=True)
        ]
        path = Path(folder) / "cases.txt"
        path.write_text("".join(" ".join(str(float(x)) for x in row) + "\n" for row in rows))
        return np.loadtxt(run_r(script, path).splitlines(), ndmin=2)


def plain_monte_carlo(cases: list[Case], seconds: list[float]) -> np.ndarray:
    estimates = []
    for case, limit in zip(cases, seconds, strict=True):
        trial_draws = sized(20_000, 1000)
        rate = trial_draws / timed(partial(atay_kayis_massam, *case, trial_draws))
        draws = max(1000, int(rate * limit))
        estimates.append([atay_kayis_massam(*case, draws, seed) for seed in range(5)])
    return np.array(estimates)


def relabelled(graph: Graph, delta: float, matrix: np.ndarray) -> float:
    backwards = Graph(graph.order, graph.subgraph(reversed(range(graph.order))).code)
    return float(log_constant(backwards, delta, matrix[::-1, ::-1], seed=1))


def small_constants(with_r: bool) -> None:
    peer = partial(in_r, "gnorm.R") if with_r else plain_monte_carlo
    name = "gnorm" if with_r else "plain Monte Carlo"
    for job, cases in jobs():
        seconds = [timed(partial(log_constant, *case)) for case in cases]
        results = [log_constant(*case) for case in cases]
        references = np.array([relabelled(*case) for case in cases])
        misses = np.abs([result.log_constant for result in results] - references)
        ours = np.median(np.maximum(misses, [result.error for result in results]))
        theirs = np.median(np.abs(peer(cases, seconds) - references[:, None]))
        title = f"log C, {job} (median {1000 * np.median(seconds):.1f} ms)"
        report(title, ours, theirs, name, 100 if cases[0][0].order <= 6 else 10, unit="error")


def large_constants(with_r: bool) -> None:
    """The error that the default work reaches. gnorm is run only where it does not overflow."""
    grid, order = f"grid{LARGE_SIDE}x{LARGE_SIDE}", LARGE_SIDE**2
    graphs = {grid: Graph(grid), f"G({order}, 0.05)": sparse_graph()}
    settings = {
        "δ = 3, D = I": (3.0, np.eye(order)),
        "δ = 3, correlations 0.9": (3.0, 0.9 + 0.1 * np.eye(order)),
        f"posterior of {ROWS} rows": (3.0 + ROWS, scale(order, np.random.default_rng(0))),
    }
    for (name, graph), (setting, problem) in product(graphs.items(), settings.items()):
        start = time.perf_counter()
        result = log_constant(graph, *problem)
        seconds = time.perf_counter() - start
        title, error = f"log C, {name}, {setting} ({seconds:.1f} s)", result.error or 0
        if with_r and (name, setting) == (grid, "δ = 3, D = I"):
            misses = np.abs(in_r("gnorm.R", [(graph, *problem)], [seconds]) - float(result))
            report(title, error, np.median(misses), "gnorm", None, unit="error")
        else:
            print(f"{title}: {error:.2g} error", flush=True)


def draws(with_r: bool) -> None:
    for name, graph, size in [
        ("C5", Graph("C5"), 10_000),
        ("P100", Graph("P100"), 50),
        ("grid5x5", Graph("grid5x5"), 300),
        (f"G({LARGE_SIDE**2}, 0.05)", sparse_graph(), 100),
    ]:
        case = graph, 3.0, np.eye(graph.order)
        ours = timed(partial(sample_precision, *case, size), 2)
        peer = in_r("rgwish.R", [case], [size]).item() if with_r else None
        report(f"{size:,} draws on {name}", ours, peer, "rgwish", 2)


def sparse_graph() -> Graph:
    return Graph(nx.gnp_random_graph(LARGE_SIDE**2, 0.05, seed=1))


def main() -> None:
    with_r = have_r("BDgraph")
    log_constant("C5"), log_constant("C20", 3, 1 + np.eye(20), error=1)  # loads the kernels
    small_constants(with_r)
    large_constants(with_r)
    draws(with_r)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
