"""A file, a data frame or an array as a sheet."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import (
    PARQUET_SUFFIXES,
    PathLike,
    interruptibly,
    is_packed,
    is_workbook,
    read_bytes,
    read_errors,
)
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.layout import SAMPLED_ROWS, find_layout
from ggmcat.io.tables.numbers import MISSING, spelled
from ggmcat.io.tables.sheets import Sheet, laid_out, require_skipped_rows, sheet_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted


def read_sheet(path: PathLike, options: Mapping[str, Any]) -> Sheet:
    """The table in a file; `-` is text on standard input."""
    file, is_input = Path(path), str(path) == "-"
    source = "standard input" if is_input else quoted(str(path), 200)
    with read_errors(source):
        if is_workbook(file):
            return _workbook_sheet(file, source, options)
        if file.suffix.lower() in PARQUET_SUFFIXES:
            from ggmcat.io.tables.parquet import parquet_frame

            return frame_sheet(parquet_frame(file), options, source)
        _refuse_options(options, source, "sheet")
        is_plain = file.is_file() and not (is_input or is_packed(file))  # a pipe is read only once
        return delimited_sheet(file.absolute() if is_plain else read_bytes(path), source, options)


def frame_sheet(data: Any, options: Mapping[str, Any], source: str = "the data frame") -> Sheet:
    """A data frame of any library, or an array, with its rows counted from 1."""
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):
        header = [str(name) for name in data.columns]
        cells = data.copy() if isinstance(data, pd.DataFrame) else np.asarray(data.to_numpy())
    else:
        header, cells, source = None, _array(data), "the array"
    _refuse_options(options, source, "sep", "encoding", "sheet", "header_row")
    require_skipped_rows(options, len(cells), source)
    numbers = np.arange(1, len(cells) + 1)
    if "skip_rows" in options:
        kept = ~np.isin(numbers, options["skip_rows"])
        cells, numbers = cells[kept], numbers[kept]
    sheet = sheet_of(cells, numbers, header, source, options)
    if isinstance(cells, pd.DataFrame) and cells.index.dtype.kind == "O":
        return replace(sheet, index=np.array(list(map(str, cells.index.tolist())), dtype=object))
    return sheet


def ranked(data: Any, options: Mapping[str, Any]) -> Any:
    """The data with 1, 2, … in place of ordered categories that are not numbers already."""
    if not isinstance(data, pd.DataFrame):
        return data
    data = data.copy(deep=False)
    for k, kind in enumerate(data.dtypes):
        if getattr(kind, "ordered", False) and kind.categories.dtype.kind not in "iuf":
            cells = data.iloc[:, k]
            is_seen = cells.notna() & ~cells.isin([*MISSING, *options.get("na", ())])
            data.isetitem(k, (cells.cat.codes + 1.0).where(is_seen))
    return data


def _array(data: Any) -> Any:
    try:
        array = data.copy() if np.ma.isMaskedArray(data) else np.asarray(data)
    except ValueError:
        raise GgmcatError("The rows of the data must all have the same length.") from None
    if array.ndim != 2:
        raise GgmcatError(
            "The data must have a row for each observation and a column for each variable, "
            f"not the shape {array.shape}."
        )
    return array


def _workbook_sheet(file: Path, source: str, options: Mapping[str, Any]) -> Sheet:
    from ggmcat.io.tables.workbooks import workbook_rows

    _refuse_options(options, source, "sep", "encoding")
    rows, notes = interruptibly(workbook_rows, file, options.get("sheet"))
    first_rows = rows[: SAMPLED_ROWS + options.get("header_row", 0)]
    layout = find_layout([list(map(spelled, row)) for row in first_rows], options, source)
    require_skipped_rows(options, len(rows), source)
    skipped = set(options.get("skip_rows", ()))
    numbers = [
        number
        for number, row in enumerate(rows, 1)
        if number >= layout.start and number not in skipped and not _is_blank(row)
    ]
    cells = pd.DataFrame([rows[number - 1] for number in numbers])
    return laid_out(
        sheet_of(cells, np.array(numbers), layout.header, source, options), layout, notes
    )


def _is_blank(row: list[Any]) -> bool:
    return row.count("") == len(row) or not any(str(cell).strip() for cell in row)


def _refuse_options(options: Mapping[str, Any], source: str, *keywords: str) -> None:
    for keyword in filter(options.__contains__, keywords):
        raise GgmcatError(f"{option(keyword)} does not apply to {source}; leave it out.")
