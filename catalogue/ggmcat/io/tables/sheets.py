"""A table's cells, before any column is taken for a variable or any row for an observation."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ggmcat.io.tables.layout import SAMPLED_ROWS, Layout
from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word, to_number
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, quoted

Texts = NDArray[np.object_]

_LONG_COLUMN = 10_000
_NUMBER_TYPES = (float, Real, Decimal)  # float is tried first, as it is the quickest

INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|row\.?names|\.\.\.1")
"""What pandas and R call a column of row names."""


@dataclass(frozen=True)
class Sheet:
    values: Floats
    """The numbers, with NaN for a cell that is missing or is a word."""
    texts: dict[int, Texts]
    """For each column that was not plain numbers, the text of its cells, or "" for none."""
    row_numbers: Ints
    """As the user's editor or spreadsheet shows them."""
    source: str
    header: list[str] | None = None
    numbered: bool = False
    """Whether numbers were taken for the header, though they might be data."""
    titles: tuple[int, ...] = ()
    """The rows with text above the table."""
    notes: tuple[str, ...] = ()
    index: Texts | None = None
    """A data frame's own names for its rows."""

    @cached_property
    def names(self) -> list[str]:
        return self.header or default_names(self.values.shape[1])

    def words(self, column: int) -> Bools:
        """Which cells of a column hold text that is no number."""
        if column not in self.texts:
            return np.zeros(len(self.values), bool)
        return np.isnan(self.values[:, column]) & (self.texts[column] != "")

    def bare_rows(self) -> list[int]:
        """The positions of the rows that hold no number."""
        rows = np.flatnonzero(np.isnan(self.values[:, -1:]))
        return rows[np.isnan(self.values[rows]).all(axis=1)].tolist()

    def first_text(self, row: int) -> str:
        """The first text in a row, or "" if it has none."""
        return next((cells[row] for cells in self.texts.values() if cells[row]), "")

    def without(self, rows: Ints | Sequence[int]) -> Self:
        """The sheet less the rows at these positions."""
        if not len(rows):
            return self
        kept = np.ones(len(self.values), bool)
        kept[rows] = False
        are_last = kept[: (count := kept.sum())].all()  # as a total is, which spares a copy
        return replace(
            self,
            values=self.values[:count] if are_last else self.values.T.compress(kept, axis=1).T,
            texts={column: cells[kept] for column, cells in self.texts.items()},
            row_numbers=self.row_numbers[kept],
            index=None if self.index is None else self.index[kept],
        )

    def require_numbers(self, columns: Sequence[int]) -> None:
        """Refuse the first word in these columns, with the remedy that suits it."""
        for column in filter(self.texts.__contains__, columns):
            for row in np.flatnonzero(self.words(column))[:1]:
                name, word = self.names[column], self.texts[column][row]
                raise GgmcatError(
                    f"Row {self.row_numbers[row]}, column {quoted(name) if name else column + 1} "
                    f"of {self.source} holds {quoted(word)}, {self._fault(row, column, columns)}."
                )

    def _fault(self, row: int, column: int, columns: Sequence[int]) -> str:
        word, skip = self.texts[column][row], option("skip_rows", int(self.row_numbers[row]))
        missing = option("na", word if len(word) < 20 else None)
        if re.fullmatch(r"#[A-Z/0]+[!?]", word):
            return f"a formula's error. Mend the formula, or add {missing} to take it as missing"
        if is_number(word):
            return f"whose decimal mark is not the table's. Correct it, or give {option('decimal')}"
        if np.isnan(self.values[:, column]).all():
            return "which is not a number, nor is any in the column. Code its answers as numbers"
        if len(columns) > 1 and np.isnan(self.values[row, columns]).all():
            return f"and the row has no number. If it is no observation, add {skip}"
        return (
            f"which is not a number. Replace it by one, or add {missing} if it stands for a "
            f"missing cell, or leave out the column with {option('exclude')}"
        )


def sheet_of(
    cells: pd.DataFrame | NDArray[Any],
    row_numbers: Ints,
    header: list[str] | None,
    source: str,
    options: Mapping[str, Any],
) -> Sheet:
    """Cells as a sheet. Numbers keep their values, and text is read as the options say.

    The sheet may take over the memory of a data frame, so the caller must own it.
    """
    kinds = {cells.dtype.kind} if isinstance(cells, np.ndarray) else {t.kind for t in cells.dtypes}
    texts, na = {}, options.get("na", ())
    if kinds <= set("iuf") and type(cells) is np.ndarray:
        values = np.array(cells, dtype=float, order="F")
    elif kinds <= set("iuf"):
        values = np.asfortranarray(pd.DataFrame(cells).to_numpy(float))
        values.flags.writeable = True  # pandas lends its own array read-only
    else:
        columns = [column for _, column in pd.DataFrame(cells).items()]
        decimal = options.get("decimal") or _mark_of_text(columns, header, source, options)
        values = np.empty(cells.shape, order="F")
        for k, column in enumerate(columns):
            if column.dtype.kind in "iuf":
                values[:, k] = column.to_numpy(float, na_value=np.nan)
            else:
                values[:, k], texts[k] = _read_column(column, decimal, MISSING.union(na))
    for text in filter(is_number, na):
        coded = values == to_number(text)
        values[coded] = np.nan
        for k, column in texts.items():
            column[coded[:, k]] = ""
    return Sheet(values, texts, row_numbers, source, header)


def laid_out(sheet: Sheet, layout: Layout, notes: tuple[str, ...]) -> Sheet:
    """The sheet, with what was found above its rows."""
    return replace(sheet, numbered=layout.numbered, titles=layout.titles, notes=notes)


def in_use(names: Sequence[str], options: Mapping[str, Any]) -> list[int]:
    """The columns that the options `columns` and `exclude` leave, in the order asked for."""
    wanted = options.get("columns")
    _require_present(options.get("exclude", ()), names)
    chosen = range(len(names)) if wanted is None else positions_of(wanted, names)
    return [position for position in chosen if is_used(names[position], options)]


def is_used(name: str, options: Mapping[str, Any]) -> bool:
    return name in options.get("columns", [name]) and name not in options.get("exclude", ())


def require_skipped_rows(options: Mapping[str, Any], rows: int, source: str) -> None:
    if (last := max(options.get("skip_rows") or [0])) > rows:
        raise GgmcatError(f"There is no row {last} in {source}; check {option('skip_rows')}.")


def default_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"V{number}" for number in range(1, count + 1)]


def positions_of(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each wanted column is."""
    require_distinct(wanted, "the list of columns")
    require_distinct(list(filter(set(wanted).__contains__, names)), "the table")
    _require_present(wanted, names)
    return list(map({name: k for k, name in enumerate(names)}.__getitem__, wanted))


def require_distinct(names: Sequence[str], source: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise GgmcatError(f"The name {named(repeated)} is in {source} twice; names must differ.")


def _require_present(wanted: Sequence[str], names: Sequence[str]) -> None:
    for name in sorted(set(wanted) - set(names), key=wanted.index)[:1]:
        spellings = {known.casefold(): known for known in names if known}
        near = [spellings[match] for match in get_close_matches(name.casefold(), spellings, 1)]
        hint = f"Did you mean {named(near)}?" if near else f"There are {named(names)}."
        raise GgmcatError(f"There is no column {quoted(name)}. {hint}")


def _mark_of_text(
    columns: list[pd.Series], header: list[str] | None, source: str, options: Mapping[str, Any]
) -> str:
    """The decimal mark of numbers that are stored as text, beside typed cells."""
    names = header or default_names(len(columns))
    used = [column for column, name in zip(columns, names, strict=True) if is_used(name, options)]
    samples = [column.to_numpy()[:SAMPLED_ROWS].tolist() for column in used]
    texts = ([cell.strip() for cell in cells if isinstance(cell, str)] for cells in samples)
    mark = decimal_mark(texts, ".", source)
    # Where fractions are typed, a text such as 1,2 is more likely a list of answers.
    has_fractions = any(isinstance(cell, float) and cell % 1 > 0 for cell in chain(*samples))
    return "." if has_fractions else mark


def _read_column(column: pd.Series, decimal: str, missing: frozenset[str]) -> tuple[Floats, Texts]:
    """Each cell's value, and its text. Each distinct cell is read once."""
    is_long = len(column) > _LONG_COLUMN and isinstance(column.dtype, pd.StringDtype)
    step = len(column) // SAMPLED_ROWS
    if is_long and all(is_word(str(cell).strip()) for cell in column.iloc[::step]):
        # These are names, and too many to try each for a number.
        return np.full(len(column), np.nan), column.to_numpy(object, na_value="", copy=True)
    try:
        codes, distinct = pd.factorize(column.to_numpy())
    except TypeError:  # its cells are lists or records
        codes, distinct = pd.factorize(column.map(str).to_numpy())
    cells = [*distinct, ""]  # a missing cell has the code -1
    texts = ["" if _is_typed(cell) else str(cell).strip() for cell in cells]
    texts = ["" if text in missing else text for text in texts]
    values = [
        to_number(text, decimal) if text else float(cell) if _is_typed(cell) else math.nan
        for cell, text in zip(cells, texts, strict=True)
    ]
    return np.array(values, dtype=float)[codes], np.array(texts, dtype=object)[codes]


def _is_typed(cell: object) -> bool:
    """Whether a cell is a number and not text.

    A truth value or a duration counts as text, and so does a whole number too large for a float.
    """
    if type(cell) is int:
        return cell.bit_length() < 1024
    return type(cell) not in (str, bool, np.timedelta64) and isinstance(cell, _NUMBER_TYPES)
