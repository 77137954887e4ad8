"""The reasons for the bounds on a graph's MLT, in the graph's own labels: as words and as data."""

from collections.abc import Iterable, Sequence
from itertools import combinations, islice
from typing import Any

import numpy as np

from ggmcat.graphs.cliques import largest_clique
from ggmcat.graphs.graph import Graph, members
from ggmcat.runtime.arrays import Bools
from ggmcat.runtime.wording import listed
from ggmcat.thresholds import bounds
from ggmcat.thresholds.any_size.reductions import Known, find_bounds
from ggmcat.thresholds.bounds import MAX_CIRCUIT_EDGES, MAX_LISTED, Bounds, Reason, full_rank
from ggmcat.thresholds.derivation import Argument, Derivation
from ggmcat.thresholds.peeling import bipartition, peel
from ggmcat.thresholds.rigidity.framework import Framework

_MAX_CLIQUE_SEARCH = 40  # vertices; the search for a largest clique can be exponential
_CIRCUITS_COMPARED = 8  # of which the smallest is shown


def explain(graph: Graph, known: Known | None = None) -> Bounds:
    """The bounds of `mlt_bounds`, with both reasons.

    >>> from ggmcat.graphs.convert import as_graph
    >>> explain(as_graph("a-b,b-c,c-a,c-d")).lower_reason.text
    'The MLT is at least 3: a, b, c form a clique.'
    """
    # "The catalogue says so" may explain a piece of a large graph, but not a catalogued graph.
    known = known if graph.order > bounds.GCR_IS_MLT_VERTICES else None
    lower, upper, gcr = find_bounds(graph, known)
    if lower.argument is not Argument.CLIQUE and graph.order <= _MAX_CLIQUE_SEARCH:
        clique = largest_clique(graph)  # the simplest reason, if the greedy search missed it
        if clique.bit_count() == lower.value:
            lower = Derivation(lower.value, Argument.CLIQUE, clique)

    def in_full(side: str, evidence: Derivation, reason: Reason) -> Reason:
        text = f"The MLT is at {side} {evidence.value}: {reason.text}."
        return reason._replace(text=text, witness=_witness(graph, evidence))

    below = in_full("least", lower, _Words(graph).lower(lower))
    above = in_full("most", upper, _Words(graph).upper(upper))
    return Bounds(lower.value, upper.value, gcr, below, above)


def _witness(graph: Graph, evidence: Derivation) -> dict[str, Any]:
    """A derivation as plain data, which docs/commands/lookup.md tells a reader how to check."""
    value, argument, vertices, parts, adjacency, data = evidence
    order = peel(graph.rows, vertices).order if argument is Argument.PEELING else members(vertices)
    names = [graph.names[vertex] for vertex in order]
    witness: dict[str, Any] = {"bound": value, "argument": argument.name.lower(), "vertices": names}
    if adjacency is not None:
        witness["edges"] = [[names[i], names[j]] for i, j in _edges(range(len(names)), adjacency)]
    if data is not None:
        witness["data"] = data.tolist()
    if parts:
        key = "pieces" if argument is Argument.GLUED else "parts"
        witness[key] = [_witness(graph, part) for part in parts]
    return witness


class _Words:
    """Each reason is a clause that follows "The MLT is at least n:" or "at most n:"."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def lower(self, evidence: Derivation) -> Reason:
        value, vertices = evidence.value, members(evidence.vertices)
        match evidence.argument:
            case Argument.CLIQUE if value == 1:
                return Reason("a variance needs a sample")
            case Argument.CLIQUE:
                text = f"{self.names(vertices)} form a clique"
                return Reason(text, tuple(vertices), tuple(combinations(vertices, 2)))
            case argument if evidence.adjacency is not None or argument is Argument.EDGE_COUNT:
                return self.dependent(evidence)
            case Argument.CONE:
                part = self.lower(evidence.parts[0])
                text = self.cone(vertices, f"at least {evidence.parts[0].value}, as {part.text}")
                kept = sorted({*vertices, *part.vertices})
                spokes = {(min(u, v), max(u, v)) for u in vertices for v in kept if u != v}
                return Reason(text, tuple(kept), tuple(sorted(spokes.union(part.edges))))
        return self.induced(self.equality(evidence), vertices)

    def upper(self, evidence: Derivation) -> Reason:
        value, vertices = evidence.value, members(evidence.vertices)
        if evidence.parts:
            return self.reduced(evidence, max(evidence.parts, key=lambda part: part.value))
        match evidence.argument:
            case Argument.PEELING if value == 1:
                return Reason("there are no edges")
            case Argument.PEELING:
                order = peel(self.graph.rows, evidence.vertices).order
                return Reason(
                    f"removed in the order {self.names(order)}, no vertex has more than "
                    f"{value - 1} of its neighbours left when its turn comes",
                    tuple(order),
                )
            case Argument.RANK:
                core = self.induced("", vertices)
                return core._replace(
                    text=f"the rigidity matrix of the {value}-core ({self.names(vertices)}) has "
                    f"rank {len(core.edges):,} in dimension {value - 1}, so all its edges are "
                    "independent"
                )
            case Argument.ZERO_DIAGONAL:
                return self.induced(
                    f"no stress of the {value}-core ({self.names(vertices)}) in dimension "
                    f"{value - 1} can be semidefinite, because of the zeros on its diagonal",
                    vertices,
                )
            case Argument.BIPARTITE:
                text = f"the edges all run {self.sides(evidence.vertices)}"
                return self.induced(f"{text}, and joining every such pair gives {value}", vertices)
        return self.induced(self.equality(evidence), vertices)

    def reduced(self, evidence: Derivation, part: Derivation) -> Reason:
        """An upper bound that rests on the bound for a smaller graph."""
        reason = self.upper(part)
        needs = f"at most {part.value}, as {reason.text}"
        if evidence.argument is Argument.CONE:
            text = self.cone(members(evidence.vertices), needs)
        elif evidence.argument is Argument.SPLIT:
            text = (
                "the graph splits into components or at cliques, and the most demanding piece "
                f"needs {needs}"
            )
        elif _extent(part) == evidence.vertices:
            text = reason.text
        else:
            text = (
                f"vertices with fewer than {evidence.value} neighbours can be removed one by one, "
                f"and what is left needs {needs}"
            )
        return reason._replace(text=text)

    def cone(self, apexes: list[int], needs: str) -> str:
        return (
            f"each vertex that is joined to all others ({self.names(apexes)}) adds 1, "
            f"and the rest needs {needs}"
        )

    def equality(self, evidence: Derivation) -> str:
        if evidence.argument is Argument.CATALOGUE:
            names = self.names(members(evidence.vertices))
            return f"the catalogue gives {evidence.value} for the subgraph on {names}"
        return (
            f"the complete bipartite graph {self.sides(evidence.vertices)} has an MLT of "
            f"{evidence.value}, by the formula of Blekherman and Sinn"
        )

    def dependent(self, evidence: Derivation) -> Reason:
        """A subgraph whose edges are dependent in the rigidity matroid: a circuit, if possible."""
        dimension, vertices = evidence.value - 2, np.array(members(evidence.vertices))
        if (adjacency := evidence.adjacency) is None:
            adjacency = self.graph.adjacency()[np.ix_(vertices, vertices)]
        size = np.count_nonzero(adjacency) // 2
        if evidence.argument is Argument.GLOBALLY_RIGID:
            claim = f"are globally rigid in dimension {dimension}"
        elif size > MAX_CIRCUIT_EDGES and size > (most := full_rank(len(vertices), dimension)):
            claim = f"exceed the {most:,} that can be independent in dimension {dimension}"
        else:
            circuits = Framework(adjacency, dimension).circuits()
            adjacency = min(islice(circuits, _CIRCUITS_COMPARED), key=np.count_nonzero)
            claim = f"form a rigidity circuit in dimension {dimension}"
            if dimension == 1:
                claim = "form a cycle"
            elif evidence.argument is Argument.ORTHOGONAL:
                claim += ", whose stress is semidefinite on an open set of data"
            elif evidence.argument is Argument.WITNESS:
                claim += ", with a semidefinite stress that was checked in exact arithmetic"
            elif evidence.argument is Argument.GLUED:
                claim += (
                    f", which comes apart at pairs of vertices into {len(evidence.parts)} circuits "
                    "that each need as many samples"
                )
        edges = _edges(vertices.tolist(), adjacency)
        touched = tuple(vertices[adjacency.any(axis=0)].tolist())
        if len(edges) > MAX_LISTED:
            return Reason(
                f"{len(edges):,} edges among {self.names(touched)} {claim}", touched, edges
            )
        pairs = ", ".join(f"{self.graph.names[i]}–{self.graph.names[j]}" for i, j in edges)
        return Reason(f"the edges {pairs} {claim}", touched, edges)

    def induced(self, text: str, vertices: list[int]) -> Reason:
        adjacency = self.graph.adjacency()[np.ix_(vertices, vertices)]
        return Reason(text, tuple(vertices), _edges(vertices, adjacency))

    def sides(self, vertices: int) -> str:
        sides = sorted(map(members, bipartition(self.graph.rows, vertices) or ()))
        return "between " + " and ".join(f"{{{self.names(side)}}}" for side in sides)

    def names(self, vertices: Iterable[int]) -> str:
        return listed([str(self.graph.names[vertex]) for vertex in vertices], MAX_LISTED)


def _edges(vertices: Sequence[int], adjacency: Bools) -> tuple[tuple[int, int], ...]:
    """The edges of a matrix that has a row for each of `vertices`. There may be millions."""
    ends = np.array(vertices, object)[np.array(np.nonzero(np.triu(adjacency)))]
    return tuple(zip(*ends, strict=True))


def _extent(evidence: Derivation) -> int:
    """The vertices of the subgraph that an upper bound is for."""
    if evidence.argument is Argument.CONE:
        return evidence.vertices | _extent(evidence.parts[0])
    return evidence.vertices
