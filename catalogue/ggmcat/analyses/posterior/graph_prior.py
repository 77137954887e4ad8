"""The prior on graphs, under which all graphs with the same number of edges are equally likely."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arguments import at_most_one, positive_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

DEFAULT_NEIGHBOURS = 3
"""How many a variable is expected to have under the default prior, from 7 variables up."""

_LARGEST_SHAPE = 1e12


class GraphPrior(NamedTuple):
    edge_probability: float | None
    """None stands for the default, which depends on the number of variables."""
    beta: tuple[float, float] | None
    """The shapes of a beta distribution from which the edge probability is itself drawn."""

    def probability(self, order: int) -> float:
        """The prior probability of any one edge."""
        if self.beta:
            return self.beta[0] / sum(self.beta)
        return self.edge_probability or min(0.5, DEFAULT_NEIGHBOURS / (order - 1))

    def odds(self, order: int) -> Floats:
        """[k]: the prior odds of an edge when the graph has k others."""
        others, probability = np.arange(math.comb(order, 2)), self.probability(order)
        if self.beta:
            return (self.beta[0] + others) / (self.beta[1] + others[::-1])
        return np.full(len(others), probability / (1 - probability))


def checked_prior(edge_prior: float | None, beta: Sequence[float] | str | None) -> GraphPrior:
    at_most_one(edge_prior=edge_prior, beta_binomial=beta)
    if edge_prior is not None:
        return GraphPrior(positive_number(edge_prior, option("edge_prior"), below=1), None)
    if beta is None:
        return GraphPrior(None, None)
    try:
        a, b = map(float, beta.split(",") if isinstance(beta, str) else beta)
    except (TypeError, ValueError):
        a = b = math.nan
    if not all(1 / _LARGEST_SHAPE <= shape <= _LARGEST_SHAPE for shape in (a, b)):
        raise GgmcatError(
            f"{option('beta_binomial')} takes two numbers from 1e-12 to 1e12, such as 1,1, "
            f"not {beta!r}."
        )
    return GraphPrior(None, (a, b))
