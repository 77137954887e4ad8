"""A file, a data frame or an array as a sheet."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import PathLike, interruptibly, is_packed, is_workbook, read_bytes, read_errors
from ggmcat.io.tables.cells import Rows, holds_frame, numbered, require_skipped_rows
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.header import SAMPLED_ROWS, find_layout
from ggmcat.io.tables.numbers import MISSING
from ggmcat.io.tables.sheets import Sheet, sheet_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted


def read_sheet(path: PathLike, options: Mapping[str, Any]) -> Sheet:
    """The table in a file; `-` is text on standard input."""
    file, is_input = Path(path), str(path) == "-"
    source = "standard input" if is_input else quoted(str(path))
    with read_errors(source):
        if is_workbook(file):
            from ggmcat.io.tables.workbooks import workbook_rows

            _refuse_options(options, source, "sep", "encoding")
            rows, notes = interruptibly(workbook_rows, file, options.get("sheet"))
            require_skipped_rows(options, len(rows), source)
            return replace(rows_sheet(numbered(rows, options), source, options), notes=notes)
        if holds_frame(file):
            from ggmcat.io.tables.frames import read_frame

            return frame_sheet(read_frame(file, source), options, source)
        _refuse_options(options, source, "sheet")
        is_plain = file.is_file() and not (is_input or is_packed(file))  # a pipe is read only once
        return delimited_sheet(file.absolute() if is_plain else read_bytes(path), source, options)


def rows_sheet(rows: Rows, source: str, options: Mapping[str, Any]) -> Sheet:
    """The table in rows that have been read already."""
    first_rows = dict(islice(rows.items(), SAMPLED_ROWS + options.get("header_row", 0)))
    layout = find_layout(first_rows, options, source)
    numbers = np.array(list(rows))[list(rows).index(min(layout.body)) :]
    width = max(layout.width, *(len(rows[number]) for number in numbers))
    cells = pd.DataFrame([rows[k] + [""] * (width - len(rows[k])) for k in numbers])
    header = layout.header and layout.header + [""] * (width - layout.width)
    sheet = sheet_of(cells, numbers, header, source, options.get("decimal"))
    return replace(sheet, layout=layout)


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
    sheet = sheet_of(cells, numbers, header, source, options.get("decimal"))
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


def _refuse_options(options: Mapping[str, Any], source: str, *keywords: str) -> None:
    for keyword in filter(options.__contains__, keywords):
        raise GgmcatError(f"{option(keyword)} does not apply to {source}; leave it out.")
