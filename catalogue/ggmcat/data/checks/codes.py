"""Numbers such as -99 and 999 that stand for a missing cell, and rows that are merely extreme."""

import re
from typing import NamedTuple

import numpy as np

from ggmcat.data.checks.profile import Profile, resolution, spaced_rows
from ggmcat.runtime.arrays import Floats

_CODE = re.compile(r"-?(9+[678]?(\.9+)?|77+|88+)|-[178]")
_NO_CHANCE = 0.02
_MOST_CODES = 4  # at one end of a column, as in 96, 97, 98, 99
_LEAST_GAP = 3  # in units of the column's last digit
_ABSURD_GAP = 5  # in ranges of the other values
_LARGE_SHARE = 0.1  # of a column's variance
_FEWEST_ROWS = 8  # among fewer, no row can be called extreme


class Code(NamedTuple):
    value: float
    column: int
    copies: int
    chance: float
    """About how often a measurement would lie so far from the others, and just there."""
    is_absurd: bool
    """Whether a single copy is enough."""


class Outlier(NamedTuple):
    row: int
    column: int
    share: float
    """The part of the column's variance that this cell makes."""


def missing_codes(values: Floats, columns: list[int], profile: Profile) -> list[Code]:
    """The columns' extreme values that are spelled like codes and stand apart from the rest."""
    suspects: dict[float, list[Code]] = {}
    for sign, ends in ((-1, profile.low), (1, profile.high)):
        for column, end in zip(columns, ends[columns].tolist(), strict=True):
            for code in _apart(values[:, column], column, sign) if _is_code(end) else ():
                suspects.setdefault(code.value, []).append(code)
    found = []
    for codes in suspects.values():
        # Among many columns, some will look so by chance.
        chance = np.prod([min(1.0, code.chance * len(columns)) for code in codes])
        is_repeated = sum(code.copies for code in codes) > 1
        if (is_repeated and chance < _NO_CHANCE) or any(code.is_absurd for code in codes):
            found += codes
    return found


def outliers(values: Floats, profile: Profile) -> list[Outlier]:
    """The cells that lie far out and make much of their column's variance, the worst first."""
    means, rows = profile.sums / profile.counts, profile.counts
    farthest = np.maximum(profile.high - means, means - profile.low)
    least = 5 + 60 / rows  # standard deviations of the other rows, which few rows leave uncertain
    share = np.maximum(_LARGE_SHARE, least**2 / (least**2 + rows))
    # A sample of the rows rules out most columns, with a wide margin for its error.
    sample = spaced_rows(values, 4000)
    rough_squares = np.nansum((sample - means) ** 2, axis=0) * len(values) / len(sample)
    margin = 1 if len(sample) == len(values) else 0.2
    is_suspect = (farthest**2 > margin * share * rough_squares) & (rows >= _FEWEST_ROWS)
    found = []
    for column in np.flatnonzero(is_suspect):
        squares = (values[:, column] - means[column]) ** 2
        row = int(np.nanargmax(squares))
        part = squares[row] / np.nansum(squares) * rows[column] / (rows[column] - 1)
        if share[column] < part < 1 - 1e-12:  # at 1, it is the only row with some trait
            found.append(Outlier(row, int(column), float(part)))
    return sorted(found, key=lambda outlier: -outlier.share)


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _apart(cells: Floats, column: int, sign: int) -> list[Code]:
    """The codes at the upper end (sign 1) or the lower end (-1), if a gap parts them off."""
    ordered, copies = np.unique(sign * cells[~np.isnan(cells)], return_counts=True)
    for count in range(1, min(_MOST_CODES + 1, len(ordered) - 1)):
        code, rest = sign * ordered[-count], ordered[:-count]
        if not (_is_code(code) or (count > 1 and code in (7, 8))):  # 7 and 8 only beside 9
            break
        gap, span = ordered[-count] - rest[-1], rest[-1] - rest[0]
        unit = max(float(resolution(rest[:, None])[0]), 1e-6 * gap)
        # A negative code stands out in a column that is otherwise never negative.
        is_wrong_sign = code < 0 and sign < 0 and rest[-1] <= 0 and len(rest) > 3
        # A single digit is far only from a scale, on which every step is used.
        is_scale = span == len(rest) - 1
        is_far = gap >= span / 2 and (is_scale or not 0 < code < 10)
        if gap >= _LEAST_GAP * unit and sign * code > 0 and (is_far or is_wrong_sign):
            # A column that thins out towards its end may well have a gap there.
            chance = (unit / gap) ** min(copies[-count:].sum(), 50) / copies[-count - 1]
            is_plain_code = len(cells) > 9 and not -9 < code < 10
            is_absurd = is_plain_code and (is_wrong_sign or gap > _ABSURD_GAP * span)
            ends = zip(ordered[-count:].tolist(), copies[-count:].tolist(), strict=True)
            return [Code(sign * end, column, number, chance, is_absurd) for end, number in ends]
    return []
