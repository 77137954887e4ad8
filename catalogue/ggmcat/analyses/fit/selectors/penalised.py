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
from ggmcat.lasso.path import path_segments
from ggmcat.likelihood.mle import mle_on_graph
from ggmcat.linalg.covariance import correlation, unit_products
from ggmcat.linalg.dense import log_dets, log_dets_or_nan, lower_factors
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.wording import advised, counted, option

FOLDS = 5

WIDEST_WHOLE_PATH = 50
"""With more variables, the path stops at a fixed penalty or once it is past its best. Its MLTs get
only quick bounds, and the nearest penalty that can be fitted is sought by bisection."""

_WIDEST_REFITTED_WHOLE = 30  # the same for a path of refits, which are slower
# A path is past its best once a held-out row's loss has risen by this much for each variable.
_CLEAR_RISE = 0.01
_CLEAR_RISE_OF_REFITS = 0.05  # which is larger, as their loss jumps with each edge


def at_penalty(sample: Sample, alpha: float) -> Choice:
    [fit] = path_segments(sample.analysed, [alpha])
    if not fit.converged[0]:
        return Choice(None, notes=(unconverged_at(alpha),))
    return Choice(graph_of(fit.supports()[0]), alpha)


def by_information(sample: Sample, gamma: float) -> Choice:
    is_wide = len(sample.names) > WIDEST_WHOLE_PATH
    path = information_path(sample, penalties(sample.analysed), gamma, stops_early=is_wide)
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
    values, recipe, alphas = sample.scores, sample.recipe, penalties(sample.analysed)
    # A resample's copies of one row go into one fold, or they would predict each other.
    origins = _places_by_size(values) if sample.origins is None else sample.origins
    if sample.design and sample.design.has_people:  # and so would one person's rows
        groups = sample.design.groups
        origins = np.bincount(groups, origins**2).argsort().argsort()[groups]
    distinct = rng.permutation(np.unique(origins))
    folds = np.array_split(distinct, min(FOLDS, len(distinct)))
    curves, held_rows = [], 0
    for fold in folds:
        is_held = np.isin(origins, fold)
        training = values[~is_held]
        if len(training) and not recipe.constant(training).any():
            S, held_out = _fold_matrices(training, values[is_held], recipe)
            losses = _refitted_losses if refit else _lasso_losses
            curves.append(losses(S, alphas, held_out, int(is_held.sum())))
            held_rows += int(is_held.sum())
    if not curves:
        return Choice(None, notes=("There are too few distinct rows to cross-validate.",))

    size = len(sample.names)
    is_wide = size > (_WIDEST_REFITTED_WHOLE if refit else WIDEST_WHOLE_PATH)
    clear_rise = (_CLEAR_RISE_OF_REFITS if refit else _CLEAR_RISE) * size * held_rows
    scores = np.full(len(alphas), np.inf)
    for place, score in enumerate(map(sum, zip(*curves, strict=False))):
        progress("Cross-validating", place, len(alphas))
        scores[place] = score
        if is_wide and score > scores.min() + clear_rise:
            alphas, scores = alphas[: place + 1], scores[: place + 1]
            break
    path = information_path(sample, alphas, 0)
    scored = path._replace(scores=np.where(np.isfinite(path.scores), scores, np.inf))
    notes = unconverged_note(path if refit else scored)
    if unusable := len(folds) - len(curves):
        notes += (f"Left out {counted(unusable, 'fold')}, as a column is constant without it.",)
    return _best_of(scored, notes)


def information_path(
    sample: Sample, alphas: Floats, gamma: float, stops_early: bool = False
) -> ScoredPath:
    """The path, scored by −2 log-likelihood at the lasso's estimate plus a cost for each edge.

    If it `stops_early`, that is at a graph whose edges cost more than any estimate could gain.
    """
    S, size, rows = sample.analysed, len(sample.names), sample.typical_rows()
    edge_cost = math.log(rows) + 4 * gamma * math.log(size)
    least_loss = _least_loss(S, alphas) if stops_early else -math.inf
    supports, scores = np.empty((len(alphas), size, size), bool), np.full(len(alphas), np.inf)
    progress("Fitting the path", 0, len(alphas))
    for fits in path_segments(S, alphas):
        stop, supports[fits.places] = fits.places.stop, fits.supports()
        costs = edge_cost * (supports[fits.places].sum(axis=(1, 2)) - size) / 2
        scores[fits.places] = rows * fits.losses(S) + costs
        progress("Fitting the path", stop, len(alphas))
        if rows * least_loss + costs[-1] > scores.min():
            break
    return ScoredPath(alphas[:stop], supports[:stop], scores[:stop])


def unconverged_at(alpha: float) -> str:
    return f"The lasso did not converge at alpha = {alpha:g}; try a larger one."


def unconverged_note(path: ScoredPath) -> tuple[str, ...]:
    count = int(np.isinf(path.scores).sum())
    at = counted(count, "penalty", "penalties")
    return (f"The lasso did not converge at {at}, so there is no score there.",) if count else ()


def _least_loss(S: Floats, alphas: Floats) -> float:
    """A lower bound on tr(SK) − log det K, along a path that starts at the largest |S_ij|.

    The lasso's K has tr(SK) + α‖K‖₁ = p, where the norm leaves out the diagonal. So the mean of
    S_jj K_jj is at most alphas[0]/α, which bounds det K. Nor does any K fit better than S⁻¹.
    """
    by_penalty = np.log(S.diagonal() * alphas[-1] / alphas[0]).sum()
    return float(np.fmax(by_penalty, len(S) + log_dets_or_nan(S[None])[0]))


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


def _lasso_losses(S: Floats, alphas: Floats, held_out: Floats, rows: int) -> Iterator[float]:
    """The loss of the held-out rows at each of the lasso's estimates."""
    for fits in path_segments(S, alphas):
        yield from (rows * fits.losses(held_out)).tolist()


def _refitted_losses(S: Floats, alphas: Floats, held_out: Floats, rows: int) -> Iterator[float]:
    """The same at the MLE of each graph, up to the first that has none."""
    units, K, last = unit_products(S), np.eye(len(S)), None
    for support in (support for fits in path_segments(S, alphas) for support in fits.supports()):
        if last is None or (support != last).any():
            last = support
            estimate = mle_on_graph(correlation(S), graph_of(support), near=K, roughly=True)
            if estimate.precision is None:
                return
            K = estimate.precision
            loss = np.vdot(held_out, K / units) - log_dets(lower_factors(K / units))
        yield rows * float(loss)
