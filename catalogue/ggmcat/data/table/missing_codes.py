"""Numbers such as -99 and 999 that stand for a missing cell."""

import re
from math import prod

import numpy as np

from ggmcat.data.table.profile import Profile, resolution, spaced_rows
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import comma_list, counted, named, option, repeated_option

_CODE = re.compile(r"-?(9+[678]?(\.9+)?|77+|8+)|-[1-7]|-999\.25")
_LESSER_CODES = (7, 55, 66)  # only beside another, as in 7, 8, 9 or 66, 77, 88, 99
_LEAST_GAP = 3  # in units of the column's last digit
_GAP_FOR_ONE_COPY = 5  # in ranges of the other values
_GAP_FOR_ANY_NUMBER = 10  # likewise; tenfold doses leave a gap of 9
_NO_CHANCE = 0.02  # measurements may be taken for a code in this share of tables


def refuse_codes(sheet: Sheet, measured: list[int], chosen: list[int], profile: Profile) -> None:
    """Refuse a likely code in the chosen columns. All the measured ones give evidence of it."""
    codes = _codes(sheet.values, measured, profile)
    found = [(code, k) for code, columns in codes.items() for k in columns if k in chosen]
    if not found:
        return
    advice = {}
    for code in dict(found):
        # Other columns may hold the same number as a measurement, unless they are on this scale.
        holding = [k for k in chosen if (sheet.values[:, k] == code).any()]
        cells = sheet.values[:, holding]
        others = np.where(np.isin(cells, list(codes)), np.nan, cells)
        scale = others[:, np.isin(holding, codes[code])]
        is_on_scale = ~((others < np.nanmin(scale)) | (others > np.nanmax(scale))).any(axis=0)
        coded = comma_list([sheet.names[k] for k in np.array(holding)[is_on_scale]])
        advice[f"{code:.15g}"] = f"{code:.15g}" if is_on_scale.all() else f"{coded}={code:.15g}"
    rows = np.concatenate([sheet.row_numbers[sheet.values[:, k] == code] for code, k in found])
    columns = named(list(dict.fromkeys(sheet.names[k] for _, k in found)))
    raise GgmcatError(
        f"{' and '.join(advice)} may be a code for a missing cell: it stands "
        f"far from the other values of {columns}, in {counted(len(rows), 'cell')} such as row "
        f"{rows[0]}. If so, add {repeated_option('na', list(advice.values()))}; if it was "
        f"measured, add {option('as_is', True)}."
    )


def _codes(values: Floats, columns: list[int], profile: Profile) -> dict[float, list[int]]:
    """Each value that stands apart from the rest as only a code would, with its columns."""
    chances: dict[float, dict[int, float]] = {}
    sample = spaced_rows(values, 1000)[:, columns]
    for sign, ends in ((-1, profile.low[columns]), (1, profile.high[columns])):
        are_remote = _are_remote(ends, sample).tolist()  # which rules out nearly every column
        for column, end, is_remote in zip(columns, ends.tolist(), are_remote, strict=True):
            if is_remote or _is_code(end):
                for code, chance in _at_end(values[:, column], sign).items():
                    # Among many columns, some will look so by chance.
                    chances.setdefault(code, {})[column] = min(1.0, chance * len(columns))
    return {
        code: list(found)
        for code, found in chances.items()
        if not all(found.values())
        or (prod(found.values()) < _NO_CHANCE and (values[:, list(found)] == code).sum() > 1)
    }


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _at_end(cells: Floats, sign: int) -> dict[float, float]:
    """The codes that a gap parts off the upper end (sign 1) or the lower end (-1) of a column.

    Each comes with a rough chance that measurements would lie just there, which is 0 if even a
    single copy would be absurd.
    """
    ordered, copies = np.unique(sign * cells[~np.isnan(cells)], return_counts=True)
    for count in range(1, len(ordered) - 1):
        code, rest = sign * ordered[-count], ordered[:-count]
        if sign * code < 0 or not (_is_code(code) or (count > 1 and code in _LESSER_CODES)):
            break
        gap, span = ordered[-count] - rest[-1], rest[-1] - rest[0]
        unit = max(float(resolution(rest[:, None])[0]), np.finfo(float).eps * gap)
        # A negative code stands out in a column that is otherwise never negative.
        is_wrong_sign = code < 0 and rest[-1] <= 0 and len(rest) > 3
        is_rating = span == len(rest) - 1 and unit == 1 and (sign * rest).min() in (0, 1)
        is_small = -9 < code <= 9  # such a number is often a measurement
        if is_rating and is_small:
            # One unused step is a gap, unless counts have thinned out before it, or it is the
            # middle of a scale such as -2, -1, 1, 2.
            is_rarer = 2 * copies[-count] < copies[-count - 1]
            is_mirrored = ordered[0] == -ordered[-1] and count == len(rest)
            is_apart = gap >= _LEAST_GAP or (gap > 1 and is_rarer and not is_mirrored)
        else:
            is_far = gap >= span / 2 and not is_small
            is_apart = gap >= _LEAST_GAP * unit and (is_far or is_wrong_sign)
        if is_apart:
            # A column that thins out towards its end may well have a gap there.
            chance = (unit / gap) ** copies[-count:].sum() / copies[-count - 1]
            # A skewed column may end in any number, so one copy must be all nines.
            is_lone = gap > _GAP_FOR_ONE_COPY * span and (code < 0 or f"{code:.15g}"[-1] == "9")
            is_absurd = len(cells) > 9 and not is_small and (is_wrong_sign or is_lone)
            return dict.fromkeys((sign * ordered[-count:]).tolist(), 0 if is_absurd else chance)
    # An instrument's own code, such as -200 or 1e20, shows by its copies and its distance.
    end = sign * ordered[-1:]
    is_repeated = 1 < copies[-1] < len(cells) / 2 and len(ordered) > 4
    return {end.item(): 0} if is_repeated and _are_remote(end, cells[:, None]) else {}


def _are_remote(ends: Floats, values: Floats) -> Bools:
    """Whether each column's end is absurdly far from its other cells, or is the only negative."""
    others = np.where(values == ends, np.nan, values)
    low, high = np.fmin.reduce(others, axis=0), np.fmax.reduce(others, axis=0)
    is_far = np.maximum(low - ends, ends - high) > _GAP_FOR_ANY_NUMBER * (high - low)
    return is_far | ((low >= 0) & (ends <= -100) & (ends % 1 == 0))
