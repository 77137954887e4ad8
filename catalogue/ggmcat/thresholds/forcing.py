"""The search for a subgraph that forces the MLT up to what the rank allows."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES
from ggmcat.thresholds.framework import Framework
from ggmcat.thresholds.witness import find_witness

MAX_WITNESS_VERTICES = 18
"""On larger circuits the search for a witness seldom succeeds, and its check is slow."""

_CIRCUITS_TRIED = 8
_WITNESSES_SOUGHT = 2

Place = Callable[[Bools, int], Framework]
"""`Framework`, or a stand-in that also keeps count of the work."""


class Proof(Enum):
    LOW_DIMENSION = auto()
    FEW_VERTICES = auto()
    GLOBALLY_RIGID = auto()
    WITNESS = auto()


class Obstruction(NamedTuple):
    """A subgraph that is dependent in some dimension d and has an MLT of at least d + 2."""

    proof: Proof
    vertices: Ints
    adjacency: Bools
    """Among `vertices`."""
    data: Ints | None = None
    """The witness, with a row for each of `vertices`."""


class Miss(Enum):
    NONE_FOUND = auto()
    NONE_EXISTS = auto()
    """No stress in dimension d is semidefinite, so the MLT is at most d + 1."""


def find_obstruction(
    framework: Framework, place: Place = Framework, seek_witnesses: bool = True
) -> Obstruction | Miss:
    """Try the graph, then the part where a stress can be semidefinite, then a few circuits."""
    vertices, dimension = np.arange(len(framework.adjacency)), framework.dimension
    while framework.stress_count:
        if proof := _by_theorem(framework):
            return Obstruction(proof, vertices, framework.adjacency)
        # A semidefinite matrix is zero along the row of any zero on its diagonal.
        kept = framework.stressed_diagonal()
        if kept.all():
            return _among_circuits(framework, vertices, place, seek_witnesses) or Miss.NONE_FOUND
        vertices = vertices[kept]
        if len(vertices) < dimension + 2:
            break
        framework = place(framework.adjacency[np.ix_(kept, kept)], dimension)
    return Miss.NONE_EXISTS


def _among_circuits(
    framework: Framework, vertices: Ints, place: Place, seek_witnesses: bool
) -> Obstruction | None:
    dimension, unsettled = framework.dimension, []
    for edges in islice(framework.circuits(), _CIRCUITS_TRIED):
        touched = edges.any(axis=0)
        circuit = place(edges[np.ix_(touched, touched)], dimension)
        if proof := _by_theorem(circuit):
            return Obstruction(proof, vertices[touched], circuit.adjacency)
        if touched.sum() <= MAX_WITNESS_VERTICES and circuit.stressed_diagonal().all():
            unsettled.append((vertices[touched], circuit.adjacency))
    for ends, adjacency in unsettled[:_WITNESSES_SOUGHT] if seek_witnesses else ():
        if (data := find_witness(adjacency, dimension)) is not None:
            return Obstruction(Proof.WITNESS, ends, adjacency, data)
    return None


def _by_theorem(framework: Framework) -> Proof | None:
    if not framework.stress_count:
        return None
    if framework.dimension + 2 <= GCR_IS_MLT_RANK:
        return Proof.LOW_DIMENSION
    if len(framework.adjacency) <= GCR_IS_MLT_VERTICES:
        return Proof.FEW_VERTICES
    return Proof.GLOBALLY_RIGID if framework.is_globally_rigid() else None
