"""The settings of a simulation, and their checks."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.analyses.simulate.truth import checked_strength, true_covariance
from ggmcat.graphs import graph6
from ggmcat.graphs.convert import graphs_of
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.io.graph_files.source import GraphSource, read_source
from ggmcat.linalg.covariance import checked_covariance
from ggmcat.linalg.dense import lower_factors
from ggmcat.runtime.arguments import at_most_one, positive_number, require_choice, whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.ranges import MAX_VALUES, parse_decimals, parse_integers
from ggmcat.runtime.wording import counted, option

Scale = Literal["mean", "scatter"]
Solver = Literal["native", "sklearn"]
Integers = int | str | Iterable[int]
Decimals = float | str | Iterable[float]

PAPER_P = "3-9"
PAPER_ALPHA = "0.01:1.5:0.01"
PAPER_TRIALS = 1000

MAX_VARIABLES = 100
MAX_SAMPLES = 10**9
MAX_TRIALS = 10**9
MAX_CELLS = 500_000
MAX_DRAWN_VALUES = 10**7  # in a trial whose rows are needed, and not only their matrix


@dataclass(frozen=True)
class Grid:
    """All that a trial's outcome depends on. Lists are sorted and hold no value twice."""

    p: list[int]
    n: list[int] | None  # None stands for 1 to p
    alpha: list[float]  # empty if `select` or `graph` gives the graph
    scale: Scale = "mean"
    center: bool = False
    covariance: list[list[float]] | None = None
    solver: Solver = "native"
    seed: int = 0
    standardize: bool = False
    existence: bool = False
    select: str | None = None
    graph: str | None = None  # in graph6, as is the truth
    truth: str | None = None
    strength: float | None = None

    @property
    def sizes(self) -> list[tuple[int, int]]:
        """The pairs (p, n). Centring leaves nothing of one sample, so n = 1 is then skipped."""
        return [(p, n) for p in self.p for n in self.n or range(1, p + 1) if n > self.center]

    @property
    def fits_per_trial(self) -> int:
        """One for each penalty, or just one without penalties."""
        return len(self.alpha) or 1

    @property
    def cell_count(self) -> int:
        return len(self.sizes) * self.fits_per_trial

    @cached_property
    def covariance_root(self) -> Floats | None:
        """The Cholesky factor of the true covariance, or None for the identity."""
        covariance: Any = self.covariance
        if self.truth is not None and self.strength is not None:
            covariance = true_covariance(stored_graph(self.truth), self.strength)
        return None if covariance is None else lower_factors(covariance)


def stored_graph(text: str) -> Graph:
    """A graph of a `Grid`. Its graph6 is never taken for a name."""
    return Graph(*graph6.decode_one(text))


def model_fields(
    p: Integers | None,
    covariance: ArrayLike | PathLike | None,
    truth: "GraphSource | None",
    strength: float | None,
    graph: "GraphSource | None",
    notes: list[str],
) -> dict[str, Any]:
    """These arguments as fields of a `Grid`. Remarks on how they were read go in `notes`."""
    at_most_one(covariance=covariance, truth=truth)
    if isinstance(covariance, str | os.PathLike):
        from ggmcat.io.tables.square import load_matrix  # pandas is slow to import

        covariance = load_matrix(covariance)
    matrix = None if covariance is None else checked_covariance(covariance, definite=True)
    true_graph = None if truth is None else sized_graph(truth, notes)
    order, names = None, getattr(covariance, "columns", None)
    if matrix is not None:
        order, source = len(matrix), "covariance matrix"
    if true_graph is not None:
        order, names, source = true_graph.order, true_graph.names, "true graph"
    given = None
    if graph is not None and order is None:
        given = sized_graph(graph, notes)
        order, source = given.order, "graph"
    elif graph is not None and order:  # It is matched to the model's variables, as in `fit`.
        from ggmcat.data.given.graph import graph_on
        from ggmcat.io.tables.columns import default_names

        given = graph_on(
            default_names(order) if names is None else [*map(str, names)], graph, notes
        )
    orders = whole_numbers((order or PAPER_P) if p is None else p, "p", 2, MAX_VARIABLES)
    if order is not None and orders != [order]:
        raise GgmcatError(f"The {source} makes p = {order}; leave p out.")
    return {
        "p": orders,
        "covariance": None if matrix is None else matrix.tolist(),
        "truth": true_graph and true_graph.graph6,
        "strength": checked_strength(true_graph, strength),
        "graph": given and given.graph6,
    }


def sized_graph(source: GraphSource, notes: list[str], **options: Any) -> Graph:
    """A graph that the user gives, if it is small enough to simulate."""
    reading = read_source(source, **options)
    (graph,) = graphs_of(reading)
    if reading.has_caveat:
        notes.append(f"The graph was read as {reading.form}.")
    if not 2 <= graph.order <= MAX_VARIABLES:
        has = counted(graph.order, "vertex", "vertices")
        raise GgmcatError(f"The graph has {has}; a simulation takes from 2 to {MAX_VARIABLES}.")
    return graph


def check_grid(grid: Grid) -> None:
    """Refuse settings that do not go together, and a grid that is too large."""
    require_choice("scale", grid.scale, ("mean", "scatter"))
    require_choice("solver", grid.solver, ("native", "sklearn"))
    if grid.solver != "native" and not grid.alpha:
        raise GgmcatError(f"{option('solver', grid.solver)} goes only with {option('alpha')}.")
    if grid.scale != "mean" and (grid.standardize or not grid.alpha):
        raise GgmcatError(
            f"{option('scale', grid.scale)} goes only with penalties on the raw matrix."
        )
    if not (cells := grid.cell_count):
        raise GgmcatError("Centring leaves nothing of one sample; use n of 2 or more.")
    if cells > MAX_CELLS:
        raise GgmcatError(f"The grid has {cells:,} cells; the limit is {MAX_CELLS:,}. Split it.")
    if grid.select is not None:
        from ggmcat.analyses.fit.selectors.selector import Selector

        Selector(grid.select)  # refuses a rule that it does not know
    if grid.select == "cv" and max(p * n for p, n in grid.sizes) > MAX_DRAWN_VALUES:
        raise GgmcatError(
            f"Cross-validation draws every row, so n × p may be at most {MAX_DRAWN_VALUES:,}."
        )


def penalties(values: Decimals | None) -> list[float]:
    listed = _listed(PAPER_ALPHA if values is None else values, "alpha", parse_decimals)
    return sorted({positive_number(value, "alpha") for value in listed})


def whole_numbers(values: Integers, what: str, least: int, most: int) -> list[int]:
    listed = _listed(values, what, parse_integers)
    return sorted({whole_number(value, what, least, most) for value in listed})


def _listed(values: Any, what: str, parse: Callable[[str, str], list[Any]]) -> list[Any]:
    if isinstance(values, str):
        return parse(values, what)
    listed = list(islice(values, MAX_VALUES + 1)) if np.iterable(values) else [values]
    if not 1 <= len(listed) <= MAX_VALUES:
        raise GgmcatError(f"{what} must have from 1 to {MAX_VALUES:,} values.")
    return listed
