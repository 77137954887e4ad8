"""The posterior on a few variables, by a sum over every graph."""

from collections import defaultdict

import numpy as np
from scipy.sparse import csr_array

from ggmcat.analyses.posterior.findings import Findings, Request
from ggmcat.analyses.posterior.result import symmetric
from ggmcat.graphs.convert import as_graph
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.wording import advised
from ggmcat.store.catalogue import Catalogue
from ggmcat.wishart.estimate import LogConstant
from ggmcat.wishart.graph_sum import MAX_ORDER, graph_probabilities
from ggmcat.wishart.labelled import pair_bits
from ggmcat.wishart.priors import Priors, prior_constants
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw
from ggmcat.wishart.sampling.many_graphs import partial_correlation_draws

_USUAL_ERROR = 1e-6  # a sum with a larger error gets a note
_USUAL_ERROR_AT_MAX_ORDER = 1e-3
_GRAPHS_DRAWN = 1024  # for the intervals of the partial correlations


def sum_over_graphs(target: PosteriorLaw, catalogue: Catalogue, request: Request) -> Findings:
    order, rng = len(target.scale), np.random.default_rng(request.seed)
    priors = _priors(catalogue, order, target.delta, request)
    by_code, by_class, reached = graph_probabilities(target, priors, request.seed, request.workers)
    bits = pair_bits(order)[np.triu_indices(order, 1)]
    halves = [by_code.reshape(-1, 2, bit) for bit in bits]
    totals = np.array([[half[:, 0].sum(), half[:, 1].sum()] for half in halves])
    absent, present = totals.T / totals.sum(axis=1)

    # Evenly spaced quantiles of the posterior stand for it better than independent draws do.
    levels = (np.arange(_GRAPHS_DRAWN) + rng.random()) / _GRAPHS_DRAWN
    drawn = symmetric(order, by_code.cumsum()[:-1].searchsorted(levels)[:, None] & bits > 0)
    draws = partial_correlation_draws(drawn, target.shape, target.scale, rng)

    def mlt_bounds(graph: Graph) -> tuple[int, int]:
        bounds = catalogue.bounds(graph)
        return bounds.lower, bounds.upper

    mlt_shares: dict[tuple[int, int], float] = defaultdict(float)
    for code, share in zip(graph_classes(order).tolist(), by_class.tolist(), strict=True):
        mlt_shares[mlt_bounds(Graph(order, code))] += share

    notes = []
    if reached > (_USUAL_ERROR if order < MAX_ORDER else _USUAL_ERROR_AT_MAX_ORDER):
        finding = (
            f"The probabilities are known only to {reached:.1g}: δ is very small, δ + N is very "
            f"large, or I + U is nearly singular."
        )
        notes.append(advised(finding, f" {request.remedy}"))
    elif reached > request.error:
        notes.append(
            f"The sum is accurate to {reached:.1g}, not to the {request.error:g} asked for."
        )
    return Findings(
        present,
        absent,
        errors=np.full(len(bits), reached),
        draws=csr_array(draws),
        best_graphs=list(np.argsort(-by_code, kind="stable")[: request.top, None] & bits > 0),
        graph_probability=lambda graph: (float(by_code[bits @ graph]), reached),
        mlt_bounds=mlt_bounds,
        mlt_shares=mlt_shares,
        mlt_error=reached,
        converged=reached <= request.error,
        notes=notes,
    )


def _priors(catalogue: Catalogue, order: int, delta: float, request: Request) -> Priors:
    """The constants of all graphs up to this order: stored ones, and the rest computed."""
    stored = catalogue.query(
        "SELECT graph6, log_constant, error, method FROM wishart_priors JOIN graphs USING (graph6)"
        " WHERE delta = ? AND vertices <= ?",
        [delta, order],
    )
    known = {as_graph(graph6): LogConstant(*constant) for graph6, *constant in stored}
    for lacking in range(max((graph.order for graph in known), default=0) + 1, order + 1):
        known |= prior_constants(lacking, delta, known, request.workers)
    return known
