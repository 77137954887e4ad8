"""A Markov chain on a graph G and its precision matrix K, given data.

A sweep visits each vertex, and redraws first its neighbours and then its column of K. Beside K the
chain keeps a draw from the prior on the current graph, from which `prior_ratio` corrects the odds
of an edge. Chains that mix slowly also get the moves of `shifts`, and missing cells and ratings
those of `imputation`.

Work is counted in steps that each take about a nanosecond. The constants in those counts only
share out time: the same counts give the same numbers on any machine.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.blocks import Blocks
from ggmcat.wishart.sampling.gibbs import Draw, list_neighbours, redraw_column, symmetric_inverse
from ggmcat.wishart.sampling.imputation import Incomplete, impute
from ggmcat.wishart.sampling.neighbours import TALLIES, Scratch, redraw_neighbours
from ggmcat.wishart.sampling.prior_ratio import EdgePrior
from ggmcat.wishart.sampling.shifts import shift_block
from ggmcat.wishart.sampling.state import State

SMALLEST_DELTA = 1.0
"""Below this the prior's draws are so nearly singular that they lose all their digits."""

_SMALLEST_CHI_SQUARE = 1e-6  # a smaller draw would make K too nearly singular to update
_SWEEPS_A_REFRESH = 4  # between redraws of a column of the prior's K, unless its neighbours change
_FIRST_IMPUTATIONS = 8  # of ratings, so that each chain starts from values that suit its own K
_CALL_WORK = 4e4  # of one call to a kernel from Python


@dataclass(frozen=True)
class PosteriorLaw:
    """The posterior: K is G-Wishart(`delta`, I) before the data, and (`shape`, `scale`) after."""

    delta: float
    shape: float
    scale: Floats
    """With unknown cells it is an estimate, from which the chains start."""
    prior_odds: Floats
    """[k]: the prior odds of an edge when the graph has k others."""
    incomplete: Incomplete | None = None

    @cached_property
    def edge_prior(self) -> EdgePrior:
        return EdgePrior.of(self.prior_odds, self.delta, len(self.scale))

    @cached_property
    def cycle(self) -> int:
        """How many sweeps lie between two rounds of imputation."""
        order = len(self.scale)
        if self.incomplete is None:
            return 1 << 40  # there are no such rounds
        return min(8, math.ceil(self.imputation_work / (order * (1000 + order**2))))

    @cached_property
    def ratings(self) -> int:
        return self.incomplete.ratings if self.incomplete else 0

    @property
    def imputation_work(self) -> float:
        if not (table := self.incomplete):
            return 0
        order, gaps = len(self.scale), len(table.columns) - self.ratings
        regression = table.basis.shape[1] * order * min(len(table.rows), len(table.values))
        regression += table.is_binary.any() * (_CALL_WORK + 8 * table.values.size)
        return _CALL_WORK + gaps * (2 * order + 30) + self.ratings * (order / 3 + 22) + regression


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
        self.scale = target.scale.copy()
        if table := target.incomplete:
            self.filling, self.scale = table.filled(table.values[table.rows, table.columns])

    @property
    def inflation(self) -> float:
        """The largest variance inflation 1/(1 − R²). It takes about so many sweeps to mix."""
        return float(np.max(self.precision.diagonal() * self.covariance.diagonal()))

    def advance(
        self, target: PosteriorLaw, columns: int, thin: int, blocks: Blocks | None
    ) -> Stretch:
        """Go on until `columns` have been updated in all, and keep every `thin`th sweep's draw.

        Each sweep ends with shifts in some of the `blocks`, if there are any.
        """
        order, rng, done = len(self.scale), self.rng, 0.0
        period, first = order * target.cycle, self.columns // (order * thin)
        draws: Any = np.empty((columns // (order * thin) - first, math.comb(order, 2)), np.float32)
        record = _Record(np.zeros((order, order, TALLIES)), draws, thin, first)
        posterior = Draw(self.precision, self.covariance, self.scale)
        prior = Draw(np.zeros((order, order)), self.prior_covariance, np.eye(order))
        state, scratch = State(self.adjacency, posterior, prior), Scratch.empty(order)
        shapes = np.array([target.shape, target.delta])
        while self.columns < columns:
            if target.incomplete and self.columns % period == 0:
                rounds = _FIRST_IMPUTATIONS if target.ratings and not self.columns else 1
                for _ in range(rounds):
                    self._impute(target.incomplete, target.delta)
                done += rounds * target.imputation_work
            count = min(columns - self.columns, period - self.columns % period)
            chi2 = np.maximum(rng.chisquare(shapes, (count, 2)), _SMALLEST_CHI_SQUARE)
            done += _CALL_WORK + _update_columns(
                state, target.edge_prior, self.columns, chi2, blocks, rng, record, scratch
            )
            self.columns += count
            if not math.isfinite(prior.covariance[0, -1]):  # rounding, only near SMALLEST_DELTA
                prior.covariance[:] = np.eye(order)
        i, j = np.triu_indices(order, 1)
        return Stretch((record.tallies[i, j] + record.tallies[j, i]).T, draws, done)

    def _impute(self, table: Incomplete, delta: float) -> None:
        impute(table, self.precision, self.filling, self.scale, self.rng)
        if table.is_binary.any():
            # Two answers say nothing of the scale of their latent values, which would only drift.
            # So we draw it afresh from the prior, less the degree of freedom that the mean takes.
            degrees = np.maximum(delta + self.adjacency.sum(axis=0) - 1, SMALLEST_DELTA)
            squares = self.precision.diagonal() / self.rng.chisquare(degrees)
            factors = np.sqrt(np.where(table.is_binary, squares, 1))
            self.filling, self.scale[:] = table.filled(self.filling.cells * factors[table.columns])
            self.precision /= np.outer(factors, factors)
            self.covariance *= np.outer(factors, factors)


@jit  # under `allocates=False`, numba would never release the `rng` that Python passes
def _update_columns(
    state: State,
    prior: EdgePrior,
    start: int,
    chi2: Floats,
    blocks: Blocks | None,
    rng: Generator,
    record: _Record,
    scratch: Scratch,
) -> float:
    """Update a column for each row of `chi2`, shift in the `blocks`, and return the work done.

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
        # With this test on its own, numba does not compile the shifts for a chain that has none.
        if blocks is not None:
            for _ in range(int(blocks.rate + rng.random()) if j == order - 1 else 0):
                done += shift_block(state, prior, blocks, rng, scratch)
        if j == order - 1 and (sweep + 1) % thin == 0:
            _record_partial_correlations(posterior.precision, draws[sweep // thin - earlier_draws])
    return done


@jit(allocates=False)
def _record_partial_correlations(precision: Floats, draw: Floats) -> None:
    """Write −K_ij / √(K_ii K_jj) for each pair i < j."""
    pair = 0
    for i in range(len(precision)):
        for j in range(i + 1, len(precision)):
            draw[pair] = -precision[i, j] / math.sqrt(precision[i, i] * precision[j, j])
            pair += 1
