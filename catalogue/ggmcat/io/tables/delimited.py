"""Delimited text, such as CSV, as a sheet."""

import csv
import io
import re
import statistics
import warnings
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import decode, encoding_of, interruptibly
from ggmcat.io.tables.dialect import find_separator
from ggmcat.io.tables.layout import SAMPLED_ROWS, Layout, Row, find_layout
from ggmcat.io.tables.numbers import MISSING, OTHER_MARK, decimal_mark, is_number, is_word
from ggmcat.io.tables.sheets import (
    Sheet,
    default_names,
    is_used,
    laid_out,
    require_skipped_rows,
    sheet_of,
)
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

_SAMPLED_BYTES, _FEWEST_LINES = 2**16, 8
_TYPICAL_LINES = 9  # a median over so many lines passes over a few footnotes
_MOST_FOOTNOTE_CELLS = 20
_MOST_STRAY_CELLS = 200  # every row is given as many cells as the longest

# Before version 3.1, pandas by default reads only 17 digits of a number, leading zeros included.
_IS_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EVERY_DIGIT = {"float_precision": "round_trip"} if _IS_OLD_PANDAS else {}


def delimited_sheet(content: bytes | Path, source: str, options: Mapping[str, Any]) -> Sheet:
    """The table in some bytes, or in a file, which pandas can read on several cores."""
    header_row = options.get("header_row", 0)
    content, notes = _as_utf8(content, options.get("encoding"), source)
    start = _first_bytes(content, header_row)
    text = io.StringIO(decode(start, "utf-8", source), newline=None)
    lines = list(islice(text, SAMPLED_ROWS + header_row))
    separator = options.get("sep") or find_separator(_table_lines(lines[max(header_row - 1, 0) :]))
    layout = find_layout(_rows(lines, separator, source), options, source)

    usual_width = statistics.median(map(len, layout.body))
    if max(map(len, layout.body)) > 2 * usual_width + _MOST_STRAY_CELLS:
        raise GgmcatError(
            f"A row near the top of {source} has {layout.width:,} cells, where most have "
            f"{usual_width:,.0f}. Check its separators, or leave it out with {option('skip_rows')}."
        )

    names = layout.header or default_names(layout.width)
    used = [column for column in layout.numeric if is_used(names[column], options)]
    samples = [[row[column] for row in layout.body if column < len(row)] for column in used]
    padded = any(f"{separator} " in separator + line for line in lines)

    def read(decimal: str) -> tuple[pd.DataFrame, Sheet]:
        settings = {**options, "decimal": decimal}
        cells = _cells(content, separator, padded, layout, source, settings)
        header = layout.header and layout.header + [""] * (cells.shape[1] - layout.width)
        return cells, sheet_of(cells, cells.index.to_numpy(), header, source, settings)

    usual = "," if separator == ";" else "."
    cells, sheet = read(mark := options.get("decimal") or decimal_mark(samples, usual, source))
    if "decimal" not in options and not re.search("[.,]", "".join(chain(*samples))):
        # The first rows held only whole numbers, so they showed no mark.
        later = (pd.unique(sheet.texts[column]) for column in used if column in sheet.texts)
        if decimal_mark(later, usual, source) != mark:
            cells, sheet = read(OTHER_MARK[mark])
    for column in sheet.texts:
        _refuse_swallowed_rows(cells[column], separator, layout, source)
    if separator == " " and layout.header and layout.width > max(map(len, layout.body)):
        raise GgmcatError(
            f"The header of {source} has more names than its rows have cells. If a name has a "
            "space, put it in quotes, or separate the cells with commas or tabs."
        )
    return laid_out(sheet, layout, notes)


def _as_utf8(
    content: bytes | Path, encoding: str | None, source: str
) -> tuple[bytes | Path, tuple[str, ...]]:
    """The content in a form that pandas reads rightly, and a note if its encoding is a guess."""
    start = _first_bytes(content)
    # pandas miscounts rows that end in a lone carriage return.
    if (
        not encoding
        and encoding_of(start).startswith("utf-8")
        and not re.search(rb"\r[^\n]", start)
    ):
        return content, ()
    raw = content if isinstance(content, bytes) else content.read_bytes()
    content = re.sub("\r\n?", "\n", decode(raw, encoding, source)).encode()
    if encoding or (found := encoding_of(raw)).startswith("utf"):
        return content, ()
    return content, (f"Read the text as {found}. If names look wrong, see {option('encoding')}.",)


def _first_bytes(content: bytes | Path, header_row: int = 0) -> bytes:
    with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as stream:
        return stream.read(_SAMPLED_BYTES) + b"".join(islice(stream, _FEWEST_LINES + header_row))


def _table_lines(lines: list[str]) -> list[str]:
    """The lines less a long title, which has far fewer numbers than the last lines have."""

    def numbers(line: str) -> int:
        return len(re.findall("[0-9]+", line[:1000]))

    last_lines = [line for line in lines if line.strip()][-_TYPICAL_LINES:]
    usual = statistics.median(map(numbers, last_lines or [""]))
    first = next((k for k, line in enumerate(lines) if 2 * numbers(line) >= usual), 0)
    return lines[max(first - 1, 0) :]


def _rows(lines: list[str], separator: str, source: str) -> list[Row]:
    spaced = [line.replace("\t", " ").strip() + "\n" for line in lines] if separator == " " else []
    try:
        rows = list(csv.reader(spaced or lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise GgmcatError(f"Cannot read {source}: {error}. Check its quotes.") from None
    if spaced and len(rows) == len(lines):
        # The header is one of the two lines above the first with the usual count of numbers.
        numbers = [sum(map(is_number, row)) for row in rows[:50]]
        usual = statistics.median(numbers or [0])
        first = next((k for k, count in enumerate(numbers) if count >= usual), 0)
        for k in range(max(first - 2, 0), first):
            rows[k] = _aligned_names(lines[k], lines[first : first + 5]) or rows[k]
    return rows


def _aligned_names(line: str, below: list[str]) -> Row | None:
    """Names with spaces in them, where each ends with its column, as pandas and R print them."""
    indent, words = len(line) - len(line.lstrip()), _word_ends(line)
    rows = [[end for end in _word_ends(text) if end > indent] for text in below]
    cuts = rows[0]
    is_aligned = all(row == cuts for row in rows) and set(cuts) <= set(words)
    if not is_aligned or cuts[-1:] != words[-1:] or '"' in line or line.startswith("#"):
        return None
    labels = len(below[0].split()) - len(cuts)
    return [""] * labels + [line[start:end].strip() for start, end in pairwise([0, *cuts])]


def _word_ends(line: str) -> list[int]:
    return [word.end() for word in re.finditer(r"\S+", line)]


def _cells(
    content: bytes | Path,
    separator: str,
    padded: bool,
    layout: Layout,
    source: str,
    options: Mapping[str, Any],
) -> pd.DataFrame:
    """The rows of data, with their numbers in the file for an index."""
    skipped = [number - 1 for number in options.get("skip_rows", ()) if number >= layout.start]
    # Codes that are numbers are found later, by value, however they are spelled.
    missing = [*MISSING, " ", *filter(is_word, options.get("na", ()))]

    def read(**settings: object) -> pd.DataFrame:
        return interruptibly(
            pd.read_csv,
            io.BytesIO(content) if isinstance(content, bytes) else content,
            compression=None,
            encoding="utf-8-sig",
            encoding_errors="replace",
            sep=r"\s+" if separator == " " else separator,
            skipinitialspace=padded,  # it slows the reading by half
            skiprows=[*range(layout.start - 1), *skipped] if skipped else layout.start - 1,
            skip_blank_lines=False,
            header=None,
            index_col=False,
            names=range(layout.width),
            keep_default_na=False,
            **settings,
        )

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop cells
            cells = read(decimal=options["decimal"], na_values=missing, **_EVERY_DIGIT)
            numbers = np.arange(len(cells) + len(skipped)) + layout.start
            require_skipped_rows(options, layout.start - 1 + len(numbers), source)
            cells.index = np.delete(numbers, np.array(skipped, int) + 1 - layout.start)
            if cells[0].hasnans and (empty := cells.isna().all(axis=1)).any():
                # A row of NA is missing data, but a row of nothing is only spacing.
                first = read(usecols=[0], dtype=str)[0].fillna("").str.strip().to_numpy()
                cells = cells[~(empty & (first == ""))]
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("error: ")[2].strip().partition(". ")[0]
        wider = re.fullmatch(r"Expected \d+ fields in line \d+, saw (\d+)", cause)
        widest = 2 * max(map(len, layout.body)) + _MOST_FOOTNOTE_CELLS
        if wider and layout.width < int(wider[1]) < widest:
            # It may be a footnote with commas, which is judged like any other row.
            layout = replace(layout, width=int(wider[1]))
            return _cells(content, separator, padded, layout, source, options)
        if unclosed := re.fullmatch(r"EOF inside string starting at row (\d+)", cause):
            raise _lone_quote(int(unclosed[1]) + 1, source) from None
        raise GgmcatError(
            f"Cannot read {source}: {cause}. Check that row's separators and quotes, or leave it "
            f"out with {option('skip_rows')}."
        ) from None
    return cells


def _refuse_swallowed_rows(column: pd.Series, separator: str, layout: Layout, source: str) -> None:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
    broken = [text for text in np.asarray(column).tolist() if type(text) is str and "\n" in text]
    for text in broken:
        cells = [cell.strip() for cell in text.replace("\n", separator).split(separator)]
        is_as_wide = len(cells) >= min(map(len, layout.body[:5]))
        if is_as_wide and 2 * sum(map(is_number, cells)) >= len(layout.numeric):
            raise _lone_quote((column == text).idxmax(), source)


def _lone_quote(row: int, source: str) -> GgmcatError:
    return GgmcatError(
        f'Row {row} of {source} has a quote (") that the row does not close, so the rows below '
        "would be read as one cell. Remove it, or close it."
    )
