"""The G-Wishart normalising constant of any graph."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.likelihood.covariance import correlation
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, quoted
from ggmcat.wishart.estimate import LogConstant, rounding
from ggmcat.wishart.expansion import correction_term, roverato_term
from ggmcat.wishart.inputs import checked_problem
from ggmcat.wishart.primes import best_estimate, completed, over_primes, sampled_estimate

MAX_EXPANSION_SIZES = {"roverato": (150, 800), "corrected": (60, 250)}
"""The most vertices, and the most edges, in a prime component."""


def log_constant(
    graph: GraphSource,
    delta: float = 3,
    scale: ArrayLike | None = None,
    method: str = "auto",
    seed: int = 0,
) -> LogConstant:
    """log C_G(δ, D) = log ∫ det(K)^((δ−2)/2) exp(−tr(KD)/2) dK, over positive definite K on G.

    Parameters
    ----------
    graph : a name, graph6, edge list, networkx graph, adjacency matrix or `Graph`.
    delta : the shape δ, any positive number.
    scale : the positive definite matrix D, by default the identity. Vertex i is its row i, unless
        the graph has labels and `scale` is a data frame with those columns.
    method : how to treat the parts of the graph that have no closed form: "auto" (the most
        accurate), "roverato", "corrected" (Roverato's formula and the next term) or "monte-carlo".
    seed : for the random methods.

    Returns a `LogConstant`: the value, a bound on its error and the method that gave it.

    >>> round(log_constant("C4", 3.9).log_constant, 6)
    11.494699
    """
    if not isinstance(method, str) or method not in _METHODS:
        raise GgmcatError(f"method must be {', '.join(_METHODS)}; not {quoted(str(method))}.")
    graph, delta, scale = checked_problem(graph, delta, scale)
    prime_method = partial(_METHODS[method], seed=whole_number(seed, "The seed"))

    # Dividing variable i by s divides D's row and column by s, and multiplies C by s^(δ + degree).
    degrees = np.array([row.bit_count() for row in graph.rows])
    units = -(delta + degrees) * np.log(scale.diagonal()) / 2
    correlations = correlation(scale)
    noise = rounding(delta, correlations, abs(units).sum())
    result = over_primes(graph, delta, correlations, prime_method, noise)
    if result.error == math.inf:
        raise GgmcatError(
            "No method gives even a rough value: the graph is too far from chordal for so small "
            "a δ. Use a smaller or sparser graph."
        )
    return replace(result, log_constant=result.log_constant + float(units.sum()))


def _expansion(method: str, graph: Graph, delta: float, scale: Floats, seed: int) -> LogConstant:
    vertices, edges = MAX_EXPANSION_SIZES[method]
    if graph.order > vertices or graph.size > edges:
        raise GgmcatError(
            f"A prime component has {graph.order:,} vertices and {graph.size:,} edges, and the "
            f"limits for {method} are {vertices} and {edges}. Use {option('method', 'auto')}."
        )
    completion = completed(scale, graph)
    value = best_estimate(graph, delta, np.eye(graph.order), seed=seed).log_constant
    value += roverato_term(graph, delta, completion)
    if method == "corrected":
        value += correction_term(graph, delta, completion)
    return LogConstant(value, None, method)


_METHODS: dict[str, Callable[..., LogConstant]] = {
    "auto": best_estimate,
    "roverato": partial(_expansion, "roverato"),
    "corrected": partial(_expansion, "corrected"),
    "monte-carlo": sampled_estimate,
}
