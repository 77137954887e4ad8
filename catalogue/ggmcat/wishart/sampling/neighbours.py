"""Redraw the neighbours of one vertex j, with its column of K integrated out.

This is the selection of variables in a regression with Gram matrix Σ′, the inverse of K without j.
With v and r the Schur complements of Σ′_ii and D_ij given the other neighbours, the odds of the
edge ij are

    prior odds × √(2π / (D_jj v)) × exp(r² / (2 D_jj v)) × C_G(δ, I) / C_{G+ij}(δ, I).

The sweep operator keeps v and r for every i at once.
"""

import math

from numpy.random import Generator

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.sampling.gibbs import list_neighbours
from ggmcat.wishart.sampling.prior_ratio import discount

PRESENT, ABSENT, DOUBT, DOUBTS, DISCOUNTED = range(5)
"""The tallies of a pair. At each visit, PRESENT and ABSENT gain the chance of the edge and of its
absence before any discount, and DOUBT the most that a discount could take from that chance.
DOUBTS counts the discounts that were computed, and DISCOUNTED sums the share of the most that each
took."""

_LARGEST_EXPONENT = 600.0
_VARIANCES, _RESIDUALS, _SHARED, _OLD, _ROW = range(5)  # the rows of `vectors`


@jit(allocates=False, arithmetic="fused")
def redraw_neighbours(
    adjacency: Ints, degrees: Ints, covariance: Floats, scale: Floats, j: int,
    prior_odds: Floats, ratios: Floats, rules: Floats, prior_draw: Floats, tallies: Floats,
    rng: Generator, members: Ints, vertices: Ints, vectors: Floats, swept: Floats, work: Floats,
) -> tuple[int, float]:  # fmt: skip
    """Draw each edge at j given the others. Return how many changed, and the work done."""
    order = len(covariance)
    variances, residuals, shared = vectors[_VARIANCES], vectors[_RESIDUALS], vectors[_SHARED]
    root, edges = 1 / math.sqrt(covariance[j, j]), 0
    for i in range(order):
        vectors[_OLD, i] = covariance[j, i] * root  # Σ′ = Σ − old oldᵀ
        variances[i] = covariance[i, i] - vectors[_OLD, i] * vectors[_OLD, i]
        residuals[i], shared[i] = scale[j, i], 0.0
        edges += degrees[i]
    edges //= 2
    degree = list_neighbours(adjacency, j, members)
    for place in range(degree):
        _toggle(adjacency, covariance, members[place], place, place, members, vectors, swept)

    changes, done, spread = 0, 0.3 * degree * degree * (order + 20), 1 / scale[j, j]
    for i in range(order):
        if i == j:
            continue
        had, common = adjacency[j, i], int(shared[i])
        # A swept variance is −1/v and a swept residual r/v.
        inverse = 1 / abs(variances[i])
        exponent = min(residuals[i] * residuals[i] * inverse * spread / 2, _LARGEST_EXPONENT)
        odds = math.sqrt(2 * math.pi * spread * (-variances[i] if had else inverse))
        odds *= math.exp(exponent) * prior_odds[edges - had]
        highest = odds * ratios[common]
        lowest = odds * ratios[min(degrees[i], degree) - had]  # if every ρ were 1
        absent = 1 / (1 + highest)
        chance, doubt = highest * absent, (highest - lowest) * absent / (1 + lowest)
        tallies[j, i, PRESENT] += chance
        tallies[j, i, ABSENT] += absent
        tallies[j, i, DOUBT] += doubt

        # The discount is computed only where it could change the outcome.
        margin = chance - rng.random()
        if 0 < margin < doubt:
            odds = highest * discount(prior_draw, adjacency, i, j, rules, vertices, work)
            taken = chance - odds / (1 + odds)
            taken = min(taken, doubt) if taken > 0 else 0.0
            tallies[j, i, DOUBTS] += 1
            tallies[j, i, DISCOUNTED] += taken / doubt
            margin -= taken
            size = degrees[i] + degree - common + 6
            done += 0.15 * size * size * size + 4 * order + 150
        if (margin > 0) != had:
            place = 0
            while place < degree and members[place] != i:
                place += 1
            _toggle(adjacency, covariance, i, place, degree, members, vectors, swept)
            step = 1 - 2 * int(had)
            adjacency[i, j] = adjacency[j, i] = 1 - had
            degrees[i] += step
            degree, edges, changes = degree + step, edges + step, changes + 1
            done += 0.5 * (degree + 4) * (order + 20)
    degrees[j] = degree
    return changes, done + 12 * order


@jit(allocates=False, arithmetic="fused")
def _toggle(
    adjacency: Ints, covariance: Floats, i: int, place: int, count: int, members: Ints,
    vectors: Floats, swept: Floats,
) -> None:  # fmt: skip
    """Sweep i into the `count` members if its `place` is past them, and otherwise out of them.

    `swept` holds the members' rows of the swept Σ′.
    """
    order = len(covariance)
    row, old, joins = vectors[_ROW], vectors[_OLD], place == count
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

    inverse, residual = 1 / row[i], vectors[_RESIDUALS, i]
    for a in range(count):
        entry = row[members[a]]
        for k in range(order):
            swept[a, k] -= entry * inverse * row[k]
        swept[a, i] = entry * abs(inverse)
    for k in range(order):
        vectors[_VARIANCES, k] -= row[k] * row[k] * inverse
    for k in range(order):
        vectors[_RESIDUALS, k] -= residual * inverse * row[k]
    vectors[_VARIANCES, i], vectors[_RESIDUALS, i] = -inverse, residual * abs(inverse)
    sign = 1.0 if joins else -1.0
    for k in range(order):
        vectors[_SHARED, k] += sign * adjacency[i, k]
    if joins:
        members[count] = i
        for k in range(order):
            swept[count, k] = row[k] * inverse
        swept[count, i] = -inverse
