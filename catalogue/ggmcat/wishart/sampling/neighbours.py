"""Redraw the neighbours of one vertex j, with its column of K integrated out.

This is the selection of variables in a regression with Gram matrix Σ′, the inverse of K without j.
With v and r the Schur complements of Σ′_ii and D_ij given the other neighbours, the odds of the
edge ij are

    prior odds × √(2π / (D_jj v)) × exp(r² / (2 D_jj v)) × C_G(δ, I) / C_{G+ij}(δ, I).

The sweep operator, which moves one variable into or out of a regression, keeps v and r for every i.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import ColumnScratch, Draw, list_neighbours
from ggmcat.wishart.sampling.prior_ratio import DiscountScratch, EdgePrior, discount

# The tallies of a pair, each of which is a sum over its visits.
PRESENT = 0  # the chance of the edge, before any discount
ABSENT = 1  # 1 less that chance, which keeps its digits when the edge is nearly certain
MOST_TAKEN = 2  # the most that a discount could take from the chance
DISCOUNTS = 3  # 1 for each visit at which the discount was computed
SHARE_TAKEN = 4  # what that discount took, as a share of the most
TALLIES = 5

_LARGEST_EXPONENT = 600.0  # so that the odds stay finite


class VertexRegression(NamedTuple):
    """The regression for vertex j, whose members are its neighbours. The vectors run over all i."""

    members: Ints
    swept: Floats
    """The members' rows of the swept Σ′."""
    variances: Floats
    """v, or −1/v for a member."""
    residuals: Floats
    """r, or r/v for a member."""
    common: Floats
    """How many neighbours i shares with j."""
    old: Floats
    """Σ′ = Σ − old oldᵀ."""
    row: Floats
    """The row of the swept Σ′ for the vertex that is joining or leaving."""


class State(NamedTuple):
    """Where a chain is, and the working arrays of its moves, which change them all in place."""

    adjacency: Ints
    degrees: Ints
    posterior: Draw
    """The chain's K, which is zero off the graph."""
    prior_draw: Draw
    """A draw from the prior on the same graph, for `discount`."""
    prior: EdgePrior
    regression: VertexRegression
    column: ColumnScratch
    discount: DiscountScratch

    @classmethod
    def of(cls, adjacency: Ints, posterior: Draw, prior_draw: Draw, prior: EdgePrior) -> Self:
        """The regression's members are the column's neighbours, so they need listing only once."""
        order, degrees = len(adjacency), adjacency.sum(axis=0, dtype=np.int64)
        column, swept = ColumnScratch.empty(order), np.zeros((order, order))
        regression = VertexRegression(column.neighbours, swept, *np.zeros((5, order)))
        scratch = DiscountScratch(np.zeros(order + 1, np.int64), *np.zeros((3, order, order)))
        return cls(adjacency, degrees, posterior, prior_draw, prior, regression, column, scratch)


def edge_chances(tallies: Floats) -> tuple[Floats, Floats]:
    """From the sums [kind, pair], the chance that each edge is present, and that it is absent.

    The tallied chances are too high, as they leave out the discount. That is computed only at some
    visits, so its mean effect there is applied to all of the visits. For a rare edge those are few,
    so the mean over all the edges counts as one more of them.
    """
    usual = tallies[SHARE_TAKEN].sum() / max(tallies[DISCOUNTS].sum(), 1)
    taken = tallies[MOST_TAKEN] * (tallies[SHARE_TAKEN] + usual) / (tallies[DISCOUNTS] + 1)
    present, absent = tallies[PRESENT] - taken, tallies[ABSENT] + taken
    return present / (present + absent), absent / (present + absent)


@jit(allocates=False, arithmetic="fused", inline=True)
def redraw_neighbours(state: State, j: int, tallies: Floats, rng: Generator) -> tuple[int, float]:
    """Draw each edge at j given the others. Return how many changed, and the work done."""
    adjacency, degrees, (_, covariance, scale), prior_draw, prior, regression, _, scratch = state
    members, old = regression.members, regression.old
    variances, residuals = regression.variances, regression.residuals
    order, root, edges = len(covariance), 1 / math.sqrt(covariance[j, j]), 0
    for i in range(order):
        old[i] = covariance[j, i] * root
        variances[i] = covariance[i, i] - old[i] * old[i]
        residuals[i], regression.common[i] = scale[j, i], 0.0
        edges += degrees[i]
    edges //= 2
    degree = list_neighbours(adjacency, j, members)
    for place in range(degree):
        _toggle(state, members[place], place, place)

    changes, done, spread = 0, 0.3 * degree * degree * (order + 20), 1 / scale[j, j]
    for i in range(order):
        if i == j:
            continue
        had, common = adjacency[j, i], int(regression.common[i])
        inverse = 1 / abs(variances[i])
        exponent = min(residuals[i] * residuals[i] * inverse * spread / 2, _LARGEST_EXPONENT)
        odds = math.sqrt(2 * math.pi * spread * (-variances[i] if had else inverse))
        odds *= math.exp(exponent) * prior.odds[edges - had]
        highest = odds * prior.ratios[common]
        lowest = odds * prior.ratios[min(degrees[i], degree) - had]  # at the strongest discount
        absent = 1 / (1 + highest)
        chance, most = highest * absent, (highest - lowest) * absent / (1 + lowest)
        tallies[j, i, PRESENT] += chance
        tallies[j, i, ABSENT] += absent
        tallies[j, i, MOST_TAKEN] += most

        # The discount is computed only where it could change the outcome.
        margin = chance - rng.random()
        if 0 < margin < most:
            factor = discount(prior, prior_draw.covariance, adjacency, i, j, scratch)
            odds = highest * factor
            taken = chance - odds / (1 + odds)
            taken = min(taken, most) if taken > 0 else 0.0
            tallies[j, i, DISCOUNTS] += 1
            tallies[j, i, SHARE_TAKEN] += taken / most
            margin -= taken
            size = degrees[i] + degree - common + 6
            done += 0.15 * size * size * size + 4 * order + 150
        if (margin > 0) != had:
            place = 0
            while place < degree and members[place] != i:
                place += 1
            _toggle(state, i, place, degree)
            step = 1 - 2 * int(had)
            adjacency[i, j] = adjacency[j, i] = 1 - had
            degrees[i] += step
            degree, edges, changes = degree + step, edges + step, changes + 1
            done += 0.5 * (degree + 4) * (order + 20)
    degrees[j] = degree
    return changes, done + 12 * order


@jit(allocates=False, arithmetic="fused")
def _toggle(state: State, i: int, place: int, count: int) -> None:
    """Sweep i into the `count` members if its `place` is past them, and otherwise out of them."""
    members, swept, variances, residuals, common, old, row = state.regression
    adjacency, covariance = state.adjacency, state.posterior.covariance
    order, joins = len(covariance), place == count
    if joins:
        overlap = old[i]
        for k in range(order):
            row[k] = covariance[i, k] - overlap * old[k]
        for a in range(count):
            factor = covariance[i, members[a]] - overlap * old[members[a]]
            for k in range(order):
                row[k] -= factor * swept[a, k]
        for a in range(count):
            row[members[a]] = swept[a, i]
    else:
        count -= 1
        members[place] = members[count]
        for k in range(order):
            row[k], swept[place, k] = swept[place, k], swept[count, k]

    inverse, residual = 1 / row[i], residuals[i]
    for a in range(count):
        entry = row[members[a]]
        for k in range(order):
            swept[a, k] -= entry * inverse * row[k]
        swept[a, i] = entry * abs(inverse)
    for k in range(order):
        variances[k] -= row[k] * row[k] * inverse
        residuals[k] -= residual * inverse * row[k]
    variances[i], residuals[i] = -inverse, residual * abs(inverse)
    sign = 1.0 if joins else -1.0
    for k in range(order):
        common[k] += sign * adjacency[i, k]
    if joins:
        members[count] = i
        for k in range(order):
            swept[count, k] = row[k] * inverse
        swept[count, i] = -inverse
