"""From data to the posterior over graphs: check the options, choose the method, and summarise."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from ggmcat.analyses.posterior.evidence import Evidence, require_likelihood
from ggmcat.analyses.posterior.findings import Request
from ggmcat.analyses.posterior.prior import PriorOptions
from ggmcat.analyses.posterior.result import Posterior
from ggmcat.analyses.posterior.sentence import methods_sentence
from ggmcat.analyses.presentation import REPORT_SUFFIXES, title_for
from ggmcat.data.given.graph import graph_on
from ggmcat.data.given.groups import GroupsLike, groups_on
from ggmcat.data.reading import DataLike, TableOptions
from ggmcat.data.sample.preparation import prepare_sample
from ggmcat.data.sample.recipe import Recipe
from ggmcat.io.files import PathLike, check_output
from ggmcat.io.graph_files.source import GraphSource
from ggmcat.io.networks import NETWORK_SUFFIXES
from ggmcat.linalg.covariance import correlation as correlation_of
from ggmcat.runtime.arguments import positive_number, require_choice, whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option, span
from ggmcat.runtime.workers import Workers
from ggmcat.store.catalogue import Catalogue, open_catalogue
from ggmcat.wishart.estimate import determinant_rounding
from ggmcat.wishart.graph_sum import MAX_ORDER
from ggmcat.wishart.inputs import DELTAS
from ggmcat.wishart.sampling.graph_chain import SMALLEST_DELTA, PosteriorLaw

MAX_TOP = 100_000


def posterior(
    data: DataLike,
    *,
    method: str = "auto",
    error: float = 0.02,
    max_work: float = 60,
    prior: str | None = None,
    delta: float | None = None,
    edge_prior: float | None = None,
    beta_binomial: Sequence[float] | str | None = None,
    standardize: bool = True,
    degrees: float | None = None,
    missing: str = "auto",
    correlation: str = "pearson",
    graph: "GraphSource | None" = None,
    top: int = 10,
    out: PathLike | None = None,
    report: PathLike | None = None,
    groups: GroupsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    catalogue: Catalogue | PathLike | None = None,
    **reading: Unpack[TableOptions],
) -> Posterior:
    """The posterior probability of each edge, for 2 to 300 variables.

    Parameters
    ----------
    data, standardize, out, report, groups, seed, workers, catalogue, **reading : as in
        `fit`.
    method : "exact" sums over every graph, and "mcmc" runs Markov chains. "auto" takes the sum
        if no cell is to be imputed, on up to 6 variables, or 7 under the standard prior.
    error : the chains stop once every edge's probability is known to within this.
    max_work : they stop anyway after this much work. A unit is about a second of one core.
    prior : "fitted", the default, takes the prior's scale, δ and density from the data. "standard"
        is the G-Wishart(3, I) of the literature, with no allowance for heavy tails. It is the
        default if `standardize` is false.
    delta : fixes the shape δ of the G-Wishart prior on the precision matrix.
    edge_prior : fixes the prior probability of each edge. For p variables the standard prior has
        3/(p − 1), but at most 0.5.
    beta_binomial : (a, b) draws that probability from a Beta(a, b) distribution instead.
    degrees : N, which the data add to δ. By default the rows less 1.
    missing : "auto" or "em" imputes missing cells; "drop" leaves out their rows; "error" stops.
    correlation : "pearson", "nonparanormal" for skewed columns, or "polychoric" for ordinal ones.
    graph : a graph on the variables, whose probability the result then has as `given_graph`.
    top : how many of the most probable graphs the result lists.
    scheduler : the address of a Dask scheduler to run on, in place of local threads.

    Returns
    -------
    Posterior : the edges, the most probable graphs, the median graph and the MLT's distribution.
        If its `converged` is false, its last note says why.

    >>> result = posterior([[1, 2.1], [2, 3.9], [3, 6.2], [4, 7.8], [5, 10.1]])
    >>> round(result.edges[0].probability, 2)
    1.0
    """
    require_choice("method", method, ("auto", "exact", "mcmc"))
    error = positive_number(error, option("error"), below=1)
    max_work = positive_number(max_work, option("max_work"), below=1e9)
    wanted = PriorOptions(prior, standardize, delta, edge_prior, beta_binomial)
    top, seed = whole_number(top, option("top"), 0, MAX_TOP), whole_number(seed, "The seed")
    if degrees is not None:
        degrees = positive_number(degrees, option("degrees"), below=DELTAS[1])
    store = open_catalogue(catalogue)
    check_output(out, store.path, data, graph, groups, suffixes=NETWORK_SUFFIXES)
    check_output(report, store.path, data, graph, groups, suffixes=REPORT_SUFFIXES)
    recipe = Recipe(standardize=standardize, correlation=correlation, missing=missing)
    require_likelihood(recipe)
    sample = prepare_sample(data, **vars(recipe), **reading)
    evidence = Evidence(sample, degrees, wanted.is_fitted)
    notes = [*sample.notes, *evidence.notes]
    given = None if graph is None else graph_on(sample.names, graph, notes)
    group_of = {} if groups is None else groups_on(sample.names, groups, notes)
    taken = wanted.prior_for(sample)
    target = evidence.law(taken)
    method = _chosen_method(method, target, wanted.is_fitted)
    remedy = "Drop a redundant variable" + ("." if standardize else ", or standardise the columns.")
    try:
        determinant_rounding(target.shape, correlation_of(target.scale))
    except GgmcatError:
        raise GgmcatError(
            f"Rounding would leave no digit of the probabilities: for δ + N = {target.shape:g}, "
            f"I + U is too nearly singular. {remedy}"
        ) from None

    with Workers(workers, scheduler) as pool:
        request = Request(error, top, seed, pool, remedy)
        # Each method loads its own compiled code.
        if method == "exact":
            from ggmcat.analyses.posterior.exact import sum_over_graphs

            found = sum_over_graphs(target, store, request)
        else:
            from ggmcat.analyses.posterior.mcmc import sample_graphs

            found = sample_graphs(target, sample.names, max_work, request)
    median = None if np.any(found.is_disputed) else found.present > 0.5
    result = Posterior(
        variables=sample.names,
        rows=sample.table_rows,
        held_fixed=sample.held_fixed,
        tail_factor=evidence.tail_factor,
        degrees=evidence.degrees,
        prior=wanted.kind,
        delta=taken.delta,
        prior_scale=tuple(taken.scale.tolist()),
        edge_prior=taken.edge_probability,
        beta_binomial=taken.beta,
        method=method,
        error=float(found.errors.max()),
        converged=found.converged,
        chains=found.chains,
        columns=found.edge_columns(taken.edge_probability),
        graphs=[found.described(graph, sample.names) for graph in found.best_graphs],
        median_graph=None if median is None else found.described(median, sample.names),
        given_graph=None if given is None else found.judged(given),
        mlt_distribution={
            lower if lower == upper else span(lower, upper): share
            for (lower, upper), share in sorted(found.mlt_shares.items())
        },
        mlt_error=found.mlt_error,
        methods=methods_sentence(evidence, taken, wanted.is_fitted, found),
        notes=(*notes, *found.notes),
        left_out=sample.left_out,
        from_matrix=sample.values is None,
        imputed_cells=evidence.missing_cells,
        groups=group_of,
    )
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report, title_for(data))
    return result


def _chosen_method(method: str, target: PosteriorLaw, is_fitted: bool) -> str:
    order, chains = len(target.scale), option("method", "mcmc")
    if method == "auto":
        # The largest sum takes ten times as long as the chains. The standard prior is there to
        # give the literature's numbers, so it is worth the wait.
        is_quick = order < MAX_ORDER or not is_fitted or target.delta < SMALLEST_DELTA
        method = "exact" if order <= MAX_ORDER and is_quick and not target.incomplete else "mcmc"
    if method == "exact" and order > MAX_ORDER:
        raise GgmcatError(
            f"There are {order} variables, and the exact sum takes at most {MAX_ORDER}. "
            f"Choose some with {option('columns')}, or use {chains}."
        )
    if method == "exact" and target.incomplete:
        raise GgmcatError(
            f"The exact sum cannot average over missing cells or the values behind ratings. Use "
            f"{chains}, which imputes them."
        )
    if method == "mcmc" and target.delta < SMALLEST_DELTA:
        raise GgmcatError(
            f"The chains need a {option('delta')} of at least {SMALLEST_DELTA:g}: below that, the "
            "prior's matrices are too nearly singular to compute with."
        )
    return method
