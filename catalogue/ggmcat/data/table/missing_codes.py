"""Numbers such as -99 and 999 that stand for a missing cell."""

import re
from typing import NamedTuple

import numpy as np

from ggmcat.data.table.profile import Profile, resolution, spaced_rows
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import comma_list, counted, named, option, repeated_option

_CODE = re.compile(r"-?(9+[678]?(\.9+)?|77+|8+)|-[1-7]|-999\.25")
_LESSER_CODES = (7, 55, 66)  # only beside another, as in 7, 8, 9 or 66, 77, 88, 99
_NO_CHANCE = 0.02
_MOST_CODES = 9  # at one end of a column, as in -9 to -1
_LEAST_GAP = 3  # in units of the column's last digit
# Gaps in ranges of the other values. Tenfold doses leave a gap of 9.
_GAP_FOR_ONE_COPY, _GAP_FOR_ANY_NUMBER = 5, 10


class Code(NamedTuple):
    value: float
    column: int
    copies: int
    chance: float
    """About how often a measurement would lie so far from the others, and just there."""
    is_absurd: bool
    """Whether this column alone shows it, even in a single copy."""


def refuse_codes(sheet: Sheet, measured: list[int], chosen: list[int], profile: Profile) -> None:
    """Refuse a likely code in the chosen columns. All the measured ones give evidence of it."""
    codes = [code for code in _codes(sheet.values, measured, profile) if code.column in chosen]
    if not codes:
        return
    advice = []
    for value in dict.fromkeys(code.value for code in codes):
        # Other columns may hold the same number as a measurement, unless they are on this scale.
        shown = [code.column for code in codes if code.value == value]
        others = sheet.values[:, shown][~np.isin(sheet.values[:, shown], [c.value for c in codes])]
        low, high = np.nanmin(others), np.nanmax(others)
        holding = [k for k in chosen if (sheet.values[:, k] == value).any()]
        coded = [
            k for k in holding if k in shown or _is_on_scale(sheet.values[:, k], codes, low, high)
        ]
        names = comma_list([sheet.names[k] for k in coded]) + "=" if coded != holding else ""
        advice.append(f"{names}{value:.15g}")
    first, spelled = codes[0], dict.fromkeys(f"{code.value:.15g}" for code in codes)
    row = sheet.row_numbers[(sheet.values[:, first.column] == first.value).argmax()]
    columns = named(list(dict.fromkeys(sheet.names[code.column] for code in codes)))
    raise GgmcatError(
        f"In {sheet.source}, {' and '.join(spelled)} may be a code for a missing cell: it stands "
        f"far from the other values of {columns}, in "
        f"{counted(sum(code.copies for code in codes), 'cell')} such as row {row}. If so, add "
        f"{repeated_option('na', advice)}; if it was measured, add {option('as_is', True)}."
    )


def _is_on_scale(cells: Floats, codes: list[Code], low: float, high: float) -> bool:
    others = cells[~np.isin(cells, [code.value for code in codes])]
    return not ((others < low) | (others > high)).any()


def _codes(values: Floats, columns: list[int], profile: Profile) -> list[Code]:
    """The values at the columns' ends that stand apart from the rest as only a code would."""
    suspects: dict[float, list[Code]] = {}
    sample = spaced_rows(values, 1000)[:, columns]
    for sign, ends in ((-1, profile.low[columns]), (1, profile.high[columns])):
        # A sample of the rows rules out nearly every column.
        are_remote = _are_remote(ends, sample).tolist()
        for column, end, is_remote in zip(columns, ends.tolist(), are_remote, strict=True):
            codes = _spelled_codes(values[:, column], column, sign) if _is_code(end) else []
            if is_remote and not codes:
                codes = _remote_code(values[:, column], column, end)
            for code in codes:
                suspects.setdefault(code.value, []).append(code)
    found = []
    for codes in suspects.values():
        # Among many columns, some will look so by chance.
        chance = np.prod([min(1.0, code.chance * len(columns)) for code in codes])
        is_repeated = sum(code.copies for code in codes) > 1
        if (is_repeated and chance < _NO_CHANCE) or any(code.is_absurd for code in codes):
            found += codes
    return found


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _spelled_codes(cells: Floats, column: int, sign: int) -> list[Code]:
    """The usual codes at the upper end (sign 1) or the lower end (-1), if a gap parts them off."""
    ordered, copies = np.unique(sign * cells[~np.isnan(cells)], return_counts=True)
    for count in range(1, min(_MOST_CODES + 1, len(ordered) - 1)):
        code, rest = sign * ordered[-count], ordered[:-count]
        if sign * code < 0 or not (_is_code(code) or (count > 1 and code in _LESSER_CODES)):
            break
        gap, span = ordered[-count] - rest[-1], rest[-1] - rest[0]
        unit = max(float(resolution(rest[:, None])[0]), 1e-6 * gap)
        # A negative code stands out in a column that is otherwise never negative.
        is_wrong_sign = code < 0 and rest[-1] <= 0 and len(rest) > 3
        is_rating = span == len(rest) - 1 and unit == 1 and (sign * rest).min() in (0, 1)
        if is_rating and abs(code) < 10:
            # One unused step is a gap, unless counts have thinned out before it, or it is the
            # middle of a scale such as -2, -1, 1, 2.
            is_rarer = 2 * copies[-count] < copies[-count - 1]
            is_mirrored = ordered[0] == -ordered[-1] and count == len(rest)
            is_apart = gap >= _LEAST_GAP or (gap > 1 and is_rarer and not is_mirrored)
        else:
            is_far = gap >= span / 2 and abs(code) >= 9 and code != 9
            is_apart = gap >= _LEAST_GAP * unit and (is_far or is_wrong_sign)
        if is_apart:
            # A column that thins out towards its end may well have a gap there.
            chance = (unit / gap) ** min(copies[-count:].sum(), 50) / copies[-count - 1]
            is_plain_code = len(cells) > 9 and not -9 < code < 10
            # A skewed column may end in any number, so one copy must be all nines.
            is_lone = gap > _GAP_FOR_ONE_COPY * span and (code < 0 or f"{code:.15g}"[-1] == "9")
            is_absurd = is_plain_code and (is_wrong_sign or is_lone)
            ends = zip(ordered[-count:].tolist(), copies[-count:].tolist(), strict=True)
            return [Code(sign * end, column, number, chance, is_absurd) for end, number in ends]
    return []


def _remote_code(cells: Floats, column: int, end: float) -> list[Code]:
    """An instrument's own code, such as -200 or 1e20, shows by its copies and its distance."""
    copies = int((cells == end).sum())
    if not 1 < copies < len(cells) / 2 or not _are_remote(np.array([end]), cells[:, None])[0]:
        return []
    has_spread = len(np.unique(cells[~np.isnan(cells)])) > 4
    return [Code(end, column, copies, 0.0, True)] if has_spread else []


def _are_remote(ends: Floats, values: Floats) -> Bools:
    """Whether each column's end is absurdly far from its other cells, or is the only negative."""
    others = np.where(values == ends, np.nan, values)
    low, high = np.fmin.reduce(others, axis=0), np.fmax.reduce(others, axis=0)
    is_far = np.maximum(low - ends, ends - high) > _GAP_FOR_ANY_NUMBER * (high - low)
    return is_far | ((low >= 0) & (ends <= -100) & (ends % 1 == 0))
