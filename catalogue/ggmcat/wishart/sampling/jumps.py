"""Jump between peaks of the posterior that differ in many edges at once.

One edge at a time, a chain gets from such a peak to another only through their union, whose extra
edges make it very improbable. A jump takes a block of pairs that change together, and works in the
block's own small part of the regression of `shifts`. It raises the odds of every edge there until
the block is nearly full, and lowers them again, which is a tempered transition. The graph where
that ends is proposed, with K shifted to suit, and a Metropolis–Hastings step against the true
posterior accepts or rejects it.

Neal (1996), Sampling from multimodal distributions using tempered transitions.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import chi_squares, list_neighbours, redraw_column
from ggmcat.wishart.sampling.prior_ratio import Index, discount
from ggmcat.wishart.sampling.shifts import (
    Regression,
    common_neighbours,
    load_row,
    log_density,
    shift_entries,
    sweep_variable,
)

_BLOCKS, _BLOCK_SIZES = 1024, (10, 14, 18)
_PAIRS_A_VARIABLE = 80  # in all the blocks of a round, which then takes about half the work
_LEVELS_A_PAIR, _HIGHEST_BONUS = 2, 4.0  # the bonus is added to the log odds of each edge


class Peaks(NamedTuple):
    """What the chains have seen of the posterior, from which they aim their jumps."""

    blocks: Ints
    """See `choose_blocks`."""
    covariance: Floats
    """The inverse of the mean K, where the normal approximation is made."""


def choose_blocks(graphs: Bools, spread: Floats, order: int, rng: Generator) -> Ints:
    """[block, place]: variables of the regression that change together in `graphs`, [draw, pair].

    Each block has a leader, drawn in proportion to the `spread` between the chains. The other pairs
    follow in the order of their correlation with it.
    """
    leaders = rng.choice(len(spread), _BLOCKS, p=spread / spread.sum())
    present = graphs.astype(np.float32)  # its products are whole numbers, and so are exact
    means = graphs.mean(axis=0)
    deviations = np.sqrt(means * (1 - means) + 1 / len(graphs))
    covariances = (present[:, leaders].T @ present) / len(graphs) - np.outer(means[leaders], means)
    closeness = abs(covariances) / np.outer(deviations[leaders], deviations)

    # Prefer the pairs that differ between a graph with the leading edge and a graph without it.
    keys = graphs[:, leaders] + rng.random((len(graphs), _BLOCKS))
    closeness *= 1 + (graphs[keys.argmax(axis=0)] != graphs[keys.argmin(axis=0)])
    closeness *= rng.lognormal(0, 0.2, closeness.shape)  # so that the blocks of a leader vary
    closeness[np.arange(_BLOCKS), leaders] = np.inf
    i, j = np.triu_indices(order, 1)
    return (j * (j + 1) // 2 + i)[np.argsort(-closeness, kind="stable")[:, : _BLOCK_SIZES[-1]]]


def jump(
    adjacency: Ints, precision: Floats, scale: Floats, shape: float, delta: float,
    prior_tables: tuple[Floats, Floats, Floats], prior_draw: Floats, blocks: Ints,
    rng: Generator, regression: Regression, waiting: Index, vertices: Ints, work: Floats,
) -> float:  # fmt: skip
    """Try jumps in some of the `blocks`, and return the work done.

    `regression` and `waiting` are as `shift_edges` left them.
    """
    size = min(int(rng.choice(_BLOCK_SIZES)), blocks.shape[1])
    blocks = rng.choice(blocks[:, :size], _PAIRS_A_VARIABLE * len(scale) // size)
    chi2 = chi_squares(rng, delta, blocks.shape)
    return _jump(
        adjacency, precision, scale, shape, *prior_tables, prior_draw, np.eye(len(scale)), blocks,
        chi2, rng, regression, waiting, vertices, work, np.zeros((size + 3, size)),
        np.empty(size, np.int64),
    )  # fmt: skip


@jit(allocates=False, arithmetic="fused")
def _jump(
    adjacency: Ints, precision: Floats, scale: Floats, shape: float, prior_odds: Floats,
    ratios: Floats, rules: Floats, prior_draw: Floats, identity: Floats, blocks: Ints,
    chi2: Floats, rng: Generator, regression: Regression, waiting: Index, vertices: Ints,
    work: Floats, small: Floats, changed: Ints,
) -> float:  # fmt: skip
    """`small` is scratch for `_load_block`, and `changed` for the variables that a jump flips."""
    ends, variances = regression.ends, regression.variances
    order, size, done = len(scale), blocks.shape[1], 0.0
    trial, old_draw, guesses = work[3], work[4], small[size + 1]
    for attempt in range(len(blocks)):
        block = blocks[attempt]
        if not _load_block(adjacency, prior_odds, ratios, regression, waiting, block, small):
            continue
        log_chance, cost = _temper(small, rng)
        done += cost + order * order
        # Other moves do the small changes more cheaply, so the leading edge has to change.
        is_leap = (small[0, 0] < 0) != (variances[block[0]] < 0)
        if not (is_leap and rng.random() < math.exp(log_chance)):
            continue

        edges, count = 0, 0
        for i in range(order):
            for j in range(order):
                trial[i, j], old_draw[i, j] = precision[i, j], prior_draw[i, j]
                edges += adjacency[i, j]
        edges //= 2
        log_chance = -log_density(precision, scale, shape, work[0])
        for place in range(2 * size):  # first add edges and then drop them, as the way back would
            had, a = place >= size, place % size
            f = block[a]
            if (variances[f] < 0) != had or (small[a, a] < 0) == had:
                continue
            i, j = ends[f, 0], ends[f, 1]
            odds = prior_odds[edges - had] * ratios[common_neighbours(adjacency, i, j)]
            odds *= discount(prior_draw, adjacency, i, j, rules, vertices, work)
            load_row(regression, f, waiting)
            normal, changes_graph = rng.standard_normal(), i != j  # a plain True compiles anew
            log_chance -= shift_entries(regression, f, changes_graph, normal, trial, trial)
            log_chance += (1 - 2 * had) * (math.log(odds) - guesses[a])
            waiting = sweep_variable(regression, f, waiting)
            adjacency[i, j] = adjacency[j, i] = not had
            edges += 1 - 2 * had
            degree = list_neighbours(adjacency, j, vertices)
            redraw_column(
                work[0], prior_draw, identity, j, vertices, degree, chi2[attempt, a], rng, work[1]
            )
            changed[count], count = f, count + 1

        log_chance += log_density(trial, scale, shape, work[0])
        is_accepted = rng.random() < math.exp(log_chance)
        for i in range(order):
            for j in range(i + 1):
                if is_accepted:
                    precision[i, j] = precision[j, i] = trial[i, j]
                else:
                    prior_draw[i, j] = prior_draw[j, i] = old_draw[i, j]
        for place in range(0 if is_accepted else count):
            f = changed[count - 1 - place]
            load_row(regression, f, waiting)
            waiting = sweep_variable(regression, f, waiting)
            i, j = ends[f, 0], ends[f, 1]
            adjacency[i, j] = adjacency[j, i] = 1 - adjacency[i, j]
        done += count * (0.3 * order**3 + 2000 + (2 - is_accepted) * 0.06 * len(ends) ** 2)
    return done


@jit(allocates=False, arithmetic="fused")
def _load_block(
    adjacency: Ints, prior_odds: Floats, ratios: Floats, regression: Regression, count: Index,
    block: Ints, small: Floats,
) -> bool:  # fmt: skip
    """Fill `small` with the block's swept H, its residuals, and a guess at each prior log odds.

    The guesses are made with the block full, so the way back makes the same ones. Returns False if
    rounding has given a variance the wrong sign.
    """
    ends, gram, waiting, weights, variances, residuals, _ = regression
    size, edges = len(block), 0
    for f in block:
        if (variances[f] < 0) != adjacency[ends[f, 0], ends[f, 1]]:
            return False
    for f in block:
        adjacency[ends[f, 0], ends[f, 1]] = adjacency[ends[f, 1], ends[f, 0]] = 1
    for f in range(len(ends)):
        edges += adjacency[ends[f, 0], ends[f, 1]]
    for a in range(size):
        f = block[a]
        for b in range(a):
            g = block[b]
            entry = gram[max(f, g), min(f, g)]
            for place in range(count):
                entry -= weights[place] * waiting[place, f] * waiting[place, g]
            small[a, b] = small[b, a] = entry
        small[a, a], small[size, a] = variances[f], residuals[f]
        ratio = ratios[common_neighbours(adjacency, ends[f, 0], ends[f, 1])]
        small[size + 1, a] = math.log(prior_odds[edges - 1 - size // 2] * ratio)
    for f in block:
        adjacency[ends[f, 0], ends[f, 1]] = adjacency[ends[f, 1], ends[f, 0]] = variances[f] < 0
    return True


@jit(allocates=False, arithmetic="fused")
def _temper(small: Floats, rng: Generator) -> tuple[float, float]:
    """Raise and lower the bonus, visiting each pair at each level, and sweep `small` to suit.

    Returns the logarithm of the chance to accept, and the work done.
    """
    size = small.shape[1]
    levels = _LEVELS_A_PAIR * size
    rise = _HIGHEST_BONUS / levels
    residuals, guesses, row = small[size], small[size + 1], small[size + 2]
    gained, flips, log_chance = 0, 0, 0.0
    for step in range(2 * levels):
        is_rising = step < levels
        bonus = rise * min(step + 1, 2 * levels - step) + math.log(2 * math.pi) / 2
        log_chance += rise * gained * is_rising
        for place in range(size):
            a = place if is_rising else size - 1 - place
            inverse = 1 / small[a, a]
            had = inverse < 0
            exponent = residuals[a] * residuals[a] * abs(inverse) / 2 + guesses[a] + bonus
            # The chance of a flip is exp(∓exponent) / √|variance|, for dropping and for adding.
            if rng.random() >= math.exp(-exponent if had else exponent) * math.sqrt(abs(inverse)):
                continue
            for b in range(size):
                row[b] = small[a, b]
            for b in range(size + 1):  # the last row is the residuals
                entry = small[b, a]
                for c in range(size):
                    small[b, c] -= entry * inverse * row[c]
                small[b, a] = entry * abs(inverse)
            for b in range(size):
                small[a, b] = row[b] * abs(inverse)
            small[a, a] = -inverse
            gained, flips = gained + 1 - 2 * had, flips + 1
        log_chance -= rise * gained * (not is_rising)
    return log_chance, 30.0 * levels * size + flips * 0.4 * size * (size + 8)
