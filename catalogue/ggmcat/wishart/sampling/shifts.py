"""Add or drop edges while all the other entries of K shift to make up for it.

With strongly correlated variables the rest of K pins each column down, so column updates barely
move. Here the `regression` proposes an edge, or `jumps` proposes several, with their values and the
shift of the other entries. A Metropolis–Hastings step against the true density accepts or rejects
them. The shift is a shear, so its Jacobian is 1.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import list_neighbours, redraw_column
from ggmcat.wishart.sampling.jumps import Peaks, Proposal, propose_jump
from ggmcat.wishart.sampling.neighbours import Scratch
from ggmcat.wishart.sampling.prior_ratio import EdgePrior, approximate_odds, discount
from ggmcat.wishart.sampling.regression import (
    Regression,
    load_row,
    shift_entries,
    start_afresh,
    sweep_variable,
)
from ggmcat.wishart.sampling.state import State

_PASSES = 6  # over all the pairs in a round, which share the cost of setting up the regression


class ShiftScratch(NamedTuple):
    """The working arrays that last from one round of shifts to the next."""

    regression: Regression
    trial: Floats
    """The lower triangle of the K that is proposed."""
    factor: Floats
    """For its Cholesky factor."""

    @classmethod
    def empty(cls, order: int) -> Self:
        return cls(Regression.empty(order), *np.zeros((2, order, order)))


class ShiftRound(NamedTuple):
    """What a round of shifts needs besides the chain."""

    is_due: bool
    shape: float
    """δ + N."""
    about: Floats
    """See `start_afresh`."""
    blocks: Ints
    """[jump, place]: the variables of the regression that each jump may flip."""
    proposal: Proposal
    scratch: ShiftScratch

    @classmethod
    def of(
        cls,
        is_due: bool,
        shape: float,
        scale: Floats,
        peaks: Peaks | None,
        scratch: ShiftScratch,
        rng: Generator,
    ) -> Self:
        """It ends with jumps between the `peaks`, if any are known."""
        about = scale if peaks is None else (shape - 2) * peaks.covariance
        blocks = np.zeros((0, 1), np.int64) if peaks is None else peaks.some_blocks(rng)
        return cls(is_due, shape, about, blocks, Proposal.empty(blocks.shape[1]), scratch)


@jit(allocates=False, arithmetic="fused")
def shift_edges(
    state: State, prior: EdgePrior, plan: ShiftRound, rng: Generator, scratch: Scratch
) -> float:
    """Redraw K on its graph, visit each pair `_PASSES` times, and try a jump in each block.

    The redraw sweeps the graph's entries into the regression. Their shifts are then orthogonal
    under H, so one step along each of them redraws all of K. Returns the work done.
    """
    adjacency, precision, scale = state.adjacency, state.posterior.precision, state.posterior.scale
    regression, trial, factor = plan.scratch
    ends, variances, residuals = regression.ends, regression.variances, regression.residuals
    flips, assumed_odds = plan.proposal.flips, plan.proposal.assumed_odds
    order, size, edges, queued = len(scale), len(ends), 0, 0
    for f in range(size):
        edges += adjacency[ends[f, 0], ends[f, 1]]
    start_afresh(regression, plan.about, scale, plan.shape)
    density = _log_density(precision, scale, plan.shape, factor)
    done, visits = size * (size + 40.0 * _PASSES), (_PASSES + 1) * size

    for visit in range(visits + len(plan.blocks)):
        # Propose the first `count` of `flips`. The first pass only redraws the entries that K has.
        f, changes_graph = visit % size, visit >= size
        i, j, flips[0] = ends[f, 0], ends[f, 1], f
        had, variance = adjacency[i, j], variances[f]
        if visit >= visits:
            block = plan.blocks[visit - visits]
            count, cost = propose_jump(
                adjacency, prior, edges, regression, queued, block, rng, plan.proposal
            )
            done += cost
        elif not changes_graph:
            count = had or i == j
        elif i == j or (variance < 0) != had:  # only rounding gives the variance the wrong sign
            continue
        else:
            assumed_odds[0] = approximate_odds(prior, adjacency, edges - had, i, j)
            odds = assumed_odds[0] * math.sqrt(2 * math.pi * (-variance if had else 1 / variance))
            odds *= math.exp(residuals[f] * residuals[f] / abs(variance) / 2)
            count = rng.random() < (1 / odds if had else odds)

        # Each flip but the last is made at once, since the next one is computed from it. The last
        # brings the decision, and after a rejection the loop goes on to flip the others back.
        log_chance, is_accepted = -density, False
        for place in range(2 * count - 1):
            f = flips[place % count]
            i, j = ends[f, 0], ends[f, 1]
            had = adjacency[i, j]
            load_row(regression, f, queued)
            if place < count:
                if changes_graph:
                    odds = approximate_odds(prior, adjacency, edges - had, i, j)
                    odds *= discount(
                        prior, state.prior.covariance, adjacency, i, j, scratch.discount
                    )
                    log_chance += (1 - 2 * had) * math.log(odds / assumed_odds[place])
                before, normal = trial if place else precision, rng.standard_normal()
                log_chance -= shift_entries(regression, f, changes_graph, normal, before, trial)
                done += 10 * size + 300
            if place == count - 1:
                new_density = _log_density(trial, scale, plan.shape, factor)
                is_accepted = rng.random() < math.exp(log_chance + new_density)
                done += 0.1 * order * order * order
                if changes_graph and not is_accepted:
                    continue
            queued = sweep_variable(regression, f, queued)
            done += 0.06 * size * size + 1000
            if changes_graph:
                adjacency[i, j] = adjacency[j, i] = 1 - had
                edges += 1 - 2 * had
                # The prior's draw must fit the new graph. Its χ² is the same on any, and is kept.
                degree = list_neighbours(adjacency, j, scratch.column.neighbours)
                chi2 = 1 / state.prior.covariance[j, j]
                redraw_column(state.prior, j, degree, chi2, rng, scratch.column)
            if is_accepted:
                density = new_density
                for g in range(size):
                    k, m = ends[g, 0], ends[g, 1]
                    precision[k, m] = precision[m, k] = trial[k, m]
                break
    return done


@jit(allocates=False, arithmetic="reordered")
def _log_density(precision: Floats, scale: Floats, shape: float, factor: Floats) -> float:
    """The G-Wishart density at the K with this lower triangle, or −∞ if K is not definite."""
    total = 0.0
    for i in range(len(scale)):
        for k in range(i, len(scale)):
            entry = precision[k, i]
            total -= entry * scale[k, i]
            for m in range(i):
                entry -= factor[k, m] * factor[i, m]
            if k > i:
                factor[k, i] = entry * factor[i, i]
            elif entry > 0:
                factor[i, i] = 1 / math.sqrt(entry)
                total += ((shape - 2) * math.log(entry) + precision[i, i] * scale[i, i]) / 2
            else:
                return -math.inf
    return total
