"""What is known of a graph's maximum likelihood threshold (MLT). Importing this is cheap.

The generic completion rank (gcr) is an upper bound on the MLT that takes only a matrix's rank.
docs/methods/ten-vertices.md gives the source of each theorem.
"""

from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple

from ggmcat.runtime.errors import GgmcatError

GCR_IS_MLT_VERTICES = 9
"""On at most this many vertices the MLT equals the gcr."""

GCR_IS_MLT_RANK = 4
"""The MLT also equals the gcr where the gcr is at most this."""

MAX_CIRCUIT_EDGES = 8000
"""The circuits of a graph with more edges are not sought."""

MAX_LISTED = 20
"""The most names or edges in the text of a reason."""


class Effort(IntEnum):
    """How far to go for bounds. Each level includes the earlier ones."""

    COUNTING = 0
    """Cliques, edge counts and cores."""
    RANKS = 1
    """Reductions, ranks and stresses: milliseconds on tens of vertices."""
    WITNESSES = 2
    """A search that few graphs need, and that can take a second."""


class Reason(NamedTuple):
    """Why a bound holds, in words, with the vertices and edges (as indices) that show it."""

    text: str
    vertices: tuple[int, ...] = ()
    edges: tuple[tuple[int, int], ...] = ()
    witness: dict[str, Any] | None = None
    """What a reader needs to check the bound, as plain data in the graph's own labels."""


class Bounds(NamedTuple):
    """lower ≤ MLT ≤ upper. `gcr` is None unless it was found, and a reason unless asked for."""

    lower: int
    upper: int
    gcr: int | None = None
    lower_reason: Reason | None = None
    upper_reason: Reason | None = None

    @property
    def mlt(self) -> int | None:
        """The threshold, or None if the bounds do not meet."""
        return self.lower if self.lower == self.upper else None


class UndecidedThreshold(GgmcatError):
    """The MLT of a graph is known only to lie between `lower` and `upper`."""

    def __init__(self, lower: int, upper: int) -> None:
        super().__init__(lower, upper)
        self.lower, self.upper = lower, upper

    def __str__(self) -> str:
        return (
            f"The MLT of this graph is only known to lie between {self.lower} and {self.upper}; "
            "use Catalogue.lookup to get the bounds without an error."
        )


def full_rank(order: int, dimension: Any) -> Any:
    """The rank of a rigid graph's rigidity matrix, for dimension < order."""
    return dimension * order - dimension * (dimension + 1) // 2


def complete_bipartite_mlt(a: int, b: int) -> int:
    """The MLT of the complete bipartite graph with sides of a and b vertices."""
    least = next(k for k in count(1) if k * (k + 1) // 2 >= a + b)
    return min(least, a + 1, b + 1)
