"""What either method is asked and finds, and the summaries of the edges that follow from it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ggmcat.analyses.posterior.result import (
    Chains,
    EdgeColumns,
    GivenGraph,
    Objection,
    ProbableGraph,
    symmetric,
)
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.workers import Workers

_TAIL = 0.025  # on each side of a 95% credible interval
_LARGEST_BAYES_FACTOR = 1e100


class Request(NamedTuple):
    """What either method is asked for. The first four are `posterior`'s arguments."""

    error: float
    top: int
    seed: int
    workers: Workers
    remedy: str
    """The advice to give if rounding spoils the answer."""


class Findings(NamedTuple):
    """Arrays run over the pairs i < j, and a graph is such an array of booleans."""

    present: Floats
    absent: Floats
    """1 − `present`, with its own digits when that is near 1."""
    errors: Floats
    draws: csr_array
    """[draw, pair]: partial correlations from the posterior."""
    best_graphs: list[Bools]
    graph_probability: Callable[[Bools], tuple[float, float]]
    """A graph's probability and its error."""
    mlt_bounds: Callable[[Graph], tuple[int, int]]
    mlt_shares: dict[tuple[int, int], float]
    """By the lower and the upper bound."""
    mlt_error: float
    converged: bool
    notes: list[str]
    chains: Chains | None = None
    is_disputed: Bools | bool = False

    def described(self, pairs: Bools, names: Sequence[str]) -> ProbableGraph:
        graph = Graph.from_adjacency(symmetric(len(names), pairs), names)
        return ProbableGraph(graph, *self.graph_probability(pairs), *self.mlt_bounds(graph))

    def judged(self, graph: Graph) -> GivenGraph:
        names, (i, j) = graph.names, np.triu_indices(graph.order, 1)
        has = graph.adjacency()[i, j]
        support = np.where(self.is_disputed, 1, np.where(has, self.present, self.absent))
        against = [
            Objection(names[i[k]], names[j[k]], bool(has[k]), float(self.present[k]))
            for k in np.argsort(support, kind="stable")[: np.sum(support < 0.5)]
        ]
        return GivenGraph(graph, *self.graph_probability(has), *self.mlt_bounds(graph), against)

    def edge_columns(self, edge_prior: float) -> EdgeColumns:
        """Each edge's numbers. A partial correlation is 0 if its edge is absent.

        So its distribution is a mixture: the draws that have the edge, weighted by the edge's
        probability, and a spike at 0. That probability is more precise than the share of draws.
        """
        with np.errstate(divide="ignore", over="ignore"):
            factors = self.present / self.absent * (1 - edge_prior) / edge_prior
        pairs, values = self.draws.indices, self.draws.data
        counts = np.bincount(pairs, minlength=len(factors))
        starts, seen = counts.cumsum() - counts, np.maximum(counts, 1)
        means = self.present * np.bincount(pairs, values, len(factors)) / seen
        negative = self.present * np.bincount(pairs, values < 0, len(factors)) / seen
        # The values lie within ±1, so this key sorts them by pair and then by value.
        ordered = np.append(values[np.argsort(4.0 * pairs + values)], 0.0)

        def quantile(level: float) -> Floats:
            is_zero = (counts == 0) | (negative <= level) & (level <= negative + self.absent)
            share = np.where(level < negative, level, level - self.absent)
            ranks = np.divide(share * counts, self.present, out=0 * share, where=~is_zero)
            return np.where(is_zero, 0, ordered[starts + np.minimum(ranks.astype(int), seen - 1)])

        factors = factors.clip(max=_LARGEST_BAYES_FACTOR)
        summaries = factors, means, quantile(_TAIL), quantile(1 - _TAIL)
        return EdgeColumns(
            self.present, self.errors, *np.where(self.is_disputed, np.nan, summaries)
        )
