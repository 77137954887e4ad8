"""The MLE on a chosen graph, its certificate and its edges, in the user's names and units."""

import numpy as np

from ggmcat.analyses.fit.result import Certificate, Edge, Mle
from ggmcat.analyses.fit.testing import gain_of
from ggmcat.analyses.fit.trust import DOUBTFUL
from ggmcat.data.sample.preparation import Sample
from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.existence.certificates import Verdict
from ggmcat.likelihood.inference import edge_uncertainty
from ggmcat.likelihood.mle import Estimate
from ggmcat.linalg.covariance import correlation, is_definite, support, unit_products
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.plain import plain


def certificate_of(verdict: Verdict, sample: Sample) -> Certificate | None:
    """The verdict's proof in the data's units."""
    if verdict.exists is None:
        return None
    units = unit_products(sample.moments)
    if verdict.exists:
        return Certificate("completion", verdict.matrix * units, verdict.margin, ())
    involved = tuple(sample.names[i] for i in np.flatnonzero(verdict.matrix.diagonal()))
    return Certificate("obstruction", verdict.matrix / units, verdict.margin, involved)


def mle_of(refit: Estimate, sample: Sample, adjacency: Bools) -> Mle | None:
    """The MLE in the data's units."""
    _, K, W = refit
    if K is None or W is None:
        return None
    S, units = sample.correlations, unit_products(sample.moments)
    deviance = sample.rows * gain_of(S, W) if is_definite(S) else None
    return Mle(K / units, W * units, deviance, int((~support(adjacency)).sum()) // 2)


def edges_of(
    graph: Graph,
    refit: Estimate,
    sample: Sample,
    precision: Floats | None,
    chances_false: Floats | None,
) -> tuple[Edge, ...]:
    """Each edge, with its partial correlation in `precision`, if there is one, and in the MLE."""
    # A matrix for each number in an `Edge`, in the order of its fields.
    columns = np.full((5, graph.order, graph.order), np.nan)
    if refit.precision is not None and refit.covariance is not None:
        freedom = sample.pair_rows() - sample.recipe.center
        columns[:2] = partial_correlations(refit.precision)
        columns[2:] = edge_uncertainty(
            refit.precision, refit.covariance, graph.adjacency(), freedom
        )
    if precision is not None:
        columns[0] = partial_correlations(precision)
    edges = []
    for i, j in graph.edges:
        doubtful = None if chances_false is None else bool(chances_false[i, j] > DOUBTFUL)
        numbers = [*plain(columns[:, i, j]), doubtful]
        edges.append(Edge(sample.names[i], sample.names[j], *numbers))
    return tuple(edges)


def partial_correlations(precision: Floats) -> Floats:
    """The correlation of each pair given all the other variables, off the diagonal."""
    return -correlation(precision)
