"""A sheet without the rows that are no observations. Each step adds to the record `left_out`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ggmcat.data.table.left_out import LeftOut
from ggmcat.data.table.profile import Profile
from ggmcat.data.table.summaries import NAMES_TOTAL, labelled_summaries, unlabelled_total
from ggmcat.data.table.text import is_text
from ggmcat.io.tables.columns import positions_of
from ggmcat.io.tables.numbers import is_number
from ggmcat.io.tables.sheets import Sheet
from ggmcat.io.tables.square import is_matrix
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, listed, named, option, quoted

_RULE = re.compile(r"[-=:+| ]{3,}")
_TOWERING = 1.5  # a row that is so many times the largest of the others may be a total after all
_FEWEST_ROWS_BELOW = 3  # fewer rows below a summary may be further statistics


def without_footnotes(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    """Without footnotes, ruled lines and copies of the header, none of which holds a number."""
    bare = sheet.bare_rows() if sheet.texts else []
    if not bare or len(bare) == len(sheet.values):
        return sheet
    first, last = np.delete(np.arange(len(sheet.values)), bare)[[0, -1]]
    numeric = {column for column in sheet.texts if not is_text(sheet, column)}
    footnotes, further_header, header = [], [], sheet.header or sheet.names
    for row in bare:
        cells = {column: texts[row] for column, texts in sheet.texts.items() if texts[row]}
        is_copy = all(text == header[k] or _RULE.fullmatch(text) for k, text in cells.items())
        misplaced = [text for column, text in cells.items() if column in numeric]
        if cells and (is_copy or (row > last and not any(map(is_number, misplaced)))):
            footnotes.append(row)
        elif row < first and misplaced and len(numeric) > 1:
            further_header.append(row)
    if further_header:
        as_names = option("header_row", int(sheet.row_numbers[further_header[0]]))
        what = "text and no number, like units or a survey's questions"
        raise _doubt(sheet, further_header, what, left_out, f"{as_names} if those are the names")
    return _set_aside(sheet, footnotes, "no numbers", left_out)


def without_labelled_summaries(sheet: Sheet, measured: list[int], left_out: list[LeftOut]) -> Sheet:
    """Without the totals and statistics whose numbers bear out a label, in any column."""
    rows: set[int] = set()
    for labels in sheet.label_columns:
        rows.update(labelled_summaries(labels, sheet.values, measured))
    below = range(max(rows) + 1, len(sheet.values)) if rows else []
    if 0 < len(below) < _FEWEST_ROWS_BELOW:
        raise _doubt(sheet, below, "numbers below a summary of the table", left_out)
    return _set_aside(sheet, sorted(rows), "a summary of other rows", left_out)


def without_total(
    sheet: Sheet, profile: Profile, measured: list[int], left_out: list[LeftOut]
) -> Sheet:
    """Without a row that is the exact total of the others. A mere likeness to one is an error."""
    size, rows = len(measured), len(sheet.values)
    if 0 < size < rows and is_matrix(square := sheet.values[-size:, measured]):
        # Missing cells can leave a triangle by chance, so it must hold ones or these variances.
        variances = np.ma.masked_invalid(sheet.values[:-size, measured]).var(axis=0)
        if (square.diagonal() == 1).all() or np.allclose(square.diagonal(), variances, rtol=0.5):
            what = "what looks like a matrix below the table"
            raise _doubt(sheet, range(rows - size, rows), what, left_out)
    if not (found := unlabelled_total(sheet.values, measured, profile)):
        return sheet
    row, is_exact = found
    if not is_exact:
        raise _doubt(sheet, [row], "the rounded total of the other rows", left_out)
    return _set_aside(sheet, [row], "a total of other rows", left_out)


def on_false_totals(sheet: Sheet, measured: list[int], left_out: list[LeftOut]) -> list[str]:
    """A first or last row may be called Total and be none: it is a firm, or is out of date."""
    notes = []
    for labels in sheet.label_columns:
        for row in {0, len(labels) - 1} if len(labels) > 1 else ():
            if NAMES_TOTAL.match(labels[row]) and (labels == labels[row]).sum() == 1:
                what = f"the label {quoted(labels[row])}, but no summary of the other rows"
                others = np.fmax.reduce(np.delete(sheet.values[:, measured], row, axis=0))
                if np.mean(sheet.values[row, measured] > _TOWERING * np.abs(others)) > 0.5:
                    raise _doubt(sheet, [row], what, left_out)
                number = int(sheet.row_numbers[row])
                notes += [
                    advised(f"Kept row {number}, which has {what}.", f" See {option('skip_rows')}.")
                ]
    return notes


def rows_where(sheet: Sheet, options: Mapping[str, Any], left_out: list[LeftOut]) -> Sheet:
    """The rows that have, in each column that the option `where` names, one of its values."""
    wanted: dict[str, list[str]] = {}
    for condition in options.get("where", ()):
        name, _, value = condition.partition("=")
        if not value:
            raise GgmcatError(f"Write {option('where')} as COLUMN=VALUE, not {quoted(condition)}.")
        wanted.setdefault(name, []).append(value)
    is_kept = np.ones(len(sheet.values), bool)
    for name, values in wanted.items():
        (column,) = positions_of([name], sheet.names)
        for value in (value for value in values if not sheet.holds(column, value).any()):
            there = named(list(filter(None, dict.fromkeys(sheet.labels(column)))))
            raise GgmcatError(
                f"No row has {quoted(value)} in {quoted(name)}, which holds "
                f"{there}. For several values, give {option('where')} each of them."
            )
        is_kept &= np.any([sheet.holds(column, value) for value in values], axis=0)
    left_out += LeftOut.asked("row", sheet.row_numbers[~is_kept].tolist())
    return sheet.without(np.flatnonzero(~is_kept))


def _doubt(
    sheet: Sheet, rows: Sequence[int], what: str, left_out: list[LeftOut], otherwise: str = ""
) -> GgmcatError:
    """The error for rows that may be no observations, with the option for each reading."""
    numbers = sheet.row_numbers[list(rows)].tolist()
    skipped = [int(row) for item in left_out if not item.is_guess for row in item.which]
    skipping = option("skip_rows", ",".join(map(str, sorted({*numbers, *skipped}))))
    otherwise = otherwise or f"{option('as_is', True)} if every row is an observation"
    which = f"Rows {listed(list(map(str, numbers)))}" if rows[1:] else f"Row {numbers[0]}"
    return GgmcatError(
        f"{which} of {sheet.source} hold{'s' * (not rows[1:])} {what}. Add {skipping} to leave "
        f"{'them' if rows[1:] else 'it'} out, or {otherwise}."
    )


def _set_aside(sheet: Sheet, rows: list[int], reason: str, left_out: list[LeftOut]) -> Sheet:
    left_out += LeftOut.some("row", sheet.row_numbers[rows].tolist(), reason)
    return sheet.without(rows)
