"""A sheet as a square matrix, such as a covariance, a scale or an adjacency matrix."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ggmcat.io.files import PathLike
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.file_options import FileOptions, checked
from ggmcat.io.tables.numbers import is_number, to_number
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


def load_matrix(source: Any, **options: Unpack[FileOptions]) -> Any:
    """The matrix in a file, as a data frame if it has names. Any other source is left as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    read = read_matrix(source, **options)
    return pd.DataFrame(read.values, columns=list(read.names)) if read.names else read.values


def parse_matrix(text: str, source: str, **options: Unpack[FileOptions]) -> Matrix:
    """The square matrix in delimited text."""
    given = checked({**options, "encoding": None})
    sheet = delimited_sheet(text.encode(errors="replace"), source, given)
    return matrix_of(block_of(sheet, given.get("exclude", ())), source)


def block_of(sheet: Sheet, exclude: Sequence[str] = ()) -> Block:
    """The numbers, less the columns in `exclude` and the rows of the same names."""
    footnotes = [k for k in sheet.bare_rows() if sheet.first_text(k) not in ("", *sheet.names)]
    footnotes = [k for k in footnotes if leading_number(sheet.first_text(k)) != k + 1]
    sheet = sheet.without(footnotes if len(footnotes) < len(sheet.values) else [])
    row_names, used = _split_off_labels(sheet, in_use(sheet.names, {"exclude": exclude}))
    sheet.require_numbers(used)
    names = [sheet.names[column] for column in used] if sheet.header else None
    values, numbers = sheet.values[:, used], sheet.row_numbers.tolist()
    # Only the shape tells whether a first row of numbers is a header.
    if names and sheet.numbered and len(values) == len(used) - 1 and all(map(is_number, names)):
        top = np.array([to_number(name) for name in names])
        row_names = row_names and [sheet.names[0], *row_names]
        return Block(np.vstack([top, values]), None, row_names, [numbers[0] - 1, *numbers])
    if not names and len(values) == len(used) + 1 and counts_rows(values[0]):
        return Block(values[1:], [f"{name:.0f}" for name in values[0]], None, numbers[1:])
    if not row_names:
        return Block(values, names, None, numbers)
    # The rows that are named like columns take the columns' order.
    places = {name: place for place, name in enumerate(names or ())}
    rows = [row for row, name in enumerate(row_names) if name not in exclude]
    matched = [row for row in rows if row_names[row] in places]
    moved = dict(zip(matched, sorted(matched, key=lambda row: places[row_names[row]]), strict=True))
    rows = [moved.get(row, row) for row in rows]
    return Block(values[rows], names, [row_names[k] for k in rows], [numbers[k] for k in rows])


def matrix_of(block: Block, source: str) -> Matrix:
    """The block as a square matrix. A triangle that is left blank mirrors the other one."""
    rows, columns = block.values.shape
    if rows != columns or not rows:
        raise GgmcatError(
            f"{source} must hold a square matrix, but it has {counted(rows, 'row')} and "
            f"{counted(columns, 'column')} of numbers."
        )
    # A journal numbers the columns of a matrix, and names its rows.
    choices = filter(None, [block.names, block.row_names])
    names = min(choices, key=lambda names: all(map(is_number, names)), default=None)
    require_distinct(names or (), source)
    values = mirrored(block.values)
    if np.isnan(values.diagonal()).all():
        # An adjacency matrix may leave blank its diagonal, or all of its zeros.
        values[np.eye(rows, dtype=bool) if (values == 0).any() else np.isnan(values)] = 0
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        found = "is empty or NaN" if np.isnan(values[i, j]) else f"holds {values[i, j]}"
        raise GgmcatError(
            f"Row {i + 1}, column {quoted(names[j] if names else str(j + 1))} of the matrix in "
            f"{source} {found}; it must be a finite number."
        )
    scale = np.sqrt(np.abs(values.diagonal()))
    halves = values / 2  # whose sums and differences cannot overflow
    is_rounding = np.abs(halves - halves.T) <= ASYMMETRY / 2 * np.outer(scale, scale)
    values = np.where(is_rounding & (values != 0) & (values.T != 0), halves + halves.T, values)
    return Matrix(np.ascontiguousarray(values), tuple(names) if names else None)


def mirrored(square: Floats) -> Floats:
    """A copy in which a blank triangle is filled from the other one."""
    blank, below = np.isnan(square), np.tri(len(square), k=-1, dtype=bool)
    return np.where(blank & (blank[below].all() | blank[below.T].all()), square.T, square)


def leading_number(label: str) -> int | None:
    """The number that a journal gives a variable, as in "2. Stress" or "(2)"."""
    match = re.match(r"\(?(\d{1,4})\b", label)
    return int(match[1]) if match else None


def counts_rows(numbers: Floats) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …"""
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _split_off_labels(sheet: Sheet, columns: list[int]) -> tuple[list[str] | None, list[int]]:
    """The names of the rows, if a column holds them, and the columns of numbers."""
    has_numbers = (~np.isnan(sheet.values)).sum(axis=0) > 0
    texts = [k for k in columns if not has_numbers[k] and sheet.words(k).any()]
    used = [k for k in columns if has_numbers[k] or (sheet.header and sheet.header[k])]
    used = [column for column in used if column not in texts]
    if len(used) > 1 and _names_rows(sheet, used):
        texts.append(used.pop(0))
    candidates = (_labels(sheet, column) for column in texts)
    return max(
        candidates, key=lambda labels: len(set(labels) & set(sheet.names)), default=None
    ), used


def _labels(sheet: Sheet, column: int) -> list[str]:
    texts = sheet.texts.get(column, [""] * len(sheet.values))
    values = sheet.values[:, column]
    return [text or f"{value:.15g}" for text, value in zip(texts, values, strict=True)]


def _names_rows(sheet: Sheet, used: list[int]) -> bool:
    """Whether the first of these columns names the rows, though it holds numbers."""
    first = sheet.values[:, used[0]]
    if sheet.header and INDEX_NAME.fullmatch(sheet.header[used[0]]):
        return not (sheet.numbered and np.isnan(first).any())
    # One column too many for a square, which counts the rows.
    is_extra = len(used) == len(first) + 1 > 2 and counts_rows(first) and not sheet.numbered
    return is_extra or 2 * sheet.words(used[0]).sum() > len(first)
