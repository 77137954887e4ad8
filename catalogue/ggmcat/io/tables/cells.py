"""A file as numbered rows of cells, from which tables, matrices and edge lists are all read."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.numbers import Cell
from ggmcat.io.tables.typed import is_workbook, read_frame, read_workbook
from ggmcat.runtime.errors import GgmcatError

Rows = dict[int, list[Cell]]
"""Each row that is not empty, under its number from 1. An empty cell is ""."""

_SEPARATORS = "\t;|, "
_QUOTED = re.compile(r'(?<![^\s;|,])"[^"]*"')
# In a shape, where every run of digits is 1: a number such as 2,5 between other separators.
_DECIMAL_COMMA = re.compile(r"(?:(?<=[\s;|])|^(?=\S+[\s;|]))-?1,1(?:[eE][-+]?1)?(?![^\s;|])")
_SAMPLED_LINES = 30
_SAMPLED_CHARACTERS = 1000  # of each line


def split_rows(text: str, options: Options) -> Rows:
    """The cells of a text, split at the option `sep`, or else at the separator that it shows."""
    separator = options.get("sep") or find_separator(text)
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return numbered((list(map(str.strip, row)) for row in rows), options)
    except csv.Error as error:
        raise GgmcatError(f"{error}. Check its quotes.") from None


def typed_rows(path: Path, options: Options) -> Rows | None:
    """The cells of a workbook, or of a data frame's file below its names. None if it is text."""
    if is_workbook(path):
        return numbered(read_workbook(path, options.get("sheet"))[0], options)
    if (frame := read_frame(path)) is None:
        return None
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    return numbered([list(frame.columns), *cells], options)


def numbered(rows: Iterable[list[Cell]], options: Options) -> Rows:
    """The rows under their numbers, without those that are empty or are in `skip_rows`."""
    skipped = set(options.get("skip_rows", ()))
    return {
        k: row for k, row in enumerate(rows, 1) if row.count("") < len(row) and k not in skipped
    }


def columns_of(rows: Iterable[list[Cell]]) -> list[tuple[Cell, ...]]:
    """The columns of rows that may differ in length."""
    return list(zip_longest(*rows, fillvalue=""))


def find_separator(text: str) -> str:
    """A tab, semicolon, bar, comma or space. The last lines decide, since a title may be long.

    >>> find_separator("Trial 3, spring\\nmass;age\\n2,5;31\\n3,25;40")
    ';'
    >>> find_separator("mass,age,ticked\\n2.5,31,1;5\\n3.25,40,2;3")
    ','
    """
    lines = text.rstrip().rsplit("\n", _SAMPLED_LINES)[-_SAMPLED_LINES:]
    shapes = [_shape(line[:_SAMPLED_CHARACTERS]) for line in lines if line.strip()]
    # A candidate is on at least half as many lines as the commonest mark.
    uses = {mark: sum(mark in shape for shape in shapes) for mark in _SEPARATORS}
    common = [mark for mark, count in uses.items() if 2 * count >= max(1, *uses.values())]
    if len(common) < 2:
        return common[0] if common else ","
    from clevercsv import Sniffer  # it takes 0.1 s to import, and most files leave no choice

    dialect = Sniffer().sniff("\n".join(shapes), common)
    return dialect.delimiter if dialect and dialect.delimiter else common[0]


def _shape(line: str) -> str:
    """The line without what cannot separate cells: quoted text, padding and decimal commas."""
    shape = re.sub(r"\d+", "1", _QUOTED.sub("a", line.strip("\r\n ")))
    return _DECIMAL_COMMA.sub("1", re.sub(r" *([\t;|]) *| +", lambda gap: gap[1] or " ", shape))
