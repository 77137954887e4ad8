"""Canonical forms and automorphisms, from nauty.

nauty relabels a graph so that isomorphic graphs become equal, and calls the result a certificate.

McKay and Piperno (2014), Practical graph isomorphism, II.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import pynauty

from ggmcat.graphs import graph6
from ggmcat.graphs.graph import Graph

if TYPE_CHECKING:
    from ggmcat.runtime.arrays import Ints

# Up to this size, each row of a certificate is one machine word.
MAX_CANONICAL_VERTICES = 64

_ALWAYS_QUICK = 24  # vertices, up to which nauty is quick on dense graphs too
_WORTH_IMPORTING_NUMPY = 200  # graphs; fewer are done one by one sooner than numpy loads


class _Unchecked(pynauty.Graph):
    """pynauty's graph without the checks, which cost eight times a certificate.

    Its C code reads these four attributes, and needs each edge in one direction only.
    """

    directed = False
    vertex_coloring = ()
    adjacency_dict: Any = None

    def __init__(self, order: int) -> None:
        self.number_of_vertices = order

    def holding(self, columns: Iterable[int]) -> _Unchecked:
        self.adjacency_dict = dict(map(_earlier_neighbours, columns))
        return self


def canonical(graph: Graph) -> Graph:
    """The one labelling that all graphs isomorphic to this one share."""
    certificate = pynauty.certificate(_one(graph))
    found = Graph(graph.order, _certificate_code(memoryview(certificate).cast("Q")))
    return found.complement() if _is_large_and_dense(graph) else found


def canonical_order(graph: Graph) -> list[int]:
    """The vertices, in the order that `canonical` gives them."""
    return pynauty.canon_label(_one(graph))


def canonical_codes(order: int, codes: Ints) -> Ints:
    """`canonical` for an array of codes."""
    import numpy as np

    certificates = b"".join(map(pynauty.certificate, _many(order, codes)))
    words = np.frombuffer(certificates, np.uint64).reshape(-1, order).T
    return _certificate_code(words).astype(np.int64)


def canonical_graph6(order: int, codes: Sequence[int]) -> list[str]:
    """The graph6 of the canonical form of each of some graphs of one order."""
    if len(codes) < _WORTH_IMPORTING_NUMPY or graph6.pair_count(order) > 63:
        return graph6.encode(order, [canonical(Graph(order, code)).code for code in codes])
    import numpy as np

    return graph6.encode(order, canonical_codes(order, np.array(codes)).tolist())


@cache
def names_by_code(order: int) -> dict[int, str]:
    """The preferred name of each named class on this many vertices, by its canonical code."""
    from ggmcat.graphs.forms.names import named_graphs

    named = reversed(list(named_graphs(order)))
    return {canonical(Graph(order, code)).code: name for name, code in named}


def symmetry(graph: Graph) -> tuple[int | None, int]:
    """The order of the automorphism group, if it is exact, and the number of vertex orbits."""
    return _symmetry(_one(graph))


def orbits(graph: Graph) -> list[int]:
    """For each vertex, the first vertex that an automorphism maps it to."""
    return pynauty.autgrp(_one(graph))[3]


def symmetries(order: int, codes: Ints) -> list[tuple[int | None, int]]:
    """`symmetry` for an array of codes."""
    return list(map(_symmetry, _many(order, codes)))


def _is_large_and_dense(graph: Graph) -> bool:
    """nauty can take half a minute on such a graph, and milliseconds on its complement."""
    return graph.order > _ALWAYS_QUICK and 2 * graph.size > graph6.pair_count(graph.order)


def _symmetry(graph: _Unchecked) -> tuple[int | None, int]:
    # nauty gives the order as m · 10^e in floating point, with e = 0 below 10^10.
    _, mantissa, exponent, _, orbit_count = pynauty.autgrp(graph)
    return None if exponent else int(mantissa), orbit_count


def _one(graph: Graph) -> _Unchecked:
    code = graph.complement().code if _is_large_and_dense(graph) else graph.code
    return _Unchecked(graph.order).holding(_columns(graph.order, code))


def _many(order: int, codes: Ints) -> Iterator[_Unchecked]:
    columns = (column.tolist() for column in _columns(order, codes))
    return map(_Unchecked(order).holding, zip(*columns, strict=True))  # one object, refilled


def _columns(order: int, code: Any) -> list[Any]:
    """Cut a code, or an array of codes, into each vertex's edges to the earlier vertices.

    Vertex j gets j bits behind a leading 1, so the number also says which vertex it belongs to.
    """
    columns = []
    for j in reversed(range(order)):
        columns.append(code & (1 << j) - 1 | 1 << j)
        code = code >> j
    return columns


@lru_cache(4096)
def _earlier_neighbours(column: int) -> tuple[int, list[int]]:
    bits = f"{column:b}"[1:]
    return len(bits), [i for i, bit in enumerate(bits) if bit == "1"]


def _certificate_code(words: Any) -> Any:
    """The code of a certificate, whose words are adjacency rows with vertex 0 as the top bit."""
    code = words[0] & 0
    for j in range(1, len(words)):
        code = code << j | words[j] >> 64 - j
    return code
