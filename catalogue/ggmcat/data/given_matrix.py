"""A covariance or correlation matrix in a sheet, perhaps with means and deviations beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ggmcat.data.left_out import LeftOut, left_above
from ggmcat.io.tables.sheets import Sheet, default_names, in_use
from ggmcat.io.tables.square import ASYMMETRY, Block, block_of, matrix_of, mirrored
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError

_MOST_EXTRAS = 6  # rows or columns beside the matrix
_PRINTED = 0.011
"""Correlations that were copied to two decimals may differ from their mirror image by this."""


@dataclass(frozen=True)
class Covariance:
    matrix: Floats
    names: tuple[str, ...]
    rows: int
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...] = ()


def covariance_of(sheet: Sheet, rows: int, options: Mapping[str, Any]) -> Covariance:
    """The matrix in a sheet that is known to hold one."""
    block = block_of(sheet)
    height, width = block.values.shape
    parts = (part for part in _matrices(block) if not _drops_a_variable(block, *part))
    down, across = next(parts, (slice(0, height), slice(0, width)))
    core = replace(
        block,
        values=_filled(block.values[down, across]),
        names=block.names and block.names[across],
        row_names=block.row_names and block.row_names[down],
    )
    matrix = matrix_of(core, sheet.source)
    names = list(matrix.names or default_names(len(matrix.values)))
    chosen = in_use(names + (extras := _beside(block.names or [], across)), options)
    chosen = [position for position in chosen if position < len(names)]
    left_out = left_above(sheet, options)
    left_out += LeftOut.some("column", options.get("exclude", ()), "as asked")
    left_out += LeftOut.some("row", _beside(block.row_numbers, down), "beside the matrix")
    left_out += LeftOut.some("column", extras, "beside the matrix")
    notes = (*sheet.notes, *(item.note for item in left_out if item.is_guess))
    values = matrix.values[np.ix_(chosen, chosen)]
    return Covariance(values, tuple(names[k] for k in chosen), rows, notes, tuple(left_out))


def holds_matrix(sheet: Sheet) -> bool:
    """Whether the numbers are square and symmetric, or are so but for some means and deviations."""
    height, width = sheet.values.shape
    if abs(height - width) > 2 * _MOST_EXTRAS or (width == 2 != height):
        return False
    try:
        return any(_matrices(block_of(sheet)))
    except GgmcatError:
        return False


def is_covariance(values: Floats) -> bool:
    """Whether an array looks like a covariance or correlation matrix, and not like rows of data.

    >>> is_covariance(np.array([[2, 0.5], [0.5, 1]])), is_covariance(np.array([[2, 0.5], [3, 1]]))
    (True, False)
    """
    return holds_matrix(Sheet(values, {}, np.arange(1, len(values) + 1), "the array"))


def _matrices(block: Block) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of each square part that looks like a matrix, the largest first."""
    height, width = block.values.shape
    if height == width > 1 and _is_symmetric(block.values):
        yield slice(0, height), slice(0, width)
    smallest = max(height - _MOST_EXTRAS, width - _MOST_EXTRAS, 2)
    for size in range(min(height, width), smallest - 1, -1):
        for top, left in product(sorted({0, height - size}), range(width - size + 1)):
            down, across = slice(top, top + size), slice(left, left + size)
            if _is_plainly_a_matrix(block, down, across):
                yield down, across


def _drops_a_variable(block: Block, down: slice, across: slice) -> bool:
    """Whether a row and a column beside this part may be one variable's, with a wrong entry."""
    height, width = block.values.shape
    rows = _beside(block.row_names or [""] * height, down)
    columns = _beside(block.names or [""] * width, across)
    is_numbered = any(not name or name.isdecimal() for name in rows + columns)
    share_a_name = not set(map(str.lower, rows)).isdisjoint(map(str.lower, columns))
    return bool(rows and columns) and (is_numbered or share_a_name)


def _is_symmetric(square: Floats) -> bool:
    # One missing cell of four is no sign of a blank triangle.
    values = mirrored(square) if len(square) > 2 else square.copy()
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(values, 1.0)
    rounding = ASYMMETRY * np.minimum(np.abs(values), np.ptp(values))
    return bool((np.abs(values - values.T) <= rounding).all())


def _is_plainly_a_matrix(block: Block, down: slice, across: slice) -> bool:
    """Small tables of whole numbers have symmetric parts by chance, so this asks for more."""
    square = block.values[down, across]
    if not (np.isnan(square.diagonal()).all() or (square.diagonal() > 0).all()):
        return False
    is_named = block.names and block.row_names and block.names[across] == block.row_names[down]
    if abs(square[0, 1] - square[1, 0]) > _PRINTED * square[0, 0] and square[0, 1] * square[1, 0]:
        return False  # which spares the rest for nearly every table
    values = _filled(square)
    variances = values.diagonal()
    is_unit = np.abs(variances - 1).max() < ASYMMETRY
    scaled = values / np.sqrt(np.outer(variances, variances))
    leeway = (_PRINTED if is_unit else ASYMMETRY) * min(1, np.ptp(scaled))  # not for a large offset
    if not ((np.abs(scaled - scaled.T) <= leeway) & (np.abs(scaled) <= 1 + leeway)).all():
        return False
    # Without names to go by, it takes one fraction among correlations, or three otherwise.
    entries = values[np.triu_indices(len(values), 1)]
    fractions = len(set(entries[entries % 1 != 0].tolist()))
    return bool(is_named or (len(values) > 2 and fractions > (0 if is_unit else 2)))


def _filled(square: Floats) -> Floats:
    """With the triangle that is blank or zero mirrored, and 1 on a blank diagonal."""
    if square.shape[0] != square.shape[1]:
        return square
    values = mirrored(square)
    if np.isnan(values.diagonal()).all() and not (np.abs(values) > 1).any():
        np.fill_diagonal(values, 1.0)
    is_triangle = not (np.triu(values, 1).any() and np.tril(values, -1).any())
    return np.where(values == 0, values.T, values) if is_triangle else values


def _beside(items: list[Any], part: slice) -> list[Any]:
    return items[: part.start] + items[part.stop :]
