"""Columns of numbers that name the rows and measure nothing."""

import re
from collections.abc import Sequence

import numpy as np

from ggmcat.io.tables.sheets import INDEX_NAME
from ggmcat.runtime.arrays import Floats, Ints

_UNIT = r"(u?subj(ect)?|patient|participant|respondent)"
_NUMBER = r"[ _.-]?(id|nr\.?|no\.?|num|number|code|#)"

# One unit may have several rows, so whole numbers under these names are enough.
_SURE_NAME = re.compile(
    rf"(?i:(.*[ _.-])?id|id[ _.-].*|{_UNIT}({_NUMBER})?)|.*[a-z]I[Dd]"
    rf"|(?i:(case|user|person|sample|record|student|resp(onse)?|household|hh|row){_NUMBER})"
)
# These may be measurements, such as NO, nitric oxide, or PID, party identification.
_LIKELY_NAME = re.compile(
    rf"(?i:([epsu]|pat|part|study|lfd\.?)?{_NUMBER}|index|row|obs(ervation)?|case|record|seqn?|serial"
    r"|person|sample|ppt?|vp|key|mrn|date|timestamp|№|n[°º]|номер|(id)?(编号|編號|序号|番号|번호))"
)
_R_ROW_NAMES = re.compile(r"X(\.\d+)?")  # what read.csv makes of an empty name
_SHORTEST_PATTERN = 6
"""In fewer rows, distinct or consecutive numbers may be chance."""


def is_label_name(position: int, names: Sequence[str]) -> bool:
    """Whether the name alone suggests that the column labels the rows."""
    name = names[position]
    return bool(
        _is_index(position, names) or _SURE_NAME.fullmatch(name) or _is_likely(position, names)
    )


def is_identifier(numbers: Floats, position: int, names: Sequence[str], rows: Ints) -> bool:
    """Whether a column's name and numbers show that it labels the rows."""
    if _is_index(position, names):
        return True
    if is_label_name(position, names):
        seen = numbers[~np.isnan(numbers)]
        if (seen != seen.round()).any():
            return False
        if _SURE_NAME.fullmatch(names[position]) or INDEX_NAME.fullmatch(names[position]):
            return bool(names[position])
        return len(np.unique(seen)) == len(seen) and (len(seen) > 3 or _counts(numbers, rows))
    return len(numbers) >= _SHORTEST_PATTERN and _counts(numbers, rows)


def may_be_identifier(numbers: Floats) -> bool:
    """Whether these are whole numbers that rise with every row, as years or identifiers do."""
    start = numbers[:100]
    return len(numbers) > 9 and bool((start % 1 == 0).all() and (np.diff(numbers) > 0).all())


def _is_index(position: int, names: Sequence[str]) -> bool:
    """Whether it is a column of row names from pandas or R, before any named column."""
    return bool(
        INDEX_NAME.fullmatch(names[position]) and (names[position] or not any(names[:position]))
    )


def _is_likely(position: int, names: Sequence[str]) -> bool:
    if _R_ROW_NAMES.fullmatch(names[position]):
        is_leading = all(_R_ROW_NAMES.fullmatch(name) or not name for name in names[:position])
        return is_leading and not {"Y", "Z", "X.2", "X2"} & set(names)
    return bool(_LIKELY_NAME.fullmatch(names[position]))


def _counts(numbers: Floats, rows: Ints) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …, but for the rows that were left out."""
    if not len(numbers) or numbers[0] not in range(min(2, max(1, rows[0] - 1)) + 1):
        return False  # it starts at 2 only if a row above was left out
    if not len(numbers) - 1 <= numbers[-1] - numbers[0] <= rows[-1] - rows[0]:
        return False  # which spares a pass over a long column
    steps = np.diff(numbers)
    return bool(((steps == 1) | (steps == np.diff(rows))).all())
