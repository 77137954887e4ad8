"""Where a table lies among the first rows of a file: its header, and its first row of data."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, zip_longest
from statistics import mode
from typing import Any

from ggmcat.io.tables.numbers import TRUTHS, is_number, is_word, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

SAMPLED_ROWS = 200
_SAMPLED_CELLS = 30  # of each column
_SHORTEST_PATTERN = 6  # fewer numbers may be distinct, or evenly spaced, by chance

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: Row | None
    """One name for each column, empty where a column has none."""
    body: list[Row]
    """The first rows of data."""
    width: int
    start: int
    """The number of the first row of data."""
    titles: tuple[int, ...]
    """The numbers of the rows with text above the table."""
    numeric: list[int]
    """The columns that hold numbers."""
    numbered: bool
    """Whether numbers were taken for the header, though they might be data."""


def find_layout(first_rows: list[Row], options: Mapping[str, Any], source: str) -> Layout:
    """The layout that these rows show, unless the options give the header's row."""
    skipped, na = set(options.get("skip_rows", ())), options.get("na", ())
    stripped = (list(map(str.strip, row)) for row in first_rows)
    rows = {k: row for k, row in enumerate(stripped, 1) if any(row) and k not in skipped}
    header_at = options.get("header_row")
    if header_at and header_at not in rows:
        raise GgmcatError(f"Row {header_at} of {source} is empty; check {option('header_row')}.")
    below = {
        number: ["NA" if cell in na and is_word(cell) else cell for cell in row] if na else row
        for number, row in rows.items()
        if number > (header_at or 0)
    }
    numeric = _numeric_columns(list(below.values()))
    if not numeric:
        raise no_numbers([cell for row in list(below.values())[1:][-1:] for cell in row], source)
    is_guess, above = header_at is None, header_at or 0
    if is_guess:
        header_at, above = _find_header(below, numeric)
    start = min(number for number in below if number > above)
    body = [row for number, row in below.items() if number >= start]
    header = _names(rows[header_at], body) if header_at else None
    titles = tuple(number for number in rows if number < (header_at or start))
    numbered = is_guess and header is not None and 2 * sum(map(is_number, header)) >= len(header)
    width = max(len(header or ()), *map(len, body))
    numeric = [column for column in numeric if column < width]
    return Layout(header, body, width, start, titles, numeric, numbered)


def no_numbers(examples: Row, source: str) -> GgmcatError:
    """The error for a table without a column of numbers, which holds these cells instead."""
    if words := list(filter(is_word, examples)):
        return GgmcatError(
            f"Found no column of numbers in {source}, only text such as {quoted(words[-1])}. If "
            f"these are answers in words, code them as numbers; otherwise check {option('sep')}, "
            f"or give {option('header_row')} if the table is far down."
        )
    if any(cell.lower() in TRUTHS for cell in examples):
        return GgmcatError(
            f"Found no column of numbers in {source}, only true and false. To take them for 1 and "
            f"0, name their columns in {option('columns')}."
        )
    return GgmcatError(
        f"Found no column of numbers in {source}. Give a table with a column for each variable "
        "and a row for each observation."
    )


def _is_text(cell: str) -> bool:
    return not (is_number(cell) or cell.lower() in TRUTHS)


def _numeric_columns(rows: list[Row]) -> list[int]:
    """The columns with no fewer numbers than words, from the first row with a number on."""
    first = next((k for k, row in enumerate(rows) if not all(map(_is_text, row))), len(rows))
    sample = rows[first :: 1 + len(rows) // _SAMPLED_CELLS]
    columns = (list(filter(None, cells)) for cells in zip_longest(*sample))
    return [
        position
        for position, cells in enumerate(columns)
        if (numbers := len(cells) - sum(map(_is_text, cells)))
        and (2 * numbers >= len(cells) or numbers >= sum(map(is_word, cells)))
    ]


def _find_header(rows: dict[int, Row], numeric: list[int]) -> tuple[int, int]:
    """The numbers of the header's row, or 0 if there is none, and of the row above the data."""

    def cells(number: int) -> Row:
        return [rows[number][column] for column in numeric if column < len(rows[number])]

    @cache
    def numbers(number: int) -> int:
        return sum(not _is_text(cell) for cell in cells(number))

    # The first row with a number, and the first that is mostly numbers.
    first = next(filter(numbers, rows))
    full = next((number for number in rows if 2 * numbers(number) > len(numeric)), first)
    # A title may hold a number, but an empty row parts it from the table.
    gap = max((k for k in range(first, full) if k not in rows), default=0)
    if any(map(is_word, rows[first])):
        first = next(number for number in rows if number > gap and numbers(number))
    body = [row for number, row in rows.items() if number >= full]
    width = mode(map(len, body))
    above = [number for number in rows if number < full]
    widest = max(map(len, body)) + 1

    def could_be_header(number: int) -> bool:
        """It is mostly words, some of them over the numbers, and is no sentence cut at commas."""
        row = rows[number]
        has_names = any(map(is_word, cells(number) if numbers(number) else row))
        fits = len(row) <= widest or number == above[-1]
        return sum(map(is_word, row)) > numbers(number) and has_names and fits

    # The header is the row with the most names. Of two with as many it is the upper one, as names
    # stand above units, unless an empty row parts them, as it parts a title from its table.
    names = {number: len(set(rows[number]) - {""}) for number in filter(could_be_header, above)}
    empty_rows_above = {number: number - place for place, number in enumerate(above, 1)}
    best = max(names, key=lambda number: (names[number], empty_rows_above[number]), default=0)
    if best and names[best] >= min(width, max(2, len(numeric) / 2)):
        return best, best
    after = [row for number, row in rows.items() if number > first]
    if after and _are_names(rows[first], after, numeric):
        return first, first
    # R's write.table puts one name above the row names and a single column.
    is_lone_name = best == 1 and above == [1] and len(rows[1]) == 1 and width == 2
    return (1, 1) if is_lone_name else (0, first - 1)


def _are_names(top: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers, such as years or genes' numbers, is a header."""
    labels = [row[0] for row in body]
    is_short = all(len(row) == len(top) + 1 and row[-1] for row in body)  # as R's write.table's
    if (not top[0] or is_short) and _are_labels(labels, top[1:]):
        return len(set(top)) == len(top)
    columns = [column for column in numeric if column < len(top) and top[column]]
    cells = [top[column] for column in columns]
    if len(set(cells)) < len(cells) or len(cells) < 2:
        return False
    names = _values([cell for cell in cells if not is_word(cell)])
    if len(names) >= _SHORTEST_PATTERN and _is_grid(names):
        return not any(_is_grid(_values(row)) for row in body[:10])
    below = [
        [row[column] for row in body[:_SAMPLED_CELLS] if column < len(row)] for column in columns
    ]
    unlike = sum(map(_is_unlike, cells, below))
    if len(names) > 1 and cells[-1].isdecimal() and all(b == a + 1 for a, b in pairwise(names)):
        # Answers on a scale may well run 1, 2, 3, 4, but then they recur below.
        is_new = not set(cells) <= {cell for column in below for cell in column}
        is_from_pandas = len(names) > 3 and names[0] == 0
        return unlike > 0 or (len(names) > 2 and is_new) or is_from_pandas
    is_word_then_years = is_word(cells[0]) and cells[0].isalpha() and "".join(cells[1:]).isdecimal()
    return unlike == len(cells) or is_word_then_years


def _are_labels(cells: Row, header: Row) -> bool:
    """Whether a column plainly names the rows: each has its own word or whole number."""
    is_plain = all(cell.isdecimal() or is_word(cell) for cell in cells)
    begins_like_labels = cells[0] in ("0", "1") or is_word(cells[0])
    is_sure = len(cells) >= _SHORTEST_PATTERN or cells == header or begins_like_labels
    return is_plain and is_sure and (len(set(cells)) == len(cells) or all(map(is_word, cells)))


def _is_unlike(cell: str, column: Row) -> bool:
    """Whether a number lies far outside the column's range, or is whole above fractions."""
    values, name = _values(column), _values([cell])
    if len(values) < 2 or not name:
        return False
    low, high = min(values), max(values)
    margin = 2 * (high - low)
    is_far = len(values) > 4 and not low - margin <= name[0] <= high + margin
    whole = sum(other.lstrip("-").isdecimal() for other in column)
    return is_far or (cell.isdecimal() and 2 * whole <= len(values))


def _is_grid(values: list[float]) -> bool:
    """Whether these are evenly spaced, as wavelengths are."""
    steps = [b - a for a, b in pairwise(values)]
    return len(steps) > 1 and max(steps) - min(steps) < 1e-6 * abs(steps[0])


def _values(cells: Row) -> list[float]:
    return [value for value in map(to_number, cells) if value is not None]


def _names(header: Row, body: list[Row]) -> Row:
    """The header's cells, each over its own column."""
    width = mode(map(len, body))
    if header[0].startswith("# "):  # as numpy.savetxt writes it
        header = [header[0][2:], *header[1:]]
    elif header[0] == "#" and len(header) > width:
        header = header[1:]
    # R's write.table gives the row names no heading.
    if len(header) == width - 1 and any(row[-1] for row in body if len(row) == width):
        header = ["", *header]
    return header + [""] * (max(map(len, body)) - len(header))
