"""The record of how a bound on the MLT was reached, from which `explain` writes its reasons."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ggmcat.runtime.arrays import Bools, Ints


class Argument(Enum):
    """The ways in which a bound is proved. docs/methods/thresholds.md explains each."""

    # Lower bounds, then upper bounds, then those that give either.
    CLIQUE, EDGE_COUNT, SMALL_CIRCUIT, GLOBALLY_RIGID, ORTHOGONAL, WITNESS = range(6)
    PEELING, RANK, BIPARTITE, ZERO_DIAGONAL, CORE, SPLIT = range(6, 12)
    CATALOGUE, COMPLETE_BIPARTITE, CONE = range(12, 15)


class Obstruction(NamedTuple):
    """A subgraph that is dependent in some dimension d and has an MLT of at least d + 2."""

    argument: Argument
    vertices: Ints
    adjacency: Bools
    witness: Ints | None = None
    """Like `adjacency`, it has a row for each of `vertices`."""


class Derivation(NamedTuple):
    """A bound on the MLT, by an argument applied to the subgraph on the bitmask `vertices`."""

    value: int
    argument: Argument
    vertices: int
    part: Derivation | None = None
    """The bound on a smaller graph that the argument extends."""
    obstruction: Obstruction | None = None
    """Its vertices are numbered by their order within `vertices`."""


class Finding(NamedTuple):
    lower: Derivation
    upper: Derivation
    gcr: int | None = None

    @property
    def is_exact(self) -> bool:
        return self.lower.value == self.upper.value

    def improved(self, lower: Derivation | None = None, upper: Derivation | None = None) -> Finding:
        """With whichever of these bounds is strictly better than the present one."""
        return Finding(
            lower if lower and lower.value > self.lower.value else self.lower,
            upper if upper and upper.value < self.upper.value else self.upper,
            self.gcr,
        )
