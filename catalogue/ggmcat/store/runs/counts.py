"""What is kept of a simulation's trials: whole numbers, which add up in any order."""

from typing import Any, NamedTuple

from ggmcat.runtime.arrays import Ints

WHOLE_SHARE = 10**9
"""A share is stored as a whole number of billionths, so that sums are exact."""


class Counts(NamedTuple):
    """Sums over some trials at one p and n, each with an entry for every penalty."""

    trials: Any
    successes: Any
    failures: Any
    undecided: Any
    edge_total: Any  # summed over the fits that did not fail
    exact: Any  # how many of those have a graph whose MLT is known; stored files fix this name
    mlt_total: Any  # summed over those graphs
    mle_exists: Any
    mle_undecided: Any
    true_edge_total: Any
    false_share_total: Any  # each graph's share of false edges, times WHOLE_SHARE, summed
    recovered: Any  # how many of the graphs are the true one


class ClassCounts(NamedTuple):
    """How often a class, by its canonical code, was selected at a place among the penalties."""

    place: Ints
    code: Ints
    selected: Ints
