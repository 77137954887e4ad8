"""Which columns of a sheet are variables, and which of its rows are observations.

The checks look at the whole table, so that a total is found whichever columns are used. What is
certain is set aside, what is ambiguous is an error, and a mere outlier gets a note.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ggmcat.data.checks.codes import missing_codes, outliers
from ggmcat.data.checks.identifiers import is_identifier, is_label_name, may_be_identifier
from ggmcat.data.checks.profile import Profile, profile_of, spaced_rows
from ggmcat.data.checks.summaries import labelled_summaries, unlabelled_summary
from ggmcat.data.left_out import LeftOut, left_above
from ggmcat.io.tables.layout import no_numbers
from ggmcat.io.tables.numbers import TRUTHS, is_number
from ggmcat.io.tables.sheets import Sheet, in_use, require_distinct
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, named, option, quoted

_CHOICES = re.compile(r"[1-9]\d?([,;] ?[1-9]\d?)+")  # as a form saves several ticked boxes
_DRESSED_NUMBER = re.compile(r"\W*[\d.,]+\W*")
_RULE = re.compile(r"[-=:+| ]{3,}")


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
    sheet = _without_remarks(sheet, left_out)
    if is_checked:
        sheet = _without_labelled_summaries(sheet, left_out)
    text = {column for column in sheet.texts if has_labels and _is_text(sheet, column)}
    labels = {k for k in range(len(sheet.names)) if sheet.header and is_label_name(k, sheet.names)}
    measured = [k for k in range(len(sheet.names)) if k not in text and k not in labels]
    profile = profile_of(sheet.values)
    if is_checked:
        sheet, profile = _without_summaries(sheet, profile, measured, left_out)

    left_out += LeftOut.some("column", options.get("exclude", ()), "as asked")
    if has_labels and options.get("columns") is None:
        chosen = _variables(sheet, chosen, text, profile, left_out)
    _require_usable(sheet, chosen, profile)
    notes = [*sheet.notes, *_naming(sheet, chosen, has_labels)]
    notes += [item.note for item in left_out if item.is_guess]
    values, names = _columns(sheet.values, chosen), tuple(sheet.names[k] for k in chosen)
    if is_checked and len(values):
        _refuse_codes(sheet, profile, sorted({*measured, *chosen}), chosen)
        notes += _outlier_notes(values, profile.part(chosen), names, sheet.row_numbers)
    if has_labels and options.get("columns") is None:
        notes += _rising_notes(values, profile.part(chosen), names)
    return Table(values, names, sheet.row_numbers, tuple(notes), tuple(left_out))


def _set_aside(sheet: Sheet, rows: list[int], reason: str, left_out: list[LeftOut]) -> Sheet:
    left_out += LeftOut.some("row", sheet.row_numbers[rows].tolist(), reason)
    return sheet.without(rows)


def _without_remarks(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    """Without footnotes, ruled lines and copies of the header, none of which holds a number."""
    bare = [row for row in sheet.bare_rows() if sheet.remark(row)] if sheet.texts else []
    if not bare or len(bare) == len(sheet.values):
        return sheet
    filled = np.flatnonzero(~np.isnan(sheet.values).all(axis=1))
    numeric = [k for k in sheet.texts if not _is_text(sheet, k)]

    def is_remark(row: int) -> bool:
        cells = [(texts[row], sheet.names[k]) for k, texts in sheet.texts.items() if texts[row]]
        is_copy = all(text == name or _RULE.fullmatch(text) for text, name in cells)
        is_heading = len(filled) and row < filled[0] and len(cells) == 1 and not has_word(row)
        return is_copy or bool(is_heading) or bool(len(filled) and row > filled[-1])

    def has_word(row: int) -> bool:
        return any(sheet.texts[column][row] for column in numeric)

    remarks = list(filter(is_remark, bare))
    below_header = [row for k, row in enumerate(bare) if row == k and row not in remarks]
    if len(numeric) > 1 and (units := list(filter(has_word, below_header))):
        numbers = sheet.row_numbers[units].tolist()
        example = max((sheet.texts[column][units[0]] for column in numeric), key=len)
        raise GgmcatError(
            f"Below the header of {sheet.source}, row {listed(list(map(str, numbers)))} has text "
            f"and no number, such as {quoted(example)}. If these are "
            "further header rows, like units or a survey's questions, add "
            f"{_skipping(numbers, left_out)}; if the names, {option('header_row', numbers[0])}."
        )
    return _set_aside(sheet, remarks, "no numbers", left_out)


def _without_labelled_summaries(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    rows: set[int] = set()
    for labels in [*sheet.texts.values(), *([] if sheet.index is None else [sheet.index])]:
        rows.update(labelled_summaries(labels, sheet.values))
    return _set_aside(sheet, sorted(rows), "a summary of other rows", left_out)


def _without_summaries(
    sheet: Sheet, profile: Profile, measured: list[int], left_out: list[LeftOut]
) -> tuple[Sheet, Profile]:
    """Without the totals that only their numbers show. A mere likeness to one is an error."""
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


def _is_text(sheet: Sheet, column: int) -> bool:
    """Whether a column holds text or truth values, and not numbers with some faulty cells."""
    texts, values = (spaced_rows(a, 2000) for a in (sheet.texts[column], sheet.values[:, column]))
    words = texts[np.isnan(values) & (texts != "")].tolist()
    numbers = values[~np.isnan(values)]
    if not words:
        return len(numbers) > 0 and sum(text.lower() in TRUTHS for text in texts) == len(numbers)
    if is_label_name(column, sheet.names):
        return True
    if all(map(_CHOICES.fullmatch, words)) and (numbers % 1 == 0).all():
        return len(words) > 1 or len(values) < 10
    # Marks such as "." and numbers such as "<0.5" may fill most of a column of measurements.
    marks = {word for word in words if not _DRESSED_NUMBER.fullmatch(word)}
    is_marked = len(marks) <= 2 < len(set(numbers))
    return len(words) > len(numbers) and not is_marked and not all(map(is_number, words))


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
        f"{option('exclude', names[k])}."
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
