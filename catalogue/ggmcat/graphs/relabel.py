"""A cheap relabelling that most isomorphic graphs share, so that few of them need nauty."""

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit

_MOST_REMEMBERED = 400_000  # of one order; there are 274,668 classes on 9 vertices
_memos: dict[int, dict[int, int]] = {}


def classes_of(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct canonical codes among many graphs, and each graph's place among them.

    The graphs are rows of neighbour bitmasks, on at most 11 vertices.
    """
    count, order = rows.shape
    codes = np.empty(count, np.int64)
    _codes_by_degree(rows, codes, np.empty(order, np.int64), np.empty(order, np.int64))
    distinct, place = np.unique(codes, return_inverse=True)
    classes, merged = np.unique(_remembered_codes(order, distinct.tolist()), return_inverse=True)
    return classes, merged[place]


def _remembered_codes(order: int, codes: list[int]) -> Ints:
    """`canonical_codes`, remembered, since nauty takes longer than a fit and holds the GIL."""
    memo = _memos.setdefault(order, {})
    fresh = [code for code in codes if code not in memo]
    memo.update(zip(fresh, canonical_codes(order, np.array(fresh, np.int64)).tolist(), strict=True))
    if len(memo) > _MOST_REMEMBERED:
        _memos[order] = {}  # a new one, as another thread may be reading this
    return np.fromiter(map(memo.get, codes), np.int64, len(codes))


@jit(allocates=False)
def _codes_by_degree(rows: Ints, codes: Ints, key: Ints, ranked: Ints) -> None:
    """Each graph's code, with its vertices sorted by their degrees and their neighbours'."""
    order = rows.shape[1]
    for graph in range(len(rows)):
        for v in range(order):
            degrees, rest = popcount(rows[graph, v]) << 48, rows[graph, v]
            while rest:
                degrees += 1 << 4 * popcount(rows[graph, lowest(rest)])
                rest &= rest - 1
            key[v] = degrees << 4 | v
        for v in range(order):
            rank = 0
            for u in range(order):
                rank += key[u] < key[v]
            ranked[rank] = v
        code = 0
        for j in range(order):
            for i in range(j):
                code = code << 1 | rows[graph, ranked[j]] >> ranked[i] & 1
        codes[graph] = code
