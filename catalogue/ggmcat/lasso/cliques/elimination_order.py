"""The cliques in which the active-set method regresses, laid out afresh whenever an edge changes.

This runs millions of times on small graphs, so it is compiled and fills in a record of fixed size.
"""

from typing import Any

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.jit import jit

MAX_ORDER = 30
MAX_FILL = 30
"""Past this many added edges, the method by columns is the faster."""

CliqueLayout = Any
"""A record of type LAYOUT. Its shapes are constants, so indexing it costs no more than in C."""

LAYOUT = np.dtype(
    [
        ("order", np.int64),
        ("edges", np.int64, MAX_ORDER),  # each vertex's neighbours in the graph, as a bitmask
        ("filled", np.int64, MAX_ORDER),  # and in a chordal graph that holds it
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


@jit(allocates=False)
def lay_out_cliques(layout: CliqueLayout) -> bool:
    """Work out the rest of the record from `edges`. False if too many edges must be added."""
    for v in range(layout.order):
        layout.filled[v] = layout.edges[v]
    left = (1 << layout.order) - 1
    for place in range(layout.order - 1, -1, -1):
        v = _least_fill(layout, left)
        left ^= 1 << v
        layout.sequence[place] = v
        layout.parents[v] = rest = layout.filled[v] & left
        while rest:
            u = lowest(rest)
            layout.filled[u] |= layout.parents[v] ^ 1 << u
            rest &= rest - 1

    layout.fill_count = 0
    for place in range(layout.order):
        v = layout.sequence[place]
        _list_clique(layout, v, place)
        added = layout.parents[v] & ~layout.edges[v]
        while added:
            if layout.fill_count == MAX_FILL:
                return False
            layout.fill[layout.fill_count, 0] = v
            layout.fill[layout.fill_count, 1] = lowest(added)
            layout.fill_count += 1
            added &= added - 1
    return True


@jit(allocates=False, inline=True)
def _least_fill(layout: CliqueLayout, left: int) -> int:
    """The vertex whose neighbours lack the fewest edges among themselves."""
    best, fewest, candidates = 0, MAX_ORDER**2, left
    while candidates and fewest:
        v = lowest(candidates)
        missing, rest = 0, layout.filled[v] & left
        while rest:
            u = lowest(rest)
            rest &= rest - 1
            missing += popcount(rest & ~layout.filled[u])
        if missing < fewest:
            best, fewest = v, missing
        candidates &= candidates - 1
    return best


@jit(allocates=False, inline=True)
def _list_clique(layout: CliqueLayout, v: int, place: int) -> None:
    depth = 0
    for earlier in range(place):
        layout.clique[v, depth] = layout.sequence[earlier]
        layout.owner[v, depth] = v
        depth += layout.parents[v] >> layout.sequence[earlier] & 1
    layout.clique[v, depth] = layout.owner[v, depth] = v

    # The clique of the last parent holds all the other parents, so it often starts the same way.
    shared = 0
    while shared < depth:
        last = layout.clique[v, depth - 1]
        if layout.clique[last, shared] != layout.clique[v, shared]:
            break
        layout.owner[v, shared] = layout.owner[last, shared]
        shared += 1
    layout.shared[v] = shared
