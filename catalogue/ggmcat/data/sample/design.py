"""What is held fixed: groups, covariates and the previous row.

Each variable is regressed on these, and its residuals are analysed. If the regression has rank k,
the residuals of n Gaussian rows say exactly as much as n − k independent samples do.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ggmcat.data.table.variables import Table
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import listed, option, quoted

PREVIOUS_ROW = "the previous row"
OWN_PREVIOUS = "each variable's previous value"

_MOST_GROUPS = 200  # in a column to adjust for, each of whose groups becomes a covariate
_MOST_STEPS = 2000  # of conjugate gradients, which usually take about ten
_FEWEST_PEOPLE = 12
_FEWEST_DATES = 12  # fewer are groups, such as the waves of a study
_DATE_FORMS = ("ISO8601", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y")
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
    def basis(self) -> Floats:
        """The covariates that all variables share, made orthonormal within the groups."""
        covariates = self.covariates
        if self.previous is not None and not self.is_own_past:
            covariates = np.hstack([covariates, self.previous])
        spreads = covariates.std(axis=0)
        scaled = _centred(covariates[:, spreads > 0] / spreads[spreads > 0], self.groups)
        vectors, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
        return vectors[:, sizes > 1e-7 * np.sqrt(len(self.groups))]

    @property
    def rank(self) -> int:
        """How many samples the regression spends."""
        return int(self.groups.max()) + 1 + self.basis.shape[1] + self.is_own_past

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

    def residuals(self, values: Floats, evenly: bool = False) -> Floats:
        """What is left of each column, with NaN where it is missing.

        A row that the regression follows closely has small residuals; `evenly` makes up for that.
        """
        seen, taken = ~np.isnan(values), (self.basis**2).sum(axis=1, keepdims=True)
        left = self._least_squares(values, seen)
        if self.previous is not None and self.is_own_past:
            past = self._least_squares(self.previous, seen)
            sizes = np.linalg.norm(past, axis=0)
            past /= np.where(sizes > 1e-7 * self.previous.std(axis=0), sizes, np.inf)
            left -= past * (past * left).sum(axis=0)
            taken = taken + past**2
        if seen.all() and not evenly:
            return left
        # The share of each cell's variance that its residual keeps, which is 1 less its leverage.
        # With gaps, the covariates are taken to cost the same share as they do without.
        peers = np.column_stack([np.bincount(self.groups, column) for column in seen.T])
        by_groups = 1 - 1 / np.bincount(self.groups)[self.groups, None]
        kept = (1 - 1 / peers.clip(1))[self.groups] * (1 - taken / by_groups.clip(0.5))
        left[~seen | (kept < 1e-9)] = np.nan  # A cell that is fitted exactly says nothing.
        return left / np.sqrt(kept.clip(1e-9)) if evenly else left

    def leaves_nothing(self, values: Floats) -> Bools:
        """Which columns the regression explains entirely."""
        left = np.fmax.reduce(np.abs(self.residuals(values)))
        return ~(left > 1e-9 * np.nanstd(values, axis=0))

    def _least_squares(self, values: Floats, seen: Bools) -> Floats:
        """Each column's residuals on the groups and the `basis`, with 0 in the cells not `seen`.

        Each column with gaps has a regression of its own, and conjugate gradients solve all at
        once. The basis is orthonormal, so a whole column takes one step, and the others take few.
        """
        # A large mean leaves a rounding error, which centring once more removes.
        left = _centred(_centred(values, self.groups, seen), self.groups, seen)
        enough, last = 1e-24 * (left**2).sum(axis=0), np.full(values.shape[1], np.inf)
        direction = np.zeros((self.basis.shape[1], values.shape[1]))
        for _ in range(_MOST_STEPS):
            gradient = self.basis.T @ left
            squares = (gradient**2).sum(axis=0)
            if not (is_open := squares > enough).any():
                return left
            direction = gradient + direction * squares / last
            change = _centred(self.basis @ direction, self.groups, seen)
            left -= change * squares / np.where(is_open, (change**2).sum(axis=0), np.inf)
            last = np.where(is_open, squares, np.inf)
        raise GgmcatError(
            f"The regression on {listed(self.held_fixed)} did not converge, as some column has "
            "hardly more values than it needs. Hold less fixed, or leave the sparsest columns out."
        )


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


def times_in(cells: NDArray[Any]) -> Floats | None:
    """Seconds since the first date, with NaN for a gap; None unless the cells are many dates."""
    codes, labels = pd.factorize(cells)
    if cells.dtype != object or len(labels) < _FEWEST_DATES:
        return None
    texts, read = pd.Series(labels), partial(pd.to_datetime, utc=True, errors="coerce")
    forms = [form for form in _DATE_FORMS if read(texts[:1], format=form).notna().all()]
    readings = [dates for form in forms if (dates := read(texts, format=form)).notna().all()]
    if len(readings) != 1:  # with no day past the 12th, the day and the month are in doubt
        return None
    (dates,) = readings
    return np.where(codes < 0, np.nan, (dates - dates.min()).dt.total_seconds().to_numpy()[codes])


def _covariates(name: str, table: Table) -> Floats:
    """Numbers as they are, many dates as numbers, and other text as 0 and 1 for each group."""
    cells = table.beside[name]
    if cells.dtype != object:
        return cells
    if (times := times_in(cells)) is not None:
        return times
    codes, groups = pd.factorize(cells)
    if len(groups) > _MOST_GROUPS:
        raise GgmcatError(
            f"{quoted(name)} has {len(groups):,} groups, and {option('adjust')} takes "
            f"{_MOST_GROUPS}. Add {option('within', [name])}, or write any dates as 2024-12-31."
        )
    return np.eye(len(groups))[codes, 1:]


def _centred(values: Floats, groups: Ints, seen: Bools | bool = True) -> Floats:
    """Each column less the mean of each row's group, with 0 in the cells that are not `seen`."""
    seen = np.broadcast_to(seen, values.shape)
    centred = np.where(seen, values, 0.0)
    for column, is_seen in zip(centred.T, seen.T, strict=True):
        means = np.bincount(groups, column) / np.bincount(groups, is_seen).clip(1)
        column -= means[groups] * is_seen
    return centred
