"""Rows that summarise other rows: totals, subtotals, means and the statistics beside them.

A label such as "Total" is believed at either end of the table, and elsewhere if the numbers bear
it out. Without a label, a row must agree with a sum or a mean more closely than chance allows.
"""

import math
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmcat.data.checks.agreement import Match, match_of
from ggmcat.data.checks.profile import Profile, spaced_rows
from ggmcat.io.tables.sheets import Texts
from ggmcat.runtime.arrays import Bools, Floats, Ints

_TOTAL_WORDS = (
    *("total", "sum", "mean", "average", "avg", "overall", "gesamt", "mittelwert", "moyenne"),
    *("totaal", "promedio", "итого", "всего", "среднее", "合计", "总计", "合計", "小计", "平均"),
)
_TOTAL = rf"(?:grand |sub[- ]?|ins|zwischen)?(?:{'|'.join(_TOTAL_WORDS)})(?:s|e|a|me)?"
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL}|^all)\b", re.IGNORECASE)
_NAMES_TOTAL = re.compile(rf"{_TOTAL}\W*(\(.*\))?", re.IGNORECASE)
_NAMES_STATISTIC = re.compile(
    r"(n|count|median|min(imum)?|max(imum)?|range|\d\d%|var(iance)?|s\.?[de]\.?|sem"
    r"|(std?\.?|standard) ?(dev(iation)?|err(or)?)?)\W*",
    re.IGNORECASE,
)

_NO_CHANCE = 1e-5
_NO_CHANCE_WITH_A_LABEL = 0.02
_FEWEST_ROWS = 5
"""A lone row without a label may be the sum of fewer by design, as in a test of rank."""
_EDGE_ROWS = 4  # a mean is sought among so many first and last rows
_ROWS_AT_ONCE = 2000  # a subtotal of more rows is sought only if one row towers over the rest
_NEAR = 0.02  # a cell within this share of a total is worth a closer look
_NEAR_MEAN = 0.05  # and so is one within this share of the column's range of its mean
_COLUMNS_AT_ONCE = 24


class Summary(NamedTuple):
    rows: list[int]
    """Positions in the table."""
    kind: str
    """Either "total" or "mean"."""
    is_certain: bool


def names_summary(label: str) -> bool:
    """Whether this is a label such as Total, Mean or SD."""
    return bool(_NAMES_TOTAL.fullmatch(label) or _NAMES_STATISTIC.fullmatch(label))


def labelled_summaries(labels: Texts, values: Floats) -> list[int]:
    """The positions of the rows that this column of labels shows to be summaries."""
    if len(labels) < 3:
        return []
    rows = _mentions(labels)
    positions = range(len(labels))
    found = {
        k for end in (positions[:-2], positions[:1:-1]) for k in _end_block(labels, values, end)
    }
    inner = np.setdiff1d(rows, list(found)).astype(int)
    is_subtotal = all(re.match("sub|zwischen", label, re.IGNORECASE) for label in labels[inner])
    if is_subtotal or _are_borne_out(_filled_in(values, inner[0]), inner, rows):
        found.update(inner.tolist())
    return sorted(found)


def unlabelled_summary(values: Floats, columns: list[int], profile: Profile) -> Summary | None:
    """Subtotals, or else a total or a mean of all the other rows, if these columns show one."""
    columns = [k for k in columns if profile.low[k] < profile.high[k]]
    if len(values) <= _FEWEST_ROWS or len(columns) < 2:
        return None
    groups = np.array_split(columns, math.ceil(len(columns) / _COLUMNS_AT_ONCE))
    found = (_summary(values, group.tolist(), profile, len(groups)) for group in groups)
    return next(filter(None, found), None)


def _summary(values: Floats, columns: list[int], profile: Profile, tries: int) -> Summary | None:
    """What one group of columns shows. Each of so many `tries` could agree by chance."""
    profile = profile.part(columns)
    longest = len(values) if _one_row_towers(values, columns, profile) else _ROWS_AT_ONCE
    last = len(values) - 1
    for is_upward in (False, True):
        if found := _subtotals(values[::-1] if is_upward else values, columns, longest, tries):
            return found._replace(rows=sorted(last - k if is_upward else k for k in found.rows))
    for rows, kind, target in _candidates(values, columns, profile):
        others = np.setdiff1d(spaced_rows(np.arange(len(values)), 1000), rows)
        terms = len(values) if kind == "total" else 0
        match = match_of(values[rows[0], columns], target, values[others][:, columns], terms)
        if match.chance * tries < _NO_CHANCE:
            return Summary(sorted(rows), kind, match.is_exact and kind == "total" and not rows[1:])
    return None


def _mentions(labels: Texts) -> Ints:
    """The positions of the labels that speak of a total or a mean."""
    rows = []
    for start in range(0, len(labels), _ROWS_AT_ONCE):
        block = labels[start : start + _ROWS_AT_ONCE].tolist()
        # Plain searches of many labels together are far quicker than the pattern, so they go first.
        text = "\n".join(block).lower()
        if any(word in text for word in (*_TOTAL_WORDS, "all")):
            found = set(filter(_MENTIONS_TOTAL.search, set(block)))
            rows += [start + k for k, label in enumerate(block) if label in found]
    return np.array(rows, dtype=int)


def _filled_in(values: Floats, row: int) -> Floats:
    """Some of the columns in which this row has numbers."""
    return values[:, np.flatnonzero(~np.isnan(values[row]))[:_COLUMNS_AT_ONCE]]


def _end_block(labels: Texts, values: Floats, inward: range) -> list[int]:
    """The rows at one end that are named as statistics, if one is a total or a mean, or is true."""

    def is_statistic(row: int) -> bool:
        return bool(_NAMES_TOTAL.fullmatch(labels[row]) or _NAMES_STATISTIC.fullmatch(labels[row]))

    block = list(takewhile(is_statistic, inward))
    # A label that recurs is a category, like "average" among ratings.
    totals = [label for label in labels[block] if _NAMES_TOTAL.fullmatch(label)]
    if any((labels == label).sum() == 1 for label in totals):
        return block
    return block if block and _is_a_statistic(_filled_in(values, block[0]), block) else []


def _is_a_statistic(values: Floats, block: list[int]) -> bool:
    """Whether the numbers bear out a label such as "SD" or "Max", which may also be a name."""
    others = pd.DataFrame(np.delete(values, block, axis=0)).dropna(axis=1, how="all")
    if len(others) < _FEWEST_ROWS or others.empty:
        return False
    known = others.agg(["count", "median", "std", "var", "sem", "min", "max"]).to_numpy()
    row = values[block[0], others.columns]
    leeway = _NEAR * np.minimum(np.abs(known), known[-1] - known[-2])
    agree = (np.abs(row - known) <= leeway).sum(axis=1).max()
    return agree >= max(2, 0.75 * np.isfinite(row).sum())


def _are_borne_out(values: Floats, rows: Ints, labelled: Ints) -> bool:
    """Whether these rows add up to all the others, or most summarise the rows next to them."""
    others = np.delete(values, labelled, axis=0)
    if len(others) < 2:
        return False

    def summarises(row: Floats, group: Floats) -> bool:
        sums, counts = np.nansum(group, axis=0), np.isfinite(group).sum(axis=0)
        targets = (sums, len(group)), (sums / counts, 0)
        chances = (match_of(row, target, others, terms).chance for target, terms in targets)
        return len(group) > 1 and min(chances) < _NO_CHANCE_WITH_A_LABEL

    groups = [values[a + 1 : b] for a, b in pairwise([-1, *labelled, len(values)])]
    places = np.searchsorted(labelled, rows[:20])
    agree = [any(summarises(values[labelled[k]], g) for g in groups[k : k + 2]) for k in places]
    return 2 * sum(agree) > len(agree) or summarises(np.nansum(values[rows], axis=0), others)


def _one_row_towers(values: Floats, columns: list[int], profile: Profile) -> bool:
    """Whether a long table has a row that is by far the largest in two columns."""
    if len(values) <= _ROWS_AT_ONCE:
        return False
    usual = np.abs(np.nan_to_num(spaced_rows(values, 1000)[:, columns]))
    is_tall = np.maximum(profile.high, -profile.low) > 10 * np.quantile(usual, 0.9, axis=0)
    rows = [np.nanargmax(np.abs(values[:, columns[k]])) for k in np.flatnonzero(is_tall)]
    return len(set(rows)) < len(rows)


def _subtotals(values: Floats, columns: list[int], longest: int, tries: int) -> Summary | None:
    """The rows that each add up those above them, back to the top or to the last such row."""
    rows: list[int] = []
    start, chance, is_exact = 0, float(tries), True
    while found := _next_subtotal(values, columns, start, min(start + longest, len(values))):
        row, match = found
        rows.append(row)
        longest = 50 * (row - start + 1)  # groups are of roughly like sizes
        start, chance, is_exact = row + 1, chance * match.chance, is_exact and match.is_exact
    # Several rows could have been placed in many ways, so they need more evidence than one.
    is_enough = chance < _NO_CHANCE ** min(len(rows), 1.5) and start > _FEWEST_ROWS
    if not is_enough:
        return None
    # A few rows beyond a lone total are likely to be more statistics.
    beyond = range(start, len(values) if len(rows) == 1 and len(values) - start < _EDGE_ROWS else 0)
    return Summary([*rows, *beyond], "total", is_exact and not beyond)


def _next_subtotal(
    values: Floats, columns: list[int], start: int, stop: int
) -> tuple[int, Match] | None:
    """The row before `stop` that adds up the rows from `start` on, and how well it does."""
    is_expected = start > 0  # after one subtotal, the next needs less evidence
    sums = np.zeros((1, len(columns)))
    for top in range(start + 1, stop, _ROWS_AT_ONCE):
        run = values[top - 1 : min(top + _ROWS_AT_ONCE, stop), columns]
        cells, sums = run[1:], sums[-1] + np.where(np.isnan(run), 0, run)[:-1].cumsum(axis=0)
        misses = np.abs(cells - sums) / np.abs(sums)
        near = np.flatnonzero(_enough(misses < _NEAR, cells, 3))
        near = near[is_expected | (top + near > 1)][:5]
        for k in sorted(near.tolist(), key=lambda k: not np.nanmax(misses[k]) < 1e-6):
            row, first = top + k, max(top - 101, 0)
            others = np.delete(values[first : row + 100, columns], row - first, axis=0)
            match = match_of(cells[k], sums[k], others, row - start)
            if is_expected and np.array_equal(cells[k], sums[k]):
                match = Match(min(match.chance, 0.5), True)
            if match.chance <= (0.5 if is_expected else 0.01):
                return row, match
    return None


def _candidates(
    values: Floats, columns: list[int], profile: Profile
) -> Iterator[tuple[list[int], str, Floats]]:
    """Rows that come near the total or the mean of the rest, each before the rest of its block."""
    last, depths = len(values) - 1, range(min(_EDGE_ROWS, len(values) - _FEWEST_ROWS))
    ends = [list(range(depth, -1, -1)) for depth in depths]
    ends += [[last - row for row in block] for block in ends]
    # A total among the other rows is half of its column's sum.
    halves = np.flatnonzero(np.abs(2 * profile.high - profile.sums) < _NEAR * profile.sums)
    inner = [[int(np.nanargmax(values[:, columns[k]]))] for k in halves[:3]]
    inner += [[int(np.argmin(np.abs(values[:, columns[0]] - profile.sums[0] / 2)))]]
    # A total may also lie beyond other statistics, such as a count.
    outer = [block[k:] + block[:k] for block in ends for k in range(1, len(block))]

    blocks = ends + inner + outer
    rows = [row for block in blocks for row in block]
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    parts = values[np.ix_(rows, columns)]
    cells, seen = parts[starts], ~np.isnan(parts)
    sums = profile.sums - np.add.reduceat(np.where(seen, parts, 0), starts)
    means = sums / (profile.counts - np.add.reduceat(seen, starts, dtype=int))
    for k in np.flatnonzero(_enough(np.abs(cells - sums) < _NEAR * np.abs(sums), cells, 3)):
        yield blocks[k], "total", sums[k]
    is_near_mean = np.abs(cells - means) < _NEAR_MEAN * (profile.high - profile.low)
    for k in np.flatnonzero(_enough(is_near_mean, cells)[: len(ends)]):
        yield blocks[k], "mean", means[k]


def _enough(agree: Bools, cells: Floats, suffice: float = math.inf) -> Bools:
    """Whether half of each row's cells agree, or as many as suffice, and two at least."""
    half = (~np.isnan(cells)).sum(axis=-1) / 2
    return agree.sum(axis=-1) >= np.maximum(2, np.minimum(half, suffice))
