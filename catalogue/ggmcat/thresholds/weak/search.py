"""Bounds on the weak MLT of a graph of any size: see docs/methods/weak-threshold.md.

A set of vertices is a bitmask.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical_order
from ggmcat.graphs.cliques import find_clique
from ggmcat.graphs.decomposition import neighbourhood
from ggmcat.graphs.graph import Graph, mask_of, members
from ggmcat.runtime.arrays import Ints
from ggmcat.thresholds.peeling import Peeling, peel
from ggmcat.thresholds.weak.orientations import has_no_orientation
from ggmcat.thresholds.weak.samples import MAX_SAMPLE_VERTICES, find_samples

_MOST_FOR_FOLDING = 6000  # edges
_MOST_SURPLUS = 150  # edges beyond samples − 1 a vertex; a denser graph seldom merges far enough
_MOST_FOR_ORIENTATIONS = 200  # edges
_LARGEST_CLIQUE_SOUGHT = 5  # in a core that is too large for a sample as it stands
_PARTNERS = 8  # that are tried for a vertex, before it is left unmerged


class Sample(NamedTuple):
    """Data with an MLE, in which all the vertices of a class have the same row."""

    classes: Sequence[int]
    removed: list[int]
    """The other vertices. Each has fewer neighbours than samples, once those before it are gone."""
    data: Ints | None = None
    """An integer matrix with a row for each class; None if the classes are a colouring."""
    completion: Ints | None = None


class WeakBounds(NamedTuple):
    lower: int
    upper: int
    clique: int
    unorientable: int = 0
    """If `lower` exceeds the clique: a subgraph for which two samples never suffice."""
    apexes: int = 0
    """A clique that is joined to all of that subgraph."""
    sample: Sample | None = None
    """None if `upper` is only the bound on the MLT."""


@lru_cache(4)  # a look-up asks once for its columns, and again for its reasons
def weak_bounds(graph: Graph, clique: int, mlt_upper: int) -> WeakBounds:
    """Bounds on the weak MLT, given a large clique and an upper bound on the MLT."""
    peeling = peel(graph.rows, (1 << graph.order) - 1)
    size, colouring = clique.bit_count(), _greedy_colouring(graph.rows, peeling)
    found = WeakBounds(size, mlt_upper, clique)
    if len(colouring) <= mlt_upper:
        found = found._replace(upper=len(colouring), sample=Sample(colouring, []))
    for samples in size, size + 1:
        if samples >= found.upper:
            break
        core = peeling.cores[samples]
        can_fold = samples <= _LARGEST_CLIQUE_SOUGHT and core.edges <= _MOST_FOR_FOLDING
        if core.vertices.bit_count() > MAX_SAMPLE_VERTICES and not can_fold:
            break
        folding = _Folding(graph, peeling, samples)
        if sample := folding.sample():
            return found._replace(upper=samples, sample=sample)
        if samples == size and (proof := folding.unorientable()):
            found = found._replace(lower=size + 1, unorientable=proof[0], apexes=proof[1])
    return found


def _greedy_colouring(rows: Sequence[int], peeling: Peeling) -> list[int]:
    classes: list[int] = []
    for vertex in reversed(peeling.order):
        free = (colour for colour, taken in enumerate(classes) if not taken & rows[vertex])
        if (colour := next(free, len(classes))) == len(classes):
            classes.append(0)
        classes[colour] |= 1 << vertex
    return classes


class _Folding:
    """The core that decides whether some number of samples can suffice, with vertices merged.

    Two vertices that are not joined may share a row of data, so a sample for the merged graph
    serves the core. Nothing is lost if one has all the neighbours of the other.
    """

    def __init__(self, graph: Graph, peeling: Peeling, samples: int) -> None:
        core = peeling.cores[samples].vertices
        self.graph, self.samples, vertices = graph, samples, members(core)
        self.removed = peeling.order[: graph.order - len(vertices)]
        if len(vertices) <= MAX_CANONICAL_VERTICES:  # so that labels cannot change the result
            vertices = [vertices[place] for place in canonical_order(graph.subgraph(vertices))]
        self.rows = list(graph.subgraph(vertices).rows)
        self.classes = {place: 1 << vertex for place, vertex in enumerate(vertices)}
        self._fold(self._dominating)
        self.essential = [vertices[place] for place in self.classes]
        self.edges = sum(map(int.bit_count, self.rows)) // 2

    def sample(self) -> Sample | None:
        """Try the graph merged as far as it can be, and then the first that is small enough."""
        is_large = (order := len(self.classes)) > MAX_SAMPLE_VERTICES
        if is_large and self.edges - (self.samples - 1) * order > _MOST_SURPLUS:
            return None
        self._fold(self._compatible, down_to=MAX_SAMPLE_VERTICES)
        least_merged = self._merged()
        self._fold(self._compatible)
        if len(self.classes) <= self.samples:
            return Sample(list(self.classes.values()), self.removed)
        for classes, graph in dict.fromkeys([self._merged(), least_merged]):
            if graph.order <= MAX_SAMPLE_VERTICES:
                found = find_samples(graph.adjacency()[None], self.samples, briefly=is_large)
                if len(found.graphs):
                    return Sample(classes, self.removed, found.data[0], found.completions[0])
        return None

    def unorientable(self) -> tuple[int, int] | None:
        """A subgraph that needs three samples, and a clique that is joined to all of it."""
        if self.edges > _MOST_FOR_ORIENTATIONS:
            return None
        within = mask_of(self.essential)
        apexes = mask_of(v for v in self.essential if within & ~self.graph.rows[v] == 1 << v)
        if apexes.bit_count() != self.samples - 2:
            return None
        base = self.graph.subgraph(v for v in self.essential if not apexes >> v & 1)
        return (within ^ apexes, apexes) if has_no_orientation(base.rows) else None

    def _merged(self) -> tuple[tuple[int, ...], Graph]:
        return tuple(self.classes.values()), Graph.from_rows(self.rows).subgraph(self.classes)

    def _fold(self, partner_of: Callable[[int, int], int | None], down_to: int = 0) -> None:
        """Merge each vertex into its partner, from the lowest degree up, until none has one."""
        rows, before = self.rows, 0
        while len(self.classes) != before:
            before, left = len(self.classes), mask_of(self.classes)
            for u in sorted(self.classes, key=lambda vertex: rows[vertex].bit_count()):
                if len(self.classes) <= down_to:
                    return
                if (v := partner_of(u, left & ~rows[u] ^ 1 << u)) is not None:
                    for neighbour in members(rows[u]):
                        rows[neighbour] = rows[neighbour] ^ 1 << u | 1 << v
                    rows[v], rows[u], left = rows[v] | rows[u], 0, left ^ 1 << u
                    self.classes[v] |= self.classes.pop(u)

    def _dominating(self, u: int, others: int) -> int | None:
        """One of `others` that has all the neighbours of u."""
        for neighbour in members(self.rows[u]):
            others &= self.rows[neighbour]
        return others.bit_length() - 1 if others else None

    def _compatible(self, u: int, others: int) -> int | None:
        """One that shares many neighbours with u, and makes no clique outgrow the samples."""
        rows = self.rows
        near = members(others & neighbourhood(rows, rows[u]))
        near.sort(key=lambda v: -(rows[u] & rows[v]).bit_count())
        if len(near) < _PARTNERS:
            near += members(others ^ mask_of(near))
        fitting = (
            v for v in near[:_PARTNERS] if not find_clique(rows, rows[u] | rows[v], self.samples)
        )
        return next(fitting, None)
