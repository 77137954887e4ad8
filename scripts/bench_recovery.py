"""`fit`'s default on tables whose truth is known: wrong edges, noise and calibration.

The prices of the search were tuned on seeds 1 to 16 of these problems, and this uses seed 0.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import ggmcat
from harness import have_r, report, run_r, sized
from recovery_problems import KINDS, ROWS, VARIABLES, problem, problems

ORDERS = sized(VARIABLES, VARIABLES[:1])
_ROW_GROUPS = {"5 to 20": (5, 10, 20), "50, 100": (50, 100), "200 to 5,000": ROWS[5:]}


def errors(chosen: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The false, missed and chosen edges."""
    return np.array([(chosen & ~truth).sum(), (truth & ~chosen).sum(), chosen.sum()]) // 2


def chosen_by(table: np.ndarray, **options: object) -> np.ndarray:
    result = ggmcat.fit(table, covariance=False, as_is=True, **options)
    assert result.mle_exists or options
    return result.graph.adjacency()


def show(name: str, totals: np.ndarray) -> None:
    false, missed, chosen = totals
    share = false / max(chosen, 1)
    print(f"  {name}: {false + missed:,} wrong; {share:.1%} of {chosen:,} chosen are false")


def recovery() -> None:
    total = np.zeros(3, int)
    print(f"{len(KINDS) * len(ORDERS) * len(ROWS)} problems (aim: at most 7% false in all)")
    for name, rows in _ROW_GROUPS.items():
        found = sum(errors(chosen_by(q.table), q.truth) for q in problems(0, ORDERS, rows))
        show(f"{name} rows", found)
        total += found
    show("all", total)


def against_qgraph(folder: Path) -> None:
    """It needs more rows than variables, and takes minutes on a table of more than 20."""
    cases = [q for q in problems(0, ORDERS[:4]) if len(q.table) > len(q.truth)]
    files = [folder / f"{number}.csv" for number in range(len(cases))]
    for case, file in zip(cases, files, strict=True):
        pd.DataFrame(case.table).to_csv(file, index=False)
    theirs = np.zeros(3, int)
    for case, line in zip(cases, run_r("select.R", *files).splitlines(), strict=True):
        lower = np.zeros_like(case.truth)
        lower[np.tril_indices(len(lower), -1)] = np.array(line.split()[1:], int)
        theirs += errors(lower | lower.T, case.truth)
    ours = sum(errors(chosen_by(case.table), case.truth) for case in cases)
    report(f"{len(cases)} problems", ours[:2].sum(), theirs[:2].sum(), "ggmModSelect", 1, "wrong")
    show("stepwise", ours)
    show("ggmModSelect", theirs)
    show("ebic", sum(errors(chosen_by(q.table, select="ebic"), q.truth) for q in cases))


def noise() -> None:
    rng, means = np.random.default_rng(0), {}
    for variables, repeats in sized([(2, 40), (5, 40), (20, 40), (100, 20), (500, 5)], [(5, 1)]):
        for rows in (3, 4, 6, 10, 30, 100, 1000):
            tables = rng.normal(size=(repeats, rows, variables))
            means[rows, variables] = np.mean([chosen_by(table).sum() / 2 for table in tables])
    worst = max(means, key=means.get)
    print(
        f"Edges on pure noise: {np.mean([*means.values()]):.2f} on average, and at most "
        f"{means[worst]:.2f}, at {worst[0]} × {worst[1]} (aim: at most 1)"
    )


def calibration() -> None:
    print("On the true graph (aim: 93% to 97% covered, and 5% rejected)")
    for kind, variables, rows in [*((kind, 20, 35) for kind in KINDS), ("random", 8, 500)]:
        covered, rejected = [], []
        for seed in range(sized(400, 1)):
            case = problem(kind, variables, rows, seed)
            result = ggmcat.fit(case.table, graph=case.truth, as_is=True)
            for edge, pair in zip(result.edges, result.graph.edges, strict=True):
                covered.append(edge.ci_low <= case.partial[pair] <= edge.ci_high)
            rejected.append(result.mle.p_value < 0.05)
        shares = f"{np.mean(covered):.1%} covered, {np.mean(rejected):.1%} rejected"
        print(f"  {kind}, {rows} × {variables}: {shares}")


if __name__ == "__main__":
    recovery()
    noise()
    calibration()
    if have_r("qgraph"):
        with tempfile.TemporaryDirectory() as name:
            against_qgraph(Path(name))
