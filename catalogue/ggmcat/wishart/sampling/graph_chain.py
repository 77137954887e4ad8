"""A Markov chain on a graph G and its precision matrix K, given data.

A sweep visits each vertex, and redraws first its neighbours and then its column of K. Beside K the
chain keeps a draw from the prior on the current graph, from which `prior_ratio` corrects the odds
of an edge. Strongly correlated variables also get the moves of `shifts` and `jumps`, and missing
cells those of `imputation`. Work is counted in steps that each take about a nanosecond.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.closed_forms import approximate_ratio
from ggmcat.wishart.sampling.gibbs import list_neighbours, redraw_column, symmetric_inverse
from ggmcat.wishart.sampling.imputation import Incomplete, impute
from ggmcat.wishart.sampling.jumps import Peaks
from ggmcat.wishart.sampling.neighbours import redraw_neighbours
from ggmcat.wishart.sampling.prior_ratio import quadrature
from ggmcat.wishart.sampling.regression import Regression
from ggmcat.wishart.sampling.shifts import ShiftRound, shift_edges

SMALLEST_DELTA = 1.0
"""Below this the prior's draws are so nearly singular that they lose all their digits."""

_SMALLEST_CHI_SQUARE = 1e-6
_SWEEPS_A_REFRESH = 4  # of a column of the prior's draw whose neighbours have not changed
_CALL_WORK = 4e4  # of one call to a kernel from Python

# Shifts pay where some variable is nearly determined by the others, and rows are plentiful. They
# need a matrix of p⁴/4 entries, whose condition number is the square of the scale's.
_SHIFT_INFLATION, _SHIFT_ROWS_A_VARIABLE, _SHIFT_ORDER, _SHIFT_CONDITION = 50, 4, 50, 1e7


@dataclass(frozen=True)
class PosteriorLaw:
    """The posterior: K is G-Wishart(`delta`, I) before the data, and (`shape`, `scale`) after."""

    delta: float
    shape: float
    scale: Floats
    """With missing cells it is an estimate, from which the chains start."""
    prior_odds: Floats
    """[k]: the prior odds of an edge when the graph has k others."""
    incomplete: Incomplete | None = None

    @cached_property
    def prior_tables(self) -> tuple[Floats, Floats, Floats]:
        order = len(self.scale)
        ratios = np.array([approximate_ratio(self.delta, common) for common in range(order)])
        return self.prior_odds, ratios, quadrature(self.delta, order)

    @cached_property
    def uses_shifts(self) -> bool:
        order, correlations = len(self.scale), correlation(self.scale)
        return bool(
            order <= _SHIFT_ORDER
            and self.shape - self.delta >= _SHIFT_ROWS_A_VARIABLE * order
            and np.linalg.inv(correlations).diagonal().max() >= _SHIFT_INFLATION
            and np.linalg.cond(correlations) <= _SHIFT_CONDITION
        )

    @cached_property
    def cycle(self) -> int:
        """How many sweeps lie between two rounds of imputation or of shifts."""
        order = len(self.scale)
        if self.uses_shifts:
            return max(order, order**3 // 500)  # which take about as long as the shifts
        if self.incomplete is None:
            return 1 << 40
        return min(8, math.ceil(self.imputation_work / (order * (1000 + order**2))))

    @property
    def imputation_work(self) -> float:
        cells = self.incomplete.cells if self.incomplete else 0
        return _CALL_WORK + cells * (2 * len(self.scale) + 30)


class Stretch(NamedTuple):
    """What a chain saw in one call."""

    tallies: Floats
    """[kind, pair]: see `neighbours`. A sweep visits each pair twice."""
    draws: Floats
    """[draw, pair]: the partial correlations, which are 0 off the graph."""
    work: float


class GraphChain:
    """It starts from random disjoint cliques of up to `clique` vertices; 1 is the empty graph."""

    def __init__(self, target: PosteriorLaw, clique: int, rng: Generator) -> None:
        order = len(target.scale)
        groups = rng.permutation(order) % math.ceil(order / clique)
        together = groups[:, None] == groups
        self.rng, self.columns = rng, 0
        self.adjacency = (together & ~np.eye(order, dtype=bool)).astype(np.uint8)
        self.covariance = target.scale * together / target.shape
        self.precision = symmetric_inverse(self.covariance) * together
        self.prior_draw = np.eye(order)
        table = target.incomplete
        self.scale = np.eye(order) + table.scatter if table else target.scale.copy()
        self.cells, self.mean = np.zeros(table.cells if table else 0), np.zeros(order)

    @property
    def inflation(self) -> float:
        """The largest variance inflation 1/(1 − R²). Column updates relax in so many sweeps."""
        return float(np.max(self.precision.diagonal() * self.covariance.diagonal()))

    def advance(
        self, target: PosteriorLaw, columns: int, thin: int, peaks: Peaks | None
    ) -> Stretch:
        """Go on until `columns` have been updated in all, and keep every `thin`th sweep's draw.

        Each round of shifts ends with jumps between the `peaks`, if any are known.
        """
        order, rng, done = len(self.scale), self.rng, 0.0
        period, first = order * target.cycle, self.columns // (order * thin)
        draws: Any = np.empty((columns // (order * thin) - first, math.comb(order, 2)), np.float32)
        tallies, identity = np.zeros((order, order, 5)), np.eye(order)
        lists, work = np.zeros((3, order**2), np.int64), np.zeros((5, order + 4, order))
        regression = Regression.empty(order) if target.uses_shifts else None
        while self.columns < columns:
            if self.columns % period == 0:
                done += self._impute(target)
            count = min(columns - self.columns, period - self.columns % period)
            chi2 = rng.chisquare((target.shape, target.delta), (count, 2))
            shifts = regression and ShiftRound.of(target.shape, self.scale, peaks, regression, rng)
            is_due = (self.columns + count) % period == 0
            done += _CALL_WORK + _update_columns(
                self.adjacency, self.precision, self.covariance, self.scale, self.prior_draw,
                identity, *target.prior_tables, np.maximum(chi2, _SMALLEST_CHI_SQUARE), rng,
                self.columns, tallies, draws, first, thin, shifts, is_due, lists, work,
            )  # fmt: skip
            if shifts and is_due:
                self.covariance, done = symmetric_inverse(self.precision), done + _CALL_WORK
            self.columns += count
            if not math.isfinite(self.prior_draw[0, -1]):  # rounding, seen only near SMALLEST_DELTA
                self.prior_draw = np.eye(order)
        i, j = np.triu_indices(order, 1)
        return Stretch((tallies[i, j] + tallies[j, i]).T, draws, done)

    def _impute(self, target: PosteriorLaw) -> float:
        if not (table := target.incomplete):
            return 0
        normals, row = self.rng.standard_normal(table.cells), np.empty_like(self.mean)
        impute(
            table.rows, table.length, self.cells, normals, self.mean, self.scale, self.precision,
            row,
        )  # fmt: skip
        return target.imputation_work


@jit
def _update_columns(
    adjacency: Ints, precision: Floats, covariance: Floats, scale: Floats, prior_draw: Floats,
    identity: Floats, prior_odds: Floats, ratios: Floats, rules: Floats, chi2: Floats,
    rng: Generator, start: int, tallies: Floats, draws: Floats, first_draw: int, thin: int,
    shifts: ShiftRound | None, is_due: bool, lists: Ints, work: Floats,
) -> float:  # fmt: skip
    """Update a column for each row of `chi2`, make the `shifts` if due, and return the work done.

    Where `shifts` is None, numba does not compile them.
    """
    order, done = len(scale), 0.0
    members, degrees = lists[0], lists[1]
    for j in range(order):
        degrees[j] = list_neighbours(adjacency, j, members)
    for step in range(len(chi2)):
        sweep, j = (start + step) // order, (start + step) % order
        changes, cost = redraw_neighbours(
            adjacency, degrees, covariance, scale, j, prior_odds, ratios, rules, prior_draw,
            tallies, rng, members, lists[2], work[3], work[4], work,
        )  # fmt: skip
        degree = degrees[j]
        redraw_column(precision, covariance, scale, j, members, degree, chi2[step, 0], rng, work[1])
        refreshes = changes > 0 or sweep % _SWEEPS_A_REFRESH == 0
        if refreshes:
            redraw_column(
                work[0], prior_draw, identity, j, members, degree, chi2[step, 1], rng, work[1]
            )
        column = 150 + 0.3 * order * (order + 20) + 0.2 * degree * degree * (degree + 10)
        done += cost + column * (1 + refreshes)
        if j == order - 1 and (sweep + 1) % thin == 0:
            _record_partial_correlations(precision, draws[sweep // thin - first_draw])
    if shifts is not None:  # noqa: SIM102
        if is_due:
            done += shift_edges(
                adjacency, precision, scale, prior_draw, identity, prior_odds, ratios, rules,
                shifts, rng, lists, work,
            )  # fmt: skip
    return done


@jit(allocates=False)
def _record_partial_correlations(precision: Floats, draw: Floats) -> None:
    """Write −K_ij / √(K_ii K_jj) for each pair i < j."""
    pair = 0
    for i in range(len(precision)):
        for j in range(i + 1, len(precision)):
            draw[pair] = -precision[i, j] / math.sqrt(precision[i, i] * precision[j, j])
            pair += 1
