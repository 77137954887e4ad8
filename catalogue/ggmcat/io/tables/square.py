"""A sheet as a square matrix, such as a covariance, a scale or an adjacency matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from ggmcat.io.files import PathLike
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.numbers import to_number
from ggmcat.io.tables.options import FileOptions, checked
from ggmcat.io.tables.sheets import INDEX_NAME, Sheet, in_use, require_distinct
from ggmcat.io.tables.sources import read_sheet
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, quoted

ASYMMETRY = 1e-5
"""On the scale of correlations, single precision or six printed digits may leave this much."""


@dataclass(frozen=True)
class Matrix:
    values: Floats
    names: tuple[str, ...] | None


@dataclass(frozen=True)
class Block:
    """The numbers of a sheet, apart from the names of its rows and columns."""

    values: Floats
    names: list[str] | None
    row_names: list[str] | None
    row_numbers: list[int]


def read_matrix(path: PathLike, **options: Unpack[FileOptions]) -> Matrix:
    """The square matrix in a file, with or without names; `-` is standard input."""
    given = checked(options)
    sheet = read_sheet(path, given)
    return matrix_of(block_of(sheet, given.get("exclude", ())), sheet.source)


def parse_matrix(text: str, source: str, **options: Unpack[FileOptions]) -> Matrix:
    """The square matrix in delimited text."""
    given = checked({**options, "encoding": None})
    sheet = delimited_sheet(text.encode(errors="replace"), source, given)
    return matrix_of(block_of(sheet, given.get("exclude", ())), source)


def block_of(sheet: Sheet, exclude: Sequence[str] = ()) -> Block:
    """The numbers, less the columns in `exclude` and the rows of the same names."""
    remarks = {row: sheet.remark(row) for row in sheet.bare_rows()}
    sheet = sheet.without(
        [row for row, text in remarks.items() if text and text not in sheet.names]
    )
    header, values, numbers = sheet.header, sheet.values, sheet.row_numbers.tolist()
    filled = (~np.isnan(values)).sum(axis=0)
    used = [k for k in range(len(filled)) if filled[k] or sheet.words(k).any() or _named(header, k)]
    row_names = None
    while len(used) > 1 and _names_rows(sheet, used):
        row_names = _labels(sheet, used.pop(0))
    kept = set(in_use(sheet.names, {"exclude": exclude}))
    used = [column for column in used if column in kept]
    sheet.require_numbers(used)
    names, values = [header[k] for k in used] if header else None, values[:, used]
    # Only the shape tells whether a first row of numbers is a header.
    if names and sheet.numbered and len(values) == len(used) - 1:
        top = np.array([to_number(name, "," if "," in name else ".") for name in names], float)
        row_names = row_names and [sheet.names[0], *row_names]
        return Block(np.vstack([top, values]), None, row_names, [numbers[0] - 1, *numbers])
    if not names and len(values) == len(used) + 1 and counts_rows(values[0]):
        names, values, numbers = [f"{name:.0f}" for name in values[0]], values[1:], numbers[1:]
    if row_names:
        order = [k for k, name in enumerate(row_names) if name not in exclude]
        if names and sorted(names) == sorted(row_names[k] for k in order):
            order = list(map(row_names.index, names))
        values, numbers = values[order], [numbers[k] for k in order]
        row_names = [row_names[k] for k in order]
    return Block(values, names, row_names, numbers)


def matrix_of(block: Block, source: str) -> Matrix:
    """The block as a square matrix. A triangle that is left blank mirrors the other one."""
    rows, columns = block.values.shape
    if rows != columns or not rows:
        raise GgmcatError(
            f"{source} must hold a square matrix, but it has {counted(rows, 'row')} and "
            f"{counted(columns, 'column')} of numbers."
        )
    names = block.names or block.row_names
    require_distinct(names or (), source)
    values = mirrored(block.values)
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, 0.0)
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        found = "is empty or NaN" if np.isnan(values[i, j]) else f"holds {values[i, j]}"
        raise GgmcatError(
            f"Row {i + 1}, column {quoted(names[j] if names else str(j + 1))} of the matrix in "
            f"{source} {found}; it must be a finite number."
        )
    scale = np.sqrt(np.abs(values.diagonal()))
    is_rounding = np.abs(values - values.T) <= ASYMMETRY * np.outer(scale, scale)
    values = np.where(is_rounding & (values * values.T != 0), values / 2 + values.T / 2, values)
    return Matrix(np.ascontiguousarray(values), tuple(names) if names else None)


def mirrored(square: Floats) -> Floats:
    """A copy in which a blank triangle is filled from the other one."""
    blank, below = np.isnan(square), np.tri(len(square), k=-1, dtype=bool)
    return np.where(blank & (blank[below].all() | blank[below.T].all()), square.T, square)


def counts_rows(numbers: Floats) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …"""
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _named(header: list[str] | None, column: int) -> bool:
    return bool(header and header[column])


def _labels(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.texts.get(column, [""] * len(sheet.values))
    values = sheet.values[:, column]
    return [text or f"{value:.15g}" for text, value in zip(texts, values, strict=True)]


def _names_rows(sheet: Sheet, used: list[int]) -> bool:
    first = sheet.values[:, used[0]]
    if sheet.header and INDEX_NAME.fullmatch(sheet.header[used[0]]):
        return not (sheet.numbered and np.isnan(first).any())
    is_extra = len(used) == len(first) + 1 > 2 and counts_rows(first) and not sheet.numbered
    return is_extra or 2 * sheet.words(used[0]).sum() > len(first)
