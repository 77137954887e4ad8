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
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.blocks import Blocks
from ggmcat.wishart.sampling.gibbs import Draw, redraw_column, symmetric_inverse
from ggmcat.wishart.sampling.imputation import Incomplete, impute
from ggmcat.wishart.sampling.neighbours import TALLIES, State, redraw_neighbours
from ggmcat.wishart.sampling.prior_ratio import EdgePrior
from ggmcat.wishart.sampling.shifts import shift_block

SMALLEST_DELTA = 1.0
"""Below this the prior's draws are so nearly singular that they lose all their digits."""

_SMALLEST_CHI_SQUARE = 1e-6  # a smaller draw would make K too nearly singular to update
_SWEEPS_A_REFRESH = 4  # between redraws of a column of the prior's K, unless its neighbours change
_FIRST_ROUNDS = 8  # of imputing ratings, so that each chain starts from values that suit its own K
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
        """How many of the unknown cells are not simply missing."""
        return int(np.isfinite(self.incomplete.bounds).any(axis=1).sum()) if self.incomplete else 0

    @property
    def imputation_work(self) -> float:
        """That of one round."""
        if not (table := self.incomplete):
            return 0
        order, gaps = len(self.scale), len(table.columns) - self.ratings
        regression = table.basis.shape[1] * order * min(len(table.rows), len(table.values))
        regression += bool(table.is_binary.any()) * (_CALL_WORK + 8 * table.values.size)
        return _CALL_WORK + gaps * (2 * order + 30) + self.ratings * (order / 3 + 22) + regression

    def imputing(self, sweeps: int) -> float:
        """About how much work a chain spends on imputation in its first `sweeps`."""
        return self.imputation_work * (_FIRST_ROUNDS * bool(self.ratings) + sweeps / self.cycle)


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

    @np.errstate(all="ignore")  # the caller looks for what rounding has spoilt
    def advance(
        self, target: PosteriorLaw, columns: int, thin: int, blocks: Blocks | None
    ) -> tuple[Self, Floats, csr_array, float]:
        """Go on until `columns` have been updated in all, with shifts in the `blocks`, if any.

        Returns the chain, its tallies as [kind, pair], the partial correlations after every
        `thin`th sweep as [draw, pair], and the work done. A sweep visits each pair twice.
        """
        order, rng, done = len(self.scale), self.rng, 0.0
        period, first = order * target.cycle, self.columns // (order * thin)
        draws: Any = np.empty((columns // (order * thin) - first, math.comb(order, 2)), np.float32)
        tallies = np.zeros((order, order, TALLIES))
        posterior = Draw(self.precision, self.covariance, self.scale)
        prior = Draw(np.zeros((order, order)), self.prior_covariance, np.eye(order))
        state = State.of(self.adjacency, posterior, prior, target.edge_prior)
        shapes = np.array([target.shape, target.delta])
        while (start := self.columns) < columns:
            if target.incomplete and start % period == 0:
                for _ in range(_FIRST_ROUNDS if target.ratings and not start else 1):
                    self._impute(target.incomplete, target.delta)
                    done += target.imputation_work
            count = min(columns - start, period - start % period)
            chi2 = np.maximum(rng.chisquare(shapes, (count, 2)), _SMALLEST_CHI_SQUARE)
            unfilled = draws[start // (order * thin) - first :]
            done += _update_columns(state, start, chi2, blocks, rng, tallies, unfilled, thin)
            self.columns += count
            if not math.isfinite(prior.covariance[0, -1]):  # rounding, only near SMALLEST_DELTA
                prior.covariance[:] = np.eye(order)
        i, j = np.triu_indices(order, 1)
        return self, (tallies[i, j] + tallies[j, i]).T, csr_array(draws), done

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
    start: int,
    chi2: Floats,
    blocks: Blocks | None,
    rng: Generator,
    tallies: Floats,
    draws: Floats,
    thin: int,
) -> float:
    """Update a column for each row of `chi2`, shift in the `blocks`, and return the work done.

    `start` columns have been updated before. A row of `chi2` has the χ² for the posterior's column
    and that for the prior's.
    """
    # The tuples are opened before the loop, since numba counts a reference each time one is.
    _, degrees, posterior, prior_draw, _, _, column, _ = state
    order, precision, done, stored = len(degrees), posterior.precision, _CALL_WORK, 0
    for step in range(len(chi2)):
        sweep, j = (start + step) // order, (start + step) % order
        changes, cost = redraw_neighbours(state, j, tallies, rng)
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
                done += shift_block(state, blocks, rng)
        if j == order - 1 and (sweep + 1) % thin == 0:
            pair = 0
            for a in range(order):
                for b in range(a + 1, order):
                    partial = -precision[a, b] / math.sqrt(precision[a, a] * precision[b, b])
                    draws[stored, pair], pair = partial, pair + 1
            stored += 1
    return done
