"""The MLE on a chosen graph, its certificate and its edges, in the user's names and units."""

import numpy as np

from ggmcat.analyses.fit.result import Certificate, Edge, Mle
from ggmcat.data.sample.preparation import Sample
from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.existence.certificates import Verdict
from ggmcat.likelihood.inference import deviance_p_value, edge_uncertainty
from ggmcat.likelihood.mle import Estimate
from ggmcat.linalg.covariance import correlation, is_definite, support, unit_products
from ggmcat.linalg.dense import log_dets, lower_factors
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


def mle_of(refit: Estimate, sample: Sample, adjacency: Bools, was_given: bool) -> Mle | None:
    """The MLE in the data's units. Only a graph that `was_given` in advance can be tested."""
    _, K, W = refit
    if K is None or W is None:
        return None
    units, df = unit_products(sample.moments), int((~support(adjacency)).sum()) // 2
    if not is_definite(sample.correlations):
        return Mle(K / units, W * units, None, df, None)
    fitted, saturated = log_dets(lower_factors([W, sample.correlations]))
    gain, p_value = max(0.0, float(fitted - saturated)), None
    is_wishart = sample.estimate is None and sample.recipe.correlation == "pearson"
    freedom = sample.rows - sample.recipe.center
    if was_given and is_wishart and df and freedom >= len(K):
        p_value = deviance_p_value(gain, K, adjacency, freedom)
    return Mle(K / units, W * units, sample.rows * gain, df, p_value)


def edges_of(
    graph: Graph, refit: Estimate, sample: Sample, precision: Floats | None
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
    return tuple(
        Edge(sample.names[i], sample.names[j], *plain(columns[:, i, j])) for i, j in graph.edges
    )


def partial_correlations(precision: Floats) -> Floats:
    """The correlation of each pair given all the other variables, off the diagonal."""
    return -correlation(precision)
