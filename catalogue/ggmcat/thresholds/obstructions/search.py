"""The search for an obstruction: a subgraph that proves the MLT to be as large as the gcr."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from itertools import islice

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.derivation import Argument, Obstruction
from ggmcat.thresholds.obstructions.gluing import split_at_hinges
from ggmcat.thresholds.obstructions.orthogonal import (
    MAX_ORTHOGONAL_EDGES,
    data_with_semidefinite_stress,
)
from ggmcat.thresholds.obstructions.witness import find_witness
from ggmcat.thresholds.rigidity.framework import Framework
from ggmcat.thresholds.rigidity.lanczos import LargeFramework

MAX_WITNESS_VERTICES = 18
"""On larger circuits the search for a witness seldom succeeds, and its check is slow."""

_CIRCUITS_TRIED = 8  # of a graph, to see whether a theorem settles one
_CIRCUITS_SEARCHED = 3  # of those that no theorem settles

AnyFramework = Framework | LargeFramework
MakeFramework = Callable[[Bools, int], AnyFramework]
CircuitSearch = Callable[[Framework, Ints], Obstruction | None]
"""Given a circuit and its vertices' numbers, it looks for a semidefinite stress."""


class Miss(Enum):
    """Why a search gave no obstruction."""

    NONE_FOUND = auto()
    NONE_EXISTS = auto()
    """No stress in dimension d is semidefinite, so the MLT is at most d + 1."""
    TOO_LARGE = auto()
    """The search needed more than a `LargeFramework` can prove."""


def by_orthogonal_vectors(circuit: Framework, vertices: Ints) -> Obstruction | None:
    """A search of some milliseconds, which nearly always succeeds if any can."""
    if np.count_nonzero(circuit.adjacency) > 2 * MAX_ORTHOGONAL_EDGES:
        return None
    data = data_with_semidefinite_stress(
        circuit.adjacency, circuit.dimension, circuit.stress_rank()
    )
    if data is None:
        return None
    return Obstruction(Argument.ORTHOGONAL, vertices, circuit.adjacency, data)


def by_witness(circuit: Framework, vertices: Ints) -> Obstruction | None:
    """A slower search, whose result can be stored and checked in exact arithmetic."""
    if len(vertices) > MAX_WITNESS_VERTICES:
        return None
    data = find_witness(circuit.adjacency, circuit.dimension)
    if data is None:
        return None
    return Obstruction(Argument.WITNESS, vertices, circuit.adjacency, data)


def by_gluing(
    searches: Sequence[CircuitSearch], circuit: Framework, vertices: Ints
) -> Obstruction | None:
    """If the circuit comes apart at pairs of vertices, an obstruction in each piece makes one."""
    pieces, proofs = split_at_hinges(circuit.adjacency, circuit.dimension), []
    if len(pieces) == 1:
        return None
    for kept, adjacency in pieces:
        proof = find_obstruction(Framework(adjacency, circuit.dimension), searches)
        if isinstance(proof, Miss):
            return None
        proofs.append(proof._replace(vertices=vertices[kept[proof.vertices]]))
    return Obstruction(Argument.GLUED, vertices, circuit.adjacency, pieces=tuple(proofs))


def find_obstruction(
    framework: AnyFramework, searches: Sequence[CircuitSearch], make: MakeFramework = Framework
) -> Obstruction | Miss:
    """Try the graph, then the part where a stress can be semidefinite, then a few circuits."""
    vertices, dimension = np.arange(len(framework.adjacency)), framework.dimension
    is_conclusive = True
    while framework.stress_count:
        if argument := _by_theorem(framework):
            return Obstruction(argument, vertices, framework.adjacency)
        # A semidefinite matrix is zero along the row of any zero on its diagonal.
        kept = framework.stressed_diagonal()
        is_conclusive &= framework.is_conclusive
        if kept.all() and not framework.is_conclusive:
            return Miss.TOO_LARGE
        if kept.all():
            return _among_circuits(framework, vertices, searches, make) or Miss.NONE_FOUND
        vertices = vertices[kept]
        if len(vertices) < dimension + 2:
            break
        framework = make(framework.adjacency[np.ix_(kept, kept)], dimension)
    return Miss.NONE_EXISTS if is_conclusive else Miss.TOO_LARGE


def _among_circuits(
    framework: AnyFramework, vertices: Ints, searches: Sequence[CircuitSearch], make: MakeFramework
) -> Obstruction | None:
    unsettled: list[tuple[Framework, Ints]] = []
    for edges in islice(framework.circuits(), _CIRCUITS_TRIED):
        touched = edges.any(axis=0)
        circuit = make(edges[np.ix_(touched, touched)], framework.dimension)
        if argument := _by_theorem(circuit):
            return Obstruction(argument, vertices[touched], circuit.adjacency)
        has_room = len(unsettled) < _CIRCUITS_SEARCHED
        if has_room and isinstance(circuit, Framework) and circuit.stressed_diagonal().all():
            unsettled.append((circuit, vertices[touched]))
    return next(filter(None, (search(*each) for search in searches for each in unsettled)), None)


def _by_theorem(framework: AnyFramework) -> Argument | None:
    """The argument, if one applies, by which the framework's stresses raise the MLT."""
    if not framework.stress_count:
        return None
    order, gcr = len(framework.adjacency), framework.dimension + 2
    if framework.is_conclusive and (gcr <= GCR_IS_MLT_RANK or order <= GCR_IS_MLT_VERTICES):
        return Argument.SMALL_CIRCUIT
    return Argument.GLOBALLY_RIGID if framework.is_globally_rigid() else None
