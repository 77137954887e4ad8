"""Jump between peaks of the posterior that differ in many edges at once.

One edge at a time, a chain gets from such a peak to another only through their union, whose extra
edges make it very improbable. A jump takes a block of pairs that change together, and works in the
block's own small part of the `regression`. It raises the odds of every edge there until nearly all
are present, and lowers them again, which is a tempered transition. The graph at which that ends is
proposed to `shifts`.

Neal (1996), Sampling from multimodal distributions using tempered transitions.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.prior_ratio import EdgePrior, approximate_odds
from ggmcat.wishart.sampling.regression import Regression

_BLOCKS = 1024  # chosen at a time, from which each round of jumps takes a few
_BLOCK_SIZES = (10, 14, 18)  # in pairs; each round takes one of these at random
_PAIRS_A_VARIABLE = 80  # summed over a round's blocks, so that jumps take about half of the work
_LEVELS_A_PAIR = 2  # a larger block is tempered in more and smaller steps
_HIGHEST_BONUS = 4.0  # added to the log odds of each edge at the top level


class Proposal(NamedTuple):
    """The variables that are proposed to flip, and the arrays in which a jump finds them."""

    flips: Ints
    assumed_odds: Floats
    """[flip]: the prior odds under which it was proposed. `shifts` corrects them."""
    swept: Floats
    """The block's part of the swept H, with its residuals as one more row."""
    log_odds: Floats
    """[pair of the block]: the logarithm of the prior odds that the jump assumes."""
    row: Floats
    """The row of `swept` for the pair that is flipping."""

    @classmethod
    def empty(cls, size: int) -> Self:
        assumed_odds, log_odds, row = np.zeros((3, size))
        return cls(
            np.zeros(size, np.int64), assumed_odds, np.zeros((size + 1, size)), log_odds, row
        )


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
    adjacency: Ints,
    prior: EdgePrior,
    edges: int,
    regression: Regression,
    queued: int,
    block: Ints,
    rng: Generator,
    proposal: Proposal,
) -> tuple[int, float]:
    """Fill in the `proposal`, and return its number of flips and the work done.

    The graph has so many `edges`, and the regression so many `queued` changes.
    """
    ends, variances, queue = regression.ends, regression.variances, regression.queue
    swept, log_odds = proposal.swept, proposal.log_odds
    size = len(block)
    for f in block:
        if (variances[f] < 0) != adjacency[ends[f, 0], ends[f, 1]]:  # rounding has changed a sign
            return 0, 0.0
    # The reverse jump must assume the same prior odds as this one. So both take them from the
    # graph that has every edge of the block, which is the same from either end.
    for f in block:
        i, j = ends[f, 0], ends[f, 1]
        edges += 1 - adjacency[i, j]
        adjacency[i, j] = adjacency[j, i] = 1
    for a in range(size):
        f = block[a]
        for b in range(a):
            g = block[b]
            entry = regression.gram[max(f, g), min(f, g)]
            for place in range(queued):
                entry -= regression.weights[place] * queue[place, f] * queue[place, g]
            swept[a, b] = swept[b, a] = entry
        swept[a, a], swept[size, a] = variances[f], regression.residuals[f]
        others = edges - 1 - size // 2  # as if half of the block were present
        log_odds[a] = math.log(approximate_odds(prior, adjacency, others, ends[f, 0], ends[f, 1]))
    for f in block:
        i, j = ends[f, 0], ends[f, 1]
        adjacency[i, j] = adjacency[j, i] = variances[f] < 0

    log_chance, done = _temper(proposal, rng)
    # Other moves do the small changes more cheaply, so the leading edge has to change.
    if (swept[0, 0] < 0) == (variances[block[0]] < 0) or not rng.random() < math.exp(log_chance):
        return 0, done
    found = 0
    for place in range(2 * size):  # additions come first, as they would in the reverse jump
        had, a = place >= size, place % size
        if (variances[block[a]] < 0) == had and (swept[a, a] < 0) != had:
            proposal.flips[found], proposal.assumed_odds[found] = block[a], math.exp(log_odds[a])
            found += 1
    return found, done


@jit(allocates=False, arithmetic="fused")
def _temper(proposal: Proposal, rng: Generator) -> tuple[float, float]:
    """Raise and lower the bonus, visiting each pair at each level, and sweep the block to suit.

    Returns the logarithm of the chance to accept, and the work done.
    """
    swept, log_odds, row = proposal.swept, proposal.log_odds, proposal.row
    size = len(row)
    levels = _LEVELS_A_PAIR * size
    rise = _HIGHEST_BONUS / levels
    residuals = swept[size]
    gained, flips, log_chance = 0, 0, 0.0
    for step in range(2 * levels):
        is_rising = step < levels
        bonus = rise * min(step + 1, 2 * levels - step) + math.log(2 * math.pi) / 2
        log_chance += rise * gained * is_rising
        for place in range(size):
            a = place if is_rising else size - 1 - place
            inverse = 1 / swept[a, a]
            had = inverse < 0
            exponent = residuals[a] * residuals[a] * abs(inverse) / 2 + log_odds[a] + bonus
            # The chance of a flip is exp(∓exponent) / √|variance|, for dropping and for adding.
            if rng.random() >= math.exp(-exponent if had else exponent) * math.sqrt(abs(inverse)):
                continue
            for b in range(size):
                row[b] = swept[a, b]
            for b in range(size + 1):  # the last row is the residuals
                entry = swept[b, a]
                for c in range(size):
                    swept[b, c] -= entry * inverse * row[c]
                swept[b, a] = entry * abs(inverse)
            for b in range(size):
                swept[a, b] = row[b] * abs(inverse)
            swept[a, a] = -inverse
            gained, flips = gained + 1 - 2 * had, flips + 1
        log_chance -= rise * gained * (not is_rising)
    return log_chance, 30.0 * levels * size + flips * 0.4 * size * (size + 8)
