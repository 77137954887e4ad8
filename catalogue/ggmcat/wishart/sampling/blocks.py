"""The blocks of vertices in which `shifts` works, aimed at the edges on which the chains differ."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.wishart.sampling.prior_ratio import EdgePrior

PASSES = 3
"""Over the pairs of a block, which share the cost of setting up its regression."""

LARGEST_GROUP = 16
"""The most edges that flip at once."""

_BLOCKS = 512  # chosen at a time
_SIZES = (5, 7, 9)  # in vertices, drawn at random. A flip costs their fourth power
_LARGEST_SIZE = 20  # of a block that has to hold a large group
_ROOM = 1.5  # a block has so many vertices for each one that its group touches
_LEAST_CORRELATIONS = (0.15, 0.6)  # of an edge with its group's leader: drawn from this range
_RARE = 0.01  # an edge that changes less often than this joins no group
_LARGEST_CONDITION = 1e7  # of Σ. That of the regression is its square


class Blocks(NamedTuple):
    """What the chains share. It changes how fast they move, and not what they tend to."""

    members: Ints
    """[block, place]: its vertices, of which only the first `sizes[block]` count."""
    sizes: Ints
    groups: Ints
    """[block, place]: edges that come and go together, as variables of the block's regression."""
    group_sizes: Ints
    rate: float
    """How many blocks a chain visits, on average, after each sweep."""
    covariance: Floats
    """The Σ at which the normal approximation is made."""
    log_odds: float
    """The logarithm of √(2π) times the prior odds that it assumes for every edge."""
    shape: float
    """δ + N."""


class Seen(NamedTuple):
    """What the chains have seen so far."""

    precisions: Floats
    """Each chain's present K."""
    graphs: csr_array
    """[draw, pair]: 1 for an edge."""
    variances: Floats
    """[pair]: that of the edge's probability between the chains."""
    work: float
    """What the shifts after a sweep may cost, if they are of use for every slow edge."""


def choose_blocks(seen: Seen, prior: EdgePrior, shape: float, rng: Generator) -> Blocks | None:
    """None if there is no normal approximation, or rounding would spoil it."""
    # The inverse of the mean and the mean of the inverses fall on either side of a typical Σ.
    precisions, order = seen.precisions, seen.precisions.shape[1]
    covariance = (np.linalg.inv(precisions.mean(0)) + np.linalg.inv(precisions).mean(0)) / 2
    if shape <= 2 or np.linalg.cond(correlation(covariance)) > _LARGEST_CONDITION:
        return None

    # A block starts from the ends of its group, whose leader is one of the least precise edges.
    weights, largest = seen.variances + 1e-12, min(order, _LARGEST_SIZE)
    leaders = rng.choice(len(weights), _BLOCKS, p=weights**2 / np.sum(weights**2))
    i, j = np.triu_indices(order, 1)
    members, groups = np.zeros((_BLOCKS, largest), int), np.zeros((_BLOCKS, LARGEST_GROUP), int)
    touched, group_sizes = np.zeros((2, _BLOCKS), int)
    for block, pairs in enumerate(_groups(seen.graphs, leaders, rng)):
        places: dict[int, int] = {}
        for ends in zip(i[pairs], j[pairs], strict=True):
            if len(places.keys() | ends) <= largest:
                a, b = sorted(places.setdefault(end, len(places)) for end in ends)
                groups[block, group_sizes[block]] = b * (b + 1) // 2 + a
                group_sizes[block] += 1
        members[block, : len(places)], touched[block] = list(places), len(places)
    sizes = np.maximum(rng.choice(_SIZES, _BLOCKS), _ROOM * touched).astype(int).clip(max=largest)

    # It grows by the vertices that have the strongest or the most doubtful edges to its members.
    ties = np.mean([correlation(precision) ** 2 for precision in precisions], axis=0)
    ties[i, j] = ties[j, i] = ties[i, j] + weights
    np.fill_diagonal(ties, -np.inf)  # so that no member joins twice
    pulls = ties[members[:, 0]]
    for place in range(1, largest):
        drawn = (pulls * rng.exponential(size=pulls.shape)).argmax(axis=1)
        members[:, place] = np.where(place < touched, members[:, place], drawn)
        pulls = pulls + ties[members[:, place]]

    density = float(seen.graphs.mean())
    others, common = int(density * (len(weights) - 1)), int(density**2 * (order - 2))
    log_odds = math.log(math.sqrt(2 * math.pi) * prior.odds[others] * prior.ratios[common])

    # Shifts can only speed up an edge that is slow because the others nearly determine an end.
    explained = 1 - 1 / (precisions.mean(axis=0).diagonal() * covariance.diagonal())
    usefulness = np.mean(np.maximum(explained[i[leaders]], explained[j[leaders]]) ** 2)
    flips = sizes + (1 + PASSES) * max(density, 0.2) * sizes**2 / 2
    each = 1500 + 0.03 * sizes**4 + order**2 / 3 + 0.15 * (density * order + 8) ** 3
    rate = usefulness * seen.work / np.mean(flips * each)
    return Blocks(members, sizes, groups, group_sizes, float(rate), covariance, log_odds, shape)


def _groups(graphs: csr_array, leaders: Ints, rng: Generator) -> list[Ints]:
    """For each of the `leaders`, that pair and then those that come and go with it in `graphs`."""
    count, means = graphs.shape[0], graphs.mean(axis=0)
    varying = np.union1d(leaders, np.flatnonzero(means * (1 - means) > _RARE))
    present = graphs[:, varying].toarray()  # its products are whole numbers, and so are exact
    means, places = means[varying], varying.searchsorted(leaders)
    deviations = np.sqrt(means * (1 - means) + 1 / count)
    covariances = present[:, places].T @ present / count - np.outer(means[places], means)
    closeness = abs(covariances) / np.outer(deviations[places], deviations)
    closeness[np.arange(len(leaders)), places] = np.inf
    nearest = np.argsort(-closeness, kind="stable")[:, :LARGEST_GROUP]
    sizes = np.sum(closeness > rng.uniform(*_LEAST_CORRELATIONS, (len(leaders), 1)), axis=1)
    return [varying[row[:size]] for row, size in zip(nearest, sizes, strict=True)]
