"""From a sheet to a table of variables, with a record of all that was left out.

The checks look at the whole sheet, so that a total is found whichever columns are used.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ggmcat.data.table import kinds, observations
from ggmcat.data.table.left_out import LeftOut, Record
from ggmcat.data.table.missing_codes import refuse_codes
from ggmcat.data.table.profile import Profile, profile_of
from ggmcat.io.tables.columns import in_use, matching
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.header import Layout, no_numbers
from ggmcat.io.tables.numbers import is_number
from ggmcat.io.tables.sheets import Sheet, taken
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, listed, named, option, quoted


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
    counters: tuple[str, ...] = ()
    """The columns that were set aside for counting 1, 2, 3, …, under a name such as `day`."""
    is_series: bool = False
    is_transposed: bool = False
    as_it_is: dict[str, Any] | None = None
    """The options that would read this same table without any check; None if they were given."""

    @property
    def possible_groups(self) -> list[str]:
        """The unused columns, and any of a few numbers that only a straight line holds fixed."""
        return [
            name
            for name, cells in self.beside.items()
            if name not in self.within and (name not in self.adjust or _may_be_codes(cells))
        ]

    def place_of(self, row: int) -> str:
        """Where the user finds a row, such as "row 7"."""
        return f"{'column' if self.is_transposed else 'row'} {self.row_numbers[row]}"

    def of_rows(self, rows: Ints | Bools) -> "Table":
        beside = {name: cells[rows] for name, cells in self.beside.items()}
        values, numbers = self.values[rows], self.row_numbers[rows]
        return replace(self, values=values, row_numbers=numbers, beside=beside)


def table_of(sheet: Sheet, options: Options, is_array: bool) -> Table:
    """The observations of the columns that are named, or else of all that are measurements.

    Every column of an array is a variable.
    """
    left_out, guesses = Record(sheet, options), not options.get("as_is")
    notes = [*sheet.notes, *([] if is_array else _on_header(sheet))]
    if options.get("transpose"):
        sheet = _transposed(sheet, left_out)
    sheet.blank(options.get("na", ()))
    sheet = observations.without_footnotes(sheet, left_out)
    names, read_rows = sheet.names, sheet.row_numbers
    text = set() if is_array else kinds.text_columns(sheet)
    measured = [k for k in range(len(names)) if not (k in text or kinds.has_label_name(k, names))]
    profile = None
    if guesses:
        sheet, profile = observations.without_summaries(sheet, measured, left_out)
        notes += observations.on_false_totals(sheet, measured, left_out)
    unfiltered, sheet = sheet, observations.rows_where(sheet, options, left_out)
    profile = profile if profile and sheet is unfiltered else profile_of(sheet.values)

    # A column that `where` has made constant is no variable.
    conditions = [condition.partition("=")[0] for condition in options.get("where", ())]
    fixed = [k for k in matching(conditions, names) if profile.low[k] == profile.high[k]]
    excluded = [*matching(options.get("exclude", ()), names), *fixed]
    adjust, within = (matching(options.get(name, ()), names) for name in ("adjust", "within"))
    chosen = [k for k in in_use(names, options) if k not in (*fixed, *adjust, *within)]
    left_out.add("column", [names[k] for k in excluded])
    # A column that is asked for by its own name, and not by a pattern, is always a variable.
    unasked = [k for k in chosen if not (is_array or names[k] in options.get("columns", ()))]
    empty = {k for k in unasked if k not in text and not profile.counts[k]}
    aside = _no_variables(unfiltered, unasked, text, empty, guesses, left_out)
    chosen = [k for k in chosen if k not in aside]
    if not (chosen or is_array) and (text or not len(sheet.values)):
        raise no_numbers([cell for k in text for cell in sheet.texts[k][:1]])

    numeric = [*chosen, *(k for k in adjust if k not in text)]
    _require_numbers(sheet, numeric, profile)
    if guesses and len(sheet.values):
        refuse_codes(sheet, sorted({*measured, *numeric}), numeric, profile)
    if renamed := [names[k] for k in chosen if sheet.header[k] not in ("", names[k])]:
        notes.append(f"Names that repeat were numbered: {named(renamed)}.")
    notes += [item.note for item in left_out if item.is_guess]
    if guesses and chosen and not is_array and "columns" not in options:
        notes += _on_labels(sheet, chosen)

    groups = {k for k, name in enumerate(names) if kinds.GROUP_NAME.fullmatch(name)}
    groups |= {k for k in text if names[k]}
    counters = (aside - text - empty).intersection(measured)
    beside = {*adjust, *within, *counters, *(groups.difference(excluded) if guesses else ())}
    summaries = read_rows[~np.isin(read_rows, unfiltered.row_numbers, kind="table")]
    labels = [names[k] for k in sorted(aside - text - empty) if not kinds.is_index(k, names)]
    skipped = "" if sheet.is_transposed else ",".join(map(str, summaries))
    as_it_is = {"as_is": True, "exclude": labels, "skip_rows": skipped}
    return Table(
        taken(sheet.values, chosen, axis=1),
        tuple(names[k] for k in chosen),
        sheet.row_numbers,
        tuple(notes),
        tuple(left_out),
        beside={names[k]: _cells(sheet, k, k in text) for k in sorted(beside)},
        adjust=tuple(names[k] for k in adjust),
        within=tuple(names[k] for k in within),
        counters=tuple(names[k] for k in counters),
        is_series=bool(options.get("time")),
        is_transposed=sheet.is_transposed,
        as_it_is={name: value for name, value in as_it_is.items() if value} if guesses else None,
    )


def _no_variables(
    sheet: Sheet, columns: list[int], text: set[int], empty: set[int], guesses: bool, record: Record
) -> set[int]:
    """Those of the columns that are no measurements, which are put on record."""
    words, others = [k for k in columns if k in text], sorted({*columns} - {*text, *empty})
    labels = [k for k in others if kinds.is_index(k, sheet.names)]
    labels += [k for k in others if guesses and k not in labels and kinds.is_identifier(sheet, k)]
    for why, found in ("not numbers", words), ("row labels", labels):
        record.add("column", [sheet.names[k] if sheet.header[k] else k + 1 for k in found], why)
    record.add("column", [sheet.names[k] for k in sorted(empty) if sheet.header[k]], "empty")
    return {*words, *labels, *empty}


def _may_be_codes(cells: NDArray[Any]) -> bool:
    return cells.dtype != object and 2 < len(np.unique(cells)) <= kinds.MOST_ANSWERS


def _cells(sheet: Sheet, column: int, is_text: bool) -> NDArray[Any]:
    """A column as numbers, or else as text with None for a missing cell."""
    if not (is_text or sheet.words(column).any()):
        return sheet.values[:, column]
    cells = sheet.labels(column)
    cells[cells == ""] = None
    return cells


def _transposed(sheet: Sheet, left_out: Record) -> Sheet:
    """The sheet with a column for each of its rows. Its first column of labels has their names."""
    every, text = range(len(sheet.names)), kinds.text_columns(sheet)
    labels = [k for k in every if k in text or kinds.has_label_name(k, sheet.names)]
    left_out.add("column", [sheet.names[k] for k in labels[1:]], "not numbers")
    kept = [k for k in every if k not in labels and sheet.names[k]]
    header = sheet.labels(labels[0]) if labels else sheet.index
    cells = np.full((len(kept), len(sheet.values)), "", dtype=object)
    for row, column in enumerate(kept):
        cells[row] = sheet.texts.get(column, "")
    return Sheet(
        np.asfortranarray(sheet.values[:, kept].T),
        {int(k): cells[:, k] for k in np.flatnonzero((cells != "").any(axis=0))},
        np.array(kept, int) + 1,
        Layout(None if header is None else list(header)),
        index=np.array(sheet.names, dtype=object)[kept],
        is_transposed=True,
    )


def _require_numbers(sheet: Sheet, columns: list[int], profile: Profile) -> None:
    """Refuse the first column that has no name, has a cell that is no number, or is empty."""
    is_infinite = np.isinf(profile.low) | np.isinf(profile.high)
    for column in columns:
        name, cells = sheet.names[column], sheet.values[:, column]
        if not name:
            raise GgmcatError(
                f"Row {sheet.row_numbers[np.isnan(cells).argmin()]} has a number in column "
                f"{column + 1}, which has no name. Name it, or check that row's separators."
            )
        if is_infinite[column] or (column in sheet.texts and sheet.words(column).any()):
            row = np.argmax(sheet.words(column) | np.isinf(cells))
            number, word = int(sheet.row_numbers[row]), sheet.labels(column)[row]
            fault = f"has another decimal mark than the table; see {option('decimal')}"
            fault = fault if is_number(word) and np.isnan(cells[row]) else "is not a finite number"
            raise GgmcatError(
                f"Row {number}, column {quoted(name)} holds {quoted(word)}, which {fault}. Correct "
                f"it, and code any answers in words as numbers. Or add {option('na', word)} if it "
                f"is missing, {option('exclude', [name])}, or {sheet.removal([number])}."
            )
        if len(cells) and not profile.counts[column]:
            raise GgmcatError(f"Column {quoted(name)} is empty; add {option('exclude', [name])}.")


def _on_header(sheet: Sheet) -> list[str]:
    names, as_data = listed(list(filter(None, sheet.names)), 4), option("header_row", 0)
    if sheet.layout.first_numbers == "either":
        raise GgmcatError(
            f"The first row may hold names or data: {names}. Add "
            f"{option('header_row', sheet.layout.header_row)} for names, or {as_data} for data."
        )
    if sheet.layout.first_numbers == "names":
        return [f"Took the first row for the names: {names}. If not, add {as_data}."]
    return [] if sheet.layout.header else [f"Found no header, so the columns are named {names}."]


def _on_labels(sheet: Sheet, chosen: list[int]) -> list[str]:
    """Variables that may only be labels: by their name, or as a first column that always rises."""
    names, first = [sheet.names[k] for k in chosen], sheet.values[:, chosen[0]]
    rises = len(first) > 9 and not (first[:100] % 1).any() and (np.diff(first) > 0).all()
    doubtful = [n for n in names if kinds.UNIT_NAME.fullmatch(n) or (rises and n == names[0])]
    advice = f"If it only names rows or groups, add {option('exclude', doubtful)}."
    return [advised(f"Took {named(doubtful)} for a variable.", f" {advice}")] if doubtful else []
