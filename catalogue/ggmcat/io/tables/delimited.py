"""Delimited text, such as CSV, as a sheet. Its first rows show the layout, and pandas reads it."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import decode, encoding_of, interruptibly
from ggmcat.io.tables.cells import Rows, columns_of, find_separator, split_rows
from ggmcat.io.tables.columns import default_names, in_use
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.header import SAMPLED_ROWS, find_layout
from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word
from ggmcat.io.tables.sheets import Sheet, row_numbers, sheet_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

_SAMPLED_BYTES = 2**16
_FEWEST_LINES = 8  # sampled even if they are very long
_MOST_STRAY_CELLS = 200  # every row is given as many cells as the longest, which takes memory
# pandas miscounts the rows that it skips if they end in a lone return, or if a cell of several
# lines follows an empty first cell that is not in quotes.
_MISCOUNTED = re.compile(rb'(?m)\r[^\n]|^(\xef\xbb\xbf)?[\t;|,]"[^"\n]*\n')
_EMPTY_CORNER = re.compile(r'(?m)^(?=[\t;|,]"[^"\n]*\n)')

# Before version 3.1, pandas by default reads only 17 digits of a number, leading zeros included.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EVERY_DIGIT = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def delimited_sheet(content: bytes | Path, options: Options) -> Sheet:
    """The table in some bytes, or in a file, which pandas can read on several cores."""
    header_row = options.get("header_row", 0)
    content, notes = _as_utf8(content, options.get("encoding"))
    start = io.StringIO(decode(_first_bytes(content, header_row), "utf-8"))
    lines = list(islice(start, SAMPLED_ROWS + header_row))
    separator = options.get("sep") or find_separator("".join(lines[max(header_row - 1, 0) :]))
    rows = split_rows("".join(lines), {**options, "sep": separator})
    layout, body, numeric = find_layout(rows, options)
    if separator == " " and layout.header:
        _require_a_name_each(layout.header, lines[layout.header_row - 1], body, lines)

    # pandas refuses a row that is far longer than the rest.
    widths = list(map(len, body.values()))
    most = 2 * median_low(widths) + _MOST_STRAY_CELLS
    width = max(len(layout.header or ()), widths[0], *(w for w in widths if w <= most))
    samples, used = columns_of(body.values()), numeric
    with suppress(GgmcatError):  # the options may name rows, or be refused later
        used = sorted({*numeric} & {*in_use(layout.header or default_names(width), options)})
    usual = "," if separator == ";" else "."
    mark = options.get("decimal") or decimal_mark([samples[k] for k in used], usual)
    floats = {k: float for k in numeric if any(map(is_number, samples[k]))}
    settings = {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": mark,
        "names": range(width),
        "skipinitialspace": any(f"{separator} " in separator + line for line in lines),  # slow
        # With one type for all columns, pandas fills a single array, which spares a copy.
        "dtype": float if len(floats) == width else dict.fromkeys(range(width), "str") | floats,
    }
    cells = interruptibly(_read_cells, content, settings, min(body) - 1, options)
    sheet = sheet_of(cells, cells.index.to_numpy(), layout, mark)
    _refuse_swallowed_rows(cells[list(sheet.texts)], separator, width, len(numeric))
    return replace(sheet, notes=notes)


def _as_utf8(content: bytes | Path, encoding: str | None) -> tuple[bytes | Path, tuple[str, ...]]:
    """The content in a form that pandas reads rightly, and a note if its encoding is a guess."""
    start = _first_bytes(content)
    if not encoding and encoding_of(start).startswith("utf-8") and not _MISCOUNTED.search(start):
        return content, ()
    raw = content if isinstance(content, bytes) else content.read_bytes()
    content = _EMPTY_CORNER.sub('""', decode(raw, encoding)).encode(errors="replace")
    if encoding or (found := encoding_of(raw)).startswith("utf"):
        return content, ()
    return content, (f"Read the text as {found}. If names look wrong, see {option('encoding')}.",)


def _first_bytes(content: bytes | Path, header_row: int = 0) -> bytes:
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
        return stream.read(_SAMPLED_BYTES) + b"".join(islice(stream, _FEWEST_LINES + header_row))


def _require_a_name_each(header: list[str], line: str, body: Rows, lines: list[str]) -> None:
    """Where spaces separate the cells, one inside a name would shift the names."""
    # Where pandas or R has printed a table, the rows' names stand before the first heading.
    row = lines[min(body) - 1]
    is_shifted = header[0] and row[0].strip() and not line[: len(row.split()[0])].strip()
    if len(header) != max(map(len, body.values())) or is_shifted:
        raise GgmcatError(
            "The header does not have one name for each column. Put quotes around any name that "
            "has a space, or save the table as CSV."
        )


def _read_cells(
    content: bytes | Path, settings: dict[str, Any], above: int, options: Options
) -> pd.DataFrame:
    """The rows of data that are not empty, with their numbers in the file for an index."""
    skipped = [number - 1 for number in options.get("skip_rows", ()) if number > above]
    marks = [mark for mark in options.get("na", ()) if is_word(mark) and "=" not in mark]

    def read(**changes: object) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content) if isinstance(content, bytes) else content,
            compression=None,
            encoding="utf-8-sig",
            encoding_errors="replace",
            skiprows=[*range(above), *skipped] if skipped else above,
            skip_blank_lines=False,
            header=None,
            index_col=False,
            keep_default_na=False,
            na_values=[*MISSING, *marks],
            **(settings | changes | _EVERY_DIGIT),
        )

    try:
        try:
            cells = read()
        except ValueError:  # A column of numbers holds a word, so pandas must find each type.
            cells = read(dtype=None, low_memory=False)
    except pd.errors.ParserError as error:
        raise GgmcatError(
            "Check the separators and quotes of the row that pandas names, or leave it out with "
            f"{option('skip_rows')}: {str(error).strip()}"
        ) from None
    cells.index = row_numbers(above + len(cells) + len(skipped), options)[-len(cells) :]
    return cells.dropna(how="all") if cells[0].hasnans else cells


def _refuse_swallowed_rows(texts: pd.DataFrame, separator: str, width: int, numbers: int) -> None:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
    for _, column in texts.items():
        for text in [t for t in np.asarray(column).tolist() if type(t) is str and "\n" in t]:
            cells = [cell.strip() for cell in text.replace("\n", separator).split(separator)]
            if len(cells) >= width and 2 * sum(map(is_number, cells)) >= numbers:
                raise GgmcatError(
                    f'Row {(column == text).idxmax()} has a quote (") that the '
                    "row does not close, so the rows below would be read as one cell. Close it."
                )
