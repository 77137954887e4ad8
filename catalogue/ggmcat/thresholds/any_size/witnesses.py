"""A derivation as plain data, which docs/commands/lookup.md tells a reader how to check."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ggmcat.graphs.graph import Graph, members
from ggmcat.thresholds.derivation import Argument, Derivation, Obstruction
from ggmcat.thresholds.peeling import peel


def witness_of(graph: Graph, evidence: Derivation) -> dict[str, Any]:
    """The bound, its argument, the vertices that it applies to, and the bounds that it rests on."""
    vertices = members(evidence.vertices)
    if evidence.argument is Argument.PEELING:
        vertices = peel(graph.rows, evidence.vertices).order
    names = [graph.names[vertex] for vertex in vertices]
    witness = {
        "bound": evidence.value,
        "argument": evidence.argument.name.lower(),
        "vertices": names,
    }
    if evidence.obstruction:
        witness |= _of_obstruction(evidence.obstruction, names)
    if evidence.part:
        witness["parts"] = [witness_of(graph, part) for part in evidence.parts or [evidence.part]]
    return witness


def _of_obstruction(found: Obstruction, all_names: Sequence[Any]) -> dict[str, Any]:
    names = [all_names[vertex] for vertex in found.vertices]
    edges = [[names[i], names[j]] for i, j in np.argwhere(np.triu(found.adjacency)).tolist()]
    witness = {"argument": found.argument.name.lower(), "vertices": names, "edges": edges}
    if found.witness is not None:
        witness["data"] = found.witness.tolist()
    if found.pieces:
        witness["pieces"] = [_of_obstruction(piece, all_names) for piece in found.pieces]
    return witness
