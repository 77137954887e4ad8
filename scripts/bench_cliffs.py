"""Each way to `fit` as the variables double, which should cost at most 10 times as much.

Name some cases, such as `ebic em`, to time only those. Times are in CPU seconds, on one thread.
"""

import time
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

import ggmcat
from ggmcat.runtime.workers import one_blas_thread
from harness import arguments, sized
from recovery_problems import problem

VARIABLES = sized((250, 500, 1000), (6, 12))
ROWS = sized((50, 2000), (50,))
STEEPEST = 10

CASES: dict[str, dict[str, Any]] = {
    "default": {},
    "ebic": {"select": "ebic"},
    "bic": {"select": "bic"},
    "cv": {"select": "cv"},
    "alpha": {"alpha": 0.3},
    "graph": {},
    "spearman": {"correlation": "spearman"},
    "polychoric": {"correlation": "polychoric"},
    "nonparanormal": {"correlation": "nonparanormal"},
    "em": {"missing": "em"},
    "pairwise": {"missing": "pairwise"},
    "drop": {"missing": "drop"},
    "within": {"within": "site"},
    "adjust": {"adjust": "age"},
    "time": {"time": True},
    "time+gaps": {"time": True},
    "tails": {},
    "graph+gaps": {},
    "bootstrap": {"bootstrap": 5, "workers": 1},
}


def job(case: str, rows: int, variables: int) -> tuple[Any, dict[str, Any]]:
    """A table from a sparse random graph, with what the case needs, and the keywords of `fit`."""
    truth, _, table = problem("random", variables, rows, 0)
    rng = np.random.default_rng(0)
    if case == "polychoric":  # five levels
        table = np.digitize(table / table.std(axis=0), ndtri([0.2, 0.4, 0.6, 0.8])).astype(float)
    if case in ("em", "pairwise") or "gaps" in case:
        table[rng.random(table.shape) < 0.05] = np.nan
    if case == "drop":  # With 5% of the cells missing, no row would be left.
        table[::10, 0] = np.nan
    if case == "tails":
        table /= np.sqrt(rng.chisquare(8, (rows, 1)))
    if case == "within":
        table = pd.DataFrame(table).assign(site=np.arange(rows) % 5)
    if case == "adjust":
        table = pd.DataFrame(table).assign(age=rng.normal(size=rows))
    return table, {"graph": truth} if "graph" in case else CASES[case]


def seconds(case: str, rows: int, variables: int) -> float:
    table, options = job(case, rows, variables)
    start = time.process_time()
    ggmcat.fit(table, **options)
    return time.process_time() - start


if __name__ == "__main__":
    print(f"| Case | Rows | Seconds at {', '.join(map(str, VARIABLES))} variables | Ratios |")
    print("|---|---|---|---|")
    with one_blas_thread():
        for case in arguments() or CASES:
            seconds(case, ROWS[0], VARIABLES[0] // 2)  # to load the kernels
            for rows in ROWS:
                times = [seconds(case, rows, variables) for variables in VARIABLES]
                ratios = [later / earlier for earlier, later in pairwise(times)]
                shown = [", ".join(f"{x:.3g}" for x in each) for each in (times, ratios)]
                verdict = "" if max(ratios) <= STEEPEST else " (MISSED)"
                print(f"| {case} | {rows:,} | {shown[0]} | {shown[1]}{verdict} |", flush=True)
