"""Exact draws from the G-Wishart, through the rows of the Cholesky factor Φ of K = ΦᵀΦ.

On a chordal graph the rows are independent, with χ² and normal entries. On another graph, K's zeros
force the entries on the added edges of a chordal cover, and a draw is kept with a chance that
falls as those entries stray from their means.

Wang and Carvalho (2010), Simulation of hyper-inverse Wishart distributions for non-decomposable
graphs.
"""

from collections import defaultdict

import numpy as np
from numpy.random import Generator

from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arrays import Floats
from ggmcat.wishart.integration.coordinates import FactorRow

_ENTRIES = 1 << 20  # of Φ, held at once over all proposals
_PILOT = 2000  # proposals from which the chance to keep one is estimated
_CHEAP_ENTRIES = 3e7  # of Φ: so many can be drawn in about a second
_CHEAP_PROPOSALS = 100  # for each draw: about the time that a Gibbs sampler would take


def complete_draws(delta: float, scale: Floats, rows: int, rng: Generator, size: int) -> Floats:
    """`size` sums of φφᵀ over the first `rows` of Φ on the complete graph, by Bartlett's method."""
    order, diagonal = len(scale), np.arange(rows)
    factors = np.triu(rng.standard_normal((size, rows, order)), 1)
    squares = rng.chisquare(delta + (order - 1 - diagonal), (size, rows))
    factors[:, diagonal, diagonal] = np.sqrt(squares)
    factors = factors @ np.linalg.inv(lower_factors(scale[::-1, ::-1])[::-1, ::-1])
    return factors.mT @ factors


def is_affordable(rows: list[FactorRow], delta: float, size: int, rng: Generator) -> bool:
    """Whether `size` draws would be quick, going by a trial."""
    entries = sum(len(row.vertices) for row in rows)
    chance = np.exp(-_proposals(rows, delta, min(_PILOT, _ENTRIES // entries), rng)[1]).mean()
    return bool(chance * max(_CHEAP_PROPOSALS, _CHEAP_ENTRIES / entries / size) >= 1)


def exact_draws(rows: list[FactorRow], delta: float, rng: Generator, size: int) -> Floats:
    """`size` draws of K, which is zero on added edges up to rounding."""
    order = len(rows)
    draws, done, count = np.zeros((size, order, order)), 0, size
    largest = _ENTRIES // sum(len(row.vertices) for row in rows) + 1
    while done < size:
        count = min(count, largest)
        proposals, penalties = _proposals(rows, delta, count, rng)
        kept = np.flatnonzero(penalties <= rng.standard_exponential(count))[: size - done]
        factors = np.zeros((len(kept), order, order))
        for index, (row, phi) in enumerate(zip(rows, proposals, strict=True)):
            factors[:, index, row.vertices] = phi[:, kept].T
        draws[done : done + len(kept)] = factors.mT @ factors
        done, count = done + len(kept), 2 * count
    return draws


@np.errstate(all="ignore")
def _proposals(
    rows: list[FactorRow], delta: float, count: int, rng: Generator
) -> tuple[list[Floats], Floats]:
    """Each row's entries, with a column for each proposal, and −log of the chance to keep it."""
    proposals, penalties = [], np.zeros(count)
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros(count))
    for row in rows:
        edges, upper = row.edges, row.factor.T
        phi = np.empty((len(upper), count))
        phi[-1] = np.sqrt(rng.chisquare(delta + edges, count)) / upper[-1, -1]
        for index, place in enumerate(row.added, edges):
            phi[index] = -sums.pop(place) / phi[-1]
        penalties += ((upper[edges:-1, edges:] @ phi[edges:]) ** 2).sum(axis=0) / 2
        centred = rng.standard_normal((edges, count)) - upper[:edges, edges:] @ phi[edges:]
        phi[:edges] = np.linalg.inv(upper[:edges, :edges]) @ centred
        for place, i, j in row.feeds:
            sums[place] += phi[i] * phi[j]
        proposals.append(phi)
    return proposals, np.nan_to_num(penalties, nan=np.inf)
