"""From a path, a data frame or an array to a table of numbers or a covariance matrix."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ggmcat.data.given_matrix import Covariance, covariance_of, holds_matrix
from ggmcat.data.variables import Table, table_of
from ggmcat.io.tables.file_options import FileOptions, checked, names_in
from ggmcat.io.tables.sources import frame_sheet, ranked, read_sheet
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import named, option

DataLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | ArrayLike"

MAX_COLUMNS = 1000


class TableOptions(FileOptions, total=False):
    """The keywords that say how to read the data, beside those of `FileOptions`."""

    columns: Sequence[str] | None
    """The variables to use, as a list or as "a,b". By default, every column of measurements."""
    covariance: bool | None
    """Whether the data are a covariance or correlation matrix. By default they are a table, and
    square, symmetric numbers are an error."""
    samples: int | None
    """The number of rows behind a covariance matrix."""
    as_is: bool | None
    """Take every row for an observation and every number for a measurement, even if it looks like
    a total or a code for a missing cell."""


def checked_options(options: TableOptions) -> dict[str, Any]:
    """The options that were given, each in one form: a list, if it may hold several."""
    if unknown := sorted(options.keys() - TableOptions.__annotations__.keys()):
        raise TypeError(f"Unexpected keyword argument {named(unknown)}.")
    given = {name: value for name, value in options.items() if value is not None}
    if (columns := options.get("columns")) is not None:
        given["columns"] = names_in(columns)
    return given | checked(options)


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

    if isinstance(data, str | PathLike):
        sheet, has_labels = read_sheet(data, given), True
    else:
        sheet = frame_sheet(ranked(data, given) if order_suffices else data, given)
        has_labels = sheet.header is not None
    found: Table | Covariance
    with np.errstate(all="ignore"):  # the checks pass over missing and infinite cells
        if samples is not None:
            found = covariance_of(sheet, samples, given)
        elif covariance is None and holds_matrix(sheet):
            raise GgmcatError(
                f"The numbers in {sheet.source} are square and symmetric, at least in part: is it "
                f"a covariance matrix or a table? Add {as_matrix} and {option('samples')} for a "
                f"matrix, or {option('covariance', False)} for a table."
            )
        else:
            found = table_of(sheet, given, has_labels)
    require_width(len(found.names))
    return found


def require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise GgmcatError(
            f"There are {columns:,} variables and the limit is {MAX_COLUMNS:,}; "
            f"choose some with {option('columns')}."
        )
    if not columns:
        raise GgmcatError(f"No variable was chosen; name some with {option('columns')}.")
