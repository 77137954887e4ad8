"""The record of how a bound on the MLT was reached, from which `explain` writes its reasons."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ggmcat.thresholds.forcing import Obstruction


class Rule(Enum):
    # Lower bounds
    CLIQUE = auto()
    EDGE_COUNT = auto()
    OBSTRUCTION = auto()
    # Upper bounds
    PEELING = auto()
    RANK = auto()
    BIPARTITE = auto()
    ZERO_DIAGONAL = auto()
    CORE = auto()
    SPLIT = auto()
    # Either
    CATALOGUE = auto()
    COMPLETE_BIPARTITE = auto()
    CONE = auto()


class Evidence(NamedTuple):
    """A bound on the MLT, by a rule applied to the subgraph on the bitmask `vertices`."""

    value: int
    rule: Rule
    vertices: int
    part: Evidence | None = None
    """The bound on a smaller graph that the rule extends."""
    obstruction: Obstruction | None = None
    """Its vertices are places among the members of `vertices`."""


class Finding(NamedTuple):
    lower: Evidence
    upper: Evidence
    gcr: int | None = None

    @property
    def is_exact(self) -> bool:
        return self.lower.value == self.upper.value

    def improved(self, lower: Evidence | None = None, upper: Evidence | None = None) -> Finding:
        """With whichever of these bounds is strictly better than the present one."""
        return Finding(
            lower if lower and lower.value > self.lower.value else self.lower,
            upper if upper and upper.value < self.upper.value else self.upper,
            self.gcr,
        )
