"""Where the table is in a text file: its separator, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word
from ggmcat.runtime.errors import GgmcatError

_LONE_DECIMAL_COMMA = re.compile(r"(?<!\S)-?\d+,\d+(?:e[-+]\d+)?(?!\S)")
_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_FEWEST_LINES, _SAMPLED_LINES, _SAMPLED_CHARACTERS = 12, 188, 100_000

Row = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    padded: bool
    """Whether cells begin with spaces. Allowing for them slows the reading by half."""
    decimal: str
    header: Row | None
    """One name a column, empty where a column has none."""
    width: int
    titles: int
    """How many rows with text lie above the table."""
    start: int
    """How many rows, blank or not, lie above the data."""


def find_layout(lines: Iterator[str], source: str) -> Layout:
    """The layout that a file's first lines show."""
    head = list(islice(lines, _FEWEST_LINES))
    head += islice(lines, min(_SAMPLED_LINES, _SAMPLED_CHARACTERS // max([1, *map(len, head)])))
    separator, numbered = _split(head, source)
    rows = list(numbered.values())
    numeric = _numeric_columns(rows)
    if not numeric:
        raise GgmcatError(
            f"Found no column of numbers in {source}. Give a table with a column for each "
            "variable and a row for each observation."
        )
    header_at, first = _find_header(rows, list(numbered), numeric)
    body = rows[first:]
    width = Counter(map(len, body)).most_common(1)[0][0]
    header = None if header_at is None else _names(rows[header_at], body, width)
    return Layout(
        separator=separator,
        padded=any(f"{separator} " in separator + line for line in head),
        decimal=decimal_mark((cell for row in body for cell in row), separator, source),
        header=header,
        width=max(len(header or ()), *map(len, body)),
        titles=first if header_at is None else header_at,
        start=list(numbered)[first],
    )


def find_separator(lines: Iterable[str], is_data: Callable[[str], object] = bool) -> str:
    """The separator that splits the most lines into cells, of which one at least is data."""

    def splits(line: str, mark: str) -> bool:
        cells = next(csv.reader([line[:100_000]], delimiter=mark)) if mark in line else []
        return len(cells) > 1 and any(is_data(cell.strip()) for cell in cells)

    # A comma may be a decimal mark and a space may be padding, so they lose a tie.
    uses = Counter(dict.fromkeys("\t;|, ", 0))
    for line in lines:
        uses.update([mark for mark in "\t;|," if splits(line, mark)] or " " * splits(line, " "))
    return max(uses, key=uses.__getitem__) if uses.total() else ","


def _split(lines: list[str], source: str) -> tuple[str, dict[int, Row]]:
    """The separator, and the rows that are not empty, by their positions."""
    if any("\0" in line for line in lines):
        raise GgmcatError(f"{source} is not UTF-8 text. Save it as CSV UTF-8, xlsx or Parquet.")
    spaced = 3 * sum(len(_LONE_DECIMAL_COMMA.findall(line)) > 1 for line in lines) > len(lines)
    filled = [line.strip("\r\n ") for line in lines if line.strip("\t;|, \r\n")]
    later = filled[len(filled) // 2 :]  # below any title
    pointed = (line.replace(",", ".") if spaced else line for line in later)
    separator = find_separator(pointed, is_number)
    return separator, _rows(lines, separator)


def _rows(lines: list[str], separator: str) -> dict[int, Row]:
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    try:
        records = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return {}
    rows = ([cell.strip() for cell in record] for record in records)
    return {position: row for position, row in enumerate(rows) if any(row)}


def _numeric_columns(rows: list[Row]) -> list[int]:
    """The columns with more numbers than words, from the first row that holds a number on."""
    first = next((i for i, row in enumerate(rows) if any(map(is_number, row))), len(rows))
    columns = zip_longest(*rows[first:], fillvalue="")
    return [
        position
        for position, cells in enumerate(columns)
        if sum(map(is_number, cells)) >= max(1, sum(map(is_word, cells)))
    ]


def _find_header(rows: list[Row], lines: list[int], numeric: list[int]) -> tuple[int | None, int]:
    """The header's position, if there is one, and that of the first row of data."""

    def cells(position: int) -> Row:
        return [rows[position][column] for column in numeric if column < len(rows[position])]

    def numbers(position: int) -> int:
        return sum(map(is_number, cells(position)))

    positions = range(len(rows))
    first = next(i for i in positions if numbers(i))
    full = next((i for i in positions if 2 * numbers(i) > len(numeric)), first)
    width = max(map(len, rows[full:]))
    filled = {
        i: sum(map(bool, rows[i]))
        for i in range(full)
        if sum(map(is_word, rows[i])) > numbers(i)
        and (len(rows[i]) <= width + 1 or i == full - 1)
        and not (numbers(i) and not any(map(is_word, cells(i))))
    }
    # The header is the fullest row of words. Of two as full it is the upper one, as names stand
    # above units, unless an empty row parts them, as it parts a title from its table.
    fullest = max(filled, key=lambda i: (filled[i], lines[i] - i), default=None)
    if fullest is not None and (2 * filled[fullest] >= len(numeric) and filled[fullest] > 1):
        return fullest, fullest + 1
    if first + 1 < len(rows) and _are_numbered_names(rows[first], rows[first + 1 :], numeric):
        return first, first + 1
    return (0, 1) if width == 1 and first else (None, first)


def _are_numbered_names(top: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers is a header, such as years or pandas' 0, 1, 2."""
    cells = [top[column] for column in numeric if column < len(top)]
    if len(set(cells)) < len(cells):
        return False
    if any(map(is_word, cells)):
        return True
    if _has_corner(top, body):
        return True
    names = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    if len(names) < sum(cell not in MISSING for cell in cells):
        return _evenly_spaced(cells) and not any(map(_evenly_spaced, body))
    rising = len(names) > 1 and all(a < b for a, b in pairwise(names))
    counting = rising and names[-1] - names[0] == len(names) - 1
    values = {cell for row in body for cell in row if is_number(cell)}
    whole = all(cell.lstrip("-").isdecimal() for cell in values)
    has_corner = not top[0] and all(row[0] for row in body)
    if rising and (has_corner or not whole):
        return True
    # Answers on a scale may well run 1, 2, 3, 4.
    return counting and len(names) > 3 and (names[0] == 0 or not values.issuperset(cells))


def _has_corner(top: Row, body: list[Row]) -> bool:
    """Whether an empty cell heads a column that is plainly of row names."""
    labels = [row[0] for row in body]
    counts = [str(number) for number in range(len(labels) + 1)]
    return not top[0] and (
        all(map(is_word, labels)) or labels in (counts[1:], counts[:-1], top[1:])
    )


def _evenly_spaced(cells: Row) -> bool:
    """Whether these are six or more numbers on a grid, such as wavelengths."""
    numbers = [float(cell.replace(",", ".")) for cell in cells if _PLAIN_NUMBER.fullmatch(cell)]
    steps = [b - a for a, b in pairwise(numbers)]
    return len(numbers) > 5 and max(steps) - min(steps) < 1e-6 * abs(steps[0])


def _names(header: Row, body: list[Row], width: int) -> Row:
    if header[0].startswith("# "):  # as numpy.savetxt writes it
        header = [header[0][2:], *header[1:]]
    elif header[0] == "#" and len(header) > width:
        header = header[1:]
    # R's write.table gives the row names no heading.
    if len(header) == width - 1 and any(row[-1] for row in body if len(row) == width):
        return ["", *header]
    return header
