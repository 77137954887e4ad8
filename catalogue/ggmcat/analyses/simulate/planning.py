"""How many rows does the default `fit` need to find a given share of the true edges?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from ggmcat.analyses.fit.pipeline import fit_sample
from ggmcat.analyses.fit.result import FitResult
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.analyses.fit.selectors.stepwise import price_for_tails, rows_for_edges
from ggmcat.analyses.presentation import PLOT_SUFFIXES, Plottable
from ggmcat.analyses.simulate.cells import cells
from ggmcat.analyses.simulate.grid import MAX_SAMPLES, MAX_TRIALS, MAX_VARIABLES, Grid, sized_graph
from ggmcat.analyses.simulate.plausible_rows import plausible_rows
from ggmcat.analyses.simulate.running import run_trials
from ggmcat.analyses.simulate.truth import checked_strength
from ggmcat.data.reading import DataLike, TableOptions, checked_options
from ggmcat.data.sample.independence import on_dependent_rows
from ggmcat.data.sample.preparation import Sample, prepare_sample
from ggmcat.data.table.left_out import LeftOut
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.io.rows import Rows
from ggmcat.linalg.covariance import correlation as correlation_of
from ggmcat.linalg.covariance import unit_products
from ggmcat.runtime.arguments import positive_number, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.plain import plain
from ggmcat.runtime.wording import counted, option
from ggmcat.runtime.workers import Workers
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.thresholds.any_size.reductions import mlt_bounds

if TYPE_CHECKING:
    import pandas as pd

_EDGES_PER_POINT = 5000  # true edges over all the trials, which gives recall to about ±0.006
_FEWEST_TRIALS = 30  # at a point, however many edges there are
_MOST_TRIALS = 500  # at a point, however few edges there are
_PRECISION = 1.03  # the search ends when its bounds on the rows are within this ratio
_MULTIPLES = (1 / 8, 1 / 4, 0.4, 0.55, 0.75, 1.4, 2, 3)  # of the answer, shown to two digits
_DEFAULT_FIT = Grid([], None, [], center=True, standardize=True, existence=True, select="stepwise")
_DEFAULT_READING = (("correlation", "pearson"), ("missing", "auto"))


class CurvePoint(NamedTuple):
    rows: int
    recall: float
    false_discovery_rate: float
    q_exists: float
    """The chance that the selected graph's MLE exists."""


@dataclass(frozen=True)
class Pilot:
    """The table whose fitted model stands for the truth."""

    rows: int
    variables: tuple[str, ...]
    is_matrix: bool
    left_out: tuple[LeftOut, ...]
    held_fixed: tuple[str, ...]
    missing_cells: int
    missing: str
    tail_factor: float


@dataclass(frozen=True, repr=False)
class Plan(Plottable):
    """The outcome of `plan`. The fields are the keys of its JSON."""

    rows: int
    """The rows at which the mean share of the true edges that `fit` finds reaches `recall`."""
    rows_low: int | None
    rows_high: int | None
    """From a pilot, a range that holds the rows that the true model needs about 9 times in 10."""
    recall: float
    minimum_rows: int
    """With so many the true graph's MLE is sure to exist: its MLT, plus the rows that are spent."""
    mlt: int | None
    curve: tuple[CurvePoint, ...]
    variables: int
    edges: int
    graph6: str
    weakest: float
    strongest: float
    """The least and the greatest size of a true edge's partial correlation."""
    pilot: Pilot | None
    trials: int
    seed: int
    notes: tuple[str, ...]

    def curve_rows(self) -> Rows:
        """The curve as a table."""
        return Rows(CurvePoint._fields, self.curve)

    def to_frame(self) -> "pd.DataFrame":
        """The curve as a data frame."""
        return self.curve_rows().to_frame()

    def to_dict(self) -> dict[str, Any]:
        """Plain dictionaries, lists and numbers, as in the JSON."""
        return plain(self)

    def __repr__(self) -> str:
        return f"Plan({self.rows} rows find {self.recall:.0%} of {counted(self.edges, 'edge')})"


def plan(
    data: "DataLike | None" = None,
    *,
    truth: "GraphSource | None" = None,
    strength: float | None = None,
    recall: float = 0.8,
    trials: int | None = None,
    correlation: str = "pearson",
    missing: str = "auto",
    plot: PathLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    catalogue: Catalogue | PathLike | None = None,
    **reading: Unpack[TableOptions],
) -> Plan:
    """The rows at which the default `fit` finds a share of the true edges, by simulation.

    Parameters
    ----------
    data : a pilot table, as in `fit`. The model that `fit` finds in it is taken for the truth.
    truth, strength : instead of `data`, a supposed graph and the partial correlation on each edge.
    recall : the mean share of the true edges to find, between 0 and 1.
    trials : the simulated tables of each size. By default 30 to 500: fewer for more edges.
    correlation, missing, **reading : how to read the pilot table, as in `fit`.
    plot : a .png, .svg or .pdf file to draw the curve to.
    seed, workers, scheduler : as in `simulate`.
    catalogue : as in `fit`. Only a pilot table needs it.

    Returns
    -------
    Plan : the rows, the bare minimum that the MLT gives, and the curve of recall against rows.
    """
    recall = positive_number(recall, option("recall"), below=1)
    seed, pool = whole_number(seed, option("seed")), Workers(workers, scheduler)
    if trials is not None:
        trials = whole_number(trials, "The number of trials", 1, MAX_TRIALS)
    if (data is None) == (truth is None):
        raise GgmcatError(
            f"Give either a pilot table, or a supposed graph in {option('truth')} with "
            f"{option('strength')}."
        )
    check_output(plot, data, truth, suffixes=PLOT_SUFFIXES)
    settings = {"correlation": correlation, "missing": missing, **checked_options(reading)}
    with pool:
        notes, grid = list[str](), replace(_DEFAULT_FIT, seed=seed)
        if truth is not None:
            graph = _supposed(truth, settings, notes)
            grid = replace(grid, strength=checked_strength(graph, strength))
            sizes = [abs(grid.strength or 0)]
        else:
            checked_strength(None, strength)
            sample, fitted, covariance = _fitted_pilot(data, settings, catalogue)
            graph, grid = fitted.graph, replace(grid, covariance=covariance)
            sizes = [abs(edge.partial_correlation or 0) for edge in fitted.edges]
        grid = replace(grid, p=[graph.order], truth=graph.graph6)
        trials = trials or min(max(_EDGES_PER_POINT // graph.size, _FEWEST_TRIALS), _MOST_TRIALS)
        bounds = mlt_bounds(graph)
        rows, curve = _search(grid, pool, recall, bounds.upper + 1, trials)
    result = Plan(
        rows=rows,
        rows_low=None,
        rows_high=None,
        recall=recall,
        minimum_rows=bounds.upper + 1,
        mlt=bounds.mlt,
        curve=curve,
        variables=graph.order,
        edges=graph.size,
        graph6=graph.graph6,
        weakest=min(sizes),
        strongest=max(sizes),
        pilot=None,
        trials=trials,
        seed=seed,
        notes=tuple(notes),
    )
    if truth is None:
        result = _for_pilot(result, sample, fitted)
    if plot is not None:
        result.plot(plot)
    return result


def _supposed(truth: GraphSource, settings: dict[str, Any], notes: list[str]) -> Graph:
    for name, value in settings.items():
        if value != [] and (name, value) not in _DEFAULT_READING:
            raise GgmcatError(f"{option(name)} is for a pilot table; leave it out.")
    if not (graph := sized_graph(truth, notes)).size:
        raise GgmcatError("The true graph has no edges, so there are none to find.")
    return graph


def _fitted_pilot(
    data: Any, settings: dict[str, Any], catalogue: Catalogue | PathLike | None
) -> tuple[Sample, FitResult, list[list[float]]]:
    """The pilot, its default fit, and the correlations of the fitted model."""
    sample = prepare_sample(data, **settings)
    if len(sample.names) > MAX_VARIABLES:
        raise GgmcatError(
            f"The pilot has {len(sample.names):,} variables, and a plan takes at most "
            f"{MAX_VARIABLES}. Choose some with {option('columns')}."
        )
    on_dependent_rows(sample, stops=True)
    result = fit_sample(sample, Selector(), None, 0, open_catalogue(catalogue))
    if not result.edges or result.mle is None:
        raise GgmcatError(
            f"The default fit finds no {'model' if result.edges else 'edges'} in the pilot's "
            f"{counted(result.rows, 'row')}, so there is nothing to plan from. Give the graph that "
            f"you suppose in {option('truth')}, with {option('strength')}."
        )
    return sample, result, correlation_of(result.mle.covariance).tolist()


def _for_pilot(plan: Plan, sample: Sample, fitted: FitResult) -> Plan:
    """From independent Gaussian rows to rows with the pilot's tails, gaps, ratings and design."""

    def with_design(rows: int) -> int:
        if sample.design and sample.design.has_people:  # More rows mean more people to hold fixed.
            return math.ceil(rows * sample.table_rows / sample.rows)
        return rows + sample.rows_spent

    # Ratings and gaps leave fewer effective rows for each edge's test.
    assert fitted.mle is not None
    K = fitted.mle.precision * unit_products(sample.moments)
    shares = rows_for_edges(sample, K)[fitted.graph.adjacency()] * sample.tail_factor / sample.rows
    cost = float((1 / shares).mean()) if fitted.estimated else 1

    def as_in_pilot(rows: int) -> int:
        return with_design(math.ceil(rows * cost * price_for_tails(sample)))

    notes = fitted.notes
    if fitted.estimated:
        notes += (f"The pilot's ratings or gaps have raised the rows by a factor of {cost:.2f}.",)
    low, high = plausible_rows(sample, fitted.graph.adjacency(), plan.recall, plan.rows)
    allowed = fitted.held_fixed, fitted.missing_cells, sample.recipe.missing, fitted.tail_factor
    pilot = Pilot(fitted.rows, fitted.variables, sample.values is None, fitted.left_out, *allowed)
    return replace(
        plan,
        rows=as_in_pilot(plan.rows),
        rows_low=as_in_pilot(low),
        rows_high=as_in_pilot(high),
        minimum_rows=with_design(plan.minimum_rows),
        curve=tuple(point._replace(rows=as_in_pilot(point.rows)) for point in plan.curve),
        pilot=pilot,
        notes=notes,
    )


def _search(
    grid: Grid, pool: Workers, recall: float, least: int, trials: int
) -> tuple[int, tuple[CurvePoint, ...]]:
    """The rows that give this recall, and the curve around them."""

    def points(sizes: list[int], trials: int, stage: str) -> list[CurvePoint]:
        sized = replace(grid, n=sizes)
        found = cells(run_trials(sized, trials, pool, {}, stage=stage), sized)
        return list(map(CurvePoint, *map(found.column, ("n", *CurvePoint._fields[1:]))))

    @cache
    def point(rows: int, trials: int) -> CurvePoint:
        return points([rows], trials, f"Fitting tables of {rows:,} rows")[0]

    rows = _rows_for(recall, least, trials, point)
    sizes = {least, *(round(float(f"{rows * multiple:.2g}")) for multiple in _MULTIPLES)} - {rows}
    others = points([n for n in sizes if least <= n <= MAX_SAMPLES], trials, "Tracing the curve")
    return rows, tuple(sorted([point(rows, trials), *others]))


def _rows_for(recall: float, least: int, trials: int, point: Callable[..., CurvePoint]) -> int:
    """Double the rows with few trials until they are about enough, and then close in with all."""
    rows, few = least, math.ceil(trials / 16)
    while point(rows, few).recall < recall and rows < MAX_SAMPLES:
        rows = min(2 * rows, MAX_SAMPLES)
    low, high = max(rows // 2, least), rows
    while point(high, trials).recall < recall:
        if high == MAX_SAMPLES:
            raise GgmcatError(
                f"Even {MAX_SAMPLES:,} rows find less than {recall:.0%} of the edges, as they are "
                "so weak."
            )
        low, high = high, min(2 * high, MAX_SAMPLES)
    while point(low, trials).recall >= recall:
        if low == least:
            return least
        low, high = max(low // 2, least), low
    while high > max(low + 1, low * _PRECISION):
        middle = min(max(round(math.sqrt(low * high)), low + 1), high - 1)
        low, high = (middle, high) if point(middle, trials).recall < recall else (low, middle)
    return high
