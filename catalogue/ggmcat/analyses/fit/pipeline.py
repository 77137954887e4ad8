"""From a table to a graph, and whether that graph can be fitted to this very table."""

from dataclasses import asdict, replace
from typing import Any, Unpack

import numpy as np

from ggmcat.analyses.fit import fittable, refit
from ggmcat.analyses.fit.bootstrap import MAX_RESAMPLES, with_bootstrap
from ggmcat.analyses.fit.centrality import centralities, nodes_of
from ggmcat.analyses.fit.result import FitResult, PathPoint
from ggmcat.analyses.fit.selectors.choice import Choice, ScoredPath, penalties
from ggmcat.analyses.fit.selectors.penalised import (
    WIDEST_WHOLE_PATH,
    information_path,
    unconverged_at,
    unconverged_note,
)
from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.analyses.fit.sentence import methods_sentence
from ggmcat.analyses.fit.testing import tested
from ggmcat.analyses.fit.trust import Trust, trust_in
from ggmcat.analyses.presentation import REPORT_SUFFIXES, title_for
from ggmcat.data.given.graph import graph_on
from ggmcat.data.given.groups import GroupsLike, groups_on
from ggmcat.data.reading import DataLike, TableOptions, checked_options
from ggmcat.data.sample.independence import on_dependent_rows
from ggmcat.data.sample.preparation import Sample, on_dependence, prepare_sample
from ggmcat.data.sample.remarks import on_shapes
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import codes_of_adjacency
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.io.networks import NETWORK_SUFFIXES
from ggmcat.lasso.estimates import graphical_lasso
from ggmcat.likelihood.mle import mle_on_graph
from ggmcat.linalg.covariance import unit_products
from ggmcat.runtime.arguments import at_most_one, whole_number
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.plain import plain
from ggmcat.runtime.progress import progress
from ggmcat.runtime.version import __version__
from ggmcat.runtime.wording import option
from ggmcat.runtime.workers import Workers
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.store.identity import catalogue_path
from ggmcat.thresholds.bounds import Bounds, Effort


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
    missing: str = "auto",
    bootstrap: int = 0,
    out: PathLike | None = None,
    report: PathLike | None = None,
    groups: GroupsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    catalogue: Catalogue | PathLike | None = None,
    **reading: Unpack[TableOptions],
) -> FitResult:
    """Choose a graph for a table, and estimate it by maximum likelihood if that is possible.

    Parameters
    ----------
    data : a path, a data frame or an array, with a row for each observation.
    select : how to choose the graph. "stepwise", the default, searches among graphs whose MLE
        exists. "ebic", "bic" and "cv" take the lasso's graph at the penalty that scores best.
    alpha, graph : instead of `select`, a fixed penalty for the lasso, or a graph to fit.
    gamma : the weight of an edge's extra cost under "stepwise" and "ebic". More is sparser.
    center, standardize : whether to estimate the mean, and to scale each column to variance 1.
    correlation : "pearson", "spearman", "polychoric" (for ratings) or "nonparanormal".
    missing : for missing cells, "auto" (the better of "em" and "pairwise"), "drop" or "error".
    bootstrap, seed : how many resamples of the rows choose a graph again, and their random seed.
    out : a .csv, .graphml or .json file to write the result to.
    report : an .html file to write a report to.
    groups : such as {"size": ["height", "mass"]}, to colour the variables in the plot and report.
    workers, catalogue : the number of threads, and a `Catalogue` or its path.
    **reading : how to read the data, and what to hold fixed (`adjust`, `within` and `time`).
        `ggmcat.data.reading.TableOptions` describes each keyword.

    Returns
    -------
    FitResult : the graph, its threshold, whether its MLE exists, and that estimate.

    >>> rows = [[1, 0, 1, -1], [0, 1, 1, 1]]
    >>> result = fit(rows, graph="C4", center=False)
    >>> result.mlt, result.mle_exists
    (3, True)
    """
    at_most_one(alpha=alpha, select=select, graph=graph)
    selector, pool = Selector(select or "stepwise", gamma, alpha), Workers(workers)
    whole_number(bootstrap, option("bootstrap"), 0, MAX_RESAMPLES)
    whole_number(seed, option("seed"))
    store = catalogue.path if isinstance(catalogue, Catalogue) else catalogue_path(catalogue)
    check_output(out, data, graph, groups, store, suffixes=NETWORK_SUFFIXES)
    check_output(report, data, graph, groups, store, suffixes=REPORT_SUFFIXES)
    options = checked_options(reading)
    if bootstrap and options.get("covariance"):
        raise GgmcatError("A bootstrap resamples rows, so it needs the table and not its matrix.")
    sample = prepare_sample(
        data,
        missing=missing,
        center=center,
        standardize=standardize,
        correlation=correlation,
        **options,
    )
    notes, recorded = list(sample.notes), options | {"bootstrap": bootstrap}
    given = None if graph is None else graph_on(sample.names, graph, notes)
    if groups is not None:
        recorded["groups"] = groups_on(sample.names, groups, notes)
    notes += on_dependent_rows(sample, stops=selector.name == "stepwise")
    sample = replace(sample, notes=tuple(notes))

    table = open_catalogue(catalogue)
    result = fit_sample(sample, selector, given, seed, table, recorded)
    if bootstrap:
        repeated = selector if given is None else given.adjacency()
        result = with_bootstrap(result, sample, repeated, bootstrap, seed, pool)
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report, title_for(data))
    return result


def fit_sample(
    sample: Sample,
    selector: Selector,
    given: Graph | None,
    seed: int,
    catalogue: Catalogue,
    recorded: dict[str, Any] | None = None,
) -> FitResult:
    """`fit` for a prepared sample, with no bootstrap. `recorded` holds any further settings."""
    selection = selector.name if given is None else "graph"
    notes = [*sample.notes, *on_dependence(sample, stops=selection == "stepwise")]
    if given is None:
        choice, precision = _choose(sample, selector, seed)
        assert choice.adjacency is not None
        graph = Graph.from_adjacency(choice.adjacency, sample.names)
    else:
        graph, choice, precision = given, Choice(given.adjacency()), None
    notes += [*choice.notes, *on_shapes(sample.values, sample.names, sample.recipe)]

    progress("Computing the MLE")
    adjacency = graph.adjacency()
    fitted = mle_on_graph(sample.correlations, adjacency, found=choice.precision)
    mle, trust = refit.mle_of(fitted, sample, adjacency), Trust()
    if given is None:
        trust = trust_in(sample, adjacency, fitted, mle, selector)
    elif mle:
        mle = tested(mle, fitted, sample, adjacency, seed)
    is_mle = selection == "stepwise" and mle is not None
    edges = refit.edges_of(
        graph, fitted, sample, None if is_mle else precision, trust.chances_false
    )
    if fitted.verdict.exists and mle is None:
        notes.append("The MLE exists, but is too near to singular to compute. Try fewer edges.")
    if mle and (lacking := sum(edge.se is None for edge in edges)):
        notes.append(
            f"No standard error for {lacking:,} of the edges: there are too few rows for so many "
            "neighbours, or the graph is too large, or its MLE is too near to singular."
        )

    progress("Finding the threshold")
    bounds = catalogue.bounds(graph)
    points = _path_points(choice.path, catalogue, {graph.code: bounds}) if choice.path else ()
    nearest = None if fitted.verdict.exists else _nearest_fittable(sample, choice, notes)
    settings = {"select": selection, "alpha": selector.alpha, "gamma": selector.gamma}
    settings |= asdict(sample.recipe) | {"bootstrap": 0, "seed": seed} | (recorded or {})
    settings = plain(settings | {"version": __version__})
    K, spent = fitted.precision, sample.rows_spent + sample.recipe.center
    return FitResult(
        variables=sample.names,
        rows=sample.table_rows,
        effective_samples=sample.effective_samples,
        rows_spent=spent,
        held_fixed=sample.held_fixed,
        tail_factor=sample.tail_factor,
        missing_cells=0 if sample.values is None else int(np.isnan(sample.values).sum()),
        centered=sample.recipe.center,
        left_out=sample.left_out,
        selection=selection,
        alpha=choice.alpha,
        graph6=graph.graph6,
        edges=edges,
        nodes=() if K is None else nodes_of(sample.names, centralities(K)),
        expected_false=trust.expected_false,
        left_out_p_value=trust.left_out_p_value,
        weakest_found=trust.weakest_found,
        too_few_rows=trust.too_few_rows,
        precision=mle.precision if mle and is_mle else precision,
        correlations=sample.correlations,
        estimated=sample.estimate is not None,
        mlt=bounds.mlt,
        mlt_lower=bounds.lower,
        mlt_upper=bounds.upper,
        rows_needed=None if bounds.mlt is None else bounds.mlt + spent,
        mle_exists=fitted.verdict.exists,
        certificate=refit.certificate_of(fitted.verdict, sample),
        mle=mle,
        nearest_fittable=None if nearest is None else points[nearest],
        path=points,
        bootstrap=None,
        settings=settings,
        methods=methods_sentence(settings, sample, choice.alpha, mle),
        notes=tuple(notes),
    )


def _choose(sample: Sample, selector: Selector, seed: int) -> tuple[Choice, Floats | None]:
    """The selector's choice with a path to show, and its own estimate in the data's units."""
    if selector.alpha is None:
        choice = selector.select(sample, np.random.default_rng(seed))
    else:
        alphas = penalties(sample.analysed)
        if len(sample.names) > WIDEST_WHOLE_PATH:
            alphas = np.append(alphas[alphas > selector.alpha], selector.alpha)
        path = information_path(sample, alphas, selector.gamma)
        choice = Choice(None, float(selector.alpha), path, notes=unconverged_note(path))
    if choice.alpha is None:
        raise GgmcatError(" ".join(choice.notes))
    if choice.precision is not None:
        return choice, choice.precision / unit_products(sample.moments)
    # Solved afresh, the graph does not depend on the path or on the order of the columns.
    estimate = graphical_lasso(sample.analysed, choice.alpha)
    if not estimate.converged:
        raise GgmcatError(unconverged_at(choice.alpha))
    units = unit_products(sample.moments) if sample.recipe.standardize else 1
    return choice._replace(adjacency=estimate.graph.adjacency()), estimate.precision / units


def _nearest_fittable(sample: Sample, choice: Choice, notes: list[str]) -> int | None:
    if choice.path is None or choice.alpha is None:
        return None
    if len(sample.names) <= WIDEST_WHOLE_PATH:
        return fittable.nearest_fittable(sample.correlations, choice.path, choice.alpha)
    notes.append(
        "The nearest penalty that can be fitted was sought by bisection: its MLE is proven, but a "
        "slightly smaller penalty may have one too."
    )
    return fittable.fittable_by_bisection(sample.correlations, choice.path, choice.alpha)


def _path_points(
    path: ScoredPath, catalogue: Catalogue, known: dict[int, Bounds]
) -> tuple[PathPoint, ...]:
    order, points = path.supports.shape[1], []
    effort = Effort.RANKS if order <= WIDEST_WHOLE_PATH else Effort.COUNTING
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
