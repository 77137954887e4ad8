"""Maximum likelihood on a chosen graph, in the user's names and units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.fit.result import Certificate, Edge, Mle
from ggmcat.data.sample import Sample
from ggmcat.graphs.graph import Graph
from ggmcat.likelihood.existence.certificates import UNDECIDED, Verdict, check_completion
from ggmcat.likelihood.existence.decision import decide
from ggmcat.likelihood.inference import deviance_p_value, edge_uncertainty
from ggmcat.likelihood.mle import maximise_determinant, sparse_inverse
from ggmcat.likelihood.search.newton import TO_ROUNDING, fit_graph
from ggmcat.linalg.covariance import SINGULAR, correlation, support, unit_products
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.plain import plain

_MISMATCH = 1e-8


class Refit(NamedTuple):
    """On the correlation scale. The matrices are None without an MLE that can be computed."""

    verdict: Verdict
    precision: Floats | None = None
    covariance: Floats | None = None
    log_det_gain: float | None = None
    """log det W − log det S; None where S is singular."""


def refit_graph(sample: Sample, adjacency: Bools, K: Floats | None = None) -> Refit:
    """Whether the MLE exists, and the MLE. `K` is its precision matrix, if a search found that."""
    S = sample.correlations
    spectrum = np.linalg.eigvalsh(S)
    is_definite = spectrum[0] > SINGULAR

    def found(verdict: Verdict, K: Floats, W: Floats) -> Refit:
        gain = np.linalg.slogdet(W)[1] - np.log(spectrum).sum() if is_definite else None
        return Refit(verdict, K, W, gain and max(0.0, float(gain)))

    # Where the MLE is known to exist, Newton's method on K is the quickest way to it.
    if K is None and is_definite:
        start = np.eye(len(S))
        K = None if fit_graph(S, adjacency, start, TO_ROUNDING) is None else start
    verdict = UNDECIDED
    if K is not None:
        W = np.linalg.inv(K)
        verdict = check_completion(W := (W + W.T) / 2, S, adjacency)
        # Near a singular matrix, the completion's own method below loses fewer digits.
        if verdict.exists and np.abs(K @ (verdict.matrix - W)).max() < _MISMATCH:
            return found(verdict, K, verdict.matrix)
    verdict = verdict if verdict.exists else _verdict(S, adjacency)
    completion = verdict.matrix.copy()
    if verdict.exists and maximise_determinant(completion, adjacency):
        inverse = sparse_inverse(completion, adjacency)
        return Refit(verdict) if inverse is None else found(verdict, inverse, completion)
    return Refit(verdict)


def _verdict(S: Floats, adjacency: Bools) -> Verdict:
    """`decide`, in an order set by the data, so that the columns' order picks no obstruction."""
    order = np.argsort(np.abs(S).sum(axis=1))
    there, back = np.ix_(order, order), np.ix_(order.argsort(), order.argsort())
    verdict = decide(S[there], adjacency[there])
    return verdict if verdict.exists is None else replace(verdict, matrix=verdict.matrix[back])


def certificate_of(verdict: Verdict, sample: Sample) -> Certificate | None:
    """The verdict's proof in the data's units."""
    if verdict.exists is None:
        return None
    units = unit_products(sample.moments)
    if verdict.exists:
        return Certificate("completion", verdict.matrix * units, verdict.margin, ())
    involved = tuple(sample.names[i] for i in np.flatnonzero(verdict.matrix.diagonal()))
    return Certificate("obstruction", verdict.matrix / units, verdict.margin, involved)


def mle_of(refit: Refit, sample: Sample, adjacency: Bools, was_given: bool) -> Mle | None:
    """The MLE in the data's units. Only a graph that `was_given` in advance can be tested."""
    _, K, W, gain = refit
    if K is None or W is None:
        return None
    units, df = unit_products(sample.moments), int((~support(adjacency)).sum()) // 2
    p_value = None
    is_wishart = sample.estimate is None and sample.recipe.correlation == "pearson"
    freedom = sample.rows - sample.recipe.center
    if was_given and is_wishart and df and gain is not None and freedom >= len(K):
        p_value = deviance_p_value(gain, K, adjacency, freedom)
    return Mle(K / units, W * units, gain and sample.rows * gain, df, p_value)


def edges_of(
    graph: Graph, refit: Refit, sample: Sample, precision: Floats | None
) -> tuple[Edge, ...]:
    """Each edge, with its partial correlation in `precision`, if there is one, and in the MLE."""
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
