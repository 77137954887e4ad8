"""Every isomorphism class on a number of vertices, from those on one fewer.

Deleting a vertex of the largest degree from a graph leaves a smaller class, so adding such a vertex
to each smaller class, in every way, reaches every graph. Only those with at most half of the
possible edges are made so. The rest are their complements, which have the same symmetries.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ggmcat.graphs.canonical import symmetries
from ggmcat.graphs.graph6 import pair_count
from ggmcat.graphs.packed import rows_of
from ggmcat.graphs.relabel import classes_of, labelled
from ggmcat.runtime.arrays import Ints

_PARENTS_PER_PIECE = 1000
_GRAPHS_PER_PIECE = 20_000

Mapper = Callable[[Callable[[Ints], Any], list[Ints]], Iterator[Any]]


class Classes(NamedTuple):
    """Isomorphism classes on one number of vertices, with all that nauty says of them."""

    codes: Ints
    complements: Ints
    automorphisms: Ints
    orbits: Ints

    def take(self, index: Any) -> "Classes":
        return Classes(*(field[index] for field in self))


def described(order: int, codes: Ints) -> Classes:
    """The classes with these canonical codes."""
    complements, place = classes_of(rows_of(order, codes ^ (1 << pair_count(order)) - 1))
    found = labelled(rows_of(order, codes))[1:].T.astype(np.int32)
    in_doubt = found[:, 0] == 0
    found[in_doubt] = np.array(symmetries(order, codes[in_doubt])).reshape(-1, 2)
    return Classes(codes, complements[place], found[:, 0], found[:, 1].astype(np.int8))


def next_classes(order: int, parents: Ints, mapper: Mapper = map) -> Classes:
    """The classes on `order` vertices, sorted by code, given the codes on one vertex fewer."""
    parents = parents[np.bitwise_count(parents) <= pair_count(order) // 2]
    children = mapper(partial(_sparse_children, order), _pieces(parents, _PARENTS_PER_PIECE))
    codes = _distinct(np.concatenate(list(children)))
    pieces = mapper(partial(described, order), _pieces(codes, _GRAPHS_PER_PIECE))
    sparse = _joined(*pieces)
    dense = sparse._replace(codes=sparse.complements, complements=sparse.codes)
    both = _joined(sparse, dense.take(2 * np.bitwise_count(codes) < pair_count(order)))
    return both.take(np.argsort(both.codes))


@cache
def graph_classes(order: int) -> Ints:
    """The canonical code of each class on `order` vertices, sorted.

    >>> [len(graph_classes(order)) for order in range(1, 6)]
    [1, 2, 4, 11, 34]
    """
    return next_classes(order, graph_classes(order - 1)).codes if order else np.zeros(1, np.int64)


def _sparse_children(order: int, parents: Ints) -> Ints:
    """Add a vertex of the largest degree to each parent, keeping at most half of all edges."""
    old = order - 1
    # A choice of neighbours is written as it ends the child's code: vertex 0 is its highest bit.
    choices = np.arange(1 << old)
    degree = np.bitwise_count(choices)
    degrees = np.bitwise_count(rows_of(old, parents))
    top = degrees.max(axis=1, initial=0, keepdims=True)
    at_top = (degrees == top) @ (1 << np.arange(old)[::-1])
    is_largest = degree >= top + (at_top[:, None] & choices > 0)
    is_sparse = degree + np.bitwise_count(parents)[:, None] <= pair_count(order) // 2
    parent, choice = np.nonzero(is_largest & is_sparse)
    return classes_of(rows_of(order, parents[parent] << old | choice))[0]


def _distinct(codes: Ints) -> Ints:
    """np.unique by sorting, which is many times faster here than its hashing."""
    codes = np.sort(codes)
    return codes[np.diff(codes, prepend=-1) > 0]


def _pieces(codes: Ints, size: int) -> list[Ints]:
    return [codes[start : start + size] for start in range(0, len(codes), size)]


def _joined(*parts: Classes) -> Classes:
    return Classes(*map(np.concatenate, zip(*parts, strict=True)))
