"""Where a table lies among the first rows of a file: its header, and its first row of data."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import filterfalse, pairwise
from statistics import mean, mode
from typing import Any

from ggmcat.io.tables.cells import Rows
from ggmcat.io.tables.numbers import Cell, is_number, is_word, spelled, to_number, unstarred
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

SAMPLED_ROWS = 200
_SAMPLED_CELLS = 20  # of each column
_RISE_OF_ANY = 7  # so many measurements in a row rise by chance once in 5,040 times
_RISE_OF_WHOLE = 4  # and so many once in 24 times
_MARGIN = 0.25  # a number is far from a long column if it lies this share of its range outside it
_FAR_SHARE = 0.25  # a first row with this share of its numbers far from their columns may be names


class Numbered(Enum):
    """Whether the header is a row of numbers, such as years or the numbers of items."""

    NO = auto()
    YES = auto()
    PERHAPS = auto()  # the row may as well be data


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    """One name for each column, empty where a column has none."""
    header_row: int
    """The header's number in the file, or 0."""
    body: Rows
    """The first rows of data."""
    width: int
    titles: tuple[int, ...]
    """The numbers of the rows above the table."""
    numeric: list[int]
    """The columns that hold numbers."""
    numbered: Numbered


def find_layout(rows: Rows, options: Mapping[str, Any], source: str) -> Layout:
    """The layout that the first rows show, unless the options give the header's row."""
    header_at, numbered = options.get("header_row"), Numbered.NO
    if header_at and header_at not in rows:
        raise GgmcatError(f"Row {header_at} of {source} is empty; check {option('header_row')}.")
    marks = {text.rpartition("=")[2] for text in options.get("na", ())}
    below = {number: row for number, row in rows.items() if number > (header_at or 0)}
    numeric = _numeric_columns(list(below.values()), marks)
    if not numeric:
        raise no_numbers([cell for row in list(below.values())[1:][-1:] for cell in row], source)
    start = min(below)
    if header_at is None:
        header_at, start, numbered = _find_header(below, numeric, marks)
    body = {number: row for number, row in below.items() if number >= start}
    header = _names(rows[header_at], list(body.values())) if header_at else None
    titles = tuple(number for number in rows if number < (header_at or start))
    width = max(len(header or ()), *map(len, body.values()))
    return Layout(header, header_at, body, width, titles, numeric, numbered)


def no_numbers(examples: list[Cell], source: str) -> GgmcatError:
    """The error for a table without a column of numbers, which holds these cells instead."""
    found = f"Found no column of numbers in {source}"
    if words := list(filter(is_word, examples)):
        return GgmcatError(
            f"{found}, only text such as {quoted(str(words[-1]))}. If these are answers in words, "
            f"code them as numbers; otherwise check {option('sep')}, or give "
            f"{option('header_row')} if the table is far down."
        )
    return GgmcatError(
        f"{found}. Give a table with a column for each variable and a row for each observation. "
        f"To take true and false for 1 and 0, name their columns in {option('columns')}."
    )


def _value(cell: Cell) -> float | None:
    return to_number(unstarred(cell))


def _has_value(cell: Cell) -> bool:
    return is_number(cell) or _value(cell) is not None


def _cells_of(rows: list[list[Cell]], column: int) -> list[Cell]:
    return [row[column] for row in rows if column < len(row) and row[column] != ""]


def _numeric_columns(rows: list[list[Cell]], marks: set[str]) -> list[int]:
    """The columns with no fewer numbers than words, from the first row with a number on."""
    first = next((k for k, row in enumerate(rows) if any(map(_has_value, row))), len(rows))
    sample, numeric = rows[first :: 1 + len(rows) // _SAMPLED_CELLS], []
    for column in range(max(map(len, sample), default=0)):
        cells = _cells_of(sample, column)
        half = len(cells) // 2 + 1  # if so many are numbers, the rest need no look
        others = [] if all(map(is_number, cells[:half])) else list(filterfalse(_has_value, cells))
        words = sum(is_word(cell) and spelled(cell) not in marks for cell in others)
        if len(cells) - len(others) >= max(1, words):
            numeric.append(column)
    return numeric


def _find_header(rows: Rows, numeric: list[int], marks: set[str]) -> tuple[int, int, Numbered]:
    """The numbers of the header's row (0 if there is none) and of the first row of data."""
    first = 0
    for number, row in rows.items():
        cells = [row[column] for column in numeric if column < len(row)]
        numbers = sum(map(_has_value, cells))
        if 2 * numbers > len(numeric):
            break
        # A triangle's first rows have few numbers too, but no words among them.
        has_words = any(is_word(cell) and spelled(cell) not in marks for cell in cells)
        first = 0 if has_words else first or number * bool(numbers)
    first = first or number
    top, *body = [row for number, row in rows.items() if number >= first]
    width = mode(map(len, body or [top]))

    # The header is the row with the most names. Of two with as many it is the upper one, as names
    # stand above units, unless an empty row parts them, as it parts a title from its table.
    def merit(number: int) -> tuple[int, int]:
        is_sentence = len(rows[number]) > max(map(len, [top, *body])) + 1 and number != above[-1]
        names = 0 if is_sentence else len(set(map(spelled, rows[number])) - {""})
        return names, number - above.index(number)

    def has_names(number: int) -> bool:
        least = 0 if number + 1 in rows else len(_values(rows[number]))  # a title may hold a year
        return sum(map(is_word, rows[number])) > least

    above = [number for number in rows if number < first and has_names(number)]
    best = max(above, key=merit, default=0)
    if best and merit(best)[0] >= min(width, max(2, len(numeric) / 2)):  # one name is a title
        return best, min(number for number in rows if number > best), Numbered.NO
    if not body or (numbered := _are_names(top, body, numeric)) is Numbered.NO:
        return 0, first, Numbered.NO
    return first, min(number for number in rows if number > first), numbered


def _are_names(top: list[Cell], body: list[list[Cell]], numeric: list[int]) -> Numbered:
    """Whether a first row of numbers is a header."""
    columns = [column for column in numeric if column < len(top) and top[column] != ""]
    cells, below = [top[column] for column in columns], [_cells_of(body, k) for k in columns]
    if len(set(map(spelled, cells))) < len(cells) or not cells:
        return Numbered.NO
    # R and pandas leave the corner above the rows' names empty, and write.table leaves it out.
    has_corner = top[0] == "" or all(len(row) == len(top) + 1 and row[-1] != "" for row in body)
    labels = {spelled(row[0]) for row in body}
    has_labels = len(labels) == len(body) and all(map(str.isdecimal, labels))
    is_typed = any(not isinstance(cell, str) for column in below for cell in column[:1])
    if (has_corner and (has_labels or all(map(is_word, labels)))) or (
        is_typed and all(isinstance(cell, str) for cell in cells)
    ):
        return Numbered.YES
    if len(cells) < 2:
        return Numbered.NO
    far, names = list(map(_is_far, cells, below)), _values(cells)
    is_whole = [spelled(cell).isdecimal() or is_word(cell) for cell in cells]
    # A whole number is also unlike a column of fractions.
    unlike = mean(far[k] or (is_whole[k] and _has_fractions(below[k])) for k in range(len(cells)))
    rise = len(names) if _rises(cells) and 2 * sum(map(_rises, body[:10])) < len(body[:10]) else 0
    if len(names) > 2 and names == list(range(len(names))):  # as pandas numbers its columns
        return Numbered.YES if unlike or len(names) >= _RISE_OF_WHOLE else Numbered.PERHAPS
    if unlike == 1 or (rise > 2 and unlike >= 0.5):
        return Numbered.YES
    is_doubtful = rise >= _RISE_OF_ANY or (
        all(is_whole) and (rise >= _RISE_OF_WHOLE or mean(far) >= _FAR_SHARE)
    )
    return Numbered.PERHAPS if is_doubtful else Numbered.NO


def _is_far(cell: Cell, column: list[Cell]) -> bool:
    """Whether it is a word or is well outside the column's range, which few rows leave unsure."""
    values, value = _values(column), _value(cell)
    if value is None or len(set(values)) < 2:
        return is_word(cell)
    margin = (max(values) - min(values)) * max(_MARGIN, (10 / len(values)) ** 2)
    return not min(values) - margin <= value <= max(values) + margin


def _has_fractions(column: list[Cell]) -> bool:
    return 2 * sum(spelled(cell).lstrip("-").isdecimal() for cell in column) <= len(column)


def _rises(cells: list[Cell]) -> bool:
    return all(a < b for a, b in pairwise(_values(cells)))


def _values(cells: list[Cell]) -> list[float]:
    return [value for value in map(_value, cells) if value is not None]


def _names(cells: list[Cell], body: list[list[Cell]]) -> list[str]:
    """The header's cells, each over its own column."""
    header, width = list(map(spelled, cells)), mode(map(len, body))
    if header[0] == "#" and len(header) > width:  # numpy.savetxt begins its header with "# "
        header = header[1:]
    header[0] = header[0].removeprefix("# ")
    # R's write.table gives the row names no heading.
    if len(header) == width - 1 and any(row[-1] != "" for row in body if len(row) == width):
        header = ["", *header]
    return header + [""] * (max(map(len, body)) - len(header))
