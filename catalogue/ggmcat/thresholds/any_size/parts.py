"""Promising subgraphs of a large graph. The MLT grows with subgraphs, so each gives a lower bound.

A poor choice here only weakens that bound.
"""

from collections.abc import Callable

import numpy as np

from ggmcat.graphs.graph import mask_of, members
from ggmcat.runtime.arrays import Bools

_ROWS_PER_PRODUCT = 500  # so that Ctrl-C is heard between products
_WALK_STEPS = 8  # of the random walk that finds a loose join
_LOOSE = 0.2  # the share of the smaller side's edge ends that may cross a loose join


def dense_part(adjacency: Bools, vertices: int, excess: Callable[[int, int], float]) -> int:
    """Some of `vertices` with many edges, few enough that `excess(order, edges)` is at most 1.

    The vertices that lie on the fewest closed walks of 4 steps go first. Unlike the degree, that
    tells a tight cluster from a large sparse graph. Unlike triangles, it suits a bipartite graph.
    """
    kept = np.array(members(vertices))
    while len(kept) > 1:
        among = adjacency[np.ix_(kept, kept)].astype(np.float32)
        if (too_much := excess(len(kept), int(np.count_nonzero(among)) // 2)) <= 1:
            break
        blocks = np.array_split(among, 1 + len(kept) // _ROWS_PER_PRODUCT)
        walks = np.concatenate([np.square(block @ among).sum(axis=1) for block in blocks])
        share = np.clip(too_much**-0.25, 0.75, 0.99)  # a rank costs about order⁴
        kept = kept[np.argsort(-walks, kind="stable")[: int(share * len(kept))]]
    return mask_of(kept)


def loosely_joined_parts(adjacency: Bools, vertices: int) -> list[int]:
    """Two parts of a core with few edges between them, or none if no such parts are found.

    The vertices are ranked by how often a short random walk from one of them ends there, and the
    ranking is cut at its thinnest place.
    """
    places = np.array(members(vertices))
    among = adjacency[np.ix_(places, places)]
    degrees, steps = among.sum(axis=1), among.astype(np.float32)
    visits = np.eye(1, len(places), degrees.argmax(), np.float32)[0]
    for _ in range(_WALK_STEPS):
        visits += steps @ (visits / degrees).astype(np.float32)
    ranked = np.argsort(-visits / degrees, kind="stable")
    ends = degrees[ranked].cumsum()
    crossing = ends - 2 * np.tril(among[np.ix_(ranked, ranked)]).sum(axis=1).cumsum()
    shares = crossing[:-1] / np.minimum(ends, ends[-1] - ends)[:-1]
    if shares.min() > _LOOSE:
        return []
    return [mask_of(part) for part in np.split(places[ranked], [shares.argmin() + 1])]
