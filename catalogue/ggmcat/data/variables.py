"""Which columns of a sheet are variables, and which of its rows are observations.

The checks look at the whole table, so that a total is found whichever columns are used. What is
certain is set aside, what is ambiguous is an error, and a mere outlier gets a note.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ggmcat.data.checks.identifiers import is_identifier, is_label_name, may_be_identifier
from ggmcat.data.checks.missing_codes import missing_codes
from ggmcat.data.checks.outliers import outliers
from ggmcat.data.checks.profile import Profile, profile_of
from ggmcat.data.checks.text import is_text
from ggmcat.data.left_out import LeftOut, left_above
from ggmcat.data.observations import (
    without_footnotes,
    without_labelled_summaries,
    without_summaries,
)
from ggmcat.io.tables.layout import no_numbers
from ggmcat.io.tables.sheets import Sheet, in_use, require_distinct
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, named, option, quoted


@dataclass(frozen=True)
class Table:
    values: Floats
    """A column for each variable, with NaN for a missing cell."""
    names: tuple[str, ...]
    row_numbers: Ints
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...] = ()


def table_of(sheet: Sheet, options: Mapping[str, Any], has_labels: bool) -> Table:
    """The observations of the columns that are named, or else of all that are measurements.

    A sheet without labels is an array, of which every column is a variable.
    """
    left_out, is_checked = left_above(sheet, options), not options.get("as_is")
    chosen = in_use(sheet.names, options)
    sheet = without_footnotes(sheet, left_out)
    if is_checked:
        sheet = without_labelled_summaries(sheet, left_out)
    text = {column for column in sheet.texts if has_labels and is_text(sheet, column)}
    labels = {k for k in range(len(sheet.names)) if sheet.header and is_label_name(k, sheet.names)}
    measured = [k for k in range(len(sheet.names)) if k not in text and k not in labels]
    profile = profile_of(sheet.values)
    if is_checked:
        sheet, profile = without_summaries(sheet, profile, measured, left_out)

    left_out += LeftOut.some("column", options.get("exclude", ()), "as asked")
    if chooses_columns := has_labels and options.get("columns") is None:
        chosen = _variables(sheet, chosen, text, profile, left_out)
    _require_usable(sheet, chosen, profile)
    notes = [*sheet.notes, *_naming(sheet, chosen, has_labels)]
    notes += [item.note for item in left_out if item.is_guess]
    values, names = _columns(sheet.values, chosen), tuple(sheet.names[k] for k in chosen)
    if is_checked and len(values):
        _refuse_codes(sheet, profile, sorted({*measured, *chosen}), chosen)
        notes += _outlier_notes(values, profile.part(chosen), names, sheet.row_numbers)
    if chooses_columns:
        notes += _rising_notes(values, profile.part(chosen), names)
    return Table(values, names, sheet.row_numbers, tuple(notes), tuple(left_out))


def _variables(
    sheet: Sheet, chosen: list[int], text: set[int], profile: Profile, left_out: list[LeftOut]
) -> list[int]:
    """Those of the chosen columns that are measurements."""
    names, aside, kept = sheet.names, dict[str, list[int | str]](), []
    for column in chosen:
        name = names[column] if sheet.header else ""
        if column in text:
            aside.setdefault("not numbers", []).append(name or column + 1)
        elif not profile.counts[column] and not sheet.words(column).any():
            aside.setdefault("empty", []).extend(filter(None, [name]))
        elif is_identifier(sheet.values[:, column], column, names, sheet.row_numbers):
            aside.setdefault("row labels", []).append(name or column + 1)
        else:
            kept.append(column)
    for reason, columns in aside.items():
        left_out += LeftOut.some("column", columns, reason)
    if not kept:
        raise no_numbers([cell for k in text for cell in sheet.texts[k][:1]], sheet.source)
    return kept


def _require_usable(sheet: Sheet, chosen: list[int], profile: Profile) -> None:
    names = sheet.names
    for column in (column for column in chosen if not names[column]):
        is_filled = sheet.words(column) | ~np.isnan(sheet.values[:, column])
        raise GgmcatError(
            f"Row {sheet.row_numbers[is_filled.argmax()]} of {sheet.source} has a number in column "
            f"{column + 1}, which has no name. Name it, or check that row's separators."
        )
    require_distinct([names[column] for column in chosen], sheet.source)
    sheet.require_numbers(chosen)
    if len(sheet.values) and (empty := [names[k] for k in chosen if not profile.counts[k]]):
        raise GgmcatError(f"Column {named(empty)} of {sheet.source} is empty; leave it out.")
    is_infinite = np.isinf(profile.low) | np.isinf(profile.high)
    for column in filter(is_infinite.__getitem__, chosen):
        row = np.isinf(sheet.values[:, column]).argmax()
        raise GgmcatError(
            f"Row {sheet.row_numbers[row]}, column {quoted(names[column])} of {sheet.source} holds "
            f"{sheet.values[row, column]}; it must be a finite number."
        )


def _refuse_codes(sheet: Sheet, profile: Profile, measured: list[int], chosen: list[int]) -> None:
    codes = [
        code for code in missing_codes(sheet.values, measured, profile) if code.column in chosen
    ]
    if not codes:
        return
    first, spelled = codes[0], list(dict.fromkeys(f"{code.value:.15g}" for code in codes))
    row = sheet.row_numbers[(sheet.values[:, first.column] == first.value).argmax()]
    columns = named(list(dict.fromkeys(sheet.names[code.column] for code in codes)))
    raise GgmcatError(
        f"In {sheet.source}, {' and '.join(spelled)} may be a code for a missing cell: it stands "
        f"far from the other values of {columns}, in "
        f"{counted(sum(code.copies for code in codes), 'cell')} such as row {row}. If so, add "
        f"{option('na', spelled[0])}; if it was measured, add {option('as_is', True)}."
    )


def _naming(sheet: Sheet, chosen: list[int], has_labels: bool) -> list[str]:
    names = listed([sheet.names[column] for column in chosen], 4)
    if sheet.numbered:
        return [
            f"Took the first row for the names: {names}. If not, add {option('header_row', 0)}."
        ]
    if has_labels and sheet.header is None:
        return [f"Found no header, so the columns are named {names}."]
    return []


def _rising_notes(values: Floats, profile: Profile, names: tuple[str, ...]) -> list[str]:
    is_consecutive = profile.high - profile.low == len(values) - 1
    return [
        f"{quoted(names[k])} rises with every row. If it only names the rows, add "
        f"{option('exclude', [names[k]])}."
        for k in sorted({0, *np.flatnonzero(is_consecutive)})[:3]
        if may_be_identifier(values[:, k])
    ]


def _outlier_notes(
    values: Floats, profile: Profile, names: tuple[str, ...], row_numbers: Ints
) -> list[str]:
    worst: dict[int, str] = {}
    for row, column, share in outliers(values, profile):
        where = (
            f"row {row_numbers[row]} makes {share:.0%} of the variance of {quoted(names[column])}"
        )
        worst.setdefault(row, where)
    if not worst:
        return []
    return [
        f"An extreme row can make or hide edges: {listed(list(worst.values()), 3)}. Check it, or "
        f"compare {option('skip_rows', int(row_numbers[next(iter(worst))]))}."
    ]


def _columns(values: Floats, columns: list[int]) -> Floats:
    """These columns, without a copy if they are side by side."""
    run = slice(columns[0], columns[-1] + 1) if columns else slice(0)
    return values[:, run] if columns == list(range(values.shape[1]))[run] else values.T[columns].T
