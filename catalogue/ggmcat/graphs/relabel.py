"""A cheap relabelling that most isomorphic graphs share, so that few of them need nauty."""

from collections.abc import Callable, Collection
from itertools import filterfalse
from typing import Any

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.graphs.canonical import canonical_codes, canonical_graph6
from ggmcat.graphs.packed import MAX_PACKED_VERTICES
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit

_MOST_REMEMBERED = 800_000  # of one order; there are 274,668 classes on 9 vertices
_ODD = (0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9)  # any large odd numbers scramble a hash
_memos: dict[tuple[object, int], dict[int, Any]] = {}


def classes_of(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct canonical codes among many graphs, and each graph's place among them.

    The graphs are rows of neighbour bitmasks, on at most 11 vertices.
    """
    count, order = rows.shape
    codes = np.empty(count, np.int64)
    _codes_by_degree(rows, codes, np.empty(order, np.int64), np.empty(order, np.int64))
    distinct, place = np.unique(codes, return_inverse=True)
    canonical = np.array(_remembered(_canonical_codes, order, distinct.tolist()), np.int64)
    classes, merged = np.unique(canonical, return_inverse=True)
    return classes, merged[place]


def distinct_graph6(order: int, codes: list[int]) -> list[str]:
    """The canonical graph6 of each class among a few graphs, sorted. It is quick to call."""
    if order > MAX_PACKED_VERTICES or not codes:
        return sorted(set(canonical_graph6(order, codes)))
    relabelled = np.array(codes, np.int64)
    _relabel(order, relabelled)
    return sorted(set(_remembered(canonical_graph6, order, set(relabelled.tolist()))))


def _remembered(forms: Callable[..., list[Any]], order: int, codes: Collection[int]) -> list[Any]:
    """`forms(order, codes)`, from a cache: nauty is slower than a fit, and stops other threads."""
    memo = _memos.setdefault((forms, order), {})
    if fresh := list(filterfalse(memo.__contains__, codes)):
        memo.update(zip(fresh, forms(order, fresh), strict=True))
        if len(memo) > _MOST_REMEMBERED:
            _memos[forms, order] = {}  # a new one, as another thread may be reading this
    return list(map(memo.__getitem__, codes))


def _canonical_codes(order: int, codes: list[int]) -> list[int]:
    return canonical_codes(order, np.array(codes, np.int64)).tolist()


@jit(allocates=False, inline=True)
def fill_rows(code: int, rows: Ints) -> None:
    """Write each vertex's neighbours, as a bitmask, from the graph's code."""
    for j in range(len(rows)):
        rows[j] = 0
    for j in range(len(rows) - 1, 0, -1):
        for i in range(j - 1, -1, -1):
            rows[j] |= (code & 1) << i
            rows[i] |= (code & 1) << j
            code >>= 1


@jit(brief=True)
def _relabel(order: int, codes: Ints) -> None:
    rows = np.empty((len(codes), order), np.int64)
    for graph in range(len(codes)):
        fill_rows(codes[graph], rows[graph])
    _codes_by_degree(rows, codes, np.empty(order, np.int64), np.empty(order, np.int64))


@jit(allocates=False)
def _codes_by_degree(rows: Ints, codes: Ints, key: Ints, ranked: Ints) -> None:
    """Each graph's code, with its vertices sorted by a hash of the degrees within two steps."""
    order = rows.shape[1]
    scrambled = ranked  # the same memory, since `ranked` is not needed until the keys are done
    for graph in range(len(rows)):
        for v in range(order):
            key[v] = popcount(rows[graph, v])
        for _ in range(2):
            for v in range(order):
                mixed = (key[v] + 1) * _ODD[0]
                scrambled[v] = (mixed ^ mixed >> 29) * _ODD[1] >> 8
            for v in range(order):
                total, rest = key[v], rows[graph, v]
                while rest:
                    total += scrambled[lowest(rest)]
                    rest &= rest - 1
                key[v] = total
        for v in range(order):
            key[v] = key[v] << 4 | v  # so that no two are equal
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
