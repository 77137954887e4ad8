"""A triangle of correlations that lacks the row or the column in which it would have no entry."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ggmcat.data.checks.summaries import names_summary
from ggmcat.io.tables.square import Block, leading_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

_BESIDE_CORRELATIONS = re.compile(
    r"m|p|ave|cr|icc|.*(alpha|\u03b1|omega|ω|reliab|skew|kurt).*", re.IGNORECASE
)


def with_every_column(block: Block) -> Block:
    """A journal numbers its variables, and omits the column that would be empty. This adds it."""
    names = block.names or []
    rows = [leading_number(name) for name in block.row_names or []]
    across = [k for k, name in enumerate(names) if name.strip("().").isdecimal()]
    numbers, size = [leading_number(names[k]) for k in across], len(across) + 1
    if size < 3 or rows[:size] != list(range(1, size + 1)):
        return block
    if numbers not in (rows[: size - 1], rows[1:size]):
        return block
    row, place = (size - 1, across[-1] + 1) if numbers[0] == 1 else (0, across[0])
    values = np.insert(block.values, place, np.nan, axis=1)
    if block.values[1, across[numbers.index(2)]] == 1:  # the diagonal is printed
        values[row, place] = 1
    return replace(block, values=values, names=[*names[:place], str(row + 1), *names[place:]])


def require_whole(
    block: Block, down: Sequence[int], across: Sequence[int], exclude: Sequence[str], source: str
) -> None:
    """Refuse a square part that may be only a piece of a triangle."""
    square = block.values[np.ix_(down, across)]
    if not 1 < len(down) == len(across):
        return
    below = np.tri(len(square), k=-1, dtype=bool)
    is_lower, is_upper = np.isnan(square[below.T]).all(), np.isnan(square[below]).all()
    if not (is_lower or is_upper) or (np.abs(square) > 1).any():
        return
    remedy = "Give each variable both a row and a column, with 1 on the diagonal"
    names, row_names = block.names or [], block.row_names or []
    if (square.diagonal() < 1).any():
        if names and row_names and names[across[0]] != row_names[down[0]]:
            raise GgmcatError(
                f"{source} may hold a triangle of correlations without its diagonal, since its "
                f"rows are not named like its columns. {remedy}; or, for covariances, the same "
                "name in both."
            )
        return
    row, column = (down[-1] + 1, across[0] - 1) if is_lower else (down[0] - 1, across[-1] + 1)
    height, width = block.values.shape
    if 0 <= row < height and (np.abs(block.values[row, across]) < 1).all():
        number = block.row_numbers[row]
        if _may_be_variable(row_names[row] if row_names else "", exclude):
            raise GgmcatError(
                f"Row {number} of {source} may hold the correlations of a variable that has no "
                f"column. {remedy}; or, if it is no variable, add {option('skip_rows', number)}."
            )
    if names and 0 <= column < width and (np.abs(block.values[down, column]) < 1).all():
        name = names[column]
        if _may_be_variable(name, exclude):
            raise GgmcatError(
                f"Column {quoted(name)} of {source} may hold the correlations of a variable that "
                f"has no row. {remedy}; or, if it is no variable, add {option('exclude', [name])}."
            )


def _may_be_variable(name: str, exclude: Sequence[str]) -> bool:
    return not (name in exclude or names_summary(name) or _BESIDE_CORRELATIONS.fullmatch(name))
