"""A covariance or correlation matrix in a sheet, perhaps with means and deviations beside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ggmcat.data.left_out import LeftOut, left_above
from ggmcat.data.triangles import require_whole, with_every_column
from ggmcat.io.tables.sheets import Sheet, default_names, in_use
from ggmcat.io.tables.square import ASYMMETRY, Block, block_of, matrix_of, mirrored
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError

_MOST_EXTRAS = 12  # rows or columns beside the matrix
_MOST_ROWS_EACH = 5  # SPSS may print r, p, N, a sum of squares and a covariance for a variable
_PRINTED = 0.011
"""Correlations that were copied to two decimals may differ from their mirror image by this."""

Places = Sequence[int]


@dataclass(frozen=True)
class Covariance:
    matrix: Floats
    names: tuple[str, ...]
    rows: int
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...] = ()


def covariance_of(sheet: Sheet, rows: int, options: Mapping[str, Any]) -> Covariance:
    """The matrix in a sheet that is known to hold one."""
    block = with_every_column(block_of(sheet))
    if not block.row_names and sheet.index is not None and len(sheet.index) == len(block.values):
        block = replace(block, row_names=sheet.index.tolist())
    height, width = block.values.shape
    parts = (part for part in _matrices(block) if not _drops_a_variable(block, *part))
    down, across = next(parts, (range(height), range(width)))
    require_whole(block, down, across, options.get("exclude", ()), sheet.source)
    core = replace(
        block,
        values=_filled(block.values[np.ix_(down, across)]),
        names=_at(block.names, across),
        row_names=_at(block.row_names, down),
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
    is_squarish = width - _MOST_EXTRAS <= height <= _MOST_ROWS_EACH * width + _MOST_EXTRAS
    if not is_squarish or (width == 2 != height):
        return False
    try:
        return any(_matrices(with_every_column(block_of(sheet))))
    except GgmcatError:
        return False


def is_covariance(values: Floats) -> bool:
    """Whether an array looks like a covariance or correlation matrix, and not like rows of data.

    >>> is_covariance(np.array([[2, 0.5], [0.5, 1]])), is_covariance(np.array([[2, 0.5], [3, 1]]))
    (True, False)
    """
    return holds_matrix(Sheet(values, {}, np.arange(1, len(values) + 1), "the array"))


def ends_in_matrix(values: Floats, columns: list[int]) -> bool:
    """Whether the last rows hold the correlations or covariances of these columns."""
    size = len(columns)
    if not 2 < size < len(values):
        return False
    square, whole = values[-size:, columns], range(size)
    has_many_zeros = (square == 0).sum() >= size * (size - 1) / 2  # as a triangle, by chance
    if has_many_zeros or not _is_plainly_a_matrix(Block(square, None, None, []), whole, whole):
        return False
    diagonal = _filled(square).diagonal()
    if not np.isnan(square).any() or np.abs(diagonal - 1).max() < ASYMMETRY:
        return True
    # Missing cells can leave a triangle by chance, so it must hold roughly the table's variances.
    variances = np.ma.masked_invalid(values[:-size, columns]).var(axis=0).filled(0)
    return bool(((diagonal < 2 * variances) & (variances < 2 * diagonal)).all())


def _matrices(block: Block) -> Iterator[tuple[Places, Places]]:
    """The rows and columns of each square part that looks like a matrix, the likeliest first."""
    height, width = block.values.shape
    if height == width > 1 and (_is_symmetric(block.values) or _holds_correlations(block.values)):
        yield range(height), range(width)
    yield from (part for part in _square_parts(block) if _is_plainly_a_matrix(block, *part))


def _square_parts(block: Block) -> Iterator[tuple[Places, Places]]:
    """Unbroken parts, the largest first; then the columns with the first row of each one's name."""
    height, width = block.values.shape
    smallest = max(height - _MOST_EXTRAS, width - _MOST_EXTRAS, 2)
    for size in range(min(height, width), smallest - 1, -1):
        for top, left in product(sorted({0, height - size}), range(width - size + 1)):
            yield range(top, top + size), range(left, left + size)
    names, row_names = block.names or [], block.row_names or []
    if len(across := [k for k, name in enumerate(names) if name in row_names]) > 1:
        yield [row_names.index(names[k]) for k in across], across


def _drops_a_variable(block: Block, down: Places, across: Places) -> bool:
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


def _holds_correlations(square: Floats) -> bool:
    """Whether it has fractions around ones, as when p-values or a second group fill a triangle."""
    is_bounded = (square.diagonal() == 1).all() and (np.abs(square) <= 1).all()
    return bool(is_bounded and len(set(square[square % 1 != 0].tolist())) > 3)


def _is_plainly_a_matrix(block: Block, down: Places, across: Places) -> bool:
    """Small tables of whole numbers have symmetric parts by chance, so this asks for more."""
    corner, right, below = (block.values[down[i], across[j]] for i, j in ((0, 0), (0, 1), (1, 0)))
    if abs(right - below) > _PRINTED * corner and right * below:
        return False  # which spares the rest for nearly every table
    square = block.values[np.ix_(down, across)]
    if not (np.isnan(square.diagonal()).all() or (square.diagonal() > 0).all()):
        return False
    is_named = block.names and _at(block.names, across) == _at(block.row_names, down)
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


def _at(names: list[str] | None, places: Places) -> list[str] | None:
    return names and [names[place] for place in places]


def _beside(items: list[Any], places: Places) -> list[Any]:
    return [item for place, item in enumerate(items) if place not in places]
