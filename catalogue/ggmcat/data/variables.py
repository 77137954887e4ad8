"""Which columns of a sheet are variables, and which of its rows are observations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile

import numpy as np
import pandas as pd

from ggmcat.io.tables import sheets
from ggmcat.io.tables.sheets import ID_NAME, INDEX_NAME, Sheet, require_distinct
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, named, quoted

_SUMMARY_NAME = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_STATISTIC_NAME = re.compile(
    rf"{_SUMMARY_NAME.pattern}|"
    r"(n|count|median|min(imum)?|max(imum)?|\d\d%|var(iance)?|s\.?[de]\.?|sem|std?\.? ?(dev)?):?",
    re.IGNORECASE,
)
_SHORTEST_PATTERN = 6
"""In fewer rows, a count or a total may be chance."""


@dataclass(frozen=True)
class Table:
    values: Floats
    """A column for each variable, with NaN for a missing cell."""
    names: tuple[str, ...]
    row_numbers: Ints
    notes: tuple[str, ...]


def table_of(sheet: Sheet, columns: Sequence[str] | None = None) -> Table:
    """The named columns, or else all that hold numbers and do not merely label the rows."""
    names = sheet.header or default_names(sheet.cells.shape[1])
    notes, kept = list(sheet.notes), {}
    if sheet.numbered:
        notes.append(f"Took the first row for the names: {listed([*filter(None, names)], 4)}.")
    aside: dict[str, list[str]] = {}
    margin = next((position for position, name in enumerate(names) if name), 0)
    for position in range(len(names)) if columns is None else positions_of(columns, names):
        name, cells = names[position], sheet.cells[position]
        if columns is None and not (name and sheet.header) and cells.isna().all():
            continue
        called = quoted(name) if name else f"unnamed column {position + 1}"
        numbers = sheets.numbers_in(sheet, position, name, strict=columns is not None)
        if numbers is None:
            aside.setdefault("not numbers", []).append(called)
        elif columns is None and _labels_rows(name, position < max(1, margin), numbers):
            aside.setdefault("row labels", []).append(called)
        elif not name:
            raise GgmcatError(
                f"Row {cells.first_valid_index()} of {sheet.source} has a number in column "
                f"{position + 1}, which has no name. Name it, or check that row's separators."
            )
        else:
            kept[position] = numbers
    notes += [f"Set aside as {reason}: {listed(found)}." for reason, found in aside.items()]
    if not kept:
        raise GgmcatError(f"Found no column of numbers to use in {sheet.source}.")
    kept_names = tuple(names[position] for position in kept)
    require_distinct(kept_names, sheet.source)
    values = np.array(list(kept.values())).T
    row_numbers = sheet.cells.index.to_numpy()
    sheets.require_finite(np.isinf(values), values, kept_names, row_numbers, sheet.source)
    if summaries := _labelled_summaries(sheet.cells) or int(_ends_in_total(values)):
        rows = listed([str(number) for number in row_numbers[-summaries:]])
        notes.append(f"Set aside as a summary of the others: row {rows}.")
        values, row_numbers = values[:-summaries], row_numbers[:-summaries]
    return Table(values, kept_names, row_numbers, tuple(notes))


def default_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"V{number}" for number in range(1, count + 1)]


def positions_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each wanted column is."""
    require_distinct(wanted, "the list of columns")
    require_distinct([name for name in names if name in wanted], "the table")
    for name in wanted:
        if name not in names:
            near = get_close_matches(name, names, 1)
            hint = f"Did you mean {quoted(near[0])}?" if near else f"There are {named(names)}."
            raise GgmcatError(f"There is no column {quoted(name)}. {hint}")
    return [names.index(name) for name in wanted]


def _labels_rows(name: str, is_leading: bool, numbers: Floats) -> bool:
    if INDEX_NAME.fullmatch(name) and is_leading:
        return True
    if ID_NAME.fullmatch(name) or (name and INDEX_NAME.fullmatch(name)):
        return np.array_equal(numbers, numbers.round(), equal_nan=True)
    return len(numbers) >= _SHORTEST_PATTERN and sheets.counts_rows(numbers)


def _labelled_summaries(cells: pd.DataFrame) -> int:
    """How many of the last rows are named as statistics, with a total or a mean among them."""
    for position, last in cells.iloc[-1].items() if len(cells) > 2 else ():
        if isinstance(last, str) and _STATISTIC_NAME.fullmatch(last.strip()):
            labels = [str(label).strip() for label in cells[position]]
            ending = list(takewhile(_STATISTIC_NAME.fullmatch, reversed(labels[2:])))
            # A label that recurs is a category, like "average" among ratings.
            is_unique = sum(label in ending for label in labels) == len(set(ending))
            if is_unique and any(map(_SUMMARY_NAME.fullmatch, ending)):
                return len(ending)
    return 0


def _ends_in_total(values: Floats) -> bool:
    """Whether the last row of a long table is the total of the others."""
    totals = (math.isclose(column[:-1].sum(), column[-1]) for column in values.T)
    return len(values) >= _SHORTEST_PATTERN and values.shape[1] > 2 and all(totals)
