"""The level, power and speed of `compare`, beside permuting EBIC graphs."""

import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import ggmcat
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.data.sample.preparation import prepare_sample
from harness import have_r, report, run_r, sized, timed
from studies import random_model, study

NULL_TABLES = sized(1000, 1)
CHANGED_TABLES = sized(100, 1)
PERMUTATIONS_IN_R = sized(20, 1)

NULLS = {
    "equal groups": ("plain", "plain"),
    "t(5) rows": ("t5", "t5"),
    "t(5) rows in one group": ("t5", "plain"),
    "gaps in one group": ("gaps", "plain"),
    "ratings with their own thresholds": ("ratings", "ratings+gaps"),
    "four visits": ("visits", "visits"),
}


def two_groups(
    rng: np.random.Generator,
    kinds: tuple[str, str],
    sizes: tuple[int, int],
    change: float = 0,
    strength: float = 1,
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Groups on different scales. In the second, a random pair's partial correlation is changed."""
    first = random_model(rng, 12) * strength
    # A positive change weakens an edge, and a negative one adds an edge where there was none.
    i, j = rng.choice(np.argwhere(np.triu((first != 0) == (change > 0), 1)))
    second = first.copy()
    second[i, j] = second[j, i] = first[i, j] - change * (np.sign(first[i, j]) or 1)
    if (largest := np.linalg.eigvalsh(second)[-1]) > 0.95:
        first, second = first * 0.95 / largest, second * 0.95 / largest
    studies = [study(rng, *design) for design in zip(kinds, sizes, (first, second), strict=True)]
    tables = [each.table.assign(group=k) for k, each in enumerate(studies)]
    tables[1]["0"] *= 5
    if "id" in tables[1]:
        tables[1]["id"] += 1000
    return pd.concat(tables, ignore_index=True), studies[0].options


def rejected(
    kinds: tuple[str, str], sizes: tuple[int, int], change: float, tables: int, strength: float = 1
) -> float:
    rng, p_values = np.random.default_rng(81), []
    for _ in range(tables):
        table, options = two_groups(rng, kinds, sizes, change, strength)
        p_values += [ggmcat.compare(table, "group", permutations=99, as_is=True, **options).p_value]
    return float(np.mean(np.array(p_values) <= 0.05))


def rejected_by_refitting(change: float, tables: int, strength: float) -> float:
    """NetworkComparisonTest's test on the same tables, with ggmcat's quicker EBIC graphs."""

    def network(rows: np.ndarray) -> np.ndarray:
        sample = prepare_sample(rows, as_is=True, gaussian=True)
        alpha = Selector("ebic").select(sample, shuffler).alpha
        K = ggmcat.graphical_lasso(sample.correlations, alpha).precision
        return K / np.sqrt(np.outer(K.diagonal(), K.diagonal()))

    def largest(rows: np.ndarray) -> float:
        return np.abs(network(rows[:300]) - network(rows[300:])).max()

    rng, shuffler, count = np.random.default_rng(81), np.random.default_rng(0), 0
    for _ in range(tables):
        table = two_groups(rng, ("plain", "plain"), (300, 300), change, strength)[0]
        rows = table.groupby("group").transform(lambda column: column / column.std()).to_numpy()
        null = [largest(shuffler.permutation(rows)) for _ in range(sized(39, 2))]
        count += np.mean(np.array([*null, np.inf]) >= largest(rows)) <= 0.05
    return count / tables


def speed_on_bfi() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bfi.csv")
        run_r("bfi.R", file, "gender")
        ours = timed(partial(ggmcat.compare, file, "gender", permutations=1000), 3)
        seconds = float(run_r("compare.R", PERMUTATIONS_IN_R, file).split()[0])
    peer = seconds * 1000 / PERMUTATIONS_IN_R
    report("bfi by gender, 1,000 permutations", ours, peer, "EBICglasso, scaled up", 100)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Set aside")
    for name, kinds in NULLS.items():
        shares = [rejected(kinds, sizes, 0, NULL_TABLES) for sizes in ((200, 200), (60, 400))]
        print(f"{name}: {shares[0]:.1%} rejected at 200 + 200, {shares[1]:.1%} at 60 + 400")
    for change, strength in product((0.25, -0.25), (1, 0.5)):
        ours = rejected(("plain", "plain"), (300, 300), change, CHANGED_TABLES, strength)
        peer = rejected_by_refitting(change, CHANGED_TABLES, strength)
        job = f"One edge {'weaker' if change > 0 else 'added'}, among edges of {0.3 * strength:g}"
        print(f"{job}: found in {ours:.0%}; by refitting, in {peer:.0%}", flush=True)
    if have_r("qgraph") and have_r("psychTools"):
        speed_on_bfi()
