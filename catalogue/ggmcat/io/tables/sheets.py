"""A table's cells, before any column is taken for a variable or any row for an observation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ggmcat.io.tables.columns import default_names, made_distinct, matches, matching
from ggmcat.io.tables.file_options import Options, names_in
from ggmcat.io.tables.header import SAMPLED_ROWS, Layout
from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word, to_number
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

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
    layout: Layout
    notes: tuple[str, ...] = ()
    index: Texts | None = None
    """A data frame's own names for its rows."""
    is_transposed: bool = False

    @cached_property
    def header(self) -> list[str]:
        """Each column's heading, or "" if it has none."""
        given = self.layout.header or []
        return given + [""] * (self.values.shape[1] - len(given))

    @cached_property
    def names(self) -> list[str]:
        return made_distinct(self.header) if self.layout.header else default_names(len(self.header))

    def words(self, column: int) -> Bools:
        """Which cells of a column hold text that is no number."""
        return np.isnan(self.values[:, column]) & (self.texts.get(column, "") != "")

    def labels(self, column: int) -> Texts:
        """A column's cells as names, with "" for a missing one."""
        cells = np.full(len(self.values), self.texts.get(column, ""), object)
        is_typed = (cells == "") & ~np.isnan(self.values[:, column])
        cells[is_typed] = [f"{number:.15g}" for number in self.values[is_typed, column]]
        return cells

    def holds(self, column: int, text: str) -> Bools:
        """Which cells of a column hold this text, or this number however it is spelled."""
        number = np.nan if is_word(text) else to_number(text)
        return (self.values[:, column] == number) | (self.texts.get(column) == text)

    def removal(self, numbers: Sequence[int]) -> str:
        """The advice on how to leave out the rows of these numbers."""
        which = ",".join(map(str, numbers))
        if self.is_transposed:
            return f"remove the file's column {which}, which is that row once transposed"
        return f"add {option('skip_rows', which)} to leave that out"

    def without(self, rows: Ints | Sequence[int]) -> Self:
        """The sheet less the rows at these positions."""
        if not len(rows):
            return self
        kept = np.delete(np.arange(len(self.values)), rows)
        return replace(
            self,
            values=taken(self.values, kept, axis=0),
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


def taken(values: Floats, places: Ints | Sequence[int], axis: int) -> Floats:
    """These rows (axis 0) or columns (axis 1), without a copy if they are side by side."""
    if len(places) and (np.diff(places) == 1).all():
        run = slice(places[0], places[-1] + 1)
        return values[:, run] if axis else values[run]
    return values.T.take(np.array(places, int), 1 - axis).T  # each column stays whole in memory


def row_numbers(count: int, options: Options) -> Ints:
    """The numbers of so many rows, without those in the option `skip_rows`."""
    skipped = options.get("skip_rows", [])
    if max(skipped, default=0) > count:
        raise GgmcatError(f"There is no row {max(skipped)}; check {option('skip_rows')}.")
    numbers = np.arange(1, count + 1)
    return np.delete(numbers, np.array(skipped) - 1) if skipped else numbers


def sheet_of(cells: Any, numbers: Ints, layout: Layout, mark: str | None) -> Sheet:
    """A data frame or an array as a sheet. Its text is read with the decimal mark.

    The sheet may take over the memory of a data frame, so the caller must own it.
    """
    if type(cells) is np.ndarray and cells.dtype.kind in "iuf":
        return Sheet(np.array(cells, dtype=float, order="F"), {}, numbers, layout)
    frame = pd.DataFrame(cells)
    if all(kind.kind in "iuf" for kind in frame.dtypes):
        values = np.asfortranarray(frame.to_numpy(float))
        values.flags.writeable = True  # pandas lends its own array read-only
        return Sheet(values, {}, numbers, layout)

    values, texts, coded = np.full(frame.shape, np.nan, order="F"), {}, {}
    for k, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "iuf":
            values[:, k] = column.to_numpy(float, na_value=np.nan)
        elif _are_many_names(column):
            texts[k] = column.to_numpy(object, na_value="", copy=True)
        else:
            coded[k] = _distinct_cells(column)
    words = {k: [c if isinstance(c, str) else "" for c in cells] for k, (_, cells) in coded.items()}
    # Where fractions are typed, a text such as 1,2 is more likely a list of answers.
    if not mark and not (values[:SAMPLED_ROWS] % 1 > 0).any():
        mark = decimal_mark([cells[:SAMPLED_ROWS] for cells in words.values()], ".")
    for k, (codes, distinct) in coded.items():
        values[:, k] = np.array([to_number(cell, mark or ".") for cell in distinct], float)[codes]
        texts[k] = np.array(words[k], dtype=object)[codes]
    return Sheet(values, dict(sorted(texts.items())), numbers, layout)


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
