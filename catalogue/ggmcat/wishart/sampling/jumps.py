"""Jump between peaks of the posterior that differ in many edges at once.

One edge at a time, a chain gets from such a peak to another only through their union, whose extra
edges make it very improbable. A jump takes a block of pairs that change together, and works in the
block's own small part of the `regression`. It raises the odds of every edge there until
the block is nearly full, and lowers them again, which is a tempered transition. The graph where
that ends is proposed to `shifts`.

Neal (1996), Sampling from multimodal distributions using tempered transitions.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.prior_ratio import common_neighbours
from ggmcat.wishart.sampling.regression import Regression

_BLOCKS, _BLOCK_SIZES = 1024, (10, 14, 18)
_PAIRS_A_VARIABLE = 80  # in all the blocks of a round, which then takes about half the work
_LEVELS_A_PAIR, _HIGHEST_BONUS = 2, 4.0  # the bonus is added to the log odds of each edge


class Peaks(NamedTuple):
    """What the chains have seen of the posterior, from which they aim their jumps."""

    blocks: Ints
    """See `choose_blocks`."""
    covariance: Floats
    """The inverse of the mean K, where the normal approximation is made."""

    def some_blocks(self, rng: Generator) -> Ints:
        """Those for one round of jumps, all cut to one size."""
        size = min(int(rng.choice(_BLOCK_SIZES)), self.blocks.shape[1])
        return rng.choice(self.blocks[:, :size], _PAIRS_A_VARIABLE * len(self.covariance) // size)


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


@jit(allocates=False, arithmetic="fused")
def propose_jump(
    adjacency: Ints, prior_odds: Floats, edges: int, ratios: Floats, regression: Regression,
    count: int, block: Ints, rng: Generator, small: Floats, flips: Ints,
) -> tuple[int, float]:  # fmt: skip
    """List the variables to flip in `flips`, and return their number and the work done.

    `small` takes the block's swept H, and then four rows: the residuals, a guess at each prior log
    odds, scratch, and the guessed odds of the `flips`. `count` updates of the regression wait.
    """
    ends, gram, waiting, weights, variances, residuals, _ = regression
    size = len(block)
    for f in block:
        if (variances[f] < 0) != adjacency[ends[f, 0], ends[f, 1]]:  # rounding has changed a sign
            return 0, 0.0
    for f in block:  # The guesses are made with the block full, so the way back makes the same.
        i, j = ends[f, 0], ends[f, 1]
        edges += 1 - adjacency[i, j]
        adjacency[i, j] = adjacency[j, i] = 1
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
        i, j = ends[f, 0], ends[f, 1]
        adjacency[i, j] = adjacency[j, i] = variances[f] < 0

    log_chance, done = _temper(small, rng)
    # Other moves do the small changes more cheaply, so the leading edge has to change.
    if (small[0, 0] < 0) == (variances[block[0]] < 0) or not rng.random() < math.exp(log_chance):
        return 0, done
    found = 0
    for place in range(2 * size):  # first add edges and then drop them, as the way back would
        had, a = place >= size, place % size
        if (variances[block[a]] < 0) == had and (small[a, a] < 0) != had:
            flips[found], small[-1, found] = block[a], math.exp(small[size + 1, a])
            found += 1
    return found, done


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
