"""The search for an obstruction: a subgraph that is dependent in dimension d, with MLT d + 2."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import islice, product
from typing import Any

import numpy as np

from ggmcat.graphs.graph import mask_of
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.derivation import Argument, Derivation
from ggmcat.thresholds.obstructions.gluing import split_at_hinges
from ggmcat.thresholds.obstructions.orthogonal import data_with_semidefinite_stress
from ggmcat.thresholds.obstructions.witness import find_witness
from ggmcat.thresholds.rigidity.framework import Framework
from ggmcat.thresholds.rigidity.lanczos import LargeFramework

_MOST_FOR_ORTHOGONAL = 800  # edges, since the check takes an SVD with a row for each
_MOST_FOR_WITNESS = 18  # vertices; past that the search seldom succeeds, and its check is slow
_CIRCUITS_TRIED = 8  # of a graph, to see whether a theorem settles one
_CIRCUITS_SEARCHED = 3  # of those that no theorem settles

AnyFramework = Framework | LargeFramework
Make = Callable[[Bools, int], AnyFramework]


class Miss(Enum):
    """Why a search gave no obstruction."""

    NONE_FOUND = auto()
    NONE_EXISTS = auto()
    """No stress in dimension d is semidefinite, so the MLT is at most d + 1."""
    TOO_LARGE = auto()
    """The search needed more than a `LargeFramework` can prove."""


def find_obstruction(
    framework: AnyFramework, vertices: Ints, searches: Sequence[Argument], make: Make = Framework
) -> Derivation | Miss:
    """Try the graph, then the part where a stress can be semidefinite, then a few circuits.

    `vertices` numbers the framework's rows. `searches` are tried in turn on the circuits that no
    theorem settles, and `make` gives the frameworks of subgraphs.
    """
    dimension, is_conclusive = framework.dimension, True
    while framework.stress_count:
        if proof := _by_theorem(framework, vertices):
            return proof
        # A semidefinite matrix is zero along the row of any zero on its diagonal.
        kept = framework.stressed_diagonal()
        is_conclusive &= framework.is_conclusive
        if kept.all() and isinstance(framework, Framework):
            return _among_circuits(framework, vertices, searches, make) or Miss.NONE_FOUND
        if kept.all() or len(vertices := vertices[kept]) < dimension + 2:
            break
        framework = make(framework.adjacency[np.ix_(kept, kept)], dimension)
    return Miss.NONE_EXISTS if is_conclusive else Miss.TOO_LARGE


def _among_circuits(
    framework: Framework, vertices: Ints, searches: Sequence[Argument], make: Make
) -> Derivation | None:
    unsettled: list[tuple[Framework, Ints]] = []
    for edges in islice(framework.circuits(), _CIRCUITS_TRIED):
        touched = edges.any(axis=0)
        circuit = make(edges[np.ix_(touched, touched)], framework.dimension)
        if proof := _by_theorem(circuit, vertices[touched]):
            return proof
        has_room = len(unsettled) < _CIRCUITS_SEARCHED
        if has_room and isinstance(circuit, Framework) and circuit.stressed_diagonal().all():
            unsettled.append((circuit, vertices[touched]))
    proofs = (_search(search, *each, searches) for search, each in product(searches, unsettled))
    return next(filter(None, proofs), None)


def _by_theorem(framework: AnyFramework, vertices: Ints) -> Derivation | None:
    gcr = framework.dimension + 2
    is_small = gcr <= GCR_IS_MLT_RANK or len(vertices) <= GCR_IS_MLT_VERTICES
    if is_small and framework.is_conclusive and framework.stress_count:
        argument = Argument.SMALL_CIRCUIT
    elif framework.is_globally_rigid():
        argument = Argument.GLOBALLY_RIGID
    else:
        return None
    return Derivation(gcr, argument, mask_of(vertices.tolist()), (), framework.adjacency)


def _search(
    search: Argument, circuit: Framework, vertices: Ints, searches: Sequence[Argument]
) -> Derivation | None:
    """Seek a semidefinite stress in one way. Gluing needs one for each piece, by any `searches`."""
    adjacency, dimension = circuit.adjacency, circuit.dimension
    proof = Derivation(dimension + 2, search, mask_of(vertices), (), adjacency)
    if search is Argument.GLUED and len(pieces := split_at_hinges(adjacency, dimension)) > 1:
        for kept, edges in pieces:
            part = find_obstruction(Framework(edges, dimension), vertices[kept], searches)
            if isinstance(part, Miss):
                return None
            proof = proof._replace(parts=(*proof.parts, part))
        return proof
    data: Any = None
    if search is Argument.ORTHOGONAL and adjacency.sum() <= 2 * _MOST_FOR_ORTHOGONAL:
        data = data_with_semidefinite_stress(adjacency, dimension, circuit.stress_rank())
    if search is Argument.WITNESS and len(vertices) <= _MOST_FOR_WITNESS:
        data = find_witness(adjacency, dimension)
    return None if data is None else proof._replace(data=data)
