"""The one way from a sample to a graph."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ggmcat.analyses.fit.selectors import penalised
from ggmcat.analyses.fit.selectors.choice import Choice
from ggmcat.analyses.fit.selectors.stepwise import by_search
from ggmcat.data.sample.preparation import Sample
from ggmcat.runtime.arguments import positive_number, require_choice
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

CRITERIA = ("stepwise", "ebic", "bic", "cv")


@dataclass(frozen=True)
class Selector:
    criterion: str = "stepwise"
    gamma: float = 0.5
    alpha: float | None = None
    """A fixed penalty, which overrides the criterion."""
    refit: bool = False
    """Whether cross-validation scores each graph's MLE, rather than the lasso's estimate."""

    def __post_init__(self) -> None:
        require_choice("select", self.criterion, CRITERIA)
        if not (isinstance(self.gamma, Real) and 0 <= self.gamma < math.inf):
            wanted = "a finite number, 0 or more"
            raise GgmcatError(f"{option('gamma')} must be {wanted}, not {self.gamma!r}.")
        if self.alpha is not None:
            positive_number(self.alpha, option("alpha"))

    @property
    def name(self) -> str:
        return self.criterion if self.alpha is None else "alpha"

    def select(self, sample: Sample, rng: np.random.Generator, *, roughly: bool = False) -> Choice:
        """The graph for a sample. `roughly` asks for no notes, and only a few digits of its MLE."""
        if self.alpha is not None:
            return penalised.at_penalty(sample, self.alpha)
        if self.criterion == "stepwise":
            return by_search(sample, float(self.gamma), roughly)
        if self.criterion == "cv":
            return penalised.by_cross_validation(sample, self.refit, rng)
        gamma = self.gamma if self.criterion == "ebic" else 0.0
        return penalised.by_information(sample, gamma)
