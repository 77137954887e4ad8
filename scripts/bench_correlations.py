"""The correlation estimators against lavaan, pandas and scipy: their times and their agreement."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from ggmcat.data.correlations.em import full_information
from ggmcat.data.correlations.pairwise import pairwise_pearson, pairwise_spearman
from ggmcat.data.correlations.polychoric import ordinal_columns, polychoric
from ggmcat.data.correlations.ranks import normal_scores
from harness import have_r, report, run_r, sized, timed


def simulated(rows: int, columns: int, missing: float, levels: list[int]) -> np.ndarray:
    """Three factors and noise. The first columns are cut into so many levels, unevenly."""
    rng = np.random.default_rng([rows, columns])
    values = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    values += 1.5 * rng.normal(size=(rows, columns))
    for column, count in enumerate(levels):
        shares = rng.dirichlet(np.full(count, 4)).cumsum()[:-1]
        values[:, column] = np.digitize(values[:, column], np.quantile(values[:, column], shares))
    return np.where(rng.random(values.shape) < missing, np.nan, values)


def compare(job: str, estimate: Callable, values: np.ndarray, peer: str, seconds, theirs) -> None:
    difference = np.abs(estimate(values).matrix.ravel() - np.ravel(theirs)).max()
    report(job, timed(lambda: estimate(values), 7), seconds, peer, 2)
    print(f"  largest difference: {difference:.1e}")
    assert difference < 1e-3


def against_lavaan(name: str, values: np.ndarray, estimate: Callable, file: Path) -> None:
    pd.DataFrame(values).add_prefix("x").to_csv(file, index=False)
    ordinal = ordinal_columns(values).sum() if estimate is polychoric else 0
    missing = "pairwise" if estimate is polychoric else "fiml"
    seconds, *theirs = map(float, run_r("correlations.R", file, missing, ordinal).split())
    compare(f"{estimate.__name__}, {name}", estimate, values, "lavaan", seconds, theirs)


def nonparanormal(values: np.ndarray):
    return pairwise_pearson(normal_scores(values))


def scores_by_scipy(values: np.ndarray) -> pd.DataFrame:
    ranks = rankdata(values, axis=0, nan_policy="omit")
    return pd.DataFrame(ndtri(ranks / (np.isfinite(values).sum(axis=0) + 1)))


def against_pandas(name: str, values: np.ndarray) -> None:
    frame = pd.DataFrame(values)
    for estimate, peer in (
        (pairwise_pearson, frame.corr),
        (pairwise_spearman, lambda: frame.corr("spearman")),
        (nonparanormal, lambda: scores_by_scipy(values).corr()),
    ):
        compare(f"{estimate.__name__}, {name}", estimate, values, "pandas", timed(peer, 3), peer())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        file = Path(folder) / "table.csv"
        if have_r("lavaan") and have_r("psychTools"):
            run_r("bfi.R", file)
            bfi = pd.read_csv(file).to_numpy()
            against_pandas("bfi", bfi)
            for name, values, estimate in (
                ("bfi", bfi, full_information),
                ("500 × 30, 6% missing", simulated(500, 30, 0.06, []), full_information),
                ("200 × 10, 30% missing", simulated(200, 10, 0.3, []), full_information),
                ("bfi", bfi, polychoric),
                ("100 × 12 binary", simulated(100, 12, 0, [2] * 12), polychoric),
                ("1,000 × 16 mixed", simulated(1000, 16, 0.1, [2, 3, 5, 7] * 2), polychoric),
            ):
                against_lavaan(name, values, estimate, file)
        rows, columns = sized((2000, 100), (100, 5))
        against_pandas(f"{rows:,} × {columns}, 10% missing", simulated(rows, columns, 0.1, []))
