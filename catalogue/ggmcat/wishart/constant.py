"""The G-Wishart normalising constant of any graph."""

import math
from functools import partial

from numpy.typing import ArrayLike

from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.runtime.arguments import positive_number, require_choice, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.wishart.estimate import LogConstant, WorkGoal
from ggmcat.wishart.inputs import checked_problem
from ggmcat.wishart.methods import best_estimate, expansion, sampled_estimate
from ggmcat.wishart.primes import PrimeMethod, over_primes

_METHODS: dict[str, PrimeMethod] = {
    "auto": best_estimate,
    "roverato": partial(expansion, "roverato"),
    "corrected": partial(expansion, "corrected"),
    "monte-carlo": sampled_estimate,
}


def log_constant(
    graph: GraphSource,
    delta: float = 3,
    scale: ArrayLike | PathLike | None = None,
    method: str = "auto",
    seed: int = 0,
    *,
    error: float | None = None,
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
    error : the error to reach, which may take minutes. By default the work is a few seconds' at
        most. If this error is out of reach, the result's own `error` is larger.

    Returns a `LogConstant`: the value, a bound on its error and the method that gave it.

    >>> round(log_constant("C4", 3.9).log_constant, 6)
    11.494699
    """
    require_choice("method", method, list(_METHODS))
    graph, delta, scale = checked_problem(graph, delta, scale)
    asked = None if error is None else positive_number(error, option("error"))
    effort = WorkGoal(whole_number(seed, "The seed"), asked)
    result = over_primes(graph, delta, scale, effort, _METHODS[method])
    if math.inf in (result.error, result.prior_error):
        raise GgmcatError(
            "No method gives even a rough value: the graph is too far from chordal for so small "
            "a δ. Use a smaller or sparser graph."
        )
    return result
