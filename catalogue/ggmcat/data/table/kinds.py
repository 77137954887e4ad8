"""The kinds of column that measure nothing: text, and numbers that name the rows."""

import re
from collections.abc import Sequence

import numpy as np

from ggmcat.data.table.profile import spaced_rows
from ggmcat.io.tables.columns import INDEX_NAME
from ggmcat.io.tables.numbers import TRUTHS, is_number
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
GROUP_NAME = re.compile(
    rf"{UNIT_NAME.pattern}|(?i:site|cent(er|re)|clinic|hospital|cluster|batch|litter|cohort|group)"
)
"""Under these, whole numbers may be the codes of groups."""
# These may as well be measurements, such as NO, nitric oxide, or PID, party identification.
_ROW_NAME = re.compile(
    rf"(?i:([epsu]|pat|part|study|lfd\.?)?{_NUMBER}|index|row|obs(ervation)?|case|record|seqn?|serial"
    r"|person|sample|ppt?|vp|key|mrn|date|timestamp|№|n[°º]|номер|(id)?(编号|編號|序号|番号|번호))"
)
_CHOICES = re.compile(r"[1-9]\d?([,;] ?[1-9]\d?)+")  # as a form saves several ticked boxes
_DRESSED_NUMBER = re.compile(r"\W*+\d[\d.,]*+\W*|\.")
_SHORTEST_COUNT = 6  # fewer numbers may be consecutive by chance
_MOSTLY = 0.9
MOST_ANSWERS = 11  # a column with no more values may be a rating, as from 0 to 10


def text_columns(sheet: Sheet) -> set[int]:
    """The columns of words, truth values or ticked boxes, as against numbers with faulty cells."""
    return {column for column in sheet.texts if _is_text(sheet, column)}


def _is_text(sheet: Sheet, column: int) -> bool:
    texts, values = (spaced_rows(a, 2000) for a in (sheet.texts[column], sheet.values[:, column]))
    words, numbers = texts[np.isnan(values) & (texts != "")].tolist(), values[~np.isnan(values)]
    if not words:
        return len(numbers) > 0 and sum(text.lower() in TRUTHS for text in texts) == len(numbers)
    are_whole = (numbers % 1 == 0).all()
    if are_whole and has_label_name(column, sheet.names):
        return True
    if are_whole and all(map(_CHOICES.fullmatch, words)):
        return len(words) > 1  # a single 1,5 may be a slip for 1.5
    # Marks such as "." and numbers such as "<0.5" may fill most of a column of measurements.
    marks = {word for word in words if not _DRESSED_NUMBER.fullmatch(word)}
    is_marked = len(marks) <= 2 < len(set(numbers))
    return len(words) > len(numbers) and not is_marked and not all(map(is_number, words))


def is_index(column: int, names: Sequence[str]) -> bool:
    """Whether it is where pandas or R saves the rows' names: before any column with a name."""
    name = names[column]
    return bool(INDEX_NAME.fullmatch(name) and (name or not any(names[:column])))


def has_label_name(column: int, names: Sequence[str]) -> bool:
    """Whether the name suggests labels. R calls a first column X if it has no name."""
    name = names[column]
    is_from_r = name == "X" and not any(names[:column]) and not {"Y", "Z", "X2"} & set(names)
    is_usual = UNIT_NAME.fullmatch(name) or _ROW_NAME.fullmatch(name)
    return bool(is_usual) or is_from_r or is_index(column, names)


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
            f"Column {quoted(name)} is named like labels, but some of its values repeat. "
            f"Add {option('within', [name])} if these are repeated measures, "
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
