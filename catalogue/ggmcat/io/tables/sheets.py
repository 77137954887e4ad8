"""A table's cells, before any column is taken for a variable or any row for an observation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ggmcat.io.tables.columns import default_names, made_distinct, matches, matching
from ggmcat.io.tables.file_options import names_in
from ggmcat.io.tables.header import SAMPLED_ROWS, Layout
from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word, to_number
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

Texts = NDArray[np.object_]

_LONG_COLUMN = 10_000  # a longer column of names is not searched for numbers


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
    layout: Layout | None = None
    """What was found at the top of a file."""
    notes: tuple[str, ...] = ()
    index: Texts | None = None
    """A data frame's own names for its rows."""

    @cached_property
    def names(self) -> list[str]:
        return made_distinct(self.header or default_names(self.values.shape[1]))

    @property
    def label_columns(self) -> list[Texts]:
        """The texts that may say what a row is."""
        return [*self.texts.values(), *([] if self.index is None else [self.index])]

    def words(self, column: int) -> Bools:
        """Which cells of a column hold text that is no number."""
        if column not in self.texts:
            return np.zeros(len(self.values), bool)
        return np.isnan(self.values[:, column]) & (self.texts[column] != "")

    def labels(self, column: int) -> list[str]:
        """A column's cells as names, with "" for a missing one."""
        numbers = ("" if value != value else f"{value:.15g}" for value in self.values[:, column])
        texts = self.texts.get(column, [""] * len(self.values))
        return [text or number for text, number in zip(texts, numbers, strict=True)]

    def holds(self, column: int, text: str) -> Bools:
        """Which cells of a column hold this text, or this number however it is spelled."""
        is_equal = self.values[:, column] == (np.nan if is_word(text) else to_number(text))
        return is_equal | (self.texts[column] == text) if column in self.texts else is_equal

    def bare_rows(self) -> list[int]:
        """The positions of the rows that hold no number."""
        rows = np.flatnonzero(np.isnan(self.values[:, -1:]))
        return rows[np.isnan(self.values[rows]).all(axis=1)].tolist()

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

    def blank(self, marks: Sequence[str]) -> None:
        """Empty the cells that the option `na` names: TEXT in every column, or COLUMNS=TEXT."""
        for mark in marks:
            where, _, text = mark.rpartition("=")
            if not where or any(mark in cells for cells in self.texts.values()):
                columns, text = list(range(len(self.names))), mark
            else:
                columns = matches(where, self.names) or matching(names_in(where), self.names)
            for column in columns:
                is_marked = self.holds(column, text)
                self.values[is_marked, column] = np.nan
                if column in self.texts:
                    self.texts[column][is_marked] = ""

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
        missing = option("na", word)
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
    mark: str | None,
) -> Sheet:
    """Cells as a sheet. Numbers keep their values, and text is read with the decimal mark.

    The sheet may take over the memory of a data frame, so the caller must own it.
    """
    if type(cells) is np.ndarray and cells.dtype.kind in "iuf":
        return Sheet(np.array(cells, dtype=float, order="F"), {}, row_numbers, source, header)
    frame = pd.DataFrame(cells)
    if all(kind.kind in "iuf" for kind in frame.dtypes):
        values = np.asfortranarray(frame.to_numpy(float))
        values.flags.writeable = True  # pandas lends its own array read-only
        return Sheet(values, {}, row_numbers, source, header)

    sheet = Sheet(np.full(frame.shape, np.nan, order="F"), {}, row_numbers, source, header)
    coded = {}
    for k, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "iuf":
            sheet.values[:, k] = column.to_numpy(float, na_value=np.nan)
        elif _are_many_names(column):
            sheet.texts[k] = column.to_numpy(object, na_value="", copy=True)
        else:
            coded[k] = _distinct_cells(column)
    # Where fractions are typed, a text such as 1,2 is more likely a list of answers.
    if not mark and not (sheet.values[:SAMPLED_ROWS] % 1 > 0).any():
        texts = (
            [c for c in cells[:SAMPLED_ROWS] if isinstance(c, str)] for _, cells in coded.values()
        )
        mark = decimal_mark(texts, ".", source)
    for k, (codes, distinct) in coded.items():
        sheet.values[:, k] = np.array([to_number(cell, mark or ".") for cell in distinct], float)[
            codes
        ]
        words = [cell if isinstance(cell, str) else "" for cell in distinct]
        sheet.texts[k] = np.array(words, dtype=object)[codes]
    return replace(sheet, texts=dict(sorted(sheet.texts.items())))


def _are_many_names(column: pd.Series) -> bool:
    sample = column.iloc[:: 1 + len(column) // SAMPLED_ROWS]
    is_long_text = len(column) > _LONG_COLUMN and isinstance(column.dtype, pd.StringDtype)
    return is_long_text and all(is_word(str(cell).strip()) for cell in sample)


def _distinct_cells(column: pd.Series) -> tuple[Ints, list[Any]]:
    """Each cell's place in a list of the distinct cells, which are numbers or stripped text."""
    try:
        codes, distinct = pd.factorize(column.to_numpy())
    except TypeError:  # its cells are lists or records
        codes, distinct = pd.factorize(column.map(str).to_numpy())
    cells = (cell if _is_typed(cell) else str(cell).strip() for cell in distinct)
    return codes, ["" if cell in MISSING else cell for cell in [*cells, ""]]  # code -1 is missing


def _is_typed(cell: object) -> bool:
    """Whether a cell is a number. A duration is none, nor is an integer too large for a float."""
    is_huge = type(cell) is int and cell.bit_length() >= 1024
    return not (is_huge or isinstance(cell, str | np.timedelta64)) and is_number(cell)
