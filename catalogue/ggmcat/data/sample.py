"""From a user's table or covariance matrix to the sample that `fit` and `posterior` work on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from ggmcat.data.reading import Covariance, DataLike, TableOptions, read_data, require_width
from ggmcat.data.recipe import Recipe
from ggmcat.data.variables import Table
from ggmcat.likelihood.covariance import SINGULAR, VARIANCES, checked_covariance, correlation
from ggmcat.runtime.arguments import require_choice, whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, named, option, quoted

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
    missing: str = "error",
    center: bool = True,
    standardize: bool = True,
    correlation: str = "pearson",
    **reading: Unpack[TableOptions],
) -> Sample:
    """The sample in a path, a data frame or an array."""
    recipe = Recipe(center, standardize, correlation)
    require_choice("missing", missing, ("error", "drop"))
    found = read_data(data, **reading)
    if isinstance(found, Covariance):
        return _from_matrix(found, recipe)
    notes = list(found.notes)
    return sample_of(_complete_rows(found, missing, notes), found.names, recipe, notes)


def sample_of(
    values: Floats, names: Sequence[str], recipe: Recipe, notes: Sequence[str] = ()
) -> Sample:
    """The sample of finite rows in which every column is a variable."""
    require_width(len(names))
    if len(values) <= recipe.center:
        raise GgmcatError(
            f"The table has {len(values)} row(s) of data; give at least {1 + recipe.center}."
        )
    if (constant := recipe.constant(values)).any():
        raise GgmcatError(
            f"No variance in {named(np.array(names)[constant].tolist())}: every value is "
            f"{'the same' if recipe.center else 'zero'}. Remove it, or use {option('columns')}."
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


def _from_matrix(given: Covariance, recipe: Recipe) -> Sample:
    rows = whole_number(given.rows, option("samples"), 1 + recipe.center, MAX_SAMPLES)
    if recipe.correlation != "pearson":
        raise GgmcatError(f"Ranks need the rows themselves; drop {option('correlation')}.")
    moments, effective = checked_covariance(given.matrix, definite=False), rows - recipe.center
    notes = [*given.notes, *_twins(moments, given.names, effective)]
    rank = np.sum(np.linalg.eigvalsh(correlation(moments)) > SINGULAR)
    if rank > effective:
        notes.append(
            f"The matrix has rank {rank}, which {rows} rows cannot give. If it was rounded, "
            "the result describes the rounded matrix and not the data."
        )
    return Sample(given.names, rows, effective, moments, None, recipe, tuple(notes))


def _complete_rows(table: Table, missing: str, notes: list[str]) -> Floats:
    absent = np.isnan(table.values)
    if not absent.any():
        return table.values
    incomplete = absent.any(axis=1)
    counts = zip(table.names, absent.sum(axis=0), strict=True)
    where = listed([f"{quoted(name)} ({count})" for name, count in counts if count])
    if missing == "error":
        first, drop = table.row_numbers[incomplete.argmax()], option("missing", "drop")
        raise GgmcatError(
            f"{absent.sum()} missing cell(s), in {where}, the first in row {first}. Fill them in, "
            f"or add {drop} to leave out {incomplete.sum()} of the {len(absent)} rows."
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
