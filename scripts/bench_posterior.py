"""The posterior over graphs against BDgraph's sampler, by the error in the same processor time.

Each of BDgraph's two algorithms gets the whole time, and the better one counts. Both use the
standard prior. Give `exact` or `chains` to run only that half.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets

from ggmcat import posterior
from harness import arguments, have_r, report, run_r, sized


def simulated(rows: int, order: int, seed: int = 0, degree: float = 3) -> tuple[Any, Any]:
    """Rows from a random graph with partial correlations of 0.15 to 0.4, and that graph."""
    rng, shape = np.random.default_rng(seed), (order, order)
    partials = np.triu(rng.random(shape) < degree / (order - 1), 1) * rng.uniform(0.15, 0.4, shape)
    partials *= rng.choice([-1, 1], shape)
    partials += partials.T
    partials /= max(1, np.linalg.eigvalsh(partials)[-1] / 0.9)  # keeps K positive definite
    covariance = np.linalg.inv(np.eye(order) - partials)
    return rng.multivariate_normal(np.zeros(order), covariance, rows), partials != 0


def timed_posterior(data: np.ndarray, **options: Any) -> tuple[Any, float]:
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


def exact(with_r: bool) -> None:
    """The largest error of an edge. Ours is the bound that we state."""
    tables = (
        ("Iris virginica", datasets.load_iris().data[100:]),
        ("diabetes", datasets.load_diabetes().data[:, 2:7]),
        ("Linnerud", np.column_stack(datasets.load_linnerud(return_X_y=True))),
        ("wine", datasets.load_wine().data[:, :7]),
    )
    for name, data in sized(tables, tables[:1]):
        result, seconds = timed_posterior(data)
        truth = result.matrix[np.triu_indices(data.shape[1], 1)]
        runs = bdgraph(data, seconds, 0.5) if with_r else []
        theirs = min((np.abs(run - truth).max() for run in runs), default=None)
        job = f"sum, {name}, {len(data)} × {data.shape[1]} ({seconds:.2f} s)"
        report(job, result.error, theirs, "bdgraph", 100 if data.shape[1] <= 6 else 10, "error")


def chains(with_r: bool) -> None:
    """The root mean square error. Ours is from two seeds, and BDgraph's from their mean."""
    tables = (
        ("wine", datasets.load_wine().data, 1.5),
        ("simulated", simulated(50, 20)[0], 1.5),
        ("simulated", simulated(200, 30)[0], 1.5),
        ("simulated", simulated(200, 50)[0], 1.5),
        ("simulated", simulated(300, 100)[0], 3),
        ("simulated", simulated(500, 300)[0], 8),
    )
    for name, data, work in sized(tables, [("simulated", simulated(50, 8)[0], 0.05)]):
        (result, seconds), (again, _) = (
            timed_posterior(data, error=1e-6, max_work=work, seed=seed) for seed in (0, 1)
        )
        first, second = (run.matrix[np.triu_indices(data.shape[1], 1)] for run in (result, again))
        ours = np.sqrt(np.mean((first - second) ** 2) / 2)
        job = f"chains, {name}, {len(data)} × {data.shape[1]} ({seconds:.1f} s)"
        if not with_r or data.shape[1] > 100:  # there BDgraph does not finish within a minute
            print(f"{job}: {ours:.3g} RMSE")
            continue
        runs = bdgraph(data, seconds, result.edge_prior)
        theirs = min(np.sqrt(np.mean((run - (first + second) / 2) ** 2)) for run in runs)
        report(job, ours, theirs, "bdgraph", 10 if data.shape[1] <= 50 else None, "RMSE")


def main() -> None:
    with_r = have_r("BDgraph")
    for half, order in (exact, 5), (chains, 8):
        if half.__name__ in (arguments() or [half.__name__]):
            posterior(simulated(30, order)[0], error=0.5)  # loads the compiled code
            half(with_r)


if __name__ == "__main__":
    main()
