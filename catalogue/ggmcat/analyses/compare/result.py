"""What `compare` returns. The fields are the keys of its JSON."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ggmcat.analyses.fit.result import Edge
from ggmcat.analyses.presentation import Reportable
from ggmcat.data.table.left_out import LeftOut
from ggmcat.graphs.graph import Graph
from ggmcat.io.rows import Rows

LEVEL = 0.05
"""A difference counts as shown if its adjusted p-value is at most this."""


@dataclass(frozen=True)
class Group:
    name: str
    rows: int
    edges: tuple[Edge, ...]
    """Those of the common graph, with this group's own estimates."""


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    partial_correlations: dict[str, float | None]
    """By group, on the common graph: 0 for a pair that is no edge, and None without an MLE."""
    p_adjusted: float
    """It allows for looking at every pair."""


@dataclass(frozen=True, repr=False)
class Comparison(Reportable):
    by: str
    variables: tuple[str, ...]
    rows: int
    left_out: tuple[LeftOut, ...]
    held_fixed: tuple[str, ...]
    missing_cells: int
    groups: tuple[Group, ...]
    graph6: str
    """The common graph: that of the pooled rows, with each pair that differs."""
    p_value: float
    """Of the hypothesis that all the groups have the same partial correlations."""
    differences: tuple[Difference, ...]
    """Every pair, with the strongest evidence first."""
    detectable: float
    """A difference this large in one partial correlation would be shown four times in five."""
    settings: dict[str, Any]
    methods: str
    notes: tuple[str, ...]

    @property
    def graph(self) -> Graph:
        """The common graph, with the variables for its labels."""
        return Graph.from_adjacency(Graph(self.graph6).adjacency(), self.variables)

    def edge_rows(self) -> Rows:
        """A row for each edge of the common graph, with the strongest evidence first."""
        edges = {(edge.a, edge.b) for edge in self.groups[0].edges}
        columns = [f"partial_correlation_{group.name}" for group in self.groups]
        records = [
            (each.a, each.b, *each.partial_correlations.values(), each.p_adjusted)
            for each in self.differences
            if (each.a, each.b) in edges
        ]
        return Rows(["a", "b", *columns, "p_adjusted"], records)

    def __repr__(self) -> str:
        return f"Comparison({len(self.groups)} groups by {self.by!r}, p_value={self.p_value:.3g})"
