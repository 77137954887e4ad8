"""From a table to a graph, and whether that graph can be fitted to this very table."""

from dataclasses import replace
from os import PathLike
from typing import Unpack

import numpy as np

from ggmcat.analyses.fit import refit
from ggmcat.analyses.fit.bootstrap import check_resamples, run_bootstrap
from ggmcat.analyses.fit.result import Edge, FitResult, PathPoint
from ggmcat.analyses.fit.selection import (
    ScoredPath,
    Selector,
    held_out_scores,
    information_path,
    penalties,
)
from ggmcat.data.given_graph import graph_on
from ggmcat.data.reading import DataLike, TableOptions
from ggmcat.data.sample import Sample, prepare_sample
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import codes_of_adjacency
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.lasso.estimates import graphical_lasso
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Progress, Workers, no_progress
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.thresholds.bounds import Bounds, Effort

_ALTERNATIVES = ("alpha", "select", "graph")
_WIDEST_WHOLE_PATH = 50
"""With more variables, the path stops at a fixed penalty, its MLTs get only cheap bounds, and
the nearest penalty that can be fitted is sought by bisection."""


def fit(
    data: DataLike,
    *,
    alpha: float | None = None,
    select: str | None = None,
    gamma: float = 0.5,
    graph: "GraphSource | None" = None,
    center: bool = True,
    standardize: bool = True,
    correlation: str = "pearson",
    missing: str = "error",
    bootstrap: int = 0,
    seed: int = 0,
    workers: int | None = None,
    catalogue: Catalogue | str | PathLike[str] | None = None,
    progress: Progress = no_progress,
    **reading: Unpack[TableOptions],
) -> FitResult:
    """Choose a graph by graphical lasso, and refit it by maximum likelihood if that is possible.

    Parameters
    ----------
    data : a path, a data frame or an array, with a row for each observation.
    alpha, select, graph : at most one of a fixed penalty, the criterion that chooses one ("ebic",
        the default, "bic" or "cv"), and a graph to fit with no lasso.
    gamma : the weight of EBIC's extra cost for each edge.
    center, standardize : whether to estimate the mean, and to scale each column to variance 1.
    correlation, missing : "pearson" or "spearman"; and "error" or "drop" for incomplete rows.
    bootstrap, seed : how many resamples of the rows choose a graph again, and their random seed.
    workers, catalogue, progress : the number of threads, a `Catalogue` or its path, and a function
        that is told the stage, the work done and the total.
    **reading : how to read the data; `ggmcat.data.reading.TableOptions` describes each keyword.

    Returns
    -------
    FitResult : the graph, its threshold, whether its MLE exists, and that estimate.

    >>> rows = [[1, 0, 1, -1], [0, 1, 1, 1]]
    >>> result = fit(rows, graph="C4", center=False)
    >>> result.mlt, result.mle_exists
    (3, True)
    """
    if (alpha is not None) + (select is not None) + (graph is not None) > 1:
        raise GgmcatError(f"Give only one of {', '.join(map(option, _ALTERNATIVES))}.")
    selector, pool = Selector(select or "ebic", gamma, alpha), Workers(workers)
    recipe = {"center": center, "standardize": standardize, "correlation": correlation}
    sample = prepare_sample(data, missing=missing, **recipe, **reading)  # type: ignore[arg-type]
    check_resamples(bootstrap, sample)
    result = fit_sample(sample, selector, graph, seed, open_catalogue(catalogue), progress)
    if not bootstrap:
        return result
    choice = selector if graph is None else result.graph.adjacency()
    return replace(result, bootstrap=run_bootstrap(sample, choice, bootstrap, seed, pool, progress))


def fit_sample(
    sample: Sample,
    selector: Selector,
    given: "GraphSource | None",
    seed: int,
    catalogue: Catalogue,
    progress: Progress = no_progress,
) -> FitResult:
    """`fit`, for a sample that is already prepared."""
    whole_number(seed, "The seed")
    notes = list(sample.notes)
    if given is None:
        path = _scored_path(sample, selector, seed, notes, progress)
        alpha = float(selector.alpha or path.alphas[path.best])
        graph, precision = _lasso_estimate(sample, alpha)
    else:
        graph, path, alpha, precision = graph_on(sample.names, given, notes), None, None, None

    adjacency, bounds = graph.adjacency(), catalogue.bounds(graph)
    progress("Deciding whether the MLE exists", 0, 2)
    verdict = refit.verdict_for(sample, adjacency)
    progress("Computing the MLE", 1, 2)
    mle = refit.maximum_likelihood(sample, adjacency, verdict.matrix) if verdict.exists else None
    if verdict.exists and mle is None:
        notes.append("The MLE exists, but is too near to singular to compute. Try fewer edges.")

    points = _path_points(path, catalogue, {graph.code: bounds}) if path else ()
    nearest = None
    if path and alpha and not verdict.exists:
        if len(sample.names) <= _WIDEST_WHOLE_PATH:
            position = refit.nearest_fittable(sample, path, alpha, progress)
        else:
            position = refit.fittable_by_bisection(sample, path, alpha, progress)
            notes.append(
                "The nearest penalty that can be fitted was sought by bisection: its MLE is "
                "proven, but a slightly smaller penalty may have one too."
            )
        nearest = None if position is None else points[position]
    return FitResult(
        variables=sample.names,
        rows=sample.rows,
        effective_samples=sample.effective_samples,
        centered=sample.recipe.center,
        selection="graph" if alpha is None else "alpha" if selector.alpha else selector.criterion,
        alpha=alpha,
        graph6=graph.graph6,
        edges=_edges(graph, mle.precision if precision is None and mle else precision),
        precision=precision,
        mlt=bounds.mlt,
        mlt_lower=bounds.lower,
        mlt_upper=bounds.upper,
        rows_needed=None if bounds.mlt is None else bounds.mlt + sample.recipe.center,
        mle_exists=verdict.exists,
        certificate=refit.certificate_of(verdict, sample),
        mle=mle,
        nearest_fittable=nearest,
        path=points,
        bootstrap=None,
        notes=tuple(notes),
    )


def _scored_path(
    sample: Sample, selector: Selector, seed: int, notes: list[str], progress: Progress
) -> ScoredPath:
    S = sample.recipe.analysed(sample.moments)
    alphas = penalties(S)
    if selector.criterion == "cv" and sample.values is None:
        raise GgmcatError("Cross-validation needs the table's rows, not only its matrix.")
    if selector.alpha and len(S) > _WIDEST_WHOLE_PATH:
        alphas = np.append(alphas[alphas > selector.alpha], selector.alpha)
    path = information_path(S, alphas, sample.rows, selector, progress)
    if selector.criterion == "cv" and sample.values is not None:
        rng = np.random.default_rng(seed)
        scores, unusable = held_out_scores(sample.values, sample.recipe, alphas, rng, progress)
        if np.isinf(scores).all():
            raise GgmcatError("There are too few distinct rows to cross-validate.")
        if unusable:
            notes.append(f"Left out {unusable} fold(s), without whose rows a column is constant.")
        path = replace(path, scores=np.where(np.isfinite(path.scores), scores, np.inf))
    if unconverged := np.isinf(path.scores).sum():
        notes.append(f"The lasso did not converge at {unconverged} penalties, which have no score.")
    if not selector.alpha and path.best == len(alphas) - 1:
        notes.append(
            "The last, smallest penalty scored best; a smaller one may score better still."
        )
    if not selector.alpha and selector.criterion != "cv" and sample.effective_samples < len(S):
        notes.append(
            f"With fewer samples than variables, this criterion tends to pick an end of "
            f"the path. Compare {option('select', 'cv')}."
        )
    return path


def _lasso_estimate(sample: Sample, alpha: float) -> tuple[Graph, Floats]:
    estimate = graphical_lasso(sample.recipe.analysed(sample.moments), alpha)
    if not estimate.converged:
        raise GgmcatError(f"The lasso did not converge at alpha = {alpha:g}; try a larger one.")
    graph = replace(estimate.graph, labels=sample.names)
    return graph, estimate.precision / sample.recipe.units(sample.moments)


def _path_points(
    path: ScoredPath, catalogue: Catalogue, known: dict[int, Bounds]
) -> tuple[PathPoint, ...]:
    order, points = path.supports.shape[1], []
    effort = Effort.RANKS if order <= _WIDEST_WHOLE_PATH else Effort.COUNTING
    codes = codes_of_adjacency(path.supports)
    for alpha, code, score in zip(path.alphas.tolist(), codes, path.scores.tolist(), strict=True):
        if code not in known:
            known[code] = catalogue.bounds(Graph(order, code), effort)
        bounds = known[code]
        shown = score if score < np.inf else None
        points.append(
            PathPoint(alpha, code.bit_count(), bounds.mlt, bounds.lower, bounds.upper, shown)
        )
    return tuple(points)


def _edges(graph: Graph, precision: Floats | None) -> tuple[Edge, ...]:
    partial = None if precision is None else refit.partial_correlations(precision).tolist()
    return tuple(
        Edge(str(graph.names[i]), str(graph.names[j]), partial[i][j] if partial else None)
        for i, j in graph.edges
    )
