"""Where a table lies among the first rows of a file: its header, and its first row of data."""

from itertools import filterfalse
from statistics import mode
from typing import Literal, NamedTuple

import numpy as np

from ggmcat.io.tables.cells import Rows, columns_of
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.numbers import Cell, is_number, is_word, spelled, to_number, unstarred
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

SAMPLED_ROWS = 200
_SAMPLED_CELLS = 20  # of each column
_RISE_OF_ANY = 7  # so many measurements in a row rise by chance once in 5,040 times
_RISE_OF_WHOLE = 4  # and so many once in 24 times
_MARGIN = 0.25  # a number is far from a long column if it lies this share of its range outside it
_FAR_SHARE = 0.25  # a first row with this share of its numbers far from their columns may be names

FirstNumbers = Literal["names", "data", "either"]
"""What the first row of numbers is. Years or the numbers of items may be names."""


class Layout(NamedTuple):
    header: list[str] | None = None
    """One name for each column, empty where a column has none."""
    header_row: int = -1
    """The header's number in the file, 0 if there is none, and -1 in a data frame or an array."""
    titles: tuple[int, ...] = ()
    """The numbers of the rows above the table."""
    first_numbers: FirstNumbers = "data"


def find_layout(rows: Rows, options: Options) -> tuple[Layout, Rows, list[int]]:
    """The layout that the first rows show, those of them that are data, and the numeric columns."""
    header_row = options.get("header_row")
    if header_row and header_row not in rows:
        raise GgmcatError(f"Row {header_row} is empty; check {option('header_row')}.")
    marks = {text.rpartition("=")[2] for text in options.get("na", ())}
    body = {number: row for number, row in rows.items() if number > (header_row or 0)}
    if not (numeric := _numeric_columns(list(body.values()), marks)):
        raise no_numbers([cell for row in list(body.values())[1:][-1:] for cell in row])
    first_numbers: FirstNumbers = "data"
    if header_row is None:
        body = _from_first_numbers(body, numeric, marks)
        if not (header_row := _row_of_names(rows, body, numeric)):
            first_numbers = _first_numbers(list(body.values()), numeric)
            header_row = 0 if first_numbers == "data" else min(body)
    if header_row:
        body = {number: row for number, row in rows.items() if number > header_row}
    header = _names(rows[header_row], list(body.values())) if header_row else None
    titles = tuple(number for number in rows if number < (header_row or min(body)))
    width = max(map(len, body.values()))
    return (
        Layout(header, header_row, titles, first_numbers),
        body,
        [k for k in numeric if k < width],
    )


def no_numbers(examples: list[Cell]) -> GgmcatError:
    """The error for a table without a column of numbers, which holds these cells instead."""
    words = [f", only text such as {quoted(str(cell))}" for cell in examples if is_word(cell)]
    return GgmcatError(
        f"Found no column of numbers{''.join(words[-1:])}. If there are answers in words, code "
        f"them as numbers, and to take true and false for 1 and 0, name them in "
        f"{option('columns')}. Otherwise check {option('sep')} and {option('header_row')}."
    )


def _value(cell: Cell) -> float | None:
    return to_number(unstarred(cell))


def _has_value(cell: Cell) -> bool:
    return is_number(cell) or _value(cell) is not None


def _numeric_columns(rows: list[list[Cell]], marks: set[str]) -> list[int]:
    """The columns with no fewer numbers than words, from the first row with a number on."""
    first = next((k for k, row in enumerate(rows) if any(map(_has_value, row))), len(rows))
    numeric = []
    for column, cells in enumerate(columns_of(rows[first :: 1 + len(rows) // _SAMPLED_CELLS])):
        half = len(cells) // 2 + 1  # if so many are numbers, the rest need no look
        others = [] if all(map(is_number, cells[:half])) else list(filterfalse(_has_value, cells))
        words = sum(is_word(cell) and spelled(cell) not in marks for cell in others)
        if len(cells) - len(others) >= max(1, words):
            numeric.append(column)
    return numeric


def _from_first_numbers(rows: Rows, numeric: list[int], marks: set[str]) -> Rows:
    """The rows from the first that is mostly numbers, or from the tip of a triangle above it."""
    tip = 0
    for start, row in rows.items():
        cells = [row[column] for column in numeric if column < len(row)]
        numbers = sum(map(_has_value, cells))
        if 2 * numbers > len(numeric):
            break
        if any(is_word(cell) and spelled(cell) not in marks for cell in cells):
            tip = 0
        elif numbers:
            tip = tip or start
    return {number: row for number, row in rows.items() if number >= (tip or start)}


def _row_of_names(rows: Rows, body: Rows, numeric: list[int]) -> int:
    """The row above the numbers that has the most names, or 0 if there are only titles.

    Of two with as many it is the upper one, as names stand above units, unless an empty row parts
    them, as it parts a title from its table.
    """

    def has_words(number: int) -> bool:
        least = 0 if number + 1 in rows else sum(map(_has_value, rows[number]))
        return sum(map(is_word, rows[number])) > least  # a title may hold a year

    def merit(number: int) -> tuple[int, int]:
        is_sentence = len(rows[number]) > max(widths) + 1 and number != above[-1]
        names = 0 if is_sentence else len(set(map(spelled, rows[number])) - {""})
        return names, number - above.index(number)

    above = [number for number in rows if number not in body and has_words(number)]
    widths = list(map(len, body.values()))
    best = max(above, key=merit, default=0)
    fewest = min(mode(widths[1:] or widths), max(2, len(numeric) / 2))  # one name is a title
    return best if best and merit(best)[0] >= fewest else 0


def _first_numbers(rows: list[list[Cell]], numeric: list[int]) -> FirstNumbers:
    top, *body = rows
    every = columns_of(rows)
    columns = [every[k] for k in numeric if k < len(top) and top[k] != ""]
    if not body or not columns or len({spelled(cells[0]) for cells in columns}) < len(columns):
        return "data"
    # R and pandas leave the corner above the rows' names empty, and write.table leaves it out.
    has_corner = top[0] == "" or all(len(row) == len(top) + 1 and row[-1] != "" for row in body)
    labels = {spelled(row[0]) for row in body}
    are_numbered = len(labels) == len(body) and all(map(str.isdecimal, labels))
    if has_corner and (are_numbered or all(map(is_word, labels))):
        return "names"
    is_text = [all(isinstance(cells[k], str) for cells in columns) for k in range(len(rows))]
    if is_text[0] and not all(is_text):  # it was saved as text above typed numbers
        return "names"
    return _by_their_values(np.array(columns, object).T) if columns[1:] else "data"


@np.errstate(all="ignore")  # huge and infinite cells simply fail each test
def _by_their_values(cells: np.ndarray) -> FirstNumbers:
    """Numbers are names if they are unlike those below, and may be if they rise as names do."""
    values = np.vectorize(_value, [float])(cells)
    is_whole = np.vectorize(lambda cell: spelled(cell).lstrip("-").isdecimal())(cells)
    is_name = np.vectorize(is_word)(cells[0])
    counts = np.maximum(1, (~np.isnan(values[1:])).sum(axis=0))
    low, high = np.fmin.reduce(values[1:]), np.fmax.reduce(values[1:])
    margin = (high - low) * np.maximum(_MARGIN, (10 / counts) ** 2)  # few rows leave it unsure
    is_far = (margin > 0) & ((values[0] < low - margin) | (values[0] > high + margin))
    is_far |= is_name & np.isnan(values[0])
    is_name |= is_whole[0] & (values[0] >= 0)
    # A whole number is also unlike a column of fractions.
    unlike = np.mean(is_far | (is_name & (2 * is_whole[1:].sum(axis=0) <= counts)))
    first, *below = (row[~np.isnan(row)] for row in values[:11])
    rises = [(np.diff(row) > 0).all() for row in (first, *below)]
    rise = len(first) if rises[0] and np.mean(rises[1:]) < 0.5 else 0
    if len(first) > 2 and first.tolist() == list(range(len(first))):  # as pandas numbers columns
        return "names" if unlike or len(first) >= _RISE_OF_WHOLE else "either"
    if unlike == 1 or (rise > 2 and unlike >= 0.5):
        return "names"
    are_odd = is_name.all() and (rise >= _RISE_OF_WHOLE or is_far.mean() >= _FAR_SHARE)
    return "either" if are_odd or rise >= _RISE_OF_ANY else "data"


def _names(cells: list[Cell], body: list[list[Cell]]) -> list[str]:
    """The header's cells, each over its own column."""
    header, width = list(map(spelled, cells)), mode(map(len, body))
    if header[0] == "#" and len(header) > width:  # numpy.savetxt begins its header with "# "
        header = header[1:]
    header[0] = header[0].removeprefix("# ")
    # R's write.table gives the row names no heading.
    lacks_one = len(header) == width - 1 and any(row[-1] != "" for row in body if len(row) == width)
    return ["", *header] if lacks_one else header
