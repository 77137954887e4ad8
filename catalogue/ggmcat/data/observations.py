"""A sheet without the rows that are no observations. Each step adds to the record `left_out`."""

import re

import numpy as np

from ggmcat.data.checks.profile import Profile, profile_of
from ggmcat.data.checks.summaries import labelled_summaries, unlabelled_summary
from ggmcat.data.checks.text import is_text
from ggmcat.data.given_matrix import ends_in_matrix
from ggmcat.data.left_out import LeftOut
from ggmcat.io.tables.numbers import is_number
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, option, quoted

_RULE = re.compile(r"[-=:+| ]{3,}")


def without_footnotes(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    """Without footnotes, ruled lines and copies of the header, none of which holds a number."""
    bare = sheet.bare_rows() if sheet.texts else []
    if not bare or len(bare) == len(sheet.values):
        return sheet
    first, last = np.delete(np.arange(len(sheet.values)), bare)[[0, -1]]
    numeric = {column for column in sheet.texts if not is_text(sheet, column)}
    footnotes, further_header = [], {}
    for row in filter(sheet.first_text, bare):
        cells = {column: texts[row] for column, texts in sheet.texts.items() if texts[row]}
        is_copy = all(text == sheet.names[k] or _RULE.fullmatch(text) for k, text in cells.items())
        misplaced = [text for column, text in cells.items() if column in numeric]
        is_heading = row < first and len(cells) == 1 and not misplaced  # as pandas names an index
        if is_copy or is_heading or (row > last and not any(map(is_number, misplaced))):
            footnotes.append(row)
        elif row < first and misplaced and len(numeric) > 1:
            further_header[int(sheet.row_numbers[row])] = max(misplaced, key=len)
    if numbers := list(further_header):
        shown = listed(list(map(str, numbers)))
        rows = f"rows {shown} have" if numbers[1:] else f"row {shown} has"
        raise GgmcatError(
            f"Below the header of {sheet.source}, {rows} text and no number, such as "
            f"{quoted(further_header[numbers[0]])}. If these are further "
            "header rows, like units or a survey's questions, add "
            f"{_skipping(numbers, left_out)}; if the names, {option('header_row', numbers[0])}."
        )
    return _set_aside(sheet, footnotes, "no numbers", left_out)


def without_labelled_summaries(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    """Without the totals and statistics that a label, in any column, gives away."""
    rows: set[int] = set()
    for labels in [*sheet.texts.values(), *([] if sheet.index is None else [sheet.index])]:
        rows.update(labelled_summaries(labels, sheet.values))
    return _set_aside(sheet, sorted(rows), "a summary of other rows", left_out)


def without_summaries(
    sheet: Sheet, profile: Profile, measured: list[int], left_out: list[LeftOut]
) -> tuple[Sheet, Profile]:
    """Without the totals that only their numbers show. A mere likeness to one is an error."""
    if ends_in_matrix(sheet.values, measured):
        numbers = sheet.row_numbers[-len(measured) :].tolist()
        raise GgmcatError(
            f"Rows {numbers[0]} to {numbers[-1]} of {sheet.source} look like a covariance or "
            f"correlation matrix below the table. Add {_skipping(numbers, left_out)} to leave "
            f"them out, or {option('as_is', True)} if every row is an observation."
        )
    while found := unlabelled_summary(sheet.values, measured, profile):
        if not found.is_certain:
            numbers = sheet.row_numbers[found.rows].tolist()
            raise GgmcatError(
                f"Row {listed(list(map(str, numbers)))} of {sheet.source} looks like a summary: "
                f"it holds the {found.kind} of other rows. Add {_skipping(numbers, left_out)} to "
                f"leave it out, or {option('as_is', True)} if every row is an observation."
            )
        sheet = _set_aside(sheet, found.rows, "a total of other rows", left_out)
        profile = profile_of(sheet.values)
    return sheet, profile


def _skipping(numbers: list[int], left_out: list[LeftOut]) -> str:
    """The option that leaves out these rows, and those that it already names."""
    asked = [row for item in left_out if not item.is_guess for row in item.which]
    return option("skip_rows", ",".join(map(str, sorted({*numbers, *map(int, asked)}))))


def _set_aside(sheet: Sheet, rows: list[int], reason: str, left_out: list[LeftOut]) -> Sheet:
    left_out += LeftOut.some("row", sheet.row_numbers[rows].tolist(), reason)
    return sheet.without(rows)
