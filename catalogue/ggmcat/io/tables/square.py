"""A sheet as a square matrix, such as a covariance, a scale or an adjacency matrix."""

from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np
import pandas as pd

from ggmcat.io.tables import sheets
from ggmcat.io.tables.sheets import Sheet, parse_sheet, read_sheet
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError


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


def matrix_of(sheet: Sheet) -> Matrix:
    """The sheet as a square matrix. A triangle that is left blank mirrors the other one."""
    header, cells = sheet.header, sheet.cells
    if sheet.numbered:  # only the shape tells whether a first row of numbers is a header
        with suppress(GgmcatError):
            whole = pd.concat([pd.DataFrame([header], index=[0]), cells])
            return matrix_of(replace(sheet, cells=whole, header=None, numbered=False))
    used = [c for c in cells if (header and header[c]) or cells[c].notna().any()]
    row_names = None
    if len(used) > 1 and _names_rows(sheet, used):
        row_names = [str(name).strip() for name in cells[used.pop(0)]]
    names = [header[c] for c in used] if header else row_names
    labels = [header[c] if header else str(number) for number, c in enumerate(used, 1)]
    columns = [sheets.numbers_in(sheet, c, labels[k], strict=True) for k, c in enumerate(used)]
    values = np.array(columns, dtype=float).reshape(len(used), len(cells)).T
    if len(cells) == len(used) + 1 and not names and sheets.counts_rows(values[0]):
        names, values = [f"{name:.0f}" for name in values[0]], values[1:]
    if values.shape[0] != values.shape[1]:
        raise GgmcatError(
            f"{sheet.source} must hold a square matrix, but it has {values.shape[0]} rows "
            f"and {values.shape[1]} columns of numbers."
        )
    sheets.require_distinct(names or (), sheet.source)
    if names and row_names and sorted(names) == sorted(row_names):
        values = values[[row_names.index(name) for name in names]]
    values = _mirrored(values)
    rows, source = range(1, len(values) + 1), f"the matrix in {sheet.source}"
    sheets.require_finite(~np.isfinite(values), values, labels, rows, source)
    return Matrix(np.ascontiguousarray(values), tuple(names) if names else None)


def _names_rows(sheet: Sheet, used: list[int]) -> bool:
    first = sheet.cells[used[0]]
    if sheet.header and sheets.INDEX_NAME.fullmatch(sheet.header[used[0]]):
        return True
    if all(sheets.cell_value(cell, sheet.decimal) is None for cell in first):
        return True
    is_extra = len(used) == len(first) + 1 > 2 and first.dtype.kind in "iu"
    return is_extra and sheets.counts_rows(first.to_numpy())


def _mirrored(values: Floats) -> Floats:
    blank, below = np.isnan(values), np.tri(len(values), k=-1, dtype=bool)
    if blank[below].all() or blank[below.T].all():
        values = np.where(blank, values.T, values)
    if blank.diagonal().all():
        np.fill_diagonal(values, 0.0)
    return values
