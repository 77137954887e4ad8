"""From a path, a data frame or an array to a table of numbers or a covariance matrix."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from typing import Any, TypeAlias, Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ggmcat.data.table.left_out import LeftOut, Record
from ggmcat.data.table.variables import Table, table_of
from ggmcat.io.files import in_file
from ggmcat.io.tables.file_options import FileOptions, Options, checked
from ggmcat.io.tables.sheets import Sheet
from ggmcat.io.tables.sources import frame_sheet, ranked, read_sheet
from ggmcat.io.tables.square import holds_matrix, matrix_of
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option, warn

DataLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | ArrayLike"

MAX_COLUMNS = 1000


class TableOptions(FileOptions, total=False):
    """The keywords that say how to read the data, beside those of `FileOptions`."""

    columns: Sequence[str] | None
    """The variables to use, as a list or as "a,b", with patterns such as "Q*". By default, every
    column of measurements."""
    where: Sequence[str] | Mapping[str, Any] | str | None
    """Conditions such as "site=north". A row must meet one of those for each column."""
    transpose: bool | None
    """Whether each variable is a row of the file, and each observation a column."""
    adjust: Sequence[str] | str | None
    """Columns to hold fixed: numbers by a straight line, and text by its groups."""
    within: Sequence[str] | str | None
    """A column whose groups are held fixed, such as sites, or people in repeated measures."""
    time: bool | None
    """Whether the rows are a time series, so that the previous row in each group is held fixed."""
    gaussian: bool | None
    """Make no allowance for heavy tails."""
    covariance: bool | None
    """Whether the data are a covariance or correlation matrix. By default they are a table, and
    square, symmetric numbers are an error."""
    samples: int | None
    """The number of rows behind a covariance matrix."""
    as_is: bool | None
    """Take every row for an observation and every number for a measurement, even if it looks like
    a total, an identifier or a code for a missing cell. Do not check that rows are independent."""


@dataclass(frozen=True)
class Covariance:
    matrix: Floats
    names: tuple[str, ...]
    rows: int
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...]


def checked_options(options: TableOptions) -> dict[str, Any]:
    """The options that were given, each in one form: a list, if it may hold several."""
    if unknown := sorted(options.keys() - TableOptions.__annotations__.keys()):
        raise TypeError(f"Unexpected keyword argument {named(unknown)}.")
    if not isinstance(options.get("time"), bool | np.bool_ | None):
        raise GgmcatError("`time` is True or False. Put the rows in the order of time first.")
    return checked(options)


def read_data(
    data: DataLike, order_suffices: bool = False, /, **options: Unpack[TableOptions]
) -> Table | Covariance:
    """The numbers in the data, which are a table unless `covariance` is true.

    If only the order of a column's values will matter, ordered categories are variables too.
    """
    given = checked_options(options)
    covariance, samples = options.get("covariance"), options.get("samples")
    as_matrix = option("covariance", True)
    if covariance and samples is None:
        raise GgmcatError(f"{as_matrix} needs {option('samples')}, the rows behind the matrix.")
    if samples is not None and not covariance:
        raise GgmcatError(f"{option('samples')} goes with {as_matrix}; a table's rows are counted.")
    for name in filter(given.get, ("where", "adjust", "within", "time") if covariance else ()):
        raise GgmcatError(f"{option(name)} needs the rows of a table, and not their matrix.")

    if order_suffices and isinstance(data, pd.DataFrame):
        data = ranked(data, given)
    is_file = isinstance(data, str | PathLike)
    # The checks pass over missing and infinite cells.
    with in_file(cast(str, data)) if is_file else nullcontext(), np.errstate(all="ignore"):
        sheet = read_sheet(cast(str, data), given) if is_file else frame_sheet(data, given)
        if covariance is None and holds_matrix(sheet):
            raise GgmcatError(
                "The numbers are square and symmetric, at least in part: is it a covariance matrix "
                f"or a table? Add {as_matrix} and {option('samples')} for a matrix, or "
                f"{option('covariance', False)} for a table."
            )
        is_array = not (is_file or sheet.layout.header)
        found = _covariance_of(sheet, given) if covariance else table_of(sheet, given, is_array)
    require_width(len(found.names))
    for item in found.left_out:
        if item.is_guess:
            warn(item.note)
    return found


def _covariance_of(sheet: Sheet, options: Options) -> Covariance:
    matrix, left_out = matrix_of(sheet, options, is_covariance=True), Record(sheet, options)
    left_out.add("column", options.get("exclude", ()))
    left_out.add("row", matrix.other_rows, "beside the matrix")
    left_out.add("column", matrix.other_columns, "beside the matrix")
    notes = (*sheet.notes, *(item.note for item in left_out if item.is_guess))
    return Covariance(matrix.values, matrix.names, options["samples"], notes, tuple(left_out))


def require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise GgmcatError(
            f"There are {columns:,} variables and the limit is {MAX_COLUMNS:,}; "
            f"choose some with {option('columns')}, or add {option('transpose', True)} if the "
            "variables are the rows."
        )
    if not columns:
        raise GgmcatError(f"No variable was chosen; name some with {option('columns')}.")
