"""A CSV, TSV, Excel or Parquet file as a sheet of cells, before any is taken for a variable."""

import glob
import io
import sys
import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from ggmcat.io.files import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from ggmcat.io.tables.layout import Layout, find_layout
from ggmcat.io.tables.numbers import MISSING, is_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted


@dataclass(frozen=True)
class Sheet:
    cells: pd.DataFrame
    """Its columns are numbered from 0, and its index holds the row numbers that the user sees."""
    header: list[str] | None
    source: str
    decimal: str = "."
    notes: tuple[str, ...] = ()
    numbered: bool = False
    """Whether the header is mostly numbers, and so might have been data."""


def read_sheet(path: str | PathLike[str]) -> Sheet:
    """The table in a file, by its extension; `-` is text on standard input."""
    if str(path) == "-":
        return parse_sheet(sys.stdin.buffer.read(), "standard input")
    file, source = Path(path), quoted(str(path), 200)
    try:
        with file.open("rb") as stream:
            if file.suffix.lower() in WORKBOOK_SUFFIXES:
                return _workbook(stream, source)
            if file.suffix.lower() in PARQUET_SUFFIXES:
                return _parquet(file, source)
            # pandas reads a path on several cores; a pipe can be read only once.
            return parse_sheet(file.absolute() if file.is_file() else stream.read(), source)
    except OSError as error:
        raise GgmcatError(f"Cannot read {source}: {error.strerror}. Check the path.") from None


def frame_sheet(frame: pd.DataFrame, source: str) -> Sheet:
    """A data frame as a sheet, with its rows counted from 1."""
    cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return Sheet(cells, [str(name) for name in frame.columns], source)


def parse_sheet(content: bytes | Path, source: str, notes: tuple[str, ...] = ()) -> Sheet:
    """The table in delimited UTF-8 text."""
    stream = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
    with io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as lines:
        layout = find_layout(lines, source)
    cells = _cells(content, layout, source)
    if layout.titles:
        notes += (f"Skipped {layout.titles} line(s) of text above the table.",)
    header = layout.header
    if header is not None:
        if "\ufffd" in "".join(header):
            notes += ("Some letters of the names are not UTF-8; save as CSV UTF-8 to keep them.",)
        header = header + [""] * (layout.width - len(header))
    numbered = header is not None and 2 * sum(map(is_number, header)) >= len(header)
    return Sheet(cells, header, source, layout.decimal, notes, numbered)


def _cells(content: bytes | Path, layout: Layout, source: str) -> pd.DataFrame:
    def read(**options: object) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(content) if isinstance(content, bytes) else content,
            compression=None,
            encoding="utf-8-sig",
            encoding_errors="replace",
            sep=r"\s+" if layout.separator == " " else layout.separator,
            skipinitialspace=layout.padded,
            skiprows=layout.start,
            skip_blank_lines=False,
            header=None,
            index_col=False,
            names=range(layout.width),
            keep_default_na=False,
            **options,
        )

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)  # it would drop cells
            cells = read(decimal=layout.decimal, na_values=[*MISSING, " "])
            if cells[0].hasnans and (empty := cells.isna().all(axis=1)).any():
                # A row of NA is missing data, but a row of nothing is only spacing.
                empty &= read(usecols=[0], dtype=str)[0].fillna("").str.strip() == ""
                cells = cells[~empty]
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("error: ")[2].strip().partition(". ")[0]
        raise GgmcatError(
            f"Cannot read {source}: {cause}. Check its separators and quotes."
        ) from None
    return cells.set_axis(cells.index + layout.start + 1)


def _workbook(stream: io.BufferedReader, source: str) -> Sheet:
    from python_calamine import CalamineError

    try:
        book = pd.read_excel(
            stream, sheet_name=None, engine="calamine", header=None, dtype=object, na_filter=False
        )
    except CalamineError as error:
        raise GgmcatError(f"Cannot read {source} as a workbook: {error}.") from None
    filled = [
        name for name, sheet in book.items() if any(map(is_number, map(str, sheet.values.flat)))
    ]
    if not filled:
        raise GgmcatError(f"{source} has no numbers. Give a workbook that holds a table.")
    notes = (f"Read the first of {len(filled)} sheets with numbers, {quoted(filled[0])}.",)
    text = book[filled[0]].to_csv(sep="\t", header=False, index=False)
    return parse_sheet(text.encode(), source, notes if len(filled) > 1 else ())


def _parquet(file: Path, source: str) -> Sheet:
    from ggmcat.io.duck import connect, plain_errors

    with plain_errors(), connect() as connection:
        table = connection.read_parquet(glob.escape(str(file.resolve())), hive_partitioning=False)
        return frame_sheet(table.df(), source)
