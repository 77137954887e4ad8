"""A quick search for the commonest obstruction: a clique whose variables are dependent."""

import numpy as np

from ggmcat.linalg.cholesky import cholesky
from ggmcat.linalg.covariance import SINGULAR
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit


@jit
def singular_clique(S: Floats, adjacency: Bools, starts: Ints, clique: Ints) -> int:
    """Look for a clique on which S is singular; write it and return its size, or 0.

    The search is greedy, from each start in turn, so it may miss one.
    """
    order = len(S)
    factor, candidates = np.empty((order, order)), np.empty(order, np.int64)
    for start in starts:
        size = _grow_clique(adjacency, start, clique, candidates)
        for a in range(size):
            for b in range(a + 1):
                factor[a, b] = S[clique[a], clique[b]]
            factor[a, a] -= SINGULAR
        if not cholesky(factor, size):
            return size
    return 0


@jit(allocates=False)
def _grow_clique(adjacency: Bools, start: int, clique: Ints, candidates: Ints) -> int:
    """A maximal clique: keep adding the candidate that is joined to the most other candidates."""
    count = len(adjacency)
    for vertex in range(count):
        candidates[vertex] = vertex
    size, chosen = 0, start
    while count:
        clique[size] = chosen
        size += 1
        kept = 0
        for a in range(count):
            if adjacency[chosen, candidates[a]]:
                candidates[kept] = candidates[a]
                kept += 1
        count, most = kept, -1
        for a in range(count):
            links = 0
            for b in range(count):
                links += adjacency[candidates[a], candidates[b]]
            if links > most:
                chosen, most = candidates[a], links
    return size
