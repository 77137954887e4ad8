"""Canonical forms of many small graphs. `refinement` settles most, so that few need nauty."""

from functools import cache, lru_cache

import numpy as np

from ggmcat.graphs.canonical import canonical, canonical_codes, canonical_graph6
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import encode, pair_count
from ggmcat.graphs.packed import MAX_PACKED_VERTICES, rows_of
from ggmcat.graphs.refinement import refine_each, refined
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit

_PROBES = 200  # random graphs, on which the refinement is compared with nauty


def classes_of(rows: Ints) -> tuple[Ints, Ints]:
    """The distinct canonical codes among many graphs, and each graph's place among them.

    The graphs are rows of neighbour bitmasks, on at most 11 vertices.
    """
    codes, automorphisms, _ = labelled(rows)
    in_doubt = automorphisms == 0
    distinct, place = np.unique(codes[in_doubt], return_inverse=True)
    codes[in_doubt] = canonical_codes(rows.shape[1], distinct)[place]
    return np.unique(codes, return_inverse=True)


def labelled(rows: Ints) -> Ints:
    """The three rows of `refined`. A code is canonical wherever the second is not 0."""
    found = refined(rows)
    found[1] *= _agrees_with_nauty(rows.shape[1])
    return found


@cache
def _agrees_with_nauty(order: int) -> bool:
    """Another version of nauty might order its cells in another way."""
    probes = np.random.default_rng(0).integers(1 << pair_count(order), size=_PROBES)
    codes, automorphisms, _ = refined(rows_of(order, probes))
    return bool((codes == canonical_codes(order, probes))[automorphisms > 0].all())


def distinct_graph6(order: int, codes: list[int]) -> list[str]:
    """The canonical graph6 of each class among a few graphs, sorted. It is quick to call."""
    if order > MAX_PACKED_VERTICES or not codes:
        return sorted(set(canonical_graph6(order, codes)))
    relabelled, automorphisms, _ = _relabel(order, np.array(codes, np.int64)).tolist()
    is_trusted = _agrees_with_nauty(order)
    classes = {
        code if count and is_trusted else _by_nauty(order, code)
        for code, count in zip(relabelled, automorphisms, strict=True)
    }
    return encode(order, sorted(classes))


@lru_cache(2**17)
def _by_nauty(order: int, code: int) -> int:
    return canonical(Graph(order, code)).code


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
def _relabel(order: int, codes: Ints) -> Ints:
    rows, found = np.empty((len(codes), order), np.int64), np.empty((3, len(codes)), np.int64)
    for graph in range(len(codes)):
        fill_rows(codes[graph], rows[graph])
    refine_each(rows, found, np.zeros((3, order), np.int64))
    return found
