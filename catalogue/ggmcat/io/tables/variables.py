"""The numbers in a sheet: the variables of a data table, or a square matrix."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import takewhile
from os import PathLike

import numpy as np
import pandas as pd

from ggmcat.io.tables.numbers import to_number
from ggmcat.io.tables.sheets import Sheet, parse_sheet, read_sheet
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, named, quoted

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|row\.?names|\.\.\.1")
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|obs|case|subject|patient|no\.?|#)|.*[a-z]I[Dd]")
_SUMMARY_NAME = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_STATISTIC_NAME = re.compile(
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


@dataclass(frozen=True)
class Matrix:
    values: Floats
    names: tuple[str, ...] | None


def read_matrix(path: str | PathLike[str]) -> Matrix:
    """The square matrix in a file, with or without names; `-` is standard input."""
    return matrix_of(read_sheet(path))


def parse_matrix(text: str, source_name: str) -> Matrix:
    """The square matrix in delimited text."""
    return matrix_of(parse_sheet(text.encode(errors="replace"), source_name))


def table_of(sheet: Sheet, columns: Sequence[str] | None = None) -> Table:
    """The named columns, or else all that hold numbers and do not merely label the rows."""
    names = sheet.header or default_names(sheet.cells.shape[1])
    notes, kept = list(sheet.notes), {}
    if sheet.numbered:
        notes.append(
            f"Took the first row for the columns' names: {listed([*filter(None, names)], 4)}."
        )
    aside: dict[str, list[str]] = {}
    margin = next((position for position, name in enumerate(names) if name), 0)
    for position in range(len(names)) if columns is None else positions_of(columns, names):
        name, cells = names[position], sheet.cells[position]
        if columns is None and not (name and sheet.header) and cells.isna().all():
            continue
        called = quoted(name) if name else f"unnamed column {position + 1}"
        numbers = _numbers(sheet, position, name, strict=columns is not None)
        if numbers is None:
            aside.setdefault("not numbers", []).append(called)
        elif columns is None and _labels_rows(name, position < max(1, margin), numbers):
            aside.setdefault("row labels", []).append(called)
        else:
            _require_name(name, position, numbers, sheet)
            kept[position] = numbers
    notes += [f"Set aside as {reason}: {listed(found)}." for reason, found in aside.items()]
    if not kept:
        raise GgmcatError(f"Found no column of numbers to use in {sheet.source}.")
    kept_names = tuple(names[position] for position in kept)
    _require_distinct(kept_names, sheet.source)
    values = np.array(list(kept.values())).T
    row_numbers = sheet.cells.index.to_numpy()
    _require_finite(np.isinf(values), values, kept_names, row_numbers, sheet.source)
    if summaries := _labelled_summaries(sheet.cells) or int(_ends_in_total(values)):
        rows = listed([str(number) for number in row_numbers[-summaries:]])
        notes.append(f"Set aside as a summary of the others: row {rows}.")
        values, row_numbers = values[:-summaries], row_numbers[:-summaries]
    return Table(values, kept_names, row_numbers, tuple(notes))


def matrix_of(sheet: Sheet) -> Matrix:
    """The sheet as a square matrix. A triangle that is left blank mirrors the other one."""
    header, cells = sheet.header, sheet.cells
    if sheet.numbered:  # only the shape tells whether a first row of numbers is a header
        with suppress(GgmcatError):
            rows = pd.concat([pd.DataFrame([header], index=[0]), cells])
            return matrix_of(replace(sheet, cells=rows, header=None, numbered=False))
    used = [c for c in cells if (header and header[c]) or cells[c].notna().any()]
    row_names = None
    if len(used) > 1 and _names_rows(sheet, used):
        row_names = [str(name).strip() for name in cells[used.pop(0)]]
    names = [header[c] for c in used] if header else row_names
    labels = [header[c] if header else str(number) for number, c in enumerate(used, 1)]
    columns = [_numbers(sheet, c, name, strict=True) for c, name in zip(used, labels, strict=True)]
    values = np.array(columns, dtype=float).reshape(len(used), len(cells)).T
    if len(cells) == len(used) + 1 and not names and _counts(values[0]):
        names, values = [f"{name:.0f}" for name in values[0]], values[1:]
    if values.shape[0] != values.shape[1]:
        raise GgmcatError(
            f"{sheet.source} must hold a square matrix, but it has {values.shape[0]} rows "
            f"and {values.shape[1]} columns of numbers."
        )
    _require_distinct(names or (), sheet.source)
    if names and row_names and sorted(names) == sorted(row_names):
        values = values[[row_names.index(name) for name in names]]
    values = _mirrored(values)
    _require_finite(
        ~np.isfinite(values),
        values,
        labels,
        range(1, len(values) + 1),
        f"the matrix in {sheet.source}",
    )
    return Matrix(np.ascontiguousarray(values), tuple(names) if names else None)


def default_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"V{number}" for number in range(1, count + 1)]


def positions_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each wanted column is."""
    _require_distinct(wanted, "the list of columns")
    _require_distinct([name for name in names if name in wanted], "the table")
    for name in wanted:
        if name not in names:
            near = get_close_matches(name, names, 1)
            hint = f"Did you mean {quoted(near[0])}?" if near else f"There are {named(names)}."
            raise GgmcatError(f"There is no column {quoted(name)}. {hint}")
    return [names.index(name) for name in wanted]


def _numbers(sheet: Sheet, position: int, name: str, *, strict: bool) -> Floats | None:
    """A column's values, or None if it is text. A word among numbers is an error."""
    cells = sheet.cells[position]
    if cells.dtype.kind in ("iufb" if strict else "iuf"):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    spread = cells.iloc[:: 1 + len(cells) // 1000].dropna()
    if not strict and len(spread) and all(_value(cell, sheet.decimal) is None for cell in spread):
        return None
    codes, distinct = pd.factorize(cells)
    parsed = [_value(cell, sheet.decimal) for cell in distinct] + [np.nan]  # code −1 is missing
    values = np.array(parsed, dtype=float)[codes]
    words = np.array([value is None for value in parsed])[codes]
    if not words.any():
        return values
    is_label = _ID_NAME.fullmatch(name) or (position == 0 and _INDEX_NAME.fullmatch(name))
    if not strict and (is_label or words.sum() > np.isfinite(values).sum()):
        return None
    row = cells.index[words.argmax()]
    raise GgmcatError(
        f"Row {row}, column {quoted(name) if name else position + 1} of {sheet.source} holds "
        f"{quoted(str(cells[row]))}, which is not a number. Correct it, or write NA if missing."
    )


def _value(cell: object, decimal: str) -> float | None:
    return to_number(cell, decimal) if isinstance(cell, str) else to_number(str(cell), ".")


def _labels_rows(name: str, is_leading: bool, numbers: Floats) -> bool:
    if _INDEX_NAME.fullmatch(name) and is_leading:
        return True
    if _ID_NAME.fullmatch(name) or (name and _INDEX_NAME.fullmatch(name)):
        return np.array_equal(numbers, numbers.round(), equal_nan=True)
    return len(numbers) >= _SHORTEST_PATTERN and _counts(numbers)


def _counts(numbers: Floats) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …"""
    return (
        len(numbers) > 0
        and numbers[0] in (0, 1)
        and numbers[-1] == numbers[0] + len(numbers) - 1
        and bool((np.diff(numbers) == 1).all())
    )


def _labelled_summaries(cells: pd.DataFrame) -> int:
    """How many of the last rows are named as statistics, with a total or a mean among them."""
    for position, last in cells.iloc[-1].items() if len(cells) > 2 else ():
        if isinstance(last, str) and _is_statistic(last.strip()):
            labels = [str(label).strip() for label in cells[position]]
            ending = list(takewhile(_is_statistic, reversed(labels[2:])))
            # A label that recurs is a category, like "average" among ratings.
            is_unique = sum(label in ending for label in labels) == len(set(ending))
            if is_unique and any(map(_SUMMARY_NAME.fullmatch, ending)):
                return len(ending)
    return 0


def _is_statistic(label: str) -> bool:
    return bool(_SUMMARY_NAME.fullmatch(label) or _STATISTIC_NAME.fullmatch(label))


def _ends_in_total(values: Floats) -> bool:
    """Whether the last row of a long table is the total of the others."""
    totals = (math.isclose(column[:-1].sum(), column[-1]) for column in values.T)
    return len(values) >= _SHORTEST_PATTERN and values.shape[1] > 2 and all(totals)


def _names_rows(sheet: Sheet, used: list[int]) -> bool:
    first = sheet.cells[used[0]]
    if sheet.header and _INDEX_NAME.fullmatch(sheet.header[used[0]]):
        return True
    if all(_value(cell, sheet.decimal) is None for cell in first):
        return True
    is_extra = len(used) == len(first) + 1 > 2 and first.dtype.kind in "iu"
    return is_extra and _counts(first.to_numpy())


def _mirrored(values: Floats) -> Floats:
    blank, below = np.isnan(values), np.tri(len(values), k=-1, dtype=bool)
    if blank[below].all() or blank[below.T].all():
        values = np.where(blank, values.T, values)
    if blank.diagonal().all():
        np.fill_diagonal(values, 0.0)
    return values


def _require_name(name: str, position: int, numbers: Floats, sheet: Sheet) -> None:
    if not name:
        row = sheet.cells.index[np.isnan(numbers).argmin()]
        raise GgmcatError(
            f"Row {row} of {sheet.source} has a number in column {position + 1}, which has no "
            "name. Name the column, or check that row's separators."
        )


def _require_distinct(names: Sequence[str], source: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise GgmcatError(f"The name {named(repeated)} is in {source} twice; names must differ.")


def _require_finite(
    bad: Bools, values: Floats, names: Sequence[str], row_numbers: Ints | range, source: str
) -> None:
    if bad.any():
        i, j = np.argwhere(bad)[0]
        found = "is empty or NaN" if np.isnan(values[i, j]) else f"holds {values[i, j]}"
        raise GgmcatError(
            f"Row {row_numbers[i]}, column {quoted(names[j])} of {source} {found}; "
            "it must be a finite number."
        )
