"""The lasso's own graph: at a fixed penalty, or at one chosen by EBIC, BIC or cross-validation.

Foygel and Drton (2010), "Extended Bayesian information criteria for Gaussian graphical models".
"""

import math
from collections.abc import Iterator

import numpy as np

from ggmcat.analyses.fit.selectors.choice import Choice, ScoredPath, graph_of, penalties
from ggmcat.data.correlations.result import standardized
from ggmcat.data.sample.preparation import Sample
from ggmcat.data.sample.recipe import Recipe
from ggmcat.lasso.path import PathSegment, path_segments
from ggmcat.likelihood.mle import mle_on_graph
from ggmcat.linalg.covariance import correlation, unit_products
from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import advised, counted, option

FOLDS = 5

_WIDEST_REFITTED_WHOLE = 30  # variables; with more, refits stop once they clearly predict worse


def at_penalty(sample: Sample, alpha: float) -> Choice:
    [fit] = path_segments(sample.analysed, [alpha])
    if not fit.converged[0]:
        return Choice(None, notes=(unconverged_at(alpha),))
    return Choice(graph_of(fit.supports()[0]), alpha)


def by_information(sample: Sample, gamma: float) -> Choice:
    path = information_path(sample, penalties(sample.analysed), gamma)
    notes = unconverged_note(path)
    if sample.effective_samples < len(sample.names):
        finding = (
            "With fewer samples than variables, this criterion tends to pick an end of the path."
        )
        notes += (advised(finding, f" Compare {option('select', 'stepwise')}."),)
    return _best_of(path, notes)


def by_cross_validation(sample: Sample, refit: bool, rng: np.random.Generator) -> Choice:
    """The penalty whose estimate, or with `refit` whose graph's MLE, predicts other rows best."""
    if sample.scores is None:
        raise GgmcatError("Cross-validation needs the table's rows, not only its matrix.")
    if sample.estimate is not None:
        raise GgmcatError(
            "Cross-validation scores rows, so it cannot use polychoric correlations or rows with "
            f"missing cells. Use {option('select', 'stepwise')}, or {option('missing', 'drop')}."
        )
    path = information_path(sample, penalties(sample.analysed), 0)
    values, recipe = sample.scores, sample.recipe
    # A resample's copies of one row go into one fold, or they would predict each other.
    origins = _places_by_size(values) if sample.origins is None else sample.origins
    if sample.design and sample.design.has_people:  # and so would one person's rows
        groups = sample.design.groups
        origins = np.bincount(groups, origins**2).argsort().argsort()[groups]
    distinct = rng.permutation(np.unique(origins))
    folds = np.array_split(distinct, min(FOLDS, len(distinct)))
    scores, unusable = np.where(np.isfinite(path.scores), 0, np.inf), 0
    for number, fold in enumerate(folds, 1):
        is_held = np.isin(origins, fold)
        training, stage = values[~is_held], f"Cross-validating, fold {number} of {len(folds)}"
        if not len(training) or recipe.constant(training).any():
            unusable += 1
            continue
        S, held_out = _fold_matrices(training, values[is_held], recipe)
        segments = _reported_path(S, path.alphas, stage)
        if refit:
            losses = _refitted_losses(segments, S, held_out)
        else:
            losses = np.concatenate([fits.losses(held_out) for fits in segments])
        scores[: len(losses)] += is_held.sum() * losses
        scores[len(losses) :] = np.inf
    if unusable == len(folds):
        return Choice(None, notes=("There are too few distinct rows to cross-validate.",))
    scored = path._replace(scores=scores)
    notes = unconverged_note(path if refit else scored)
    if unusable:
        notes += (f"Left out {counted(unusable, 'fold')}, as a column is constant without it.",)
    return _best_of(scored, notes)


def information_path(sample: Sample, alphas: Floats, gamma: float) -> ScoredPath:
    """The path, scored by −2 log-likelihood at the lasso's estimate plus a cost for each edge."""
    S, size, rows = sample.analysed, len(sample.names), sample.typical_rows()
    supports, scores = np.empty((len(alphas), size, size), bool), np.empty(len(alphas))
    for fits in _reported_path(S, alphas, "Fitting the path"):
        supports[fits.places], scores[fits.places] = fits.supports(), rows * fits.losses(S)
    scores += _edge_cost(rows, size, gamma) / 2 * (supports.sum(axis=(1, 2)) - size)
    return ScoredPath(alphas, supports, scores)


def unconverged_at(alpha: float) -> str:
    return f"The lasso did not converge at alpha = {alpha:g}; try a larger one."


def unconverged_note(path: ScoredPath) -> tuple[str, ...]:
    count = int(np.isinf(path.scores).sum())
    at = counted(count, "penalty", "penalties")
    return (f"The lasso did not converge at {at}, so there is no score there.",) if count else ()


def _edge_cost(rows: float, size: int, gamma: float) -> float:
    return math.log(rows) + 4 * gamma * math.log(size)


def _best_of(path: ScoredPath, notes: tuple[str, ...]) -> Choice:
    best = path.best
    if best == len(path.alphas) - 1:
        notes = ("The last, smallest penalty scored best; a smaller one may be better.", *notes)
    return Choice(graph_of(path.supports[best]), float(path.alphas[best]), path, notes=notes)


def _places_by_size(values: Floats) -> Ints:
    """Each row's place in an order that its numbers give, however rows and columns are arranged."""
    scores = standardized(values)[0]
    keys = [(scores**power).sum(axis=1).round(8) for power in (3, 1, 2)]
    return np.lexsort(keys).argsort()


def _fold_matrices(training: Floats, held_out: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    """S for the training rows, and for the others when centred and scaled as those are."""
    moments = recipe.products(training)
    errors = held_out - recipe.center * training.mean(axis=0)
    products = errors.T @ errors / len(errors)
    if not recipe.standardize:
        return moments, products
    return correlation(moments), products / unit_products(moments)


def _refitted_losses(segments: Iterator[PathSegment], S: Floats, held_out: Floats) -> Floats:
    """The held-out loss of each graph's MLE, as far along the path as that is of use."""
    units, losses = unit_products(S), list[float]()
    K, last = np.eye(len(S)), None
    for support in (support for fits in segments for support in fits.supports()):
        if last is None or (support != last).any():
            last = support
            estimate = mle_on_graph(correlation(S), graph_of(support), near=K, roughly=True)
            if estimate.precision is None:
                break
            K = estimate.precision
            loss = np.vdot(held_out, K / units) - log_dets(lower_factors(K / units))
        losses.append(float(loss))
        if len(S) > _WIDEST_REFITTED_WHOLE and loss > min(losses) + 0.05 * len(S):
            break
    return np.array(losses)


def _reported_path(S: Floats, alphas: Floats, stage: str) -> Iterator[PathSegment]:
    progress(stage, 0, len(alphas))
    for fits in path_segments(S, alphas):
        progress(stage, fits.places.stop, len(alphas))
        yield fits
