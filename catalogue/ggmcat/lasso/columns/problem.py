"""A problem as the method by columns holds it: as correlations, with each component together.

At a penalty α, the graph has the components of the pairs with |S_ij| > α, and each is a problem of
its own. In the order in which Prim's algorithm grows a maximum spanning tree of |S|, every
component at every α is a run of consecutive variables. So one ordering serves the whole path.

Witten, Friedman and Simon (2011), New insights and faster computations for the graphical lasso.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import padded_zeros


class Problem(NamedTuple):
    """The penalty on the pair (j, k) is α · unit[j] · penalties[j, k]."""

    order: Ints  # each variable's place in the caller's S
    links: Floats  # below this α, a variable is in the component of the one before it
    variances: Floats  # S_jj
    unit: Floats  # 1/√S_jj
    sample: Floats  # the correlations
    penalties: Floats  # just one row, which serves for all, if every pair has the same penalty


def arranged(S: Floats, factors: Floats | None) -> Problem:
    """The problem for S, where the penalty on each pair is α times its positive factor, or α."""
    size = len(S)
    order, links = np.arange(size, dtype=np.uint32), np.zeros(size)
    _grow_tree(S if factors is None else S / factors, order, links)
    variances = S.diagonal()[order]
    unit, sample = variances**-0.5, padded_zeros(size, size)
    _correlations(S, order, unit, sample)
    penalties = padded_zeros(1 if factors is None else size, size)
    penalties[:, :size] = unit if factors is None else factors[np.ix_(order, order)] * unit
    return Problem(order, links, variances, unit, sample, penalties)


@jit(allocates=False)
def _grow_tree(strengths: Floats, order: Ints, links: Floats) -> None:
    """Bring forward, each time, the variable with the strongest link to those already placed."""
    for place in range(1, len(order)):
        newest, best, strongest = order[place - 1], place, 0.0
        for i in range(place, len(order)):
            strength = abs(strengths[newest, order[i]])
            links[i] = strength = strength if strength > links[i] else links[i]
            if strength > strongest:
                best, strongest = i, strength
        order[place], order[best] = order[best], order[place]
        links[place], links[best] = links[best], links[place]


@jit(allocates=False)
def _correlations(S: Floats, order: Ints, unit: Floats, out: Floats) -> None:
    for i in range(len(S)):
        for j in range(len(S)):
            out[i, j] = S[order[i], order[j]] * (unit[i] * unit[j])
        out[i, i] = 1.0
