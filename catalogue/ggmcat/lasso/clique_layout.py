"""A chordal cover of the lasso's current graph, laid out for regressions within its cliques."""

from typing import Any

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.jit import jit

MAX_ORDER = 30
MAX_FILL = 30
"""Past this many added edges, the method by columns is the faster."""

Cover = Any
"""A record of type COVER. Its shapes are constants, so that indexing it costs no more than in C."""

COVER = np.dtype(
    [
        ("order", np.int64),
        ("edges", np.int64, MAX_ORDER),  # each vertex's neighbours in the graph, as a bitmask
        ("filled", np.int64, MAX_ORDER),  # and in the cover
        ("fill_count", np.int64),
        ("fill", np.uint8, (MAX_FILL, 2)),  # the added edges, later end first
        ("sequence", np.uint8, MAX_ORDER),  # in which a vertex's earlier neighbours form a clique
        ("parents", np.int64, MAX_ORDER),  # those earlier neighbours
        ("clique", np.uint8, (MAX_ORDER, MAX_ORDER)),  # the parents in sequence, then the vertex
        ("shared", np.uint8, MAX_ORDER),  # how many leading members an earlier clique has too
        ("owner", np.uint8, (MAX_ORDER, MAX_ORDER)),  # the first clique that starts the same way
    ],
    align=True,
)

_kernel = jit(allocates=False)


@_kernel
def triangulate(cover: Cover) -> bool:
    """Work out the rest of the record from `edges`. False if the cover needs too many edges."""
    for v in range(cover.order):
        cover.filled[v] = cover.edges[v]
    left = (1 << cover.order) - 1
    for place in range(cover.order - 1, -1, -1):
        v = _least_fill(cover, left)
        left ^= 1 << v
        cover.sequence[place] = v
        cover.parents[v] = rest = cover.filled[v] & left
        while rest:
            u = lowest(rest)
            cover.filled[u] |= cover.parents[v] ^ 1 << u
            rest &= rest - 1

    cover.fill_count = 0
    for place in range(cover.order):
        v = cover.sequence[place]
        _list_clique(cover, v, place)
        added = cover.parents[v] & ~cover.edges[v]
        while added:
            if cover.fill_count == MAX_FILL:
                return False
            cover.fill[cover.fill_count, 0] = v
            cover.fill[cover.fill_count, 1] = lowest(added)
            cover.fill_count += 1
            added &= added - 1
    return True


@jit(allocates=False, inline=True)
def _least_fill(cover: Cover, left: int) -> int:
    """The vertex whose neighbours lack the fewest edges among themselves."""
    best, fewest, candidates = 0, MAX_ORDER**2, left
    while candidates and fewest:
        v = lowest(candidates)
        missing, rest = 0, cover.filled[v] & left
        while rest:
            u = lowest(rest)
            rest &= rest - 1
            missing += popcount(rest & ~cover.filled[u])
        if missing < fewest:
            best, fewest = v, missing
        candidates &= candidates - 1
    return best


@jit(allocates=False, inline=True)
def _list_clique(cover: Cover, v: int, place: int) -> None:
    depth = 0
    for earlier in range(place):
        cover.clique[v, depth] = cover.sequence[earlier]
        cover.owner[v, depth] = v
        depth += cover.parents[v] >> cover.sequence[earlier] & 1
    cover.clique[v, depth] = cover.owner[v, depth] = v

    # The clique of the last parent holds all the other parents, so it often starts the same way.
    shared = 0
    while shared < depth:
        last = cover.clique[v, depth - 1]
        if cover.clique[last, shared] != cover.clique[v, shared]:
            break
        cover.owner[v, shared] = cover.owner[last, shared]
        shared += 1
    cover.shared[v] = shared
