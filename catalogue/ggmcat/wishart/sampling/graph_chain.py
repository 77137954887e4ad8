"""A Markov chain on a graph G and its precision matrix K, given data.

A sweep visits each vertex, and redraws first its neighbours and then its column of K. Beside K the
chain keeps a draw from the prior on the current graph, from which `prior_ratio` corrects the odds
of an edge. Strongly correlated variables also get the moves of `shifts` and `jumps`, and missing
cells those of `imputation`.

Work is counted in steps that each take about a nanosecond. The constants in those counts only
share out time: the same counts give the same numbers on any machine.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import Draw, list_neighbours, redraw_column, symmetric_inverse
from ggmcat.wishart.sampling.imputation import Incomplete, impute
from ggmcat.wishart.sampling.jumps import Peaks
from ggmcat.wishart.sampling.neighbours import TALLIES, Scratch, redraw_neighbours
from ggmcat.wishart.sampling.prior_ratio import EdgePrior
from ggmcat.wishart.sampling.shifts import ShiftRound, ShiftScratch, shift_edges
from ggmcat.wishart.sampling.state import State

SMALLEST_DELTA = 1.0
"""Below this the prior's draws are so nearly singular that they lose all their digits."""

_SMALLEST_CHI_SQUARE = 1e-6  # a smaller draw would make K too nearly singular to update
_SWEEPS_A_REFRESH = 4  # between redraws of a column of the prior's K, unless its neighbours change
_CALL_WORK = 4e4  # of one call to a kernel from Python

# Shifts are used only if all four of these limits are met.
_SHIFT_INFLATION = 50  # they pay where the others nearly determine a variable: 1/(1 − R²) is large
_SHIFT_ROWS_A_VARIABLE = 4  # with fewer rows, K is too far from normal
_SHIFT_ORDER = 50  # they need a matrix of p⁴/4 entries
_SHIFT_CONDITION = 1e7  # that matrix's condition number is the square of the scale's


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
    def edge_prior(self) -> EdgePrior:
        return EdgePrior.of(self.prior_odds, self.delta, len(self.scale))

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
            return max(order, order**3 // 500)  # so sweeps and shifts take about equal time
        if self.incomplete is None:
            return 1 << 40  # there are no such rounds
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


class _Record(NamedTuple):
    """Where `_update_columns` writes what it sees."""

    tallies: Floats
    """[j, i, kind]: from the visits to the pair ij while j's neighbours are redrawn."""
    draws: Floats
    """[draw, pair]: the partial correlations after every `thin`th sweep."""
    thin: int
    earlier_draws: int
    """How many the chain made before the first of `draws`."""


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
        self.prior_covariance = np.eye(order)
        table = target.incomplete
        self.scale = np.eye(order) + table.scatter if table else target.scale.copy()
        self.cells, self.mean = np.zeros(table.cells if table else 0), np.zeros(order)

    @property
    def inflation(self) -> float:
        """The largest variance inflation 1/(1 − R²). It takes about so many sweeps to mix."""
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
        record = _Record(np.zeros((order, order, TALLIES)), draws, thin, first)
        posterior = Draw(self.precision, self.covariance, self.scale)
        prior = Draw(np.zeros((order, order)), self.prior_covariance, np.eye(order))
        state, scratch = State(self.adjacency, posterior, prior), Scratch.empty(order)
        shift_scratch = ShiftScratch.empty(order) if target.uses_shifts else None
        shapes = np.array([target.shape, target.delta])
        while self.columns < columns:
            if target.incomplete and self.columns % period == 0:
                self._impute(target.incomplete)
                done += target.imputation_work
            count = min(columns - self.columns, period - self.columns % period)
            chi2 = np.maximum(rng.chisquare(shapes, (count, 2)), _SMALLEST_CHI_SQUARE)
            is_due = (self.columns + count) % period == 0
            shifts = shift_scratch and ShiftRound.of(
                is_due, target.shape, self.scale, peaks, shift_scratch, rng
            )
            done += _CALL_WORK + _update_columns(
                state, target.edge_prior, self.columns, chi2, shifts, rng, record, scratch
            )
            if shifts and is_due:  # they change K and leave its inverse behind
                self.covariance[:] = symmetric_inverse(self.precision)
                done += _CALL_WORK
            self.columns += count
            if not math.isfinite(prior.covariance[0, -1]):  # rounding, only near SMALLEST_DELTA
                prior.covariance[:] = np.eye(order)
        i, j = np.triu_indices(order, 1)
        return Stretch((record.tallies[i, j] + record.tallies[j, i]).T, draws, done)

    def _impute(self, table: Incomplete) -> None:
        normals, row = self.rng.standard_normal(table.cells), np.empty(len(self.mean))
        impute(
            table.rows,
            table.length,
            self.precision,
            normals,
            self.cells,
            self.mean,
            self.scale,
            row,
        )


@jit  # under `allocates=False`, numba would never release the `rng` that Python passes
def _update_columns(
    state: State,
    prior: EdgePrior,
    start: int,
    chi2: Floats,
    shifts: ShiftRound | None,
    rng: Generator,
    record: _Record,
    scratch: Scratch,
) -> float:
    """Update a column for each row of `chi2`, make the `shifts` if due, and return the work done.

    `start` columns have been updated before. A row of `chi2` has the χ² for the posterior's column
    and that for the prior's.
    """
    # The tuples are opened before the loop, since numba counts a reference each time one is.
    adjacency, posterior, prior_draw = state
    tallies, draws, thin, earlier_draws = record
    degrees, column = scratch.degrees, scratch.column
    order, done = len(adjacency), 0.0
    for j in range(order):
        degrees[j] = list_neighbours(adjacency, j, column.neighbours)
    for step in range(len(chi2)):
        sweep, j = (start + step) // order, (start + step) % order
        changes, cost = redraw_neighbours(state, prior, j, tallies, rng, scratch)
        degree = degrees[j]
        redraw_column(posterior, j, degree, chi2[step, 0], rng, column)
        refreshes = changes > 0 or sweep % _SWEEPS_A_REFRESH == 0
        if refreshes:
            redraw_column(prior_draw, j, degree, chi2[step, 1], rng, column)
        column_work = 150 + 0.3 * order * (order + 20) + 0.2 * degree * degree * (degree + 10)
        done += cost + column_work * (1 + refreshes)
        if j == order - 1 and (sweep + 1) % thin == 0:
            _record_partial_correlations(posterior.precision, draws[sweep // thin - earlier_draws])
    # With this test on its own, numba does not compile the shifts for a chain that has none.
    if shifts is not None:  # noqa: SIM102
        if shifts.is_due:
            done += shift_edges(state, prior, shifts, rng, scratch)
    return done


@jit(allocates=False)
def _record_partial_correlations(precision: Floats, draw: Floats) -> None:
    """Write −K_ij / √(K_ii K_jj) for each pair i < j."""
    pair = 0
    for i in range(len(precision)):
        for j in range(i + 1, len(precision)):
            draw[pair] = -precision[i, j] / math.sqrt(precision[i, i] * precision[j, j])
            pair += 1
