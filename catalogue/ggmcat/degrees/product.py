"""The ML degree of any graph, as a product over its factors. Importing this is cheap.

The ML degree is the product of those of the prime components, and a vertex that is joined to all
others does not change it. So a *factor* is a prime component without such vertices.

Dinu and Vodička (2025), arXiv 2503.02704, for the formula for cycles.
"""

from collections.abc import Mapping
from functools import lru_cache

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.decomposition import Part, prime_components
from ggmcat.graphs.graph import Graph, mask_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress

MAX_COUNTED_VERTICES = 9
"""The largest factor whose solutions are counted on demand. That can take a few minutes."""

QUICKLY_COUNTED_VERTICES = 8
"""A factor up to this size takes a few seconds at most."""

Stored = Mapping[str, int | None]
"""The ML degrees of the catalogue's factors, by canonical graph6."""

Primes = list[Part] | None


class UncountedDegree(GgmcatError):
    """A factor is too large to count, or no count of it passed the checks."""


def ml_degree_of(graph: Graph, stored: Stored, count_up_to: int, primes: Primes = None) -> int:
    """The ML degree. Factors that are not stored are counted, on up to `count_up_to` vertices.

    `primes` are the prime components, if they are at hand.

    >>> ml_degree_of(Graph("W6"), {}, 0)
    17
    """
    product = 1
    for factor in sorted(_factors(graph, primes), key=len, reverse=True):  # to refuse before work
        product *= _degree_of_factor(graph, factor, stored, count_up_to)
    return product


def ml_degree_cell(
    graph: Graph, stored: Stored, count_up_to: int, primes: Primes = None
) -> int | None:
    """`ml_degree_of` for a column of 64-bit integers: None if it is unknown or does not fit."""
    try:
        degree = ml_degree_of(graph, stored, count_up_to, primes)
    except UncountedDegree:
        return None
    return degree if degree < 2**63 else None


def _factors(graph: Graph, primes: Primes) -> list[list[int]]:
    """Each prime component that is not complete, less the vertices joined to all its others."""
    found = []
    for part in primes or prime_components(graph):
        within = mask_of(part.vertices)
        if kept := [v for v in part.vertices if within & ~graph.rows[v] != 1 << v]:
            found.append(kept)
    return found


def _degree_of_factor(graph: Graph, factor: list[int], stored: Stored, count_up_to: int) -> int:
    order, within = len(factor), mask_of(factor)
    if all((graph.rows[vertex] & within).bit_count() == 2 for vertex in factor):  # a cycle
        return (order - 3) * 2 ** (order - 2) + 1
    if order <= MAX_COUNTED_VERTICES:
        key = canonical(graph.subgraph(factor)).graph6
        if degree := stored.get(key):
            return degree
        if order <= count_up_to:
            if degree := _counted(key):
                return degree
            raise UncountedDegree(
                f"No count of the solutions for the prime component {key} passed its checks, so "
                "the ML degree is not known. Some of them are too large for double precision."
            )
    raise UncountedDegree(
        f"The graph has a prime component on {order:,} vertices, not counting those joined to all "
        f"its others. The limit for an ML degree is {count_up_to}, unless it is a cycle. That of "
        "any induced subgraph is a lower bound."
    )


@lru_cache(2**12)
def _counted(graph6: str) -> int | None:
    from ggmcat.degrees.monodromy import count_solutions

    progress(f"Counting the ML degree of {graph6}")
    return count_solutions(Graph(graph6))
