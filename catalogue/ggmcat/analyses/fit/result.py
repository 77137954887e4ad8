"""What `fit` returns. The fields are the keys of its JSON."""

from dataclasses import dataclass
from typing import Any

from ggmcat.analyses.presentation import Plottable
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.plain import plain


@dataclass(frozen=True)
class Edge:
    a: str
    b: str
    partial_correlation: float | None
    """From the lasso's estimate. For a given graph it is from the MLE, or None without one."""


@dataclass(frozen=True)
class Certificate:
    """The checked proof of `mle_exists`."""

    kind: str
    """`completion` if the MLE exists, `obstruction` if it does not."""
    matrix: Floats
    """In the data's units: a positive definite completion of S, or a semidefinite Ω with SΩ = 0."""
    margin: float
    """As correlations: the completion's smallest eigenvalue, or the largest entry of SΩ."""
    variables: tuple[str, ...]
    """The variables that an obstruction involves; none for a completion."""


@dataclass(frozen=True)
class Mle:
    precision: Floats
    covariance: Floats
    deviance: float | None
    """Against the complete graph; None where S is singular, as that model then has no MLE."""
    df: int


@dataclass(frozen=True)
class PathPoint:
    alpha: float
    edges: int
    mlt: int | None
    mlt_lower: int
    mlt_upper: int
    score: float | None
    """Lower is better; None where the solver did not converge."""


@dataclass(frozen=True)
class EdgeFrequency:
    a: str
    b: str
    frequency: float


@dataclass(frozen=True)
class Bootstrap:
    resamples: int
    used: int
    """The resamples that gave a graph. Shares and frequencies are among these."""
    constant_column: int
    unconverged: int
    undecided: int
    fitted_share: float | None
    edges: tuple[EdgeFrequency, ...]
    """Every pair that was chosen at least once."""


@dataclass(frozen=True, repr=False)
class FitResult(Plottable):
    variables: tuple[str, ...]
    rows: int
    effective_samples: int
    centered: bool
    selection: str
    """`ebic`, `bic`, `cv`, `alpha` for a fixed penalty, or `graph` for a given graph."""
    alpha: float | None
    graph6: str
    edges: tuple[Edge, ...]
    precision: Floats | None
    """The lasso's estimate, in the data's units; None for a given graph."""
    mlt: int | None
    mlt_lower: int
    mlt_upper: int
    rows_needed: int | None
    mle_exists: bool | None
    certificate: Certificate | None
    mle: Mle | None
    nearest_fittable: PathPoint | None
    """Where there is no MLE, the nearest penalty on the path whose graph has one."""
    path: tuple[PathPoint, ...]
    bootstrap: Bootstrap | None
    notes: tuple[str, ...]

    @property
    def graph(self) -> Graph:
        """The graph, with the variables for its labels."""
        place = {name: index for index, name in enumerate(self.variables)}
        pairs = ((place[edge.a], place[edge.b]) for edge in self.edges)
        return Graph.from_edges(len(place), pairs, self.variables)

    def to_dict(self) -> dict[str, Any]:
        """Plain dictionaries, lists and numbers, as in the JSON."""
        return plain(self)

    def __repr__(self) -> str:
        return (
            f"FitResult({len(self.variables)} variables, {self.rows} rows, {len(self.edges)} "
            f"edges, alpha={self.alpha}, mlt={self.mlt}, mle_exists={self.mle_exists})"
        )
