"""Columns of numbers that name the rows and measure nothing."""

import re
from collections.abc import Sequence

import numpy as np

from ggmcat.io.tables.columns import INDEX_NAME
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

_NUMBER = r"[ _.-]?(id|nr\.?|no\.?|num|number|code|#)"
UNIT_NAME = re.compile(
    rf"(?i:(.*[ _.-])?id|id[ _.-].*|(u?subj(ect)?|patient|participant|respondent)({_NUMBER})?)"
    rf"|(?i:(case|user|person|sample|record|student|resp(onse)?|household|hh|row){_NUMBER})"
    r"|.*[a-z]I[Dd]"
)
"""The usual names for the person or the thing that was measured, which may have several rows."""
GROUP_NAME = re.compile(r"(?i:site|cent(er|re)|clinic|hospital|cluster|batch|litter|cohort|group)")
"""Under these, whole numbers may be the codes of groups."""
# These may as well be measurements, such as NO, nitric oxide, or PID, party identification.
_ROW_NAME = re.compile(
    rf"(?i:([epsu]|pat|part|study|lfd\.?)?{_NUMBER}|index|row|obs(ervation)?|case|record|seqn?|serial"
    r"|person|sample|ppt?|vp|key|mrn|date|timestamp|№|n[°º]|номер|(id)?(编号|編號|序号|番号|번호))"
)
_SHORTEST_COUNT = 6  # fewer numbers may be consecutive by chance
_MOSTLY = 0.9
MOST_ANSWERS = 11  # a column with no more values may be a rating, as from 0 to 10


def is_index(column: int, names: Sequence[str]) -> bool:
    """Whether it is where pandas or R saves the rows' names: before any column with a name."""
    name = names[column]
    return bool(INDEX_NAME.fullmatch(name) and (name or not any(names[:column])))


def has_label_name(column: int, names: Sequence[str]) -> bool:
    """Whether the name suggests labels. R calls a first column X if it has no name."""
    name = names[column]
    is_from_r = name == "X" and not any(names[:column]) and not {"Y", "Z", "X2"} & set(names)
    return bool(
        is_index(column, names)
        or is_from_r
        or UNIT_NAME.fullmatch(name)
        or _ROW_NAME.fullmatch(name)
    )


def is_identifier(sheet: Sheet, column: int) -> bool:
    """Whether the values are labels: a count, or many rare ones under a name such as `id`."""
    numbers, name = sheet.values[:, column], sheet.names[column]
    is_named = has_label_name(column, sheet.names)
    if (is_named or len(numbers) >= _SHORTEST_COUNT) and _counts(numbers, sheet.row_numbers):
        return True
    if not is_named or (numbers % 1 > 0).any():
        return False
    copies = np.unique(numbers[~np.isnan(numbers)], return_counts=True)[1]
    if copies.max() == 1:
        return bool(len(copies) > 3 or UNIT_NAME.fullmatch(name))
    if not UNIT_NAME.fullmatch(name) or len(copies) <= MOST_ANSWERS:
        return False
    # Unlike ratings, people have as many rows each, or rows that stand together, or mostly one.
    stand_together = np.count_nonzero(np.diff(numbers)) < len(copies)
    if not (copies.min() == copies.max() or stand_together or np.mean(copies == 1) >= _MOSTLY):
        raise GgmcatError(
            f"Column {quoted(name)} of {sheet.source} is named like labels, but some of its values "
            f"repeat. Add {option('within', [name])} if these are repeated measures, "
            f"{option('exclude', [name])} to ignore it, or {option('as_is', True)} for a variable."
        )
    return True


def _counts(numbers: Floats, rows: Ints) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …, but for the rows that were left out."""
    if not len(numbers) or numbers[0] not in range(min(2, max(1, rows[0] - 1)) + 1):
        return False  # it starts at 2 only if a row above was left out
    if not len(numbers) - 1 <= numbers[-1] - numbers[0] <= rows[-1] - rows[0]:
        return False  # which spares a pass over a long column
    steps = np.diff(numbers)
    return bool(((steps == 1) | (steps == np.diff(rows))).all())
