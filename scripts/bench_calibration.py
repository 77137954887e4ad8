"""Do the posterior's probabilities mean what they say, on truths not drawn from its prior?

Compares the fitted prior with the standard one, and with BDgraph at its defaults. Give a file, such
as docs/figures/calibration.png, to draw the calibration plot. The prior's rules were chosen on
other seeds.
"""

import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ggmcat import posterior
from ggmcat.linalg.covariance import correlation
from ggmcat.report.plots.canvas import BLUE, GREY, RED, figure
from harness import arguments, have_r, run_r, sized
from recovery_problems import problem

KINDS = ("sparse", "dense", "one factor", "three factors", "tight chain", "noise")
ROWS = sized((20, 50, 100, 300, 2000), [100])
SEEDS = range(1000, sized(1008, 1001))
ERROR = sized(0.05, 0.5)
COLOURS = {"fitted": BLUE, "standard": GREY, "BDgraph": RED}


def true_precision(kind: str, rng: np.random.Generator) -> np.ndarray:
    if kind == "sparse":  # a mean degree of 3
        return np.eye(20) - problem("random", 20, 1, int(rng.integers(10**6, 10**9))).partial
    if kind == "dense":  # 60% of the pairs
        signs = rng.choice([-1, 0, 1], (15, 15), p=[0.3, 0.4, 0.3])
        partial = np.triu(signs * rng.uniform(0.1, 0.3, (15, 15)), 1)
        partial += partial.T
        return np.eye(15) - partial * 0.9 / max(0.9, np.linalg.eigvalsh(partial)[-1])
    if kind == "tight chain":
        steps = abs(np.subtract.outer(range(8), range(8)))
        return np.linalg.inv(rng.choice([0.9, 0.95, 0.99]) ** steps)
    if kind == "noise":
        return np.eye(15)
    pattern = np.ones((12, 1)) if kind == "one factor" else np.repeat(np.eye(3), 5, axis=0)
    loadings = pattern * rng.uniform(0.5, 0.8, pattern.shape)
    return np.linalg.inv(loadings @ loadings.T + np.diag(1 - (loadings**2).sum(axis=1)))


def tables() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each table's kind, its standardised rows, and the true partial correlation of each pair."""
    for kind, rows, seed in product(KINDS, ROWS, SEEDS):
        rng = np.random.default_rng([seed, rows, KINDS.index(kind)])
        precision = true_precision(kind, rng)
        data = rng.multivariate_normal(np.zeros(len(precision)), np.linalg.inv(precision), rows)
        partials = -correlation(precision)[np.triu_indices(len(precision), 1)].round(9)
        yield kind, (data - data.mean(axis=0)) / data.std(axis=0, ddof=1), partials


def bdgraph(datasets: list[np.ndarray]) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.csv" for number in range(len(datasets))]
        for path, data in zip(paths, datasets, strict=True):
            np.savetxt(path, data, delimiter=",")
        run_r("bdgraph_defaults.R", *paths)
        return [np.loadtxt(f"{path}.links") for path in paths]


def pairs() -> pd.DataFrame:
    """A row for each pair of each table under each method."""
    cases, frames = list(tables()), []
    theirs = bdgraph([data for _, data, _ in cases]) if have_r("BDgraph") else []
    for number, (kind, data, partials) in enumerate(cases):
        facts = {"kind": kind, "rows": len(data), "table": number, "true": partials != 0}
        for prior in "fitted", "standard":
            result = posterior(data, prior=prior, error=ERROR, max_work=1, top=0, workers=1)
            found = result.to_frame()
            covered = (found.ci_low <= partials) & (partials <= found.ci_high)
            ours = {"method": prior, "probability": found.probability, "covered": covered}
            frames.append(pd.DataFrame(facts | ours))
        if theirs:
            frames.append(
                pd.DataFrame(facts | {"method": "BDgraph", "probability": theirs[number]})
            )
    return pd.concat(frames, ignore_index=True)


def print_scores(found: pd.DataFrame) -> None:
    chance, true, is_kept = found.probability, found.true, found.probability > 0.5
    squares = found.assign(square=(chance - true) ** 2 / (len(ROWS) * len(SEEDS)))
    errors = squares.pivot_table("square", "kind", "method", "sum", margins=True, sort=False)
    print("Σ (probability − truth)² in a table. The aim is a ratio of 0.6 in all, and 1.2 in each.")
    print(errors.drop(columns="All").assign(ratio=errors.fitted / errors.standard).round(2))

    counts = found.assign(
        expected_false=is_kept * (1 - chance),
        false=is_kept & ~true,
        expected_missing=~is_kept * chance,
        missing=~is_kept & true,
    ).query("rows >= 100 and method != 'BDgraph'")
    names = ["expected_false", "false", "expected_missing", "missing"]
    print("\nThe median graph's edges, from 100 rows up. The aim is to expect at least half.")
    by_table = counts.groupby(["method", "kind", "rows", "table"], sort=False)[names].sum()
    print(by_table.groupby(["method", "kind"]).mean().round(2))
    print(by_table.loc["fitted"].groupby(["kind", "rows"]).mean().round(2))

    fitted = found.query("method == 'fitted'").astype({"covered": float})
    for title, chosen in ("all pairs. The aim is 0.9", fitted), ("true edges", fitted[fitted.true]):
        print(f"\nThe share of the fitted prior's 95% intervals that cover, among {title}.")
        print(chosen.pivot_table("covered", "kind", "rows", margins=True, sort=False).round(3))


def draw(found: pd.DataFrame, path: str) -> None:
    """The share of true edges among the pairs that were given about each probability."""
    found = found.query("rows >= 100")
    panels = {"All kinds": found, **dict(iter(found.groupby("kind", sort=False)))}
    del panels["noise"]  # it has no true edge
    with figure(path, 9, 6.2) as drawing:
        grid = drawing.subplots(2, 3, sharex=True, sharey=True)
        for axes, (title, chosen) in zip(grid.flat, panels.items(), strict=True):
            axes.plot([0, 1], [0, 1], color="black", linewidth=0.6, linestyle=":")
            for method, own in chosen.groupby("method", sort=False):
                bins = own.groupby(np.digitize(own.probability, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95]))
                means = bins[["probability", "true"]].mean()[bins.size() >= 10]
                name = "BDgraph" if method == "BDgraph" else f"ggmcat, {method} prior"
                axes.plot(means.probability, means.true, color=COLOURS[method], label=name)
                areas = 8 + 400 * bins.size()[means.index] / len(own)
                axes.scatter(means.probability, means.true, areas, COLOURS[method], alpha=0.6, lw=0)
            axes.set_title(title.capitalize())
        grid[1, 0].legend(loc="lower right", title="Larger dots hold more pairs")
        drawing.supxlabel("Probability given to an edge")
        drawing.supylabel("Share of those edges that are true")


def main() -> None:
    found = pairs()
    print_scores(found)
    for path in arguments():
        draw(found, path)


if __name__ == "__main__":
    main()
