"""The state that every move of `graph_chain` reads and changes."""

from typing import NamedTuple

from ggmcat.runtime.arrays import Ints
from ggmcat.wishart.sampling.gibbs import Draw


class State(NamedTuple):
    """Where a chain is. Each move changes the arrays in place."""

    adjacency: Ints
    posterior: Draw
    """The chain's K, which is zero off the graph."""
    prior: Draw
    """A draw from the prior on the same graph, for `discount`. Only its covariance is kept up."""
