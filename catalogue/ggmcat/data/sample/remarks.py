"""Notes on a sample: what is doubtful in it, and which option would suit it better."""

from collections.abc import Sequence

import numpy as np

from ggmcat.data.sample.faulty_rows import Extreme
from ggmcat.data.sample.recipe import Moments, Recipe
from ggmcat.data.table.profile import spaced_rows
from ggmcat.data.table.variables import Table
from ggmcat.linalg.covariance import SINGULAR
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.wording import advised, counted, listed, option, quoted, rerun

_ROWS_EXAMINED = 1000
_FEWEST_ROWS = 30  # to judge the shape of a column
_FEWEST_ROWS_FOR_EXTREMES = 8
_MOST_ANSWERS = 7  # on a rating scale
# Past these two, normal theory is commonly held to fail (Curran, West and Finch 1996).
_SKEWNESS = 2
_KURTOSIS = 7


def on_twins(correlations: Floats, names: Sequence[str], effective_samples: int) -> list[str]:
    """Columns that are the same but for their units."""
    pairs = np.argwhere(np.triu(1 - np.abs(correlations) <= SINGULAR, 1))
    if not len(pairs) or effective_samples < 2:  # one sample makes every pair proportional
        return []
    found = listed([f"{quoted(names[i])} and {quoted(names[j])}" for i, j in pairs], 5)
    return [f"Identical columns, up to units: {found}. No graph that joins such a pair has an MLE."]


def on_repeats(values: Floats, repeats: int, effective_samples: int) -> list[str]:
    """Rows that repeat others, where that leaves fewer distinct rows than variables."""
    if not repeats or effective_samples >= values.shape[1]:
        return []
    rows = f"{repeats:,} of the {len(values):,} rows repeat{'s' * (repeats == 1)} another"
    return [f"{rows}. They count in the likelihood, but do not help the MLE to exist."]


def on_extremes(table: Table, extremes: Sequence[Extreme]) -> list[str]:
    """The rows that lie far out and make much of a column's variance."""
    worst: dict[int, str] = {}
    for share, row, column in extremes:
        makes = f"makes {share:.0%} of the variance of {quoted(table.names[column])}"
        worst.setdefault(row, f"{table.place_of(row)} {makes}")
    if not worst or len(table.values) < _FEWEST_ROWS_FOR_EXTREMES:
        return []
    finding = f"An extreme row can make or hide edges: {listed(list(worst.values()), 3)}."
    leaving_out = option("skip_rows", int(table.row_numbers[extremes[0].row]))
    return [advised(finding, f" Check it, or compare {leaving_out}." * (not table.is_transposed))]


def on_estimate(moments: Moments) -> list[str]:
    """What went wrong, or had to be mended, in estimating the correlations."""
    notes = []
    if moments.estimate and not moments.estimate.converged:
        notes.append("The estimate of the correlations did not converge, so it is only rough.")
    if getattr(moments.estimate, "singular", False):
        notes.append(
            "With these missing cells the likelihood has no maximum: the rows are too few, or some "
            "columns are dependent. The correlations were shrunk by one row's worth of a prior "
            "that the columns are independent."
        )
    if moments.repair and moments.repair.largest_change:
        notes.append(
            "The correlations, estimated a pair at a time, fit no distribution: their smallest "
            f"eigenvalue is {moments.repair.smallest_eigenvalue:.3g}. Repairing that changed none "
            f"by more than {moments.repair.largest_change:.3g}."
        )
    return notes


def on_shapes(values: Floats | None, names: Sequence[str], recipe: Recipe) -> list[str]:
    """Columns that are far from Gaussian, with the correlation that allows for it."""
    if values is None or len(values) < _FEWEST_ROWS or recipe.correlation != "pearson":
        return []
    rows = spaced_rows(values, _ROWS_EXAMINED)
    is_coarse = (np.diff(np.sort(rows, axis=0), axis=0) > 0).sum(axis=0) < _MOST_ANSWERS
    if 2 * is_coarse.sum() >= len(names):
        gaps = {"missing": "pairwise"} if recipe.missing == "em" else {}
        coarse = counted(int(is_coarse.sum()), "column has", "columns have")
        better = rerun(correlation="polychoric", **gaps)
        advice = f" If these are ratings, allow for their coarse scale: {better}"
        return [advised(f"{coarse} at most {_MOST_ANSWERS} distinct values.", advice)]
    with np.errstate(all="ignore"):
        seen = ~np.isnan(rows)
        counts, scores = seen.sum(axis=0), np.where(seen, rows, 0)
        scores = (scores - scores.sum(axis=0) / counts) * seen
        scores /= np.sqrt((scores**2).sum(axis=0) / counts)
        squares = scores * scores
        skewness, kurtosis = (squares * scores).sum(axis=0), (squares * squares).sum(axis=0)
        is_wild = (np.abs(skewness) > _SKEWNESS * counts) | (kurtosis > (3 + _KURTOSIS) * counts)
    if wild := np.array(names)[is_wild & ~is_coarse].tolist():
        finding = f"Very skewed or heavy-tailed: {listed([*map(quoted, wild)], 4)}."
        finding += " Their ranks may show the edges better"
        return [advised(finding, f": {rerun(correlation='nonparanormal')}")]
    return []
