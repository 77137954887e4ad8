"""The posterior probability of every labelled graph on a few vertices.

P(G | data) ∝ P(G) · C_G(δ + N, I + U) / C_G(δ, I). Every prime component is first scored by
Laplace's method, and then integrated: the more probable the graphs that hold it, the more finely.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import coo_array
from scipy.special import softmax

from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.estimate import rounding
from ggmcat.wishart.integration import fourier
from ggmcat.wishart.integration.integrand import Integrand
from ggmcat.wishart.labelled import Family, LabelledGraphs
from ggmcat.wishart.priors import Priors
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw

MAX_ORDER = 7

LAPLACE_ERROR = 3.0
"""A bound on the error of Laplace's method in log C. It is that large only as δ nears 0."""

_TARGET = 1e-7  # the error that the sum aims at
_TARGET_AT_MAX_ORDER = 4e-4  # there are then two million graphs, so it aims lower
_SHARE = 1e-8  # the most error from one component, since a few may carry most of the posterior
_TOLERANCES = (1e-10, 0.01)  # the finest and the coarsest that an integral is asked for
_ROUNDS = 4  # the first scores the components, and each later one integrates those that need it
_COST_AN_EDGE = 6.0  # each added edge multiplies the number of points by about this
_POINTS_A_PIECE = 2e6  # these two keep a worker's piece short
_SCALES_A_PIECE = 1300

_Piece = tuple[Family, Floats | None]
"""Some labellings and their tolerances. Without those they are only scored."""


def graph_probabilities(
    law: PosteriorLaw, priors: Priors, seed: int, workers: Workers
) -> tuple[Floats, Floats, float]:
    """The posterior `law` on graphs, given the constants of their `priors`.

    Returns the probability of each graph by its code, that of each of the `graph_classes`, and a
    bound on the error in the probability of any set of graphs.
    """
    delta, order, correlations = law.shape, len(law.scale), correlation(law.scale)
    noise, graphs = rounding(delta, correlations), LabelledGraphs(delta, correlations)
    by_class = [priors[Graph(order, code)] for code in graph_classes(order).tolist()]
    fixed = graphs.closed + _edge_terms(law.scale, law.prior_odds)
    fixed -= np.array([prior.log_constant for prior in by_class])[graphs.classes]
    fixed_errors = np.array([prior.error for prior in by_class])[graphs.classes] + noise

    uses = coo_array((np.ones(graphs.uses.shape[1]), graphs.uses), (len(fixed), len(fixed)))
    values, errors, costs = np.zeros((3, len(fixed)))  # by the code of an open component
    for family in graphs.families:
        costs[family.codes] = _COST_AN_EDGE ** len(family.cover.fill)
    target = max(_TARGET if order < MAX_ORDER else _TARGET_AT_MAX_ORDER, noise)
    evaluate, tolerances = partial(_evaluate, delta, correlations, seed), None
    for round_number in range(_ROUNDS):
        pieces = [piece for each in graphs.families for piece in _pieces(each, errors, tolerances)]
        if round_number and not pieces:
            break
        stage = "Integrating graphs" if round_number else "Scoring graphs"
        for done, (codes, *results) in enumerate(workers.map(evaluate, pieces), 1):
            values[codes], errors[codes] = results
            progress(stage, done, len(pieces))
        probabilities = softmax(fixed + uses @ values)
        tolerances = np.maximum(_allot(probabilities @ uses, costs, target), noise)

    drift = probabilities @ np.expm1(fixed_errors + uses @ errors)
    error = float(drift / (1 - drift) if drift < 0.5 else 1.0)
    return probabilities, np.bincount(graphs.classes, probabilities).astype(float), error


def _edge_terms(scale: Floats, prior_odds: Floats) -> Floats:
    """For each graph, the terms that come from its edges: the prior and the change of units."""
    log_deviations, total = np.log(scale.diagonal()) / 2, np.zeros(1)
    for i, j in reversed(list(zip(*np.tril_indices(len(scale), -1), strict=True))):
        total = np.append(total, total - log_deviations[i] - log_deviations[j])
    by_size = np.append(0, np.log(prior_odds).cumsum())
    return total + by_size[np.bitwise_count(np.arange(len(total)))]


def _allot(masses: Floats, costs: Floats, target: float) -> Floats:
    """The cheapest tolerances with Σ mass · tolerance ≤ target, if work ∝ cost/∛tolerance."""
    shares = np.sqrt(np.sqrt(masses * costs**3))
    allowed = np.minimum(target * shares / max(shares.sum(), 1e-300), _SHARE)
    matters = masses > 0
    return np.divide(allowed, masses, out=np.full(len(masses), np.inf), where=matters)


def _pieces(family: Family, errors: Floats, tolerances: Floats | None) -> Iterator[_Piece]:
    """The labellings whose errors are above their tolerances, or all if there are none yet."""
    (cover, vertices, codes), wanted = family, None
    chosen, count = np.arange(len(codes)), 0.0
    if tolerances is not None:
        # The masses move a little each round, which is no reason to integrate again.
        limits = 2 * tolerances[codes].clip(_TOLERANCES[0])
        chosen = np.flatnonzero(np.expm1(errors[codes]) > limits)
        wanted = tolerances[codes].clip(*_TOLERANCES)
        points = _COST_AN_EDGE ** len(cover.fill) * np.sum(wanted[chosen] ** (-1 / 3))
        count = min(points / _POINTS_A_PIECE, len(chosen))
    count = max(count, len(chosen) / _SCALES_A_PIECE)
    for part in np.array_split(chosen, math.ceil(count)) if count else ():
        yield Family(cover, vertices[part], codes[part]), None if wanted is None else wanted[part]


def _evaluate(
    delta: float, correlations: Floats, seed: int, piece: _Piece
) -> tuple[Ints, Floats, Floats | float]:
    """The codes of a piece, their log C, and its error."""
    (cover, vertices, codes), tolerances = piece
    integrand = Integrand(cover, delta, correlations[vertices[:, :, None], vertices[:, None, :]])
    if tolerances is None:
        return codes, fourier.laplace(integrand), LAPLACE_ERROR
    return codes, *fourier.integrate(integrand, tolerances, seed)
