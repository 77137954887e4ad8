"""From a path, a data frame or an array to a table of numbers or a covariance matrix."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ggmcat.data.variables import Table, default_names, positions_of, table_of
from ggmcat.io.tables.sheets import Sheet, frame_sheet, read_sheet
from ggmcat.io.tables.square import matrix_of
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, named, option

DataLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | ArrayLike"

MAX_COLUMNS = 1000


class TableOptions(TypedDict, total=False):
    """The keywords that say how to read the data."""

    columns: Sequence[str] | None
    """The variables to use, as a list or as "a,b". By default, every column of measurements."""
    covariance: bool | None
    """Whether the data are a covariance or correlation matrix. By default they are a table, and
    square, symmetric numbers are an error."""
    samples: int | None
    """The number of rows behind a covariance matrix."""


@dataclass(frozen=True)
class Covariance:
    matrix: Floats
    names: tuple[str, ...]
    rows: int
    notes: tuple[str, ...]


def read_data(data: DataLike, **options: Unpack[TableOptions]) -> Table | Covariance:
    """The numbers in the data, which are a table unless `covariance` is true."""
    if unknown := sorted(options.keys() - TableOptions.__annotations__.keys()):
        raise TypeError(f"Unexpected keyword argument {named(unknown)}.")
    columns, covariance = options.get("columns"), options.get("covariance")
    if columns is not None:
        columns = _split_names(columns) if isinstance(columns, str) else list(map(str, columns))
    samples, as_matrix = options.get("samples"), option("covariance", True)
    if covariance:
        if samples is None:
            raise GgmcatError(f"{as_matrix} needs {option('samples')}, the rows behind the matrix.")
        return _covariance(_sheet(data), columns, samples)
    if samples is not None:
        raise GgmcatError(f"{option('samples')} goes with {as_matrix}; a table's rows are counted.")
    sheet = _sheet(data)
    if covariance is None and _is_symmetric(sheet):
        raise GgmcatError(
            f"The numbers in {sheet.source} are square and symmetric: is it a covariance matrix "
            f"or a table? Add {as_matrix} and {option('samples')} for a matrix, or "
            f"{option('covariance', False)} for a table."
        )
    is_file = isinstance(data, str | PathLike)
    if columns is None and sheet.header is None and not is_file:  # an array has no row labels
        require_width(sheet.cells.shape[1])
        columns = default_names(sheet.cells.shape[1])
    table = table_of(sheet, columns)
    if sheet.header is None and is_file:
        note = f"Found no header, so the columns are named {listed(table.names, 3)}."
        return replace(table, notes=(*table.notes, note))
    return table


def _covariance(sheet: Sheet, columns: Sequence[str] | None, rows: int) -> Covariance:
    matrix = matrix_of(sheet)
    names = list(matrix.names or default_names(len(matrix.values)))
    chosen = list(range(len(names))) if columns is None else positions_of(columns, names)
    require_width(len(chosen))
    values = matrix.values[np.ix_(chosen, chosen)]
    return Covariance(values, tuple(names[position] for position in chosen), rows, sheet.notes)


def _split_names(text: str) -> list[str]:
    """The names in `a,b,"c, d"`."""
    (names,) = csv.reader([" ".join(text.splitlines())], skipinitialspace=True)
    return [name.strip() for name in names]


def _sheet(data: DataLike) -> Sheet:
    if isinstance(data, str | PathLike):
        return read_sheet(data)
    if isinstance(data, pd.DataFrame):
        return frame_sheet(data, "the data frame")
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):  # another library's data frame
        return _sheet(pd.DataFrame(data.to_numpy(), columns=list(data.columns)))
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise GgmcatError("The rows of the data must all have the same length.") from None
    if array.ndim != 2:
        raise GgmcatError(
            f"The data must have a row for each observation and a column for each variable, "
            f"not the shape {array.shape}."
        )
    return Sheet(frame_sheet(pd.DataFrame(array), "").cells, None, "the array")


def require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise GgmcatError(
            f"There are {columns:,} variables and the limit is {MAX_COLUMNS:,}; "
            f"choose some with {option('columns')}."
        )
    if not columns:
        raise GgmcatError(f"No variable was chosen; name some with {option('columns')}.")


def _is_symmetric(sheet: Sheet) -> bool:
    rows, columns = sheet.cells.shape
    # One missing cell of four is no sign of a blank triangle.
    if abs(rows - columns) > 2 or (rows < 3 and sheet.cells.isna().any(axis=None)):
        return False
    try:
        values = matrix_of(sheet).values
    except GgmcatError:
        return False
    rounding = 1e-6 * np.minimum(np.abs(values), np.ptp(values))
    return 1 < len(values) == rows and bool((np.abs(values - values.T) <= rounding).all())
