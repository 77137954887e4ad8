"""Errors from the spread between independent chains. Each `shares` array is [chain, quantity]."""

import numpy as np
from scipy.special import stdtr, stdtrit

from ggmcat.runtime.arrays import Bools, Floats

RISK = 0.01
"""The chance that any of the edges lies outside its error."""

_UNSEEN = 6  # what n independent draws never show may still have a probability of about 6/n
_UNCERTAIN = 0.01  # the least p(1 − p) from which an edge's speed of mixing can be judged
_DISPUTED_SHARE = 0.17  # of an edge's variance that lies between chains at Gelman–Rubin R̂ = 1.1
_DISPUTED_RANGE = 0.25  # chains whose estimates are all closer than this do not disagree


def edge_errors(shares: Floats, order: int, sweeps: int) -> Floats:
    """Errors that hold for all the edges at once, after so many `sweeps` of each chain."""
    chains, pairs = shares.shape
    standard = shares.std(axis=0, ddof=1) / np.sqrt(chains)

    # Each edge takes the smaller of two bounds, and each bound may fail with half of the risk. The
    # first gives every edge the same chance to fail. The second is one width for all edges, found
    # by bisection; it is far the smaller for the least precise edges.
    even = -stdtrit(chains - 1, RISK / 4 / pairs) * standard
    low, high = 0.0, even.max()
    for _ in range(12):
        middle = (low + high) / 2
        near = standard[standard > middle / 20]
        is_safe = 2 * stdtr(chains - 1, -middle / near).sum() <= RISK / 2
        low, high = (low, middle) if is_safe else (middle, high)

    # The spread misses what is too rare to have been seen. An edge is taken to have had no more
    # independent draws than the slowest edge at either of its ends.
    ends, slowest = np.triu_indices(order, 1), np.full(order, 1 / (chains * sweeps))
    for end in ends:
        np.maximum.at(slowest, end, slowness(shares))
    return np.minimum(even, high) + _UNSEEN * np.maximum(slowest[ends[0]], slowest[ends[1]])


def slowness(shares: Floats) -> Floats:
    """1 over the number of independent draws that would be as precise as all the chains are."""
    means = shares.mean(axis=0)
    variances = shares.var(axis=0, ddof=1) / len(shares)
    return variances / np.maximum(means * (1 - means), _UNCERTAIN)


def share_error(shares: Floats, draws: int, disagree: bool) -> float:
    """The largest of some errors that hold one at a time, for shares of so many `draws` in all."""
    chains = len(shares)
    standard = shares.std(axis=0, ddof=1) / np.sqrt(chains)
    errors = -stdtrit(chains - 1, RISK / 2) * standard + _UNSEEN / draws
    return min(1.0, float(np.max(errors + disagree * furthest(shares))))


def furthest(shares: Floats) -> Floats:
    """The least error if the chains sit on different peaks: any one peak may hold all the mass."""
    return abs(shares - shares.mean(axis=0)).max(axis=0)


def are_disputed(shares: Floats) -> Bools:
    """Where the chains differ so much that their spread is no guide to the error."""
    means = shares.mean(axis=0)
    is_spread = shares.var(axis=0, ddof=1) > _DISPUTED_SHARE * means * (1 - means)
    return is_spread & (np.ptp(shares, axis=0) > _DISPUTED_RANGE)
