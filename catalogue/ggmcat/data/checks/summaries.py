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
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL}|^all)\b")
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
_LONGEST_RUN = 2000  # of rows under one subtotal
_NEAR = 0.02  # a cell within this share of a total is worth a closer look
_NEAR_MEAN = 0.05  # and so is one within this share of the column's range of its mean
_COMPARED_COLUMNS = 24


class Summary(NamedTuple):
    rows: list[int]
    """Positions in the table."""
    kind: str
    """Either "total" or "mean"."""
    is_certain: bool


def labelled_summaries(labels: Texts, values: Floats) -> list[int]:
    """The positions of the rows that this column of labels shows to be summaries."""
    if len(labels) < 3:
        return []
    rows = _mentions(labels)
    positions, values = range(len(labels)), values[:, :_COMPARED_COLUMNS]
    found = {
        k for end in (positions[:-2], positions[:1:-1]) for k in _end_block(labels, values, end)
    }
    inner = np.setdiff1d(rows, list(found)).astype(int)
    is_subtotal = all(re.match("sub|zwischen", label, re.IGNORECASE) for label in labels[inner])
    if is_subtotal or _are_borne_out(values, inner, rows):
        found.update(inner.tolist())
    return sorted(found)


def unlabelled_summary(values: Floats, columns: list[int], profile: Profile) -> Summary | None:
    """Subtotals, or else a total or a mean of all the other rows, if these columns show one."""
    columns = [k for k in columns if profile.low[k] < profile.high[k]][:_COMPARED_COLUMNS]
    if len(values) <= _FEWEST_ROWS or len(columns) < 2:
        return None
    last = len(values) - 1
    for is_upward in (False, True):
        if found := _subtotals(values[::-1] if is_upward else values, columns):
            return found._replace(rows=sorted(last - k if is_upward else k for k in found.rows))
    for rows, kind, target in _candidates(values, columns, profile.part(columns)):
        others = np.setdiff1d(spaced_rows(np.arange(len(values)), 1000), rows)
        terms = len(values) if kind == "total" else 0
        match = match_of(values[rows[0], columns], target, values[others][:, columns], terms)
        if match.chance < _NO_CHANCE:
            return Summary(sorted(rows), kind, match.is_exact and kind == "total" and not rows[1:])
    return None


def _mentions(labels: Texts) -> Ints:
    """The positions of the labels that speak of a total or a mean."""
    whole_text = "\n".join(labels.tolist()).lower()
    # Plain searches are far quicker than the pattern, so they go first.
    words = [word for word in (*_TOTAL_WORDS, "all") if word in whole_text]
    rows = {k for word in words for k, label in enumerate(labels.tolist()) if word in label.lower()}
    return np.array(sorted(k for k in rows if _MENTIONS_TOTAL.search(labels[k].lower())), dtype=int)


def _end_block(labels: Texts, values: Floats, inward: range) -> list[int]:
    """The rows at one end that are named as statistics, if one is a total or a mean, or is true."""

    def is_statistic(row: int) -> bool:
        return bool(_NAMES_TOTAL.fullmatch(labels[row]) or _NAMES_STATISTIC.fullmatch(labels[row]))

    block = list(takewhile(is_statistic, inward))
    # A label that recurs is a category, like "average" among ratings.
    totals = [label for label in labels[block] if _NAMES_TOTAL.fullmatch(label)]
    is_named = any((labels == label).sum() == 1 for label in totals)
    return block if is_named or (block and _is_a_statistic(values, block)) else []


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


def _subtotals(values: Floats, columns: list[int]) -> Summary | None:
    """The rows that each add up those above them, back to the top or to the last such row."""
    rows: list[int] = []
    start, chance, is_exact, longest = 0, 1.0, True, _LONGEST_RUN
    while start < len(values) - 1 and (found := _next_subtotal(values, columns, start, longest)):
        length, match = found
        rows.append(start + length)
        start, chance = start + length + 1, chance * match.chance
        is_exact = is_exact and match.is_exact
        longest = min(_LONGEST_RUN, 50 * length + 50)  # groups are of roughly like sizes
    # Several rows could have been placed in many ways, so they need more evidence than one.
    is_enough = chance < _NO_CHANCE ** min(len(rows), 1.5) and start > _FEWEST_ROWS
    return Summary(rows, "total", is_exact) if is_enough else None


def _next_subtotal(
    values: Floats, columns: list[int], start: int, longest: int
) -> tuple[int, Match] | None:
    """How many rows from `start` on the next row adds up, and how well."""
    is_expected = start > 0  # after one subtotal, the next needs less evidence
    run = values[start : start + longest, columns]
    sums = np.where(np.isnan(run), 0, run).cumsum(axis=0)[:-1]
    misses = np.abs(run[1:] - sums) / np.abs(sums)
    near = np.flatnonzero(_enough(misses < _NEAR, run[1:], 3)) + 1
    near = near[near > (0 if is_expected else 1)][:5]
    exact_first = sorted(near.tolist(), key=lambda k: not np.nanmax(misses[k - 1]) < 1e-6)
    for length in exact_first:
        top, row = max(start - 100, 0), start + length
        others = np.delete(values[top : row + 100, columns], row - top, axis=0)
        match = match_of(run[length], sums[length - 1], others, length)
        if is_expected and np.array_equal(run[length], sums[length - 1]):
            match = Match(min(match.chance, 0.5), True)
        if match.chance <= (0.5 if is_expected else 0.01):
            return length, match
    return None


def _candidates(
    values: Floats, columns: list[int], profile: Profile
) -> Iterator[tuple[list[int], str, Floats]]:
    """Rows that come near the total or the mean of the rest, each with any rows beyond it."""
    last, depths = len(values) - 1, range(min(_EDGE_ROWS, len(values) - _FEWEST_ROWS))
    ends = [list(range(depth, -1, -1)) for depth in depths]
    ends += [[last - row for row in block] for block in ends]
    # A total among the other rows is half of its column's sum.
    halves = np.flatnonzero(np.abs(2 * profile.high - profile.sums) < _NEAR * profile.sums)
    inner = [[int(np.nanargmax(values[:, columns[k]]))] for k in halves[:3]]
    inner += [[int(np.argmin(np.abs(values[:, columns[0]] - profile.sums[0] / 2)))]]

    blocks = ends + inner
    parts = [values[block][:, columns] for block in blocks]
    cells = np.array([part[0] for part in parts])
    sums = profile.sums - [np.nansum(part, axis=0) for part in parts]
    means = sums / (profile.counts - [(~np.isnan(part)).sum(axis=0) for part in parts])
    for k in np.flatnonzero(_enough(np.abs(cells - sums) < _NEAR * np.abs(sums), cells, 3)):
        yield blocks[k], "total", sums[k]
    is_near_mean = np.abs(cells - means) < _NEAR_MEAN * (profile.high - profile.low)
    for k in np.flatnonzero(_enough(is_near_mean, cells)[: len(ends)]):
        yield blocks[k], "mean", means[k]


def _enough(agree: Bools, cells: Floats, suffice: float = math.inf) -> Bools:
    """Whether half of each row's cells agree, or as many as suffice, and two at least."""
    half = (~np.isnan(cells)).sum(axis=-1) / 2
    return agree.sum(axis=-1) >= np.maximum(2, np.minimum(half, suffice))
