"""The reasons for the bounds on a graph's weak MLT, in words and as witnesses."""

from typing import Any

from ggmcat.graphs.graph import Graph, members
from ggmcat.runtime.wording import counted, listed
from ggmcat.thresholds.bounds import MAX_LISTED, Bounds, Reason
from ggmcat.thresholds.peeling import best_clique
from ggmcat.thresholds.weak.search import WeakBounds, weak_bounds


def explain_weak(graph: Graph, mlt_upper: int) -> Bounds:
    """Bounds on the weak MLT, with both reasons.

    >>> sorted(explain_weak(Graph("a-b-c-d-a"), 3).upper_reason.witness["classes"])
    [['a', 'c'], ['b', 'd']]
    """
    found = weak_bounds(Graph(graph.order, graph.code), best_clique(graph)[0], mlt_upper)

    def reason(side: str, bound: int, text: str, witness: dict[str, Any]) -> Reason:
        text = f"The weak MLT is at {side} {bound}: {text}."
        return Reason(text, witness={"bound": bound} | witness)

    below = reason("least", found.lower, *_lower(graph, found))
    above = reason("most", found.upper, *_upper(graph, found))
    return Bounds(found.lower, found.upper, None, below, above)


def _lower(graph: Graph, found: WeakBounds) -> tuple[str, dict[str, Any]]:
    if not found.unorientable:
        clique = _names(graph, found.clique)
        text = f"{_listed(clique)} form a clique" if clique[1:] else "a variance needs a sample"
        return text, {"argument": "clique", "vertices": clique}
    vertices, apexes = _names(graph, found.unorientable), _names(graph, found.apexes)
    text = (
        f"two samples never suffice for {_listed(vertices)}, since however their edges are "
        "directed, some cycle has fewer than two that point one way"
    )
    if apexes:
        text += f"; and each vertex that is joined to all others ({_listed(apexes)}) adds 1"
    return text, {"argument": "orientations", "vertices": vertices, "apexes": apexes}


def _upper(graph: Graph, found: WeakBounds) -> tuple[str, dict[str, Any]]:
    if not (sample := found.sample):
        return "it never exceeds the MLT", {"argument": "mlt"}
    witness: dict[str, Any] = {
        "removed": [graph.names[vertex] for vertex in sample.removed],
        "classes": [_names(graph, each) for each in sample.classes],
    }
    if sample.data is None or sample.completion is None:
        text = f"{counted(found.upper, 'colour')} can leave no edge within a colour"
        witness = {"argument": "colouring"} | witness
    else:
        text = f"the MLE exists at some {found.upper} samples, which were checked in integers"
        matrices = {"data": sample.data.tolist(), "completion": sample.completion.tolist()}
        witness = {"argument": "sample"} | witness | matrices
    if sample.removed:
        text += f", once vertices with fewer than {found.upper} neighbours are removed one by one"
    return text, witness


def _names(graph: Graph, vertices: int) -> list[Any]:
    return [graph.names[vertex] for vertex in members(vertices)]


def _listed(names: list[Any]) -> str:
    return listed(list(map(str, names)), MAX_LISTED)
