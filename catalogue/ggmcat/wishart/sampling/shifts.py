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
from ggmcat.wishart.sampling.jumps import Peaks, propose_jump
from ggmcat.wishart.sampling.prior_ratio import common_neighbours, discount
from ggmcat.wishart.sampling.regression import (
    Regression,
    load_row,
    shift_entries,
    start_afresh,
    sweep_variable,
)

_PASSES = 6


class ShiftRound(NamedTuple):
    """What a round of shifts needs besides the chain."""

    shape: float
    about: Floats
    """See `start_afresh`."""
    passes: int
    blocks: Ints
    small: Floats
    """See `propose_jump`."""
    regression: Regression

    @classmethod
    def of(
        cls, shape: float, scale: Floats, peaks: Peaks | None, regression: Regression,
        rng: Generator,
    ) -> Self:  # fmt: skip
        """It ends with jumps between the `peaks`, if any are known."""
        about = scale if peaks is None else (shape - 2) * peaks.covariance
        blocks = np.zeros((0, 1), np.int64) if peaks is None else peaks.some_blocks(rng)
        size = blocks.shape[1]
        return cls(shape, about, _PASSES, blocks, np.zeros((size + 4, size)), regression)


@jit(allocates=False, arithmetic="fused")
def shift_edges(
    adjacency: Ints, precision: Floats, scale: Floats, prior_draw: Floats, identity: Floats,
    prior_odds: Floats, ratios: Floats, rules: Floats, plan: ShiftRound, rng: Generator,
    lists: Ints, work: Floats,
) -> float:  # fmt: skip
    """Redraw K on its graph, visit each pair `passes` times, and try a jump in each block.

    The redraw sweeps the graph's entries into the regression. Their shifts are then orthogonal
    under H, so one step along each of them redraws all of K. Returns the work done.
    """
    shape, about, passes, blocks, small, regression = plan
    ends, variances, residuals = regression.ends, regression.variances, regression.residuals
    order, size, edges, waiting = len(scale), len(ends), 0, 0
    vertices, flips, trial, factor, guesses = lists[0], lists[1], work[3], work[0], small[-1]
    for f in range(size):
        edges += adjacency[ends[f, 0], ends[f, 1]]
    start_afresh(regression, about, scale, shape)
    density = _log_density(precision, scale, shape, factor)
    done, visits = size * (size + 40.0 * passes), (passes + 1) * size

    for visit in range(visits + len(blocks)):
        # Propose the first `count` of `flips`, each under a guess at its prior odds.
        f, changes_graph = visit % size, visit >= size
        i, j, flips[0] = ends[f, 0], ends[f, 1], f
        had, variance = adjacency[i, j], variances[f]
        if visit >= visits:
            block = blocks[visit - visits]
            count, cost = propose_jump(
                adjacency, prior_odds, edges, ratios, regression, waiting, block, rng, small, flips
            )
            done += cost
        elif not changes_graph:
            count = had or i == j
        elif i == j or (variance < 0) != had:  # only rounding gives the variance the wrong sign
            continue
        else:
            guesses[0] = prior_odds[edges - had] * ratios[common_neighbours(adjacency, i, j)]
            odds = guesses[0] * math.sqrt(2 * math.pi * (-variance if had else 1 / variance))
            odds *= math.exp(residuals[f] * residuals[f] / abs(variance) / 2)
            count = rng.random() < (1 / odds if had else odds)

        # Make the flips. If the last step rejects them, go round again to undo the others.
        log_chance, is_accepted = -density, False
        for place in range(2 * count - 1):
            f = flips[place % count]
            i, j = ends[f, 0], ends[f, 1]
            had = adjacency[i, j]
            load_row(regression, f, waiting)
            if place < count:
                if changes_graph:
                    odds = prior_odds[edges - had] * ratios[common_neighbours(adjacency, i, j)]
                    odds *= discount(prior_draw, adjacency, i, j, rules, vertices, work)
                    log_chance += (1 - 2 * had) * math.log(odds / guesses[place])
                before, normal = trial if place else precision, rng.standard_normal()
                log_chance -= shift_entries(regression, f, changes_graph, normal, before, trial)
                done += 10 * size + 300
            if place == count - 1:
                new_density = _log_density(trial, scale, shape, factor)
                is_accepted = rng.random() < math.exp(log_chance + new_density)
                done += 0.1 * order * order * order
                if changes_graph and not is_accepted:
                    continue
            waiting = sweep_variable(regression, f, waiting)
            done += 0.06 * size * size + 1000
            if changes_graph:
                adjacency[i, j] = adjacency[j, i] = 1 - had
                edges += 1 - 2 * had
                # The prior's draw follows the graph. Its χ² does not depend on that, and is kept.
                degree, chi2 = list_neighbours(adjacency, j, vertices), 1 / prior_draw[j, j]
                redraw_column(factor, prior_draw, identity, j, vertices, degree, chi2, rng, work[1])
            if is_accepted:
                density = new_density
                for g in range(size):
                    k, m = ends[g, 0], ends[g, 1]
                    precision[k, m] = precision[m, k] = trial[k, m]
                break
    return done


@jit(allocates=False, arithmetic="reordered")
def _log_density(precision: Floats, scale: Floats, shape: float, factor: Floats) -> float:
    """The G-Wishart's, from the lower triangle of K; −∞ if K is not positive definite."""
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
