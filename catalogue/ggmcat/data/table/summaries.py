"""Rows that summarise other rows: totals, means and the statistics beside them.

A label such as "Mean" counts only if the row's numbers bear it out. A row without one counts only
if it is the total of all the others.
"""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby, pairwise, takewhile

import numpy as np
import pandas as pd

from ggmcat.data.table.profile import Profile, profile_of, resolution
from ggmcat.io.tables.sheets import Texts, taken
from ggmcat.runtime.arrays import Bools, Floats

_TOTAL_WORDS = (
    *("total", "sum", "mean", "average", "avg", "overall", "gesamt", "mittelwert", "moyenne"),
    *("totaal", "promedio", "итого", "всего", "среднее", "合计", "总计", "合計", "小计", "平均"),
)
_TOTAL = rf"(?:grand |sub[- ]?|ins|zwischen)?(?:{'|'.join(_TOTAL_WORDS)})(?:s|e|a|me)?"
NAMES_TOTAL = re.compile(rf"{_TOTAL}\b", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL}|^all)\b", re.IGNORECASE)
# What each other label may stand for. Spreadsheets offer both divisors for a variance.
_STATISTICS: dict[str, Callable[[pd.DataFrame], list[pd.Series]]] = {
    r"n|count": lambda rows: [rows.count()],
    r"min(imum)?": lambda rows: [rows.min()],
    r"max(imum)?": lambda rows: [rows.max()],
    r"range": lambda rows: [rows.max() - rows.min()],
    r"median|25%|50%|75%": lambda rows: [rows.quantile(share) for share in (0.25, 0.5, 0.75)],
    r"var(iance)?": lambda rows: [rows.var(), rows.var(ddof=0)],
    r"s\.?d|std|(std?\.?|standard) ?dev(iation)?": lambda rows: [rows.std(), rows.std(ddof=0)],
    r"s\.?e|sem|(std?\.?|standard) ?err(or)?": lambda rows: [rows.sem()],
}
_FEWEST_TERMS = 5  # a row without a label may be the sum of fewer by design, as in a test of rank
_NEAR = 0.05  # rounding may explain a miss of this share of a total, or of a column's range
_EXACT = 1e-6  # the relative error that single precision may leave
_SAMPLED_LABELS = 20  # at each end of the table
_LABELS_AT_ONCE = 2000


def labelled_summaries(labels: Texts, values: Floats, columns: list[int]) -> list[int]:
    """The positions of the rows whose numbers are what their labels say."""

    def is_claimed(row: int) -> bool:
        return bool(_MENTIONS_TOTAL.search(labels[row]) or _statistics_for(labels[row]))

    rows = range(len(labels))
    ends = [list(takewhile(is_claimed, inward[:_SAMPLED_LABELS])) for inward in (rows, rows[::-1])]
    # Someone called Max may stand next to the summaries, so shorter runs at each end are tried too.
    tries = [sorted({*ends[0], *ends[1], *_mentions(labels)})]
    tries += [sorted(end[:length]) for end in ends for length in range(len(end), 0, -1)]
    best: list[int] = []
    for claimed in tries:
        if len(claimed) > len(best):
            best = max(best, _borne_out(claimed, labels, taken(values, columns, axis=1)), key=len)
    return best


def unlabelled_total(
    values: Floats, columns: list[int], profile: Profile
) -> tuple[list[int], bool]:
    """The row that adds up all the others, if there is one, and whether it does so exactly."""
    # Where no cell is negative, a total is the largest cell, and half of its column's sum.
    halves = [k for k in columns if 0 < abs(profile.sums[k]) < 2.1 * profile.high[k]]
    rows = {0, len(values) - 1, *(int(np.nanargmax(values[:, k])) for k in halves[:3])}
    for row in rows if len(values) > _FEWEST_TERMS else ():
        cells = values[row, columns]
        sums = profile.sums[columns] - cells
        if _are_most(np.abs(cells - sums) < _NEAR * np.abs(sums), cells):
            others = np.delete(values[:, columns], row, axis=0)
            # A sum of one cell and some zeros agrees by chance.
            is_telling = (np.nan_to_num(others) != 0).sum(axis=0) >= _FEWEST_TERMS
            is_close = _agree(cells, sums, others, is_total=True, coarsest=4)
            if _are_most(is_telling & is_close, cells):
                is_exact = np.isclose(cells, sums, rtol=_EXACT, atol=0)
                return [row], _are_most(is_telling & is_exact, cells)
    return [], False


def _statistics_for(label: str) -> Callable[[pd.DataFrame], list[pd.Series]] | None:
    matches = partial(re.fullmatch, string=label.rstrip(" .:"), flags=re.IGNORECASE)
    return next((compute for pattern, compute in _STATISTICS.items() if matches(pattern)), None)


def _mentions(labels: Texts) -> list[int]:
    """The positions of the labels that speak of a total or a mean."""
    rows = []
    for start in range(0, len(labels), _LABELS_AT_ONCE):
        block = labels[start : start + _LABELS_AT_ONCE].tolist()
        # Plain searches of many labels together are far quicker than the pattern, so they go first.
        text = "\n".join(block).lower()
        if any(word in text for word in (*_TOTAL_WORDS, "all")):
            found = set(filter(_MENTIONS_TOTAL.search, set(block)))
            rows += [start + k for k, label in enumerate(block) if label in found]
    return rows


def _borne_out(claimed: list[int], labels: Texts, values: Floats) -> list[int]:
    """Those of the claimed rows that summarise all the other rows, or the run above or below."""
    others = np.delete(np.arange(len(values)), claimed)
    cuts = np.unique([0, *np.searchsorted(others, claimed), len(others)])

    def holds(row: int) -> bool:
        cut = np.searchsorted(cuts, np.searchsorted(others, row))
        spans = {(0, len(others)), *pairwise(cuts[max(cut - 1, 0) : cut + 2])}
        groups = (taken(values, others[a:b], axis=0) for a, b in spans if b - a > 1)
        return any(_summarises(labels[row], values[row], group) for group in groups)

    # A label that recurs, like "average" among ratings, must be true every time.
    by_label = groupby(sorted(claimed, key=labels.__getitem__), labels.__getitem__)
    alike = (list(rows) for _, rows in by_label)
    return sorted(row for rows in alike if all(map(holds, rows)) for row in rows)


def _summarises(label: str, cells: Floats, group: Floats) -> bool:
    sums, counts, low, high = profile_of(group)
    if compute := _statistics_for(label):
        targets = [target.to_numpy(float) for target in compute(pd.DataFrame(group))]
    elif (~np.isnan(cells)).sum() == 1 and (group == cells).any():
        return False  # a lone answer of 3 is often the mean of the other answers
    elif _are_most(_agree(cells, sums, group, is_total=True) & (cells != 0), cells):
        return True  # the other columns may hold rates, which are not added up
    else:
        targets = [sums, sums / counts]
    # An ordinary rating of 3 is no rounded mean of 3.3.
    near = _NEAR * (high - low) + _EXACT * np.abs(cells)
    agree = np.any([_agree(cells, t, group) & (np.abs(cells - t) <= near) for t in targets], axis=0)
    return bool(agree.any() and agree[~np.isnan(cells)].all())


def _agree(
    cells: Floats, targets: Floats, group: Floats, is_total: bool = False, coarsest: int = 0
) -> Bools:
    """Whether each cell is its target but for rounding, its own or that of the terms."""
    leeway = 0.501 * resolution(cells[None], coarsest) + _EXACT * np.abs(targets)
    terms = np.where(resolution(group) < 1, resolution(group), 0)  # counts are exact
    return np.abs(cells - targets) <= leeway + terms * (len(group) ** 0.5 if is_total else 0.5)


def _are_most(agree: Bools, cells: Floats) -> bool:
    return bool(agree.sum() >= max(2, (~np.isnan(cells)).sum() / 2))
