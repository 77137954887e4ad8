"""From a user's table or covariance matrix to the sample that `fit` and `posterior` work on."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ggmcat.data.recipe import Recipe, require_choice
from ggmcat.io.tables.sheets import Sheet, frame_sheet, read_sheet
from ggmcat.io.tables.variables import Table, default_names, matrix_of, positions_of, table_of
from ggmcat.likelihood.covariance import (
    SINGULAR,
    VARIANCES,
    checked_covariance,
    correlation,
)
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, named, quoted

DataLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | ArrayLike"

MAX_COLUMNS = 1000
MAX_SAMPLES = 10**12


@dataclass(frozen=True)
class Sample:
    names: tuple[str, ...]
    rows: int
    effective_samples: int
    """The number of distinct rows, less 1 if centred."""
    moments: Floats
    """The covariance in the data's units: XᵀX / rows, or the matrix that was given."""
    values: Floats | None
    """The rows as they were read; None if only a covariance matrix was given."""
    recipe: Recipe
    notes: tuple[str, ...]

    @property
    def scatter(self) -> Floats:
        """XᵀX in the data's units. A given matrix is taken for the unbiased estimate."""
        divisor = self.rows - self.recipe.center if self.values is None else self.rows
        return divisor * self.moments

    @property
    def standardized_scatter(self) -> Floats:
        """XᵀX once each column has sample variance 1."""
        return (self.rows - self.recipe.center) * correlation(self.moments)


def prepare_sample(
    data: DataLike,
    *,
    columns: Sequence[str] | None = None,
    missing: str = "error",
    covariance: bool | None = None,
    samples: int | None = None,
    center: bool = True,
    standardize: bool = True,
    correlation: str = "pearson",
) -> Sample:
    """Read and check a path, a data frame or an array.

    `covariance` says whether it is a covariance matrix, of `samples` rows, or a table. With None
    it is a table, unless it is square and symmetric, which is an error.
    """
    recipe = Recipe(center, standardize, correlation)
    require_choice("missing", missing, ("error", "drop"))
    if columns is not None:
        columns = split_names(columns) if isinstance(columns, str) else list(map(str, columns))
    if covariance:
        return _from_matrix(_sheet(data), columns, samples, recipe)
    if samples is not None:
        raise GgmcatError("--samples goes with --covariance; a table's rows are counted.")
    sheet = _sheet(data)
    if covariance is None and _is_symmetric(sheet):
        raise GgmcatError(
            f"The numbers in {sheet.source} are square and symmetric: is it a covariance matrix "
            "or a table? Add --covariance --samples N for a matrix, or --no-covariance for a table."
        )
    is_file = isinstance(data, str | PathLike)
    if columns is None and sheet.header is None and not is_file:  # an array has no row labels
        _require_width(sheet.cells.shape[1])
        columns = default_names(sheet.cells.shape[1])
    table = table_of(sheet, columns)
    notes = list(table.notes)
    if sheet.header is None and is_file:
        notes.append(f"Found no header, so the columns are named {listed(table.names, 3)}.")
    del sheet  # as large as the table
    values = _complete_rows(table, missing, notes)
    return sample_of(values, table.names, recipe, notes)


def sample_of(
    values: Floats, names: Sequence[str], recipe: Recipe, notes: Sequence[str] = ()
) -> Sample:
    """The sample of finite rows in which every column is a variable."""
    _require_width(len(names))
    if len(values) <= recipe.center:
        raise GgmcatError(
            f"The table has {len(values)} row(s) of data; give at least {1 + recipe.center}."
        )
    if (constant := recipe.constant(values)).any():
        raise GgmcatError(
            f"No variance in {named(np.array(names)[constant].tolist())}: every value is "
            f"{'the same' if recipe.center else 'zero'}. Remove it, or use --columns."
        )
    with np.errstate(all="ignore"):
        moments = recipe.moments(values)
    least, most = VARIANCES
    if (extreme := ~((least <= moments.diagonal()) & (moments.diagonal() <= most))).any():
        raise GgmcatError(
            f"The spread of {named(np.array(names)[extreme].tolist())} is beyond 1e±100; "
            "change the unit."
        )
    repeats = _repeated_rows(values)
    effective = len(values) - repeats - recipe.center
    notes = [*notes, *_twins(moments, names, effective)]
    if repeats:
        notes.append(f"{repeats} row(s) repeat another, and add nothing to the effective samples.")
    return Sample(tuple(names), len(values), effective, moments, values, recipe, tuple(notes))


def split_names(text: str) -> list[str]:
    """The names in `a,b,"c, d"`."""
    return [
        name.strip()
        for name in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    ]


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


def _from_matrix(
    sheet: Sheet, columns: Sequence[str] | None, samples: int | None, recipe: Recipe
) -> Sample:
    if samples is None:
        raise GgmcatError("--covariance needs --samples N, the number of rows behind the matrix.")
    samples = whole_number(samples, "--samples", 1 + recipe.center, MAX_SAMPLES)
    if recipe.correlation != "pearson":
        raise GgmcatError("Ranks need the rows themselves; drop --correlation or --covariance.")
    matrix = matrix_of(sheet)
    names = list(matrix.names or default_names(len(matrix.values)))
    chosen = list(range(len(names))) if columns is None else positions_of(columns, names)
    _require_width(len(chosen))
    names = [names[position] for position in chosen]
    moments = checked_covariance(matrix.values[np.ix_(chosen, chosen)], definite=False)
    effective = samples - recipe.center
    notes = [*sheet.notes, *_twins(moments, names, effective)]
    rank = np.sum(np.linalg.eigvalsh(correlation(moments)) > SINGULAR)
    if rank > effective:
        notes.append(
            f"The matrix has rank {rank}, which {samples} rows cannot give. If it was rounded, "
            "the result describes the rounded matrix and not the data."
        )
    return Sample(tuple(names), samples, effective, moments, None, recipe, tuple(notes))


def _require_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise GgmcatError(
            f"There are {columns:,} variables and the limit is {MAX_COLUMNS:,}; "
            "choose some with --columns."
        )
    if not columns:
        raise GgmcatError("No variable was chosen; name some with --columns.")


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


def _complete_rows(table: Table, missing: str, notes: list[str]) -> Floats:
    absent = np.isnan(table.values)
    if not absent.any():
        return table.values
    incomplete = absent.any(axis=1)
    counts = zip(table.names, absent.sum(axis=0), strict=True)
    where = listed([f"{quoted(name)} ({count})" for name, count in counts if count])
    if missing == "error":
        raise GgmcatError(
            f"{absent.sum()} missing cell(s), in {where}, the first in row "
            f"{table.row_numbers[incomplete.argmax()]}. Fill them in, or add --missing drop "
            f"to leave out {incomplete.sum()} of the {len(absent)} rows."
        )
    if incomplete.all():
        raise GgmcatError(f"Every row has a missing cell, in {where}; leave out some columns.")
    notes.append(f"Dropped {incomplete.sum()} of {len(absent)} rows for missing cells in {where}.")
    return table.values[~incomplete]


def _repeated_rows(values: Floats) -> int:
    # Equal rows have equal keys. Few others do, so few rows need comparing in full.
    keys = np.zeros(len(values))
    for weight, column in enumerate(values.T, 2):
        keys += math.log(weight + math.pi) * column
    ordered = np.sort(keys)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    return int(pd.DataFrame(values[pd.Series(keys).isin(shared)]).duplicated().sum())


def _twins(moments: Floats, names: Sequence[str], effective_samples: int) -> list[str]:
    """A note on columns that are the same but for their units."""
    pairs = np.argwhere(np.triu(1 - np.abs(correlation(moments)) <= SINGULAR, 1))
    if not len(pairs) or effective_samples < 2:  # one sample makes every pair proportional
        return []
    found = listed([f"{quoted(names[i])} and {quoted(names[j])}" for i, j in pairs], 5)
    return [f"Identical columns, up to units: {found}. No graph that joins such a pair has an MLE."]
