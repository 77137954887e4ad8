"""Columns of text, as against columns of numbers with some faulty cells."""

import re

import numpy as np

from ggmcat.data.table.identifiers import has_label_name
from ggmcat.data.table.profile import spaced_rows
from ggmcat.io.tables.numbers import TRUTHS, is_number
from ggmcat.io.tables.sheets import Sheet

_CHOICES = re.compile(r"[1-9]\d?([,;] ?[1-9]\d?)+")  # as a form saves several ticked boxes
_DRESSED_NUMBER = re.compile(r"\W*+\d[\d.,]*+\W*|\.")


def is_text(sheet: Sheet, column: int) -> bool:
    """Whether a column holds words, truth values or lists of ticked boxes."""
    texts, values = (spaced_rows(a, 2000) for a in (sheet.texts[column], sheet.values[:, column]))
    words = texts[np.isnan(values) & (texts != "")].tolist()
    numbers = values[~np.isnan(values)]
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
