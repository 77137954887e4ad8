"""What is held fixed: groups, covariates and the previous row.

Each variable is regressed on these, and its residuals are analysed. If the regression has rank k,
the residuals of n Gaussian rows say exactly as much as n − k independent samples do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ggmcat.data.table.variables import Table
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted

PREVIOUS_ROW = "the previous row"
OWN_PREVIOUS = "each variable's previous value"

_MOST_GROUPS = 200  # in a column to adjust for, each of whose groups becomes a covariate
_FEWEST_PEOPLE = 12
_FEWEST_DATES = 12  # fewer are groups, such as the waves of a study
_ROWS_FOR_EACH_LAG = 3  # with fewer rows for each variable, the whole previous row costs too much


@dataclass(frozen=True)
class Design:
    groups: Ints
    """Each row's group, from 0. Without groups, all rows are in one."""
    covariates: Floats
    previous: Floats | None = None
    """In a time series, the row before each row."""
    is_own_past: bool = False
    """Whether each variable has only its own previous value held fixed, and not the whole row."""
    held_fixed: tuple[str, ...] = ()

    @cached_property
    def rank(self) -> int:
        """How many samples the regression spends."""
        leverages = self._fitted(np.ones(len(self.groups), bool), 0)[1]
        return round(leverages.sum())

    @property
    def has_people(self) -> bool:
        return are_people(self.groups)

    def of_rows(self, rows: Ints, groups: Ints | None = None) -> "Design":
        """The design of some of the rows, which may be put in new groups."""
        labels = self.groups[rows] if groups is None else groups
        return replace(
            self,
            groups=np.unique(labels, return_inverse=True)[1],
            covariates=self.covariates[rows],
            previous=None if self.previous is None else self.previous[rows],
        )

    def rescaled(self, scores: Callable[[Floats], Floats]) -> "Design":
        """With all on the same scale as variables that have become ranks or normal scores."""
        previous = None if self.previous is None else scores(self.previous)
        covariates = scores(self.covariates) if self.covariates.size else self.covariates
        return replace(self, covariates=covariates, previous=previous)

    def shared_basis(self) -> Floats:
        """The covariates of every variable, made orthonormal within the groups."""
        shared = replace(self, previous=None) if self.is_own_past else self
        return shared._fitted(np.ones(len(self.groups), bool), 0)[0]

    def residuals(self, values: Floats, evenly: bool = False) -> Floats:
        """What is left of each column, with NaN where it is missing.

        A row that the regression follows closely has small residuals; `evenly` makes up for that.
        """
        seen, left = ~np.isnan(values), np.full(values.shape, np.nan)
        alone = ~seen.all(axis=0) | self.is_own_past  # these need a regression of their own
        for columns in [*np.flatnonzero(alone)[:, None], np.flatnonzero(~alone)]:
            if not len(columns):
                continue
            rows = seen[:, columns[0]]
            basis, leverages = self._fitted(rows, columns[0])
            block = _centred(values[np.ix_(rows, columns)], self.groups[rows])
            block -= basis @ (basis.T @ block)
            if evenly or not seen.all():  # A cell that is fitted exactly says nothing.
                block[leverages > 1 - 1e-9] = np.nan
            if evenly:
                block /= np.sqrt(np.maximum(1 - leverages, 1e-9))[:, None]
            left[np.ix_(rows, columns)] = block
        return left

    def leaves_nothing(self, values: Floats) -> Bools:
        """Which columns the regression explains entirely."""
        left = np.fmax.reduce(np.abs(self.residuals(values)))
        return ~(left > 1e-9 * np.nanstd(values, axis=0))

    def _fitted(self, rows: Bools, column: int) -> tuple[Floats, Floats]:
        """An orthonormal basis of the covariates within the groups, and each row's leverage."""
        parts, groups = [self.covariates], self.groups[rows]
        if self.previous is not None:
            parts.append(self.previous[:, [column]] if self.is_own_past else self.previous)
        covariates = np.hstack(parts)[rows]
        spreads = covariates.std(axis=0)
        scaled = _centred(covariates[:, spreads > 0] / spreads[spreads > 0], groups)
        vectors, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
        basis = vectors[:, sizes > 1e-7 * np.sqrt(len(groups))]
        return basis, 1 / np.bincount(groups)[groups] + (basis**2).sum(axis=1)


def are_people(groups: Ints) -> bool:
    """Whether the groups are many or small, so that they are what was sampled, not their rows."""
    count = int(groups.max()) + 1
    return count >= _FEWEST_PEOPLE or count**2 > len(groups)


def with_design(table: Table) -> tuple[Table, Design | None]:
    """What the table is to be regressed on. A time series loses the first row of each group."""
    if not (table.adjust or table.within or table.is_series):
        return table, None
    groups = np.zeros(len(table.values), int)
    for name in table.within:
        groups = pd.factorize(groups * len(groups) + pd.factorize(table.beside[name])[0])[0]
    columns = [_covariates(name, table) for name in table.adjust]
    covariates = np.column_stack([np.empty((len(groups), 0)), *columns])
    design = Design(groups, covariates, held_fixed=(*table.within, *table.adjust))
    if not table.is_series:
        return table, design

    # A gap in the previous row is filled with the last value before it, or else with the mean.
    known = pd.DataFrame(table.values).groupby(groups).ffill().groupby(groups).shift()
    previous = known.fillna(known.mean()).fillna(0).to_numpy()
    later = np.flatnonzero(pd.Series(groups).duplicated())
    is_own_past = len(later) - groups.max() < _ROWS_FOR_EACH_LAG * len(table.names)
    held_fixed = (*design.held_fixed, OWN_PREVIOUS if is_own_past else PREVIOUS_ROW)
    design = Design(groups, covariates, previous, bool(is_own_past), held_fixed)
    return table.of_rows(later), design.of_rows(later)


def _covariates(name: str, table: Table) -> Floats:
    """Numbers as they are, many dates as numbers, and other text as 0 and 1 for each group."""
    cells = table.beside[name]
    if cells.dtype != object:
        return cells
    codes, groups = pd.factorize(cells)
    dates = pd.to_datetime(pd.Series(groups), format="ISO8601", errors="coerce", utc=True)
    if len(groups) >= _FEWEST_DATES and dates.notna().all():
        return (dates - dates.min()).dt.total_seconds().to_numpy()[codes]
    if len(groups) > _MOST_GROUPS:
        raise GgmcatError(
            f"{quoted(name)} has {len(groups):,} groups, and {option('adjust')} takes "
            f"{_MOST_GROUPS}. Add {option('within', [name])}, or write any dates as 2024-12-31."
        )
    return np.eye(len(groups))[codes, 1:]


def _centred(values: Floats, groups: Ints) -> Floats:
    """Each column less the mean of each row's group."""
    centred, sizes = np.empty(values.shape), np.maximum(np.bincount(groups), 1)
    for k, column in enumerate(values.T):
        centred[:, k] = column - (np.bincount(groups, column) / sizes)[groups]
    return centred
