"""A CSV, TSV, Excel or Parquet file as a sheet of cells, before any is taken for a variable."""

import glob
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ggmcat.io.files import PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from ggmcat.io.tables.layout import Layout, find_layout
from ggmcat.io.tables.numbers import MISSING, is_number, to_number
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, quoted

INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|row\.?names|\.\.\.1")
ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|index|row|obs|case|subject|patient|no\.?|#)|.*[a-z]I[Dd]")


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


def numbers_in(sheet: Sheet, position: int, name: str, *, strict: bool) -> Floats | None:
    """A column's values, or None if it is text. A word among numbers is an error."""
    cells = sheet.cells[position]
    if cells.dtype.kind in ("iufb" if strict else "iuf"):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    spread = cells.iloc[:: 1 + len(cells) // 1000].dropna()
    if not strict and {cell_value(cell, sheet.decimal) for cell in spread} == {None}:
        return None
    codes, distinct = pd.factorize(cells)
    parsed = [cell_value(cell, sheet.decimal) for cell in distinct] + [np.nan]  # code −1 is missing
    values = np.array(parsed, dtype=float)[codes]
    words = np.array([value is None for value in parsed])[codes]
    if not words.any():
        return values
    is_label = ID_NAME.fullmatch(name) or (position == 0 and INDEX_NAME.fullmatch(name))
    if not strict and (is_label or words.sum() > np.isfinite(values).sum()):
        return None
    row = cells.index[words.argmax()]
    raise GgmcatError(
        f"Row {row}, column {quoted(name) if name else position + 1} of {sheet.source} holds "
        f"{quoted(str(cells[row]))}, which is not a number. Correct it, or write NA if missing."
    )


def cell_value(cell: object, decimal: str) -> float | None:
    return to_number(cell, decimal) if isinstance(cell, str) else to_number(str(cell), ".")


def counts_rows(numbers: Floats) -> bool:
    """Whether these are 0, 1, 2, … or 1, 2, 3, …"""
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def require_distinct(names: Sequence[str], source: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise GgmcatError(f"The name {named(repeated)} is in {source} twice; names must differ.")


def require_finite(
    bad: Bools, values: Floats, names: Sequence[str], row_numbers: Ints | range, source: str
) -> None:
    if bad.any():
        i, j = np.argwhere(bad)[0]
        found = "is empty or NaN" if np.isnan(values[i, j]) else f"holds {values[i, j]}"
        raise GgmcatError(
            f"Row {row_numbers[i]}, column {quoted(names[j])} of {source} {found}; "
            "it must be a finite number."
        )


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
