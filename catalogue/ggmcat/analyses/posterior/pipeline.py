"""The Bayesian posterior over all the graphs on a few variables, summed and not sampled."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple, Unpack

import numpy as np

from ggmcat.analyses.presentation import Plottable
from ggmcat.data.reading import DataLike, TableOptions
from ggmcat.data.sample import prepare_sample
from ggmcat.graphs.convert import as_graph
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.likelihood.covariance import correlation
from ggmcat.runtime.arguments import positive_number, whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Progress, Workers, no_progress
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.wishart.estimate import LogConstant, determinant_rounding
from ggmcat.wishart.graph_sum import MAX_ORDER, edge_probabilities, graph_probabilities
from ggmcat.wishart.inputs import DELTAS, checked_delta
from ggmcat.wishart.priors import Priors, prior_constants

MAX_TOP = 100_000

_PROMISED_ERROR, _PROMISED_ERROR_AT_MAX_ORDER = 1e-6, 1e-3


class Edge(NamedTuple):
    a: str
    b: str
    probability: float


@dataclass(frozen=True)
class ProbableGraph:
    graph: Graph
    probability: float
    mlt: int | None

    @property
    def edges(self) -> list[tuple[Any, Any]]:
        return [(self.graph.names[i], self.graph.names[j]) for i, j in self.graph.edges]


@dataclass(frozen=True)
class Posterior(Plottable):
    variables: tuple[str, ...]
    rows: int
    degrees: float
    """N, which the data add to δ."""
    matrix: Floats
    """[i, j]: the probability of the edge between those variables."""
    graphs: list[ProbableGraph]
    """The most probable graphs, in order."""
    error: float
    """A bound on the numerical error of every probability."""
    notes: tuple[str, ...]

    @property
    def edges(self) -> list[Edge]:
        """Every pair of variables, in the order of the columns."""
        pairs = combinations(enumerate(self.variables), 2)
        return [Edge(a, b, float(self.matrix[i, j])) for (i, a), (j, b) in pairs]

    def to_dict(self) -> dict[str, Any]:
        """What `ggmcat posterior --format json` prints."""
        return {
            "variables": self.variables,
            "rows": self.rows,
            "degrees": self.degrees,
            "edges": [edge._asdict() for edge in self.edges],
            "graphs": [
                {
                    "graph6": g.graph.graph6,
                    "edges": g.edges,
                    "probability": g.probability,
                    "mlt": g.mlt,
                }
                for g in self.graphs
            ],
            "error": self.error,
        }


def posterior(
    data: DataLike,
    *,
    delta: float = 3,
    edge_prior: float = 0.5,
    standardize: bool = True,
    degrees: float | None = None,
    missing: str = "error",
    top: int = 10,
    seed: int = 0,
    workers: int | None = None,
    catalogue: Catalogue | PathLike | None = None,
    progress: Progress = no_progress,
    **reading: Unpack[TableOptions],
) -> Posterior:
    """The probability of each edge, and the `top` graphs, for 2 to 7 variables.

    Parameters
    ----------
    data, standardize, missing, seed, workers, catalogue, progress, **reading : as in `fit`.
    delta : the shape δ of the G-Wishart(δ, I) prior on the precision matrix.
    edge_prior : the prior probability of each edge.
    degrees : N, which the data add to δ. By default the rows less 1.
    top : how many of the most probable graphs the result lists.

    >>> result = posterior([[1, 2.1], [2, 3.9], [3, 6.2], [4, 7.8], [5, 10.1]])
    >>> round(result.edges[0].probability, 3)
    0.949
    """
    delta, log_odds = checked_delta(delta), _log_odds(edge_prior)
    top, seed = whole_number(top, "top", 0, MAX_TOP), whole_number(seed, "The seed")
    if degrees is not None:
        positive_number(degrees, "degrees", below=DELTAS[1])
    sample = prepare_sample(data, missing=missing, **reading)
    order = _checked_width(len(sample.names))
    degrees = sample.rows - 1 if degrees is None else degrees
    scale = np.eye(order) + (sample.standardized_scatter if standardize else sample.scatter)
    remedy = "Drop a redundant variable" + ("." if standardize else ", or standardise the columns.")
    try:
        determinant_rounding(delta + degrees, correlation(scale))
    except GgmcatError:
        raise GgmcatError(
            f"Rounding would leave no digit of the probabilities: for δ + N = {delta + degrees:g}, "
            f"I + U is too nearly singular. {remedy}"
        ) from None

    store = open_catalogue(catalogue)
    with Workers(workers) as pool:
        priors = _priors(store, order, delta, pool, progress)
        probabilities, error = graph_probabilities(
            delta + degrees, scale, log_odds, priors, seed=seed, workers=pool, progress=progress
        )
    best = [Graph(order, code, sample.names) for code in _most_probable(probabilities, top)]
    graphs = [ProbableGraph(g, float(probabilities[g.code]), store.bounds(g).mlt) for g in best]
    notes = list(sample.notes)
    if error > (_PROMISED_ERROR if order < MAX_ORDER else _PROMISED_ERROR_AT_MAX_ORDER):
        notes.append(
            f"The probabilities are known only to {error:.1g}: δ is very small, δ + N is very "
            f"large, or I + U is nearly singular. {remedy}"
        )
    matrix = edge_probabilities(order, probabilities)
    return Posterior(sample.names, sample.rows, degrees, matrix, graphs, error, tuple(notes))


def _priors(
    catalogue: Catalogue, order: int, delta: float, workers: Workers, progress: Progress
) -> Priors:
    """The constants of all graphs up to this order: stored ones, and the rest computed."""
    stored = catalogue.query(
        "SELECT graph6, log_constant, error, method FROM wishart_priors JOIN graphs USING (graph6)"
        " WHERE delta = ? AND vertices <= ?",
        [delta, order],
    )
    known = {as_graph(graph6): LogConstant(*constant) for graph6, *constant in stored}
    for lacking in range(max((graph.order for graph in known), default=0) + 1, order + 1):
        known |= prior_constants(lacking, delta, known, workers, progress)
    return known


def _most_probable(probabilities: Floats, count: int) -> list[int]:
    """Codes, by falling probability and then by code."""
    rank = len(probabilities) - max(1, min(count, len(probabilities)))
    codes = np.flatnonzero(probabilities >= np.partition(probabilities, rank)[rank])
    return codes[np.argsort(-probabilities[codes], kind="stable")[:count]].tolist()


def _log_odds(edge_prior: float) -> float:
    positive_number(edge_prior, "edge-prior", below=1)
    return math.log(edge_prior) - math.log1p(-edge_prior)


def _checked_width(variables: int) -> int:
    if variables > MAX_ORDER:
        raise GgmcatError(
            f"There are {variables} variables, and posterior sums over all graphs on at most "
            f"{MAX_ORDER}. Choose some with {option('columns')}, or select one graph with fit."
        )
    if variables < 2:
        raise GgmcatError("There is one variable, and so no edge; give at least two.")
    return variables
