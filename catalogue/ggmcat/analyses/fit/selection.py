"""The path of penalties, and the choice of one by EBIC, BIC or cross-validation."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ggmcat.data.recipe import Recipe
from ggmcat.lasso.path import PathSegment, path_segments
from ggmcat.runtime.arguments import positive_number, require_choice
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.workers import Progress, no_progress

PENALTIES = 100
FOLDS = 5

_FRACTIONS = np.geomspace(1, 0.01, PENALTIES)


@dataclass(frozen=True)
class Selector:
    """How the penalty is chosen. With a fixed `alpha`, the criterion only scores the path."""

    criterion: str = "ebic"
    gamma: float = 0.5
    alpha: float | None = None

    def __post_init__(self) -> None:
        require_choice("select", self.criterion, ("ebic", "bic", "cv"))
        if not (isinstance(self.gamma, Real) and 0 <= self.gamma < math.inf):
            raise GgmcatError(f"gamma must be a finite number, 0 or more, not {self.gamma!r}.")
        if self.alpha is not None:
            positive_number(self.alpha, "alpha")

    def edge_cost(self, rows: int, variables: int) -> float:
        """What an edge adds to the information criterion (Foygel and Drton's EBIC)."""
        gamma = self.gamma if self.criterion == "ebic" else 0.0
        return math.log(rows) + 4 * gamma * math.log(variables)


@dataclass(frozen=True)
class ScoredPath:
    alphas: Floats
    supports: Bools
    """Where each precision matrix is not zero."""
    scores: Floats
    """Lower is better; infinite where the solver did not converge."""

    @property
    def best(self) -> int:
        """The largest penalty with the lowest score."""
        return int(self.scores.argmin())


def penalties(S: Floats) -> Floats:
    """From the least penalty that leaves no edge down to 1% of it, for S or each in a stack."""
    largest = np.abs(np.tril(S, -1)).max(axis=(-2, -1))
    # A diagonal S has no edge at any penalty, so any will do.
    return np.multiply.outer(np.where(largest > 0, largest, 1.0), _FRACTIONS)


def information_path(
    S: Floats, alphas: Floats, rows: int, selector: Selector, progress: Progress = no_progress
) -> ScoredPath:
    """The path, scored by −2 log-likelihood at the penalised estimate plus a cost an edge."""
    size = len(S)
    supports, scores = np.empty((len(alphas), size, size), bool), np.empty(len(alphas))
    for fits in _reported_path(S, alphas, progress, "Fitting the path"):
        supports[fits.places], scores[fits.places] = fits.supports(), rows * fits.losses(S)
    scores += selector.edge_cost(rows, size) / 2 * (supports.sum(axis=(1, 2)) - size)
    return ScoredPath(alphas, supports, scores)


def held_out_scores(
    values: Floats,
    recipe: Recipe,
    alphas: Floats,
    rng: np.random.Generator,
    progress: Progress = no_progress,
) -> tuple[Floats, int]:
    """Cross-validated −2 log-likelihood at each penalty, and how many folds were unusable.

    A fold is unusable if the other rows leave a column constant.
    """
    values, recipe = recipe.scores(values), Recipe(recipe.center, recipe.standardize)
    folds = np.array_split(rng.permutation(len(values)), min(FOLDS, len(values)))
    scores, unusable = np.zeros(len(alphas)), 0
    for number, fold in enumerate(folds, 1):
        training = np.delete(values, fold, axis=0)
        if not len(training) or recipe.constant(training).any():
            unusable += 1
            continue
        moments = recipe.moments(training)
        errors = values[fold] - recipe.center * training.mean(axis=0)
        held_out = errors.T @ errors / len(fold) / recipe.units(moments)
        stage = f"Cross-validating, fold {number} of {len(folds)}"
        for fits in _reported_path(recipe.analysed(moments), alphas, progress, stage):
            scores[fits.places] += len(fold) * fits.losses(held_out)
    return (scores if unusable < len(folds) else scores + np.inf), unusable


def _reported_path(
    S: Floats, alphas: Floats, progress: Progress, stage: str
) -> Iterator[PathSegment]:
    progress(stage, 0, len(alphas))
    for fits in path_segments(S, alphas):
        progress(stage, fits.places.stop, len(alphas))
        yield fits
