"""A file, a data frame or an array as a sheet."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ggmcat.io.files import PathLike, interruptibly, opened
from ggmcat.io.tables.cells import Rows, numbered
from ggmcat.io.tables.delimited import delimited_sheet
from ggmcat.io.tables.file_options import Options
from ggmcat.io.tables.header import SAMPLED_ROWS, Layout, find_layout
from ggmcat.io.tables.numbers import MISSING
from ggmcat.io.tables.sheets import Sheet, row_numbers, sheet_of
from ggmcat.io.tables.typed import is_workbook, read_frame, read_workbook
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option


def read_sheet(source: PathLike, options: Options) -> Sheet:
    """The table in a file; `-` is text on standard input."""
    if is_workbook(path := Path(source)):
        _refuse_options(options, "a workbook", "sep", "encoding")
        rows, notes = interruptibly(read_workbook, path, options.get("sheet"))
        row_numbers(len(rows), options)  # which refuses to skip a row that is not there
        return replace(rows_sheet(numbered(rows, options), options), notes=notes)
    if (frame := read_frame(path)) is not None:
        return frame_sheet(frame, options)
    _refuse_options(options, "text", "sheet")
    if path.is_file() and str(source) != "-" and path.suffix.lower() != ".gz":
        return delimited_sheet(path.absolute(), options)
    with opened(source) as stream:  # a pipe can be read only once
        return delimited_sheet(stream.read(), options)


def rows_sheet(rows: Rows, options: Options) -> Sheet:
    """The table in rows that have been read already."""
    first_rows = dict(islice(rows.items(), SAMPLED_ROWS + options.get("header_row", 0)))
    layout, body, _ = find_layout(first_rows, options)
    numbers = list(rows)[list(rows).index(min(body)) :]
    width = max(len(layout.header or ()), *(len(rows[number]) for number in numbers))
    cells = pd.DataFrame([rows[k] + [""] * (width - len(rows[k])) for k in numbers])
    return sheet_of(cells, np.array(numbers), layout, options.get("decimal"))


def frame_sheet(data: Any, options: Options) -> Sheet:
    """A data frame of any library, or an array, with its rows counted from 1."""
    _refuse_options(options, "a data frame or an array", "sep", "encoding", "sheet", "header_row")
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):
        layout = Layout([str(name) for name in data.columns])
        cells = data.copy() if isinstance(data, pd.DataFrame) else np.asarray(data.to_numpy())
    else:
        layout, cells = Layout(), _array(data)
    numbers = row_numbers(len(cells), options)
    cells = cells.take(numbers - 1, axis=0) if len(numbers) < len(cells) else cells
    sheet = sheet_of(cells, numbers, layout, options.get("decimal"))
    if isinstance(cells, pd.DataFrame) and cells.index.dtype.kind == "O":
        return replace(sheet, index=np.array(list(map(str, cells.index.tolist())), dtype=object))
    return sheet


def ranked(frame: pd.DataFrame, options: Options) -> pd.DataFrame:
    """The data with 1, 2, … in place of ordered categories that are not numbers already."""
    frame = frame.copy(deep=False)
    for k, kind in enumerate(frame.dtypes):
        if getattr(kind, "ordered", False) and kind.categories.dtype.kind not in "iuf":
            cells = frame.iloc[:, k]
            is_seen = cells.notna() & ~cells.isin([*MISSING, *options.get("na", ())])
            frame.isetitem(k, (cells.cat.codes + 1.0).where(is_seen))
    return frame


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


def _refuse_options(options: Options, kind: str, *keywords: str) -> None:
    for keyword in filter(options.__contains__, keywords):
        raise GgmcatError(f"{option(keyword)} does not apply to {kind}; leave it out.")
