"""What `posterior` returns."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ggmcat.analyses.presentation import Reportable
from ggmcat.data.table.left_out import LeftOut
from ggmcat.graphs.graph import Graph
from ggmcat.io.networks import with_edge_columns
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Floats


class EdgeColumns(NamedTuple):
    """The numbers of the edges, each as an array over the pairs i < j. NaN stands for None."""

    probability: Floats
    error: Floats
    bayes_factor: Floats
    partial_correlation: Floats
    ci_low: Floats
    ci_high: Floats


class _Pair(NamedTuple):
    a: str
    b: str
    probability: float


class ProbableEdge(_Pair):
    """A pair of variables. It unpacks as `a, b, probability`, and the rest are attributes.

    If the chains disagree on it, its error covers all of 0 to 1 and its other numbers are None.
    """

    error: float
    """How far `probability` may be from the truth."""
    bayes_factor: float | None
    """The posterior odds of the edge over its prior odds."""
    partial_correlation: float | None
    """The posterior mean over all graphs. It counts as 0 in a graph without the edge."""
    ci_low: float | None
    ci_high: float | None
    """The central 95% credible interval of the partial correlation."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | vars(self)


@dataclass(frozen=True)
class ProbableGraph:
    graph: Graph
    probability: float
    error: float
    """How far `probability` may be from the truth."""
    mlt_lower: int
    mlt_upper: int

    @property
    def mlt(self) -> int | None:
        """The maximum likelihood threshold, or None if its bounds do not meet."""
        return self.mlt_lower if self.mlt_lower == self.mlt_upper else None

    @property
    def graph6(self) -> str:
        return self.graph.graph6

    @property
    def edges(self) -> list[tuple[Any, Any]]:
        return [(self.graph.names[i], self.graph.names[j]) for i, j in self.graph.edges]

    def to_dict(self) -> dict[str, Any]:
        keys = "graph6", "edges", "probability", "error", "mlt", "mlt_lower", "mlt_upper"
        return {key: getattr(self, key) for key in keys}


class Objection(NamedTuple):
    """A pair on which the posterior and a given graph disagree."""

    a: str
    b: str
    in_graph: bool
    probability: float
    """That of the edge, which is below a half if it is `in_graph`, and else above."""


@dataclass(frozen=True)
class GivenGraph(ProbableGraph):
    against: list[Objection]
    """The pairs that speak against it, the most certain first."""

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"against": [pair._asdict() for pair in self.against]}


@dataclass(frozen=True)
class Chains:
    """How the Markov chains ran."""

    count: int
    sweeps: int
    """Of each chain, burn-in included. A sweep redraws every edge twice."""
    burn_in: int
    work: float
    """In the units of `max_work`."""
    disputed: tuple[tuple[str, str], ...]
    """The pairs on which the chains disagree."""


@dataclass(frozen=True, repr=False)
class Posterior(Reportable):
    variables: tuple[str, ...]
    rows: int
    held_fixed: tuple[str, ...]
    tail_factor: float
    """For heavy tails, the rows count as so many times fewer."""
    degrees: float
    """N, which the data add to δ."""
    prior: str
    """`fitted` or `standard`."""
    delta: float
    prior_scale: tuple[float, ...]
    """The diagonal of the G-Wishart prior's scale, for the variables as they were analysed."""
    edge_prior: float
    """The prior probability of each edge."""
    beta_binomial: tuple[float, float] | None
    method: str
    """`exact` or `mcmc`."""
    error: float
    """The largest error of an edge's probability. For `exact`, that of any probability."""
    converged: bool
    """Whether the chains agree, and `error` is within what was asked for."""
    chains: Chains | None
    columns: EdgeColumns
    graphs: list[ProbableGraph]
    """The most probable graphs, in order. Chains that agree list those that they saw often."""
    median_graph: ProbableGraph | None
    """The graph of the edges that are more likely than not. None if the chains disagree."""
    given_graph: GivenGraph | None
    mlt_distribution: dict[int | str, float]
    """The probability of each MLT. Graphs with an undecided one come under keys like "5 to 7"."""
    mlt_error: float
    methods: str
    """One sentence for the methods section of a paper."""
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...]
    from_matrix: bool
    imputed_cells: int
    groups: dict[str, str]
    """The group of each variable that has one, by which the plot colours it."""

    @property
    def expected_false(self) -> float | None:
        """How many of the median graph's edges are false, on average over the posterior."""
        chances = self.columns.probability
        return float((1 - chances[chances > 0.5]).sum()) if self.median_graph else None

    @property
    def expected_missing(self) -> float | None:
        """Likewise, how many true edges the median graph lacks."""
        chances = self.columns.probability
        return float(chances[chances <= 0.5].sum()) if self.median_graph else None

    @cached_property
    def matrix(self) -> Floats:
        """[i, j]: the probability of the edge between those variables."""
        return symmetric(len(self.variables), self.columns.probability)

    @cached_property
    def partial_correlations(self) -> Floats:
        """[i, j]: the posterior mean of the partial correlation, or NaN for a disputed pair."""
        order = len(self.variables)
        return symmetric(order, self.columns.partial_correlation) + np.eye(order)

    @cached_property
    def edges(self) -> list[ProbableEdge]:
        """Every pair of variables, in the order of the columns."""
        edges, numbers = [], np.transpose(self.columns)
        records = np.where(np.isnan(numbers), np.array(None), numbers).tolist()
        for pair, (chance, *rest) in zip(combinations(self.variables, 2), records, strict=True):
            edges.append(ProbableEdge(*pair, chance))
            vars(edges[-1]).update(zip(EdgeColumns._fields[1:], rest, strict=True))
        return edges

    def edge_rows(self) -> Rows:
        """What `ggmcat posterior --format csv` prints."""
        return Rows.from_dicts(edge.to_dict() for edge in self.edges)

    def to_dict(self) -> dict[str, Any]:
        """What `ggmcat posterior --format json` prints."""
        data = "variables", "rows", "held_fixed", "tail_factor", "degrees"
        prior = "prior", "delta", "prior_scale", "edge_prior", "beta_binomial"
        keys = *data, *prior, "method", "error", "converged"
        return {key: getattr(self, key) for key in keys} | {
            "chains": self.chains and vars(self.chains),
            "edges": [edge.to_dict() for edge in self.edges],
            "graphs": [graph.to_dict() for graph in self.graphs],
            "median_graph": self.median_graph and self.median_graph.to_dict(),
            "expected_false": self.expected_false,
            "expected_missing": self.expected_missing,
            "given_graph": self.given_graph and self.given_graph.to_dict(),
            "mlt_distribution": {str(mlt): share for mlt, share in self.mlt_distribution.items()},
            "mlt_error": self.mlt_error,
            "methods": self.methods,
            "notes": self.notes,
        }

    def to_networkx(self) -> Any:
        """The edges that are more likely than not, with the columns of the CSV that are not null.

        `weight`, which networkx and Gephi look for, is the size of the partial correlation.
        """
        graph = Graph.from_adjacency(self.matrix > 0.5, self.variables)
        return with_edge_columns(graph.to_networkx(), self.edge_rows())

    def __repr__(self) -> str:
        return (
            f"<Posterior on {len(self.variables)} variables: method={self.method!r}, "
            f"error={self.error:.2g}, converged={self.converged}>"
        )


def symmetric(order: int, by_pair: Any) -> Any:
    """The matrix, or the stack of them, with these values for the pairs i < j."""
    matrix = np.zeros((*by_pair.shape[:-1], order, order), by_pair.dtype)
    i, j = np.triu_indices(order, 1)
    matrix[..., i, j] = matrix[..., j, i] = by_pair
    return matrix
