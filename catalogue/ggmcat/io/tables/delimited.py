"""Delimited text, such as CSV, as a sheet. Its first rows show the layout, and pandas reads it."""

import io
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import decode, encoding_of, interruptibly
from ggmcat.io.tables.cells import find_separator, require_skipped_rows, split_rows
from ggmcat.io.tables.columns import default_names, in_use
from ggmcat.io.tables.header import SAMPLED_ROWS, Layout, find_layout
from ggmcat.io.tables.numbers import MISSING, decimal_mark, is_number, is_word
from ggmcat.io.tables.sheets import Sheet, sheet_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

_SAMPLED_BYTES = 2**16
_FEWEST_LINES = 8  # sampled even if they are very long
_MOST_STRAY_CELLS = 200  # every row is given as many cells as the longest, which takes memory

# Before version 3.1, pandas by default reads only 17 digits of a number, leading zeros included.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EVERY_DIGIT = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def delimited_sheet(content: bytes | Path, source: str, options: Mapping[str, Any]) -> Sheet:
    """The table in some bytes, or in a file, which pandas can read on several cores."""
    header_row = options.get("header_row", 0)
    content, notes = _as_utf8(content, options.get("encoding"), source)
    start = io.StringIO(decode(_first_bytes(content, header_row), "utf-8", source), newline=None)
    lines = list(islice(start, SAMPLED_ROWS + header_row))
    separator = options.get("sep") or find_separator("".join(lines[max(header_row - 1, 0) :]))
    rows = split_rows("".join(lines), {**options, "sep": separator}, source)
    layout = find_layout(rows, options, source)
    _require_rectangle(layout, lines if separator == " " else None, source)

    body = list(layout.body.values())
    samples = {k: [row[k] for row in body if k < len(row)] for k in layout.numeric}
    numeric = {k for k, cells in samples.items() if any(map(is_number, cells))}
    with suppress(GgmcatError):  # the options may name rows, or be refused later
        used = in_use(layout.header or default_names(layout.width), options)
        samples = {k: samples[k] for k in used if k in samples}
    usual = "," if separator == ";" else "."
    mark = options.get("decimal") or decimal_mark(samples.values(), usual, source)
    # pandas reads a wide table faster with one type for all columns, and a long one more slowly.
    types = {k: float if k in numeric else "str" for k in range(layout.width)}
    settings = {
        "sep": r"\s+" if separator == " " else separator,
        "decimal": mark,
        "skipinitialspace": any(f"{separator} " in separator + line for line in lines),  # slow
        "dtype": float if len(body) < len(numeric) == layout.width else types,
    }
    cells = interruptibly(_read_cells, content, settings, layout, source, options)
    sheet = sheet_of(cells, cells.index.to_numpy(), layout.header, source, mark)
    _refuse_swallowed_rows(cells[list(sheet.texts)], separator, layout, source)
    return replace(sheet, layout=layout, notes=notes)


def _as_utf8(
    content: bytes | Path, encoding: str | None, source: str
) -> tuple[bytes | Path, tuple[str, ...]]:
    """The content in a form that pandas reads rightly, and a note if its encoding is a guess."""
    start = _first_bytes(content)
    has_lone_returns = re.search(rb"\r[^\n]", start)  # pandas miscounts rows that end so
    if not encoding and encoding_of(start).startswith("utf-8") and not has_lone_returns:
        return content, ()
    raw = content if isinstance(content, bytes) else content.read_bytes()
    content = re.sub("\r\n?", "\n", decode(raw, encoding, source)).encode()
    if encoding or (found := encoding_of(raw)).startswith("utf"):
        return content, ()
    return content, (f"Read the text as {found}. If names look wrong, see {option('encoding')}.",)


def _first_bytes(content: bytes | Path, header_row: int = 0) -> bytes:
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
        return stream.read(_SAMPLED_BYTES) + b"".join(islice(stream, _FEWEST_LINES + header_row))


def _require_rectangle(layout: Layout, spaced_lines: list[str] | None, source: str) -> None:
    widths = list(map(len, layout.body.values()))
    if max(widths) > 2 * median_low(widths) + _MOST_STRAY_CELLS:
        raise GgmcatError(
            f"A row near the top of {source} has {max(widths):,} cells, where most have "
            f"{median_low(widths):,}. Check its separators, or add {option('skip_rows')}."
        )
    if spaced_lines and layout.header:
        # Where pandas or R has printed a table, the rows' names stand before the first heading.
        header, row = spaced_lines[layout.header_row - 1], spaced_lines[min(layout.body) - 1]
        has_row_names = row[0].strip() and not header[: len(row.split()[0])].strip()
        is_shifted = has_row_names and layout.header[0]
        if layout.width > max(widths) or not all(layout.header[1:]) or is_shifted:
            raise GgmcatError(
                f"The header of {source} does not have one name for each column. Put quotes around "
                "any name that has a space, or save the table as CSV."
            )


def _read_cells(
    content: bytes | Path,
    settings: dict[str, Any],
    layout: Layout,
    source: str,
    options: Mapping[str, Any],
) -> pd.DataFrame:
    """The rows of data that are not empty, with their numbers in the file for an index."""
    above = min(layout.body) - 1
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
            names=range(layout.width),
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
            f"Cannot read {source}. Check the separators and quotes of the row that pandas names, "
            f"or leave it out with {option('skip_rows')}: {str(error).strip()}"
        ) from None
    numbers = np.arange(len(cells) + len(skipped)) + above + 1
    require_skipped_rows(options, above + len(numbers), source)
    cells.index = np.delete(numbers, np.array(skipped, int) - above)
    return cells.dropna(how="all") if cells[0].hasnans else cells


def _refuse_swallowed_rows(
    texts: pd.DataFrame, separator: str, layout: Layout, source: str
) -> None:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
    for _, column in texts.items():
        for text in [t for t in np.asarray(column).tolist() if type(t) is str and "\n" in t]:
            cells = [cell.strip() for cell in text.replace("\n", separator).split(separator)]
            if len(cells) >= layout.width and 2 * sum(map(is_number, cells)) >= len(layout.numeric):
                raise GgmcatError(
                    f'Row {(column == text).idxmax()} of {source} has a quote (") that the row '
                    "does not close, so the rows below would be read as one cell. Close it."
                )
