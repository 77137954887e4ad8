"""The square matrix in a sheet, such as a covariance, a scale or an adjacency matrix.

It may be given as a triangle, and as a journal prints it: with numbered columns, stars, and means
and deviations beside it. Names tell which rows and columns belong to it, and otherwise places do.
"""

import os
import re
from itertools import product
from typing import Any, NamedTuple, Unpack

import numpy as np
import pandas as pd

from ggmcat.io.files import in_file
from ggmcat.io.tables.columns import INDEX_NAME, default_names, made_distinct, matching
from ggmcat.io.tables.file_options import FileOptions, Options, checked
from ggmcat.io.tables.numbers import is_number, is_word, to_number, unstarred
from ggmcat.io.tables.sheets import Sheet
from ggmcat.io.tables.sources import read_sheet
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
_SPARE = -1  # the place of a blank row and column, for one that the sheet lacks

_Lines = dict[int, str]
"""Some rows or columns in their order: the place of each, and its name or ""."""


class Matrix(NamedTuple):
    values: Floats
    names: tuple[str, ...]
    is_named: bool
    """If not, its names are V1, V2 and so on."""
    other_rows: list[int]
    """The numbers of the sheet's rows that lie beside the matrix."""
    other_columns: list[str]


def load_matrix(source: Any, **options: Unpack[FileOptions]) -> Any:
    """The matrix in a file, as a data frame if it has names. Any other source is left as it is."""
    if not isinstance(source, str | os.PathLike):
        return source
    given = checked(options)
    with in_file(source):
        read = matrix_of(read_sheet(source, given), given)
    return pd.DataFrame(read.values, columns=list(read.names)) if read.is_named else read.values


def matrix_of(sheet: Sheet, options: Options, is_covariance: bool = False) -> Matrix:
    """The matrix in a sheet, less the variables that the options leave out.

    Only a covariance matrix may have anything else beside it, or zeros for its other triangle.
    """
    sheet.blank(options.get("na", ()))
    numbers, rows, columns = _numbers_in(sheet)
    known = [*columns.values(), *rows.values(), *sheet.names]
    excluded = {known[k] for k in matching(options.get("exclude", ()), known)}
    rows, columns = ({k: n for k, n in xs.items() if n not in excluded} for xs in (rows, columns))
    down, across = _find_square(numbers, rows, columns)
    other_rows = {k: name for k, name in rows.items() if k not in down}
    other_columns = {k: name for k, name in columns.items() if k not in across}
    if not down or len(down) != len(across) or (not is_covariance and other_rows | other_columns):
        raise GgmcatError(
            f"It must hold a square matrix, but it has {counted(len(rows), 'row')} and "
            f"{counted(len(columns), 'column')} of numbers. See {option('header_row')}, "
            f"{option('skip_rows')} and {option('exclude')}."
        )
    beside = [(name, numbers[k, across]) for k, name in other_rows.items()]
    beside += [(name, numbers[down, k]) for k, name in other_columns.items()]
    _require_whole(
        square := numbers[np.ix_(down, across)], beside, rows[down[0]], columns[across[0]]
    )
    # Of the two sets of names, words are better than numbers.
    choices = filter(all, [[columns[k] for k in across], [rows[k] for k in down]])
    given = min(choices, key=lambda names: all(map(is_number, names)), default=None)
    names, values = given or default_names(len(down)), _filled(square, is_covariance)
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        raise GgmcatError(
            f"Row {i + 1}, column {quoted(names[j]) if given else j + 1} of the matrix is empty, "
            "NaN or no finite number. Only a whole triangle may be blank."
        )
    scale, halves = np.sqrt(np.abs(values.diagonal())), values / 2  # halves cannot overflow
    is_rounding = np.abs(halves - halves.T) <= _ASYMMETRY / 2 * np.outer(scale, scale)
    values = np.where(is_rounding & (values != 0) & (values.T != 0), halves + halves.T, values)
    names = made_distinct(names) if is_covariance else names  # elsewhere a repeat is an error
    wanted = matching(options["columns"], names) if "columns" in options else range(len(names))
    chosen = [k for k in wanted if names[k] not in excluded]
    return Matrix(
        values[np.ix_(chosen, chosen)],
        tuple(names[k] for k in chosen),
        bool(given),
        np.append(sheet.row_numbers, sheet.layout.header_row)[list(other_rows)].tolist(),
        [name or f"V{k + 1}" for k, name in other_columns.items()],
    )


def holds_matrix(sheet: Sheet) -> bool:
    """Whether a sheet looks like a covariance or correlation matrix, and not like rows of data."""
    height, width = sheet.values.shape
    if not width - _MOST_EXTRAS <= height <= _MOST_ROWS_EACH * width + _MOST_EXTRAS:
        return False
    numbers, rows, columns = _numbers_in(sheet)
    down, across = _find_square(numbers, rows, columns)
    if not 1 < len(down) == len(across):
        return False
    square = numbers[np.ix_(down, across)]
    is_named = all(rows[i] == columns[j] != "" for i, j in zip(down, across, strict=True))
    # Any symmetric square is in doubt. One missing cell of four is no sign of a blank triangle.
    is_whole = len(rows) == len(columns) == len(down) and not np.isnan(square[:2, :2]).any()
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


def _numbers_in(sheet: Sheet) -> tuple[Floats, _Lines, _Lines]:
    """The sheet's numbers without their stars, and the rows and columns that hold them."""
    numbers = np.pad(sheet.values, (0, 1), constant_values=np.nan)
    words = np.zeros(len(sheet.names), int)
    for column, texts in sheet.texts.items():
        for row in np.flatnonzero(sheet.words(column)):
            numbers[row, column] = to_number(bare := unstarred(texts[row]))
            words[column] += is_word(bare)
    counts, header = (~np.isnan(numbers)).sum(axis=0), sheet.layout.header
    names = sheet.names if header else sheet.header
    used = [k for k, name in enumerate(names) if counts[k] or words[k] or name]
    labels = [k for k in used if words[k] > counts[k]]
    if not labels and used[1:] and header and INDEX_NAME.fullmatch(names[used[0]]):
        labels = used[:1]  # numbers name the rows if they have no heading
    columns = {k: names[k] for k in used if k not in labels}
    choices = [*map(sheet.labels, labels), *([] if sheet.index is None else [sheet.index])]
    blank = [""] * len(sheet.values)
    row_names = max(choices, key=lambda cells: len({*cells} & {*names}), default=blank)
    # A row without numbers is a footnote, unless it is the first or last of a triangle.
    filled = (~np.isnan(numbers[:, list(columns)])).sum(axis=1)
    rows = {
        k: name
        for k, name in enumerate(row_names)
        if filled[k] or (name and (name in names or _leading_number(name) == k + 1 or k == 0))
    }

    # Only the shape tells whether a first row of numbers is the header or the matrix's first row.
    top = numbers[min(rows, default=_SPARE), list(columns)]
    header_row, headings = sheet.layout.header_row, [sheet.header[k] for k in columns]
    if header_row == 0 and len(rows) == len(columns) + 1 > 2 and (np.diff(top) == 1).all():
        del rows[min(rows)]
        columns = {k: f"{number:.0f}" for k, number in zip(columns, top, strict=True)}
    elif len(rows) == len(columns) - 1 and header_row > 0 and all(map(is_number, headings)):
        numbers[_SPARE, list(columns)] = list(map(to_number, headings))
        rows = {_SPARE: names[0] if any(rows.values()) else "", **rows}
        columns = dict.fromkeys(columns, "")
    return numbers, rows, _named_like(rows, columns)


def _named_like(rows: _Lines, columns: _Lines) -> _Lines:
    """A journal numbers the columns 1, 2, …, and may omit the one that would be empty."""
    places = [k for k, name in columns.items() if name.strip("().").isdecimal()]
    numbers = [_leading_number(columns[k]) for k in places]
    names = [name for name in rows.values() if name and not _STATISTIC.fullmatch(name)]
    whole = list(range(1, len(names) + 1))
    if len(places) < 2 or numbers not in (whole, whole[:-1], whole[1:]):
        return columns
    place_of = dict(zip(numbers, places, strict=True))
    others = {k: name for k, name in columns.items() if k not in places}
    return others | {place_of.get(number, _SPARE): names[number - 1] for number in whole}


def _leading_number(label: str) -> int:
    """The number that a journal gives a variable, as in "2. Stress" or "(2)", or else 0."""
    match = re.match(r"\(?(\d{1,4})\b", label)
    return int(match[1]) if match else 0


def _find_square(numbers: Floats, rows: _Lines, columns: _Lines) -> tuple[list[int], list[int]]:
    """The matrix's rows and columns. Their numbers differ if none was found."""
    first_row = {name: k for k, name in reversed(rows.items()) if name}
    shared = first_row.keys() & columns.values()
    down, across = (
        [k for k, name in lines.items() if name in shared or not _STATISTIC.fullmatch(name)]
        for lines in (rows, columns)
    )
    has_every_row = {rows[k] for k in down} <= shared
    if len(shared) > 1 and (has_every_row or {columns[k] for k in across} <= shared):
        across = [k for k in across if columns[k] in shared]
        return [first_row[columns[k]] for k in across], across
    if len(down) != len(across) and len(rows) == len(columns):
        down, across = list(rows), list(columns)  # a variable is named like a statistic
    size = min(len(down), len(across))
    for corner in product((down[:size], down[-size:]), (across[:size], across[-size:])):
        if size and is_matrix(numbers[np.ix_(*corner)]):
            return corner
    return down, across


def _require_whole(square: Floats, beside: list[tuple[str, Floats]], *first_names: str) -> None:
    """Refuse a square that may be only a piece of a triangle of correlations."""
    is_cut = any(not (_STATISTIC.fullmatch(n) or (np.abs(cells) >= 1).any()) for n, cells in beside)
    is_shifted = len({*first_names} - {""}) > 1 and (square.diagonal() < 1).any()
    if np.isnan(square).any() and not (np.abs(square) > 1).any() and (is_cut or is_shifted):
        raise GgmcatError(
            "It may hold only a piece of a triangle of correlations. Give each variable both a row "
            "and a column of the same name, or leave out what is no variable with "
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
