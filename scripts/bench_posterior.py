"""The posterior over graphs against BDgraph's sampler, by the error in the same processor time.

Each of BDgraph's two algorithms gets the whole time, and the better one counts. Both use the
standard prior. Give `exact` or `chains` to run only that half.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets

from ggmcat import posterior
from ggmcat.analyses.posterior.result import Posterior
from harness import have_r, report, run_r


def simulated(rows: int, order: int, seed: int = 0, degree: float = 3) -> tuple[Any, Any]:
    """Rows from a random graph with partial correlations of 0.15 to 0.4, and that graph."""
    rng, shape = np.random.default_rng(seed), (order, order)
    partials = np.triu(rng.random(shape) < degree / (order - 1), 1) * rng.uniform(0.15, 0.4, shape)
    partials *= rng.choice([-1, 1], shape)
    partials += partials.T
    partials /= max(1, np.linalg.eigvalsh(partials)[-1] / 0.9)  # keeps K positive definite
    covariance = np.linalg.inv(np.eye(order) - partials)
    return rng.multivariate_normal(np.zeros(order), covariance, rows), partials != 0


def timed_posterior(data: np.ndarray, **options: Any) -> tuple[Posterior, float]:
    start = time.process_time()
    return posterior(data, prior="standard", workers=1, **options), time.process_time() - start


def bdgraph(data: np.ndarray, seconds: float, edge_prior: float) -> Iterator[np.ndarray]:
    """The edge probabilities of each algorithm, on one core."""
    degrees, order = len(data) - 1, data.shape[1]
    with tempfile.TemporaryDirectory() as folder:
        path, scatter = Path(folder) / "scatter.csv", degrees * np.corrcoef(data.T)
        np.savetxt(path, (scatter + scatter.T) / 2, delimiter=",")
        for algorithm in "bdmcmc", "rjmcmc":
            printed = run_r("bdgraph.R", path, degrees, seconds, edge_prior, algorithm)
            matrix = np.array(printed.splitlines()[-1].split(), float).reshape(order, order)
            yield matrix[np.triu_indices(order, 1)]


def exact() -> None:
    """The largest error of an edge. Ours is the bound that we state."""
    for name, data in (
        ("Iris virginica", datasets.load_iris().data[100:]),
        ("diabetes", datasets.load_diabetes().data[:, 2:7]),
        ("Linnerud", np.column_stack(datasets.load_linnerud(return_X_y=True))),
        ("wine", datasets.load_wine().data[:, :7]),
    ):
        result, seconds = timed_posterior(data)
        truth = result.columns.probability
        theirs = min(np.abs(run - truth).max() for run in bdgraph(data, seconds, 0.5))
        job = f"sum, {name}, {len(data)} × {data.shape[1]} ({seconds:.2f} s)"
        report(job, result.error, theirs, "bdgraph", 100 if data.shape[1] <= 6 else 10, "error")


def chains() -> None:
    """The root mean square error. Ours is from two seeds, and BDgraph's from their mean."""
    for name, data, work in (
        ("wine", datasets.load_wine().data, 1.5),
        ("simulated", simulated(50, 20)[0], 1.5),
        ("simulated", simulated(200, 30)[0], 1.5),
        ("simulated", simulated(200, 50)[0], 1.5),
        ("simulated", simulated(300, 100)[0], 3),
        ("simulated", simulated(500, 300)[0], 8),
    ):
        (result, seconds), (again, _) = (
            timed_posterior(data, error=1e-6, max_work=work, seed=seed) for seed in (0, 1)
        )
        first, second = result.columns.probability, again.columns.probability
        ours = np.sqrt(np.mean((first - second) ** 2) / 2)
        job = f"chains, {name}, {len(data)} × {data.shape[1]} ({seconds:.1f} s)"
        if data.shape[1] > 100:  # BDgraph does not finish within a minute
            print(f"{job}: {ours:.3g} RMSE")
            continue
        runs = bdgraph(data, seconds, result.edge_prior)
        theirs = min(np.sqrt(np.mean((run - (first + second) / 2) ** 2)) for run in runs)
        report(job, ours, theirs, "bdgraph", 10 if data.shape[1] <= 50 else None, "RMSE")


def main() -> None:
    if not have_r("BDgraph"):
        return
    for half, order in (exact, 5), (chains, 8):
        if half.__name__ in (sys.argv[1:] or [half.__name__]):
            posterior(simulated(30, order)[0], error=0.5)  # loads the compiled code
            half()


if __name__ == "__main__":
    main()
