"""From a sheet to a table of variables, with a record of all that was left out.

The checks look at the whole sheet, so that a total is found whichever columns are used.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ggmcat.data.table import observations
from ggmcat.data.table.identifiers import (
    GROUP_NAME,
    MOST_ANSWERS,
    UNIT_NAME,
    has_label_name,
    is_identifier,
    is_index,
)
from ggmcat.data.table.left_out import LeftOut, left_above
from ggmcat.data.table.missing_codes import refuse_codes
from ggmcat.data.table.profile import Profile, profile_of
from ggmcat.data.table.text import is_text
from ggmcat.io.tables.columns import in_use, matching
from ggmcat.io.tables.header import Numbered, no_numbers
from ggmcat.io.tables.sheets import Sheet
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, listed, named, option, quoted

_LABELS = "row labels"
_EMPTY = "empty"  # such a column is only a margin, and is not reported, unless it has a name


@dataclass(frozen=True)
class Table:
    values: Floats
    """A column for each variable, with NaN for a missing cell."""
    names: tuple[str, ...]
    row_numbers: Ints
    notes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    beside: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The columns that are held fixed or may be groups: numbers, or text with None for a gap."""
    adjust: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    is_series: bool = False
    as_it_is: dict[str, Any] | None = None
    """The options that would read this same table without any check; None if they were given."""

    @property
    def possible_groups(self) -> list[str]:
        """The unused columns, and any of a few numbers that only a straight line holds fixed."""
        is_coded = {name: _may_be_codes(self.beside[name]) for name in self.adjust}
        return [
            name for name in self.beside if name not in self.within and is_coded.get(name, True)
        ]

    def of_rows(self, rows: Ints | Bools) -> "Table":
        beside = {name: cells[rows] for name, cells in self.beside.items()}
        values, numbers = self.values[rows], self.row_numbers[rows]
        return replace(self, values=values, row_numbers=numbers, beside=beside)


def table_of(sheet: Sheet, options: Mapping[str, Any], is_array: bool) -> Table:
    """The observations of the columns that are named, or else of all that are measurements.

    Every column of an array is a variable.
    """
    left_out, guesses = left_above(sheet, options), not options.get("as_is")
    notes = [*sheet.notes, *_on_header(sheet, is_array)]
    if options.get("transpose"):
        sheet = _transposed(sheet, left_out)
    sheet.blank(options.get("na", ()))
    sheet = observations.without_footnotes(sheet, left_out)
    every, read_rows = range(len(sheet.names)), sheet.row_numbers
    text = {column for column in sheet.texts if not is_array and is_text(sheet, column)}
    measured = [k for k in every if k not in text and not has_label_name(k, sheet.names)]
    if guesses:
        sheet = observations.without_labelled_summaries(sheet, measured, left_out)
    whole, profile = sheet, profile_of(sheet.values)
    if guesses:
        sheet = observations.without_total(sheet, profile, measured, left_out)
        notes += observations.on_false_totals(sheet, measured, left_out)
    unfiltered, sheet = sheet, observations.rows_where(sheet, options, left_out)
    profile = profile if sheet is whole else profile_of(sheet.values)

    # A column that `where` has made constant is no variable.
    conditions = [condition.partition("=")[0] for condition in options.get("where", ())]
    fixed = [k for k in matching(conditions, sheet.names) if profile.low[k] == profile.high[k]]
    excluded = [*matching(options.get("exclude", ()), sheet.names), *fixed]
    left_out += LeftOut.asked("column", [sheet.names[k] for k in excluded])
    adjust, within = (matching(options.get(name, ()), sheet.names) for name in ("adjust", "within"))
    chosen = [k for k in in_use(sheet.names, options) if k not in (*fixed, *adjust, *within)]
    aside: dict[int, str] = {}
    if not is_array:
        # A column that is asked for by its own name, and not by a pattern, is always a variable.
        unasked = [k for k in chosen if sheet.names[k] not in options.get("columns", ())]
        aside = _no_variables(unfiltered, unasked, text, profile.counts, guesses)
        for reason in dict.fromkeys(aside.values()):
            left_out += LeftOut.some("column", _called(sheet, aside, reason), reason)
        chosen = [k for k in chosen if k not in aside]
        if not chosen and (text or not len(sheet.values)):
            raise no_numbers([cell for k in text for cell in sheet.texts[k][:1]], sheet.source)
    numeric = [*chosen, *(k for k in adjust if k not in text)]
    _require_usable(sheet, numeric, profile)
    if guesses and len(sheet.values):
        refuse_codes(sheet, sorted({*measured, *numeric}), numeric, profile)
    header = sheet.header or sheet.names
    if renamed := [sheet.names[k] for k in chosen if sheet.names[k] != header[k]]:
        notes.append(f"Names that repeat were numbered: {named(renamed)}.")
    notes += [item.note for item in left_out if item.is_guess]
    values, names = _columns(sheet.values, chosen), tuple(sheet.names[k] for k in chosen)
    if guesses and chosen and not is_array and "columns" not in options:
        notes += _on_labels(values, names)

    units = {k for k in every if any(n.fullmatch(sheet.names[k]) for n in (UNIT_NAME, GROUP_NAME))}
    groups = {k for k in text | units if sheet.names[k] and k not in excluded} if guesses else set()
    wanted = {*adjust, *within, *groups}
    labels = [sheet.names[k] for k in aside if aside[k] == _LABELS and not is_index(k, sheet.names)]
    summaries = read_rows[~np.isin(read_rows, unfiltered.row_numbers, kind="table")]
    as_it_is = {"as_is": True, "exclude": labels, "skip_rows": ",".join(map(str, summaries))}
    return Table(
        values,
        names,
        sheet.row_numbers,
        tuple(notes),
        tuple(left_out),
        beside={sheet.names[k]: _cells(sheet, k, k in text) for k in sorted(wanted)},
        adjust=tuple(sheet.names[k] for k in adjust),
        within=tuple(sheet.names[k] for k in within),
        is_series=bool(options.get("time")),
        as_it_is={name: value for name, value in as_it_is.items() if value} if guesses else None,
    )


def _may_be_codes(cells: NDArray[Any]) -> bool:
    return cells.dtype != object and 2 < len(np.unique(cells)) <= MOST_ANSWERS


def _cells(sheet: Sheet, column: int, is_text: bool) -> NDArray[Any]:
    """A column as numbers, or else as text with None for a missing cell."""
    if not (is_text or sheet.words(column).any()):
        return sheet.values[:, column]
    cells = sheet.texts[column].copy()
    is_typed = (cells == "") & ~np.isnan(sheet.values[:, column])
    cells[is_typed] = [f"{number:.15g}" for number in sheet.values[is_typed, column]]
    cells[cells == ""] = None
    return cells


def _transposed(sheet: Sheet, left_out: list[LeftOut]) -> Sheet:
    """The sheet with a column for each of its rows. Its first column of labels has their names."""
    every = range(len(sheet.names))
    labels = [
        k
        for k in every
        if (k in sheet.texts and is_text(sheet, k)) or has_label_name(k, sheet.names)
    ]
    left_out += LeftOut.some("column", [sheet.names[k] for k in labels[1:]], "not numbers")
    kept = [k for k in every if k not in labels and sheet.names[k]]
    header = None if sheet.index is None else list(sheet.index)
    header = sheet.labels(labels[0]) if labels else header
    blank = np.full(len(sheet.values), "", dtype=object)
    cells = np.array([sheet.texts.get(k, blank) for k in kept], dtype=object).reshape(len(kept), -1)
    return Sheet(
        np.asfortranarray(sheet.values[:, kept].T),
        {int(k): cells[:, k] for k in np.flatnonzero((cells != "").any(axis=0))},
        np.array(kept) + 1,
        f"{sheet.source}, transposed",
        header,
        index=np.array(sheet.names, dtype=object)[kept],
    )


def _no_variables(
    sheet: Sheet, columns: list[int], text: set[int], counts: Floats, guesses: bool
) -> dict[int, str]:
    """Those of the columns that are no measurements, each with the reason."""
    aside = {}
    for column in columns:
        if column in text:
            aside[column] = "not numbers"
        elif not counts[column]:
            aside[column] = _EMPTY
        elif is_index(column, sheet.names) or (guesses and is_identifier(sheet, column)):
            aside[column] = _LABELS
    return aside


def _called(sheet: Sheet, aside: dict[int, str], reason: str) -> list[int | str]:
    names = sheet.names if sheet.header else [""] * len(sheet.names)
    columns = [k for k in aside if aside[k] == reason and (names[k] or reason != _EMPTY)]
    return [names[k] or k + 1 for k in columns]


def _require_usable(sheet: Sheet, chosen: list[int], profile: Profile) -> None:
    names = sheet.names
    for column in (column for column in chosen if not names[column]):
        row = sheet.row_numbers[np.isnan(sheet.values[:, column]).argmin()]
        raise GgmcatError(
            f"Row {row} of {sheet.source} has a number in column {column + 1}, which has no name. "
            "Name it, or check that row's separators."
        )
    sheet.require_numbers(chosen)
    if len(sheet.values) and (empty := [names[k] for k in chosen if not profile.counts[k]]):
        raise GgmcatError(
            f"Column {named(empty)} of {sheet.source} is empty; add {option('exclude', empty)}."
        )
    is_infinite = np.isinf(profile.low) | np.isinf(profile.high)
    for column in filter(is_infinite.__getitem__, chosen):
        row = np.isinf(sheet.values[:, column]).argmax()
        raise GgmcatError(
            f"Row {sheet.row_numbers[row]}, column {quoted(names[column])} of {sheet.source} holds "
            f"{sheet.values[row, column]}; it must be a finite number."
        )


def _on_header(sheet: Sheet, is_array: bool) -> list[str]:
    names, as_data = listed(list(filter(None, sheet.names)), 4), option("header_row", 0)
    if sheet.layout and sheet.layout.numbered is Numbered.PERHAPS:
        raise GgmcatError(
            f"The first row of {sheet.source} may hold names or data: {names}. Add "
            f"{option('header_row', sheet.layout.header_row)} for names, or {as_data} for data."
        )
    if sheet.layout and sheet.layout.numbered is Numbered.YES:
        return [f"Took the first row for the names: {names}. If not, add {as_data}."]
    if not is_array and sheet.header is None:
        return [f"Found no header, so the columns are named {names}."]
    return []


def _on_labels(values: Floats, names: tuple[str, ...]) -> list[str]:
    """Variables that may only be labels: by their name, or as a first column that always rises."""
    first = values[:, 0]
    rises = len(first) > 9 and not (first[:100] % 1).any() and (np.diff(first) > 0).all()
    doubtful = [
        name for k, name in enumerate(names) if UNIT_NAME.fullmatch(name) or (rises and not k)
    ]
    advice = f"If it only names rows or groups, add {option('exclude', doubtful)}."
    return [advised(f"Took {named(doubtful)} for a variable.", f" {advice}")] if doubtful else []


def _columns(values: Floats, columns: list[int]) -> Floats:
    """These columns, without a copy if they are side by side."""
    run = slice(columns[0], columns[-1] + 1) if columns else slice(0)
    return values[:, run] if columns == list(range(values.shape[1]))[run] else values.T[columns].T
