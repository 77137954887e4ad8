"""What `fit` returns. The fields are the keys of its JSON."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from ggmcat.analyses.presentation import Reportable
from ggmcat.data.table.left_out import LeftOut
from ggmcat.graphs.graph import Graph
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Floats

LEAST_FITTED_SHARE = 0.5
"""Intervals need an MLE in this share of the resamples. Fewer would understate the spread."""


@dataclass(frozen=True)
class Edge:
    a: str
    b: str
    partial_correlation: float | None
    """From `precision`. For a given graph it is from the MLE, or None without one."""
    refitted: float | None
    """The MLE's partial correlation; None without an MLE."""
    se: float | None
    ci_low: float | None
    ci_high: float | None
    """The standard error and 95% interval of `refitted`. They take the graph to be right."""
    doubtful: bool | None
    """Whether the edge has over one chance in five of being false; None in a given graph."""


@dataclass(frozen=True)
class Node:
    """A variable's centrality in the MLE. The ends of its 95% intervals need a bootstrap."""

    name: str
    strength: float
    """The sum of the sizes of its partial correlations."""
    expected_influence: float
    """Their sum with their signs."""
    predictability: float
    """The share of its variance that its neighbours explain."""
    strength_low: float | None
    strength_high: float | None
    expected_influence_low: float | None
    expected_influence_high: float | None
    predictability_low: float | None
    predictability_high: float | None


@dataclass(frozen=True)
class MissingEdge:
    a: str
    b: str
    statistic: float
    """About how much adding it would lower the deviance: a χ² on one degree of freedom."""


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
    p_value: float | None = None
    """Of the deviance. This and what follows are only for a graph that was given in advance."""
    rmsea: float | None = None
    cfi: float | None = None
    missing_edges: tuple[MissingEdge, ...] = ()
    """The twenty that speak most against the graph, the worst first."""


@dataclass(frozen=True)
class PathPoint:
    alpha: float
    edges: int
    mlt: int | None
    mlt_lower: int
    mlt_upper: int
    score: float | None
    """Lower is better; None where the solver did not converge, or an MLE was needed and absent."""


@dataclass(frozen=True)
class EdgeFrequency:
    a: str
    b: str
    frequency: float
    ci_low: float | None
    ci_high: float | None
    """The middle 95% of the MLE's partial correlations, with 0 where the edge was not chosen."""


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
    order_kept: float | None
    """The correlation with the table's strengths that 95% of the resamples' strengths reach."""

    @property
    def has_intervals(self) -> bool:
        return bool(self.fitted_share and self.fitted_share >= LEAST_FITTED_SHARE)


@dataclass(frozen=True, repr=False)
class FitResult(Reportable):
    variables: tuple[str, ...]
    rows: int
    effective_samples: int
    """The distinct rows, less those that are spent on the mean and on what is held fixed."""
    rows_spent: int
    held_fixed: tuple[str, ...]
    tail_factor: float
    """Heavy tails multiply the variance of each correlation by this, which is allowed for."""
    missing_cells: int
    centered: bool
    left_out: tuple[LeftOut, ...]
    selection: str
    """`stepwise`, `ebic`, `bic`, `cv`, `alpha` for a fixed penalty or `graph` for a given graph."""
    alpha: float | None
    graph6: str
    edges: tuple[Edge, ...]
    nodes: tuple[Node, ...]
    """Empty without an MLE."""
    expected_false: float | None
    """About how many of the edges are false; None for a given graph."""
    left_out_p_value: float | None
    """If it is small, the pairs that are no edges still hold evidence together."""
    weakest_found: float | None
    """The partial correlation that the default search would find half of the time."""
    too_few_rows: bool | None
    """Whether the rows are too few to believe the graph at all."""
    precision: Floats | None
    """In the data's units: the MLE under `stepwise`, None for a given graph, else the lasso's."""
    correlations: Floats
    estimated: bool
    """Whether `correlations` are polychoric or from incomplete rows. The threshold then says
    nothing of these data, and the verdict is about that matrix alone."""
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
    settings: dict[str, Any]
    methods: str
    """What was done, in a sentence for a paper."""
    notes: tuple[str, ...]

    @property
    def graph(self) -> Graph:
        """The graph, with the variables for its labels."""
        place = {name: index for index, name in enumerate(self.variables)}
        pairs = ((place[edge.a], place[edge.b]) for edge in self.edges)
        return Graph.from_edges(len(place), pairs, self.variables)

    def edge_rows(self) -> Rows:
        """A row for each edge, with all that is known of it."""
        rows = [dict(vars(edge)) for edge in self.edges]
        columns = [field.name for field in fields(Edge) if field.name != "doubtful"]
        if self.bootstrap:
            found = {(e.a, e.b): (e.frequency, e.ci_low, e.ci_high) for e in self.bootstrap.edges}
            zero = 0.0 if self.bootstrap.has_intervals else None
            never = (0.0 if self.bootstrap.used else None, zero, zero)
            columns += (more := ["frequency", "bootstrap_low", "bootstrap_high"])
            for row in rows:
                row.update(zip(more, found.get((row["a"], row["b"]), never), strict=True))
        columns.append("doubtful")
        return Rows(columns, [tuple(row[name] for name in columns) for row in rows])

    def __repr__(self) -> str:
        return (
            f"FitResult({len(self.variables)} variables, {self.rows} rows, {len(self.edges)} "
            f"edges, selection={self.selection!r}, mlt={self.mlt}, mle_exists={self.mle_exists})"
        )
