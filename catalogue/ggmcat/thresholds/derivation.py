"""The record of how a bound on the MLT was reached, from which `explain` writes its reasons."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ggmcat.runtime.arrays import Bools


class Argument(Enum):
    """The ways in which a bound is proved. docs/methods/thresholds.md explains each."""

    # Lower bounds
    CLIQUE = auto()
    EDGE_COUNT = auto()
    SMALL_CIRCUIT = auto()
    GLOBALLY_RIGID = auto()
    ORTHOGONAL = auto()
    WITNESS = auto()
    GLUED = auto()
    # Upper bounds
    PEELING = auto()
    RANK = auto()
    BIPARTITE = auto()
    ZERO_DIAGONAL = auto()
    CORE = auto()
    SPLIT = auto()
    # Either bound
    CATALOGUE = auto()
    COMPLETE_BIPARTITE = auto()
    CONE = auto()


class Derivation(NamedTuple):
    """A bound on the MLT, by an argument applied to the subgraph on the bitmask `vertices`."""

    value: int
    argument: Argument
    vertices: int
    parts: tuple[Derivation, ...] = ()
    """The bounds on smaller graphs that it rests on: a core, or the pieces of a graph."""
    adjacency: Bools | None = None
    """For a lower bound from a stress: the edges among `vertices` that carry it."""
    data: Any = None
    """An array of data at which that stress is semidefinite, with a row for each of `vertices`."""


class Finding(NamedTuple):
    """The best bounds so far on one subgraph, and its gcr if that is known."""

    lower: Derivation
    upper: Derivation
    gcr: int | None = None

    @property
    def bounds_meet(self) -> bool:
        return self.lower.value == self.upper.value

    def improved(self, lower: Derivation | None = None, upper: Derivation | None = None) -> Finding:
        """With whichever of these bounds is strictly better than the present one."""
        return Finding(
            lower if lower and lower.value > self.lower.value else self.lower,
            upper if upper and upper.value < self.upper.value else self.upper,
            self.gcr,
        )
