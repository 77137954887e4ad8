"""The square matrix in a sheet, such as a covariance, a scale or an adjacency matrix.

It may be given as a triangle, and as a journal prints it: with numbered columns, stars, and means
and deviations beside it. Names tell which rows and columns belong to it, and otherwise places do.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.columns import INDEX_NAME, default_names, made_distinct, matching
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.file_options import FileOptions, checked
from ggmcat.io.tables.numbers import is_number, is_word, to_number, unstarred
from ggmcat.io.tables.sheets import Sheet
from ggmcat.io.tables.sources import read_sheet, rows_sheet
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, option, quoted

_ASYMMETRY = 1e-5  # on the scale of correlations, single precision may leave this much
_MOST_EXTRAS = 12  # rows or columns beside a matrix that is recognised unasked
_MOST_ROWS_EACH = 5  # SPSS may print r, p, N, a sum of squares and a covariance for a variable
_STATISTIC = re.compile(
    r"(?i)[mnp]|means?|average|count|median|m(in|ax)(imum)?\.?|range|\d\d%|var(iance)?|s\.?[de]\.?"
    r"|std|st\w*\.? ?dev\w*\.?|ave|cr|icc|.*(alpha|\u03b1|omega|ω|reliab|skew|kurt).*"
)


@dataclass(frozen=True)
class Matrix:
    values: Floats
    names: tuple[str, ...] | None
    """None if the file has none."""
    labels: tuple[str, ...]
    """The names, or else V1, V2 and so on."""
    other_rows: tuple[int, ...]
    """The numbers of the sheet's rows that lie beside the matrix."""
    other_columns: tuple[str, ...]


@dataclass(frozen=True)
class _Block:
    """The numbers of a sheet, apart from the names of its rows and columns, which may be empty."""

    values: Floats
    columns: list[str]
    rows: list[str]
    row_numbers: list[int]

    def part(self, down: list[int], across: list[int]) -> "_Block":
        return _Block(
            self.values[np.ix_(down, across)],
            [self.columns[k] for k in across],
            [self.rows[k] for k in down],
            [self.row_numbers[k] for k in down],
        )


def matrix_in(cells: Rows | str, source: str, options: Mapping[str, Any]) -> Matrix:
    """The square matrix in a text, or in typed rows, that have been read already."""
    if isinstance(cells, str):
        as_utf8 = {**options, "encoding": "utf-8"}
        return matrix_of(delimited_sheet(cells.encode(errors="replace"), source, as_utf8), options)
    return matrix_of(rows_sheet(cells, source, options), options)


def load_matrix(source: Any, **options: Unpack[FileOptions]) -> Any:
    """The matrix in a file, as a data frame if it has names. Any other source is left as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    given = checked(options)
    read = matrix_of(read_sheet(source, given), given)
    return pd.DataFrame(read.values, columns=list(read.names)) if read.names else read.values


def matrix_of(sheet: Sheet, options: Mapping[str, Any], is_covariance: bool = False) -> Matrix:
    """The matrix in a sheet, less the variables that the options leave out.

    Only a covariance matrix may have anything else beside it, or zeros for its other triangle.
    """
    sheet.blank(options.get("na", ()))
    block = _block_of(sheet)
    known = [*(block.columns if sheet.header else sheet.names), *block.rows, *sheet.names]
    excluded = {known[k] for k in matching(options.get("exclude", ()), known)}
    block = block.part(
        [k for k, name in enumerate(block.rows) if name not in excluded],
        [k for k, name in enumerate(block.columns) if name not in excluded],
    )
    down, across = _find_square(block)
    other_rows = [k for k in range(len(block.rows)) if k not in down]
    other_columns = [k for k in range(len(block.columns)) if k not in across]
    if not down or len(down) != len(across) or (not is_covariance and other_rows + other_columns):
        raise GgmcatError(
            f"{sheet.source} must hold a square matrix, but it has "
            f"{counted(len(block.rows), 'row')} and {counted(len(block.columns), 'column')} of "
            f"numbers. See {option('header_row')}, {option('skip_rows')} and {option('exclude')}."
        )
    _require_whole(block, down, across, sheet.source)
    core = block.part(down, across)
    # Of the two sets of names, words are better than numbers.
    choices = filter(all, [core.columns, core.rows])
    names = min(choices, key=lambda names: all(map(is_number, names)), default=None)
    values = _filled(core.values, is_covariance)
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise GgmcatError(
            f"Row {i + 1}, column {quoted(names[j] if names else str(j + 1))} of the matrix in "
            f"{sheet.source} is empty, NaN or no finite number. Only a whole triangle may be blank."
        )
    scale = np.sqrt(np.abs(values.diagonal()))
    halves = values / 2  # whose sums and differences cannot overflow
    is_rounding = np.abs(halves - halves.T) <= _ASYMMETRY / 2 * np.outer(scale, scale)
    values = np.where(is_rounding & (values != 0) & (values.T != 0), halves + halves.T, values)
    labels = made_distinct(names or default_names(len(values)))
    chosen = [k for k in matching(options.get("columns", "*"), labels) if labels[k] not in excluded]
    return Matrix(
        values[np.ix_(chosen, chosen)],
        tuple(names[k] for k in chosen) if names else None,
        tuple(labels[k] for k in chosen),
        tuple(block.row_numbers[k] for k in other_rows),
        tuple(block.columns[k] or f"V{k + 1}" for k in other_columns),
    )


def holds_matrix(sheet: Sheet) -> bool:
    """Whether a sheet looks like a covariance or correlation matrix, and not like rows of data."""
    height, width = sheet.values.shape
    if not width - _MOST_EXTRAS <= height <= _MOST_ROWS_EACH * width + _MOST_EXTRAS:
        return False
    block = _block_of(sheet)
    down, across = _find_square(block)
    if not 1 < len(down) == len(across):
        return False
    core = block.part(down, across)
    square, is_named = core.values, all(core.rows) and core.rows == core.columns
    # Any symmetric square is in doubt. One missing cell of four is no sign of a blank triangle.
    is_whole = square.shape == block.values.shape and not np.isnan(square[:2, :2]).any()
    return is_matrix(square) or ((is_named or is_whole) and _is_symmetric(_filled(square, False)))


@np.errstate(all="ignore")  # huge and infinite cells simply fail the test
def is_matrix(square: Floats) -> bool:
    """Whether the numbers alone show it. Whole numbers are symmetric by chance, so they do not."""
    if (square.diagonal() <= 0).any():
        return False
    values = _filled(square, True)
    variances, entries = values.diagonal(), values[np.triu_indices(len(values), 1)]
    fractions = len(set(entries[entries % 1 > 0].tolist()))
    if not (variances > 0).all() or (values**2 > 1.001 * np.outer(variances, variances)).any():
        return False
    # Ones on the diagonal suffice, since p-values or a second group may fill the other triangle.
    return fractions > 1 if (variances == 1).all() else fractions > 2 and _is_symmetric(values)


def _block_of(sheet: Sheet) -> _Block:
    """The numbers and their names, with a journal's numbered columns named like its rows."""
    values, words = sheet.values.copy(), np.zeros(len(sheet.names), int)
    for column, texts in sheet.texts.items():
        for row in np.flatnonzero(sheet.words(column)):
            values[row, column] = to_number(bare := unstarred(texts[row]))
            words[column] += is_word(bare)
    numbers = (~np.isnan(values)).sum(axis=0)
    columns = sheet.names if sheet.header else [""] * len(numbers)
    used = [k for k, name in enumerate(columns) if numbers[k] or words[k] or name]
    labels = [k for k in used if words[k] > numbers[k]]
    if not labels and used[1:] and sheet.header and INDEX_NAME.fullmatch(columns[used[0]]):
        labels = used[:1]  # numbers name the rows if they have no heading
    used = [k for k in used if k not in labels]
    choices = [sheet.labels(k) for k in labels]
    choices += [] if sheet.index is None else [list(sheet.index)]
    rows = max(choices, key=lambda rows: len(set(rows) & set(columns)), default=[""] * len(values))
    # A row without numbers is a footnote, unless it is the first or last of a triangle.
    kept = [
        k
        for k, row in enumerate(rows)
        if not np.isnan(values[k, used]).all()
        or (row and (row in columns or _leading_number(row) == k + 1 or k == 0))
    ]
    block = _Block(values, columns, rows, sheet.row_numbers.tolist()).part(kept, used)
    return _with_journal_names(_with_first_row_settled(block, sheet))


def _with_first_row_settled(block: _Block, sheet: Sheet) -> _Block:
    """Only the shape tells whether a first row of numbers is a matrix's header or its first row."""
    height, width = block.values.shape
    is_extra = sheet.layout and not sheet.header and height == width + 1 > 2
    if is_extra and (np.diff(block.values[0]) == 1).all():
        body = block.part(list(range(1, height)), list(range(width)))
        return replace(body, columns=[f"{number:.0f}" for number in block.values[0]])
    top = np.array([to_number(name) for name in block.columns], float)
    if not sheet.layout or not sheet.header or height != width - 1 or np.isnan(top).any():
        return block
    rows = [sheet.names[0] if any(block.rows) else "", *block.rows]
    numbers = [sheet.layout.header_row, *block.row_numbers]
    return _Block(np.vstack([top, block.values]), [""] * width, rows, numbers)


def _with_journal_names(block: _Block) -> _Block:
    """A journal numbers the columns 1, 2, …, and may omit the one that would be empty."""
    across = [k for k, name in enumerate(block.columns) if name.strip("().").isdecimal()]
    numbers = [_leading_number(block.columns[k]) for k in across]
    rows = [row for row in block.rows if row and not _STATISTIC.fullmatch(row)]
    whole = list(range(1, len(rows) + 1))
    if len(across) < 2 or numbers not in (whole, whole[:-1], whole[1:]):
        return block
    values, columns = block.values, list(block.columns)
    for k, number in zip(across, numbers, strict=True):
        columns[k] = rows[number - 1]
    for number in set(whole).difference(numbers):
        place = across[0] if number == 1 else across[-1] + 1
        values = np.insert(values, place, np.nan, axis=1)
        columns.insert(place, rows[number - 1])
    return replace(block, values=values, columns=columns)


def _leading_number(label: str) -> int:
    """The number that a journal gives a variable, as in "2. Stress" or "(2)", or else 0."""
    match = re.match(r"\(?(\d{1,4})\b", label)
    return int(match[1]) if match else 0


def _find_square(block: _Block) -> tuple[list[int], list[int]]:
    """The matrix's rows and columns. Their numbers differ if none was found."""
    first_row = {row: k for k, row in reversed(list(enumerate(block.rows))) if row}
    shared = first_row.keys() & set(block.columns)

    def variables(names: list[str]) -> list[int]:
        return [k for k, n in enumerate(names) if n in shared or not _STATISTIC.fullmatch(n)]

    down, across = variables(block.rows), variables(block.columns)
    has_every_row = {block.rows[k] for k in down} <= shared
    if len(shared) > 1 and (has_every_row or {block.columns[k] for k in across} <= shared):
        across = [k for k in across if block.columns[k] in shared]
        return [first_row[block.columns[k]] for k in across], across
    if len(down) != len(across) and len(block.rows) == len(block.columns):
        down = across = list(range(len(block.rows)))  # a variable is named like a statistic
    size = min(len(down), len(across))
    for rows, columns in product((down[:size], down[-size:]), (across[:size], across[-size:])):
        if size and is_matrix(block.values[np.ix_(rows, columns)]):
            return rows, columns
    return down, across


def _require_whole(block: _Block, down: list[int], across: list[int], source: str) -> None:
    """Refuse a square that may be only a piece of a triangle of correlations."""
    square = block.values[np.ix_(down, across)]
    if not np.isnan(square).any() or (np.abs(square) > 1).any():
        return
    beside = [(name, block.values[k, across]) for k, name in enumerate(block.rows) if k not in down]
    beside += [(n, block.values[down, k]) for k, n in enumerate(block.columns) if k not in across]
    is_cut = any(not (_STATISTIC.fullmatch(n) or (np.abs(cells) >= 1).any()) for n, cells in beside)
    is_shifted = block.rows[down[0]] and block.columns[across[0]] not in ("", block.rows[down[0]])
    if is_cut or (is_shifted and (square.diagonal() < 1).any()):
        raise GgmcatError(
            f"{source} may hold only a piece of a triangle of correlations. Give each variable "
            f"both a row and a column of the same name, or leave out what is no variable with "
            f"{option('skip_rows')} or {option('exclude')}."
        )


def _filled(square: Floats, is_covariance: bool) -> Floats:
    """A copy in which a blank triangle mirrors the other one, and a blank diagonal is filled in."""
    blank, below = np.isnan(square), np.tri(len(square), k=-1, dtype=bool)
    values = np.where(blank & (blank[below].all() | blank[below.T].all()), square.T, square)
    diagonal = values.diagonal()
    if not is_covariance:
        if np.isnan(diagonal).all():  # An adjacency matrix may leave all of its zeros blank.
            values[np.eye(len(values), dtype=bool) if (values == 0).any() else np.isnan(values)] = 0
        return values
    if (np.isnan(diagonal) | (diagonal == 1)).all() and not (np.abs(values) > 1).any():
        np.fill_diagonal(values, 1.0)
    is_triangle = not (values[below].any() and values[below.T].any())
    return np.where(values == 0, values.T, values) if is_triangle else values


def _is_symmetric(values: Floats) -> bool:
    rounding = _ASYMMETRY * np.minimum(np.abs(values), np.ptp(values))  # not for a large offset
    return bool((np.abs(values - values.T) <= rounding).all())
