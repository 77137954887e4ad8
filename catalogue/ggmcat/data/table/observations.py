"""A sheet without the rows that are no observations. Each step adds to the record `left_out`."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from ggmcat.data.table.kinds import text_columns
from ggmcat.data.table.left_out import Record
from ggmcat.data.table.profile import Profile, profile_of
from ggmcat.data.table.summaries import NAMES_TOTAL, labelled_summaries, unlabelled_total
from ggmcat.io.tables.columns import position_of
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.numbers import is_number
from ggmcat.io.tables.sheets import Sheet, Texts
from ggmcat.io.tables.square import is_matrix
from ggmcat.runtime.arrays import Bools
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, listed, named, option, quoted

_RULE = re.compile(r"[-=:+| ]{3,}")
_TOWERING = 1.5  # a row that is so many times the largest of the others may be a total after all
_FEWEST_ROWS_BELOW = 3  # fewer rows below a summary may be further statistics


def without_footnotes(sheet: Sheet, left_out: Record) -> Sheet:
    """Without footnotes, ruled lines and copies of the header, none of which holds a number."""
    bare = np.flatnonzero(np.isnan(sheet.values[:, -1:]))
    bare = bare[np.isnan(sheet.values[bare]).all(axis=1)]
    if not sheet.texts or len(bare) in (0, len(sheet.values)):
        return sheet
    first, last = np.delete(np.arange(len(sheet.values)), bare)[[0, -1]]
    numeric, footnotes, further_header = sheet.texts.keys() - text_columns(sheet), [], []
    for row in bare.tolist():
        cells = {column: texts[row] for column, texts in sheet.texts.items() if texts[row]}
        is_copy = all(text == sheet.header[k] or _RULE.fullmatch(text) for k, text in cells.items())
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


def without_summaries(sheet: Sheet, measured: list[int], left_out: Record) -> tuple[Sheet, Profile]:
    """The sheet without totals and statistics, and its profile. A mere likeness is an error."""
    found = (labelled_summaries(labels, sheet.values, measured) for labels in _labels(sheet))
    rows = sorted(set().union(*found))
    if rows and 0 < len(below := range(rows[-1] + 1, len(sheet.values))) < _FEWEST_ROWS_BELOW:
        raise _doubt(sheet, below, "numbers below a summary of the table", left_out)
    sheet = _set_aside(sheet, rows, "a summary of other rows", left_out)

    size, height = len(measured), len(sheet.values)
    if 0 < size < height and is_matrix(square := sheet.values[-size:, measured]):
        # Missing cells can leave a triangle by chance, so it must hold ones or these variances.
        variances = np.ma.masked_invalid(sheet.values[:-size, measured]).var(axis=0)
        if (square.diagonal() == 1).all() or np.allclose(square.diagonal(), variances, rtol=0.5):
            what = "what looks like a matrix below the table"
            raise _doubt(sheet, range(height - size, height), what, left_out)

    rows, is_exact = unlabelled_total(sheet.values, measured, profile := profile_of(sheet.values))
    if rows and not is_exact:
        raise _doubt(sheet, rows, "the rounded total of the other rows", left_out)
    sheet = _set_aside(sheet, rows, "a total of other rows", left_out)
    return sheet, profile_of(sheet.values) if rows else profile


def on_false_totals(sheet: Sheet, measured: list[int], left_out: Record) -> Iterator[str]:
    """A first or last row may be called Total and be none: it is a firm, or is out of date."""
    height = len(sheet.values)
    for labels, row in product(_labels(sheet), (0, height - 1) if height > 1 else ()):
        if NAMES_TOTAL.match(labels[row]) and (labels == labels[row]).sum() == 1:
            what = f"the label {quoted(labels[row])}, but no summary of the other rows"
            others = np.fmax.reduce(np.delete(sheet.values[:, measured], row, axis=0))
            if np.mean(sheet.values[row, measured] > _TOWERING * np.abs(others)) > 0.5:
                raise _doubt(sheet, [row], what, left_out)
            finding = f"Kept row {sheet.row_numbers[row]}, which has {what}."
            yield advised(finding, f" See {option('skip_rows')}.")


def rows_where(sheet: Sheet, options: Options, left_out: Record) -> Sheet:
    """The rows that have, in each column that the option `where` names, one of its values."""
    meeting: dict[int, Bools] = {}
    for condition in options.get("where", ()):
        name, _, value = condition.partition("=")
        if not value:
            raise GgmcatError(f"Write {option('where')} as COLUMN=VALUE, not {quoted(condition)}.")
        if not (holds := sheet.holds(column := position_of(name, sheet.names), value)).any():
            there = named(list(filter(None, dict.fromkeys(sheet.labels(column)))))
            raise GgmcatError(
                f"No row has {quoted(value)} in {quoted(name)}, which holds {there}. For several "
                f"values, give {option('where')} each of them."
            )
        meeting[column] = holds | meeting.get(column, False)
    rows = np.flatnonzero(~np.all(list(meeting.values()), axis=0))
    left_out.add("row", sheet.row_numbers[rows].tolist())
    return sheet.without(rows)


def _labels(sheet: Sheet) -> list[Texts]:
    """The texts that may say what a row is."""
    return [*sheet.texts.values(), *([] if sheet.index is None else [sheet.index])]


def _doubt(
    sheet: Sheet, rows: Sequence[int], what: str, left_out: Record, otherwise: str = ""
) -> GgmcatError:
    """The error for rows that may be no observations, with the option for each reading."""
    numbers = sheet.row_numbers[list(rows)].tolist()
    skipped = [int(row) for item in left_out if not item.is_guess for row in item.which]
    removal = sheet.removal(numbers if sheet.is_transposed else sorted({*numbers, *skipped}))
    otherwise = otherwise or f"{option('as_is', True)} if every row is an observation"
    which = (
        f"Rows {listed(list(map(str, numbers)))} hold" if rows[1:] else f"Row {numbers[0]} holds"
    )
    return GgmcatError(f"{which} {what}. Either {removal}, or add {otherwise}.")


def _set_aside(sheet: Sheet, rows: list[int], reason: str, left_out: Record) -> Sheet:
    left_out.add("row", sheet.row_numbers[rows].tolist(), reason)
    return sheet.without(rows)
