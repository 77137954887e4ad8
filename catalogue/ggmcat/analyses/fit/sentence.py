"""The sentence that records how a graph was chosen and fitted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ggmcat.analyses.fit.result import Mle
from ggmcat.analyses.fit.selectors.stepwise import price_for_tails
from ggmcat.data.sample.preparation import Sample
from ggmcat.runtime.wording import counted, listed

_CORRELATIONS = {
    "pearson": "Pearson correlations",
    "spearman": "Spearman correlations",
    "polychoric": "polychoric correlations (polyserial or Pearson for continuous variables)",
    "nonparanormal": "correlations of normal scores",
}
_MISSING = {
    "em": ", estimated from incomplete rows by full-information maximum likelihood",
    "pairwise": ", each from the rows that have both variables",
}
_CHOICES = {
    "stepwise": "chosen by a stepwise search, from the best graph on the graphical lasso's "
    "path, to minimise the deviance at the maximum likelihood estimate plus a price for the k-th "
    "edge of max(4, log n − 2 + 4γ log((m + 3)/(k + 2))) × (n + 3)/(n − {lost} − "
    "2(k − 1)/p), with γ = {gamma:g}, n = {rows}, p variables and m pairs",
    "ebic": "chosen by graphical lasso, with the penalty {alpha:.4g} that minimised the extended "
    "BIC (γ = {gamma:g})",
    "bic": "chosen by graphical lasso, with the penalty {alpha:.4g} that minimised the BIC",
    "cv": "chosen by graphical lasso, with the penalty {alpha:.4g} that did best in five-fold "
    "cross-validation",
    "alpha": "chosen by graphical lasso with the penalty {alpha:.4g}",
    "graph": "specified by the user",
}


def correlations_phrase(sample: Sample, observations: str = "") -> str:
    """Such as "Pearson correlations", with any `observations` and the treatment of their gaps."""
    recipe = sample.recipe
    phrase = _CORRELATIONS[recipe.correlation] if recipe.standardize else "covariances"
    phrase += ("" if recipe.center else " about a known mean of zero") + observations
    has_gaps = sample.values is not None and np.isnan(sample.values).any()
    return phrase + _MISSING[recipe.missing] if has_gaps else phrase


def data_phrase(sample: Sample) -> str:
    """What was analysed, such as "the Pearson correlations of 120 observations"."""
    rows = counted(
        sample.table_rows, "complete " * (sample.recipe.missing == "drop") + "observation"
    )
    phrase = f"the {correlations_phrase(sample, f' of {rows}')}"
    if sample.held_fixed:
        phrase += (
            f", with {listed(sample.held_fixed)} held fixed by linear regression, which left "
            f"{counted(sample.rows - 1, 'degree')} of freedom"
        )
    return phrase


def methods_sentence(
    settings: Mapping[str, Any], sample: Sample, alpha: float | None, mle: Mle | None
) -> str:
    gamma, is_search = settings["gamma"], settings["select"] == "stepwise"
    terms = {"lost": 1.5 + sample.recipe.center, "rows": sample.rows}
    choice = _CHOICES[settings["select"]].format(gamma=gamma, alpha=alpha, **terms)
    if is_search and sample.estimate:
        choice += ", times the ratio of n to the pair's effective rows"
    steps = [f"its graph was {choice}"]
    if mle:
        steps.append("its partial correlations were estimated by maximum likelihood on that graph")
    if mle and mle.p_value is not None:
        source = (
            "with Eriksen's correction" if sample.is_plain else "against a parametric bootstrap"
        )
        steps.append(f"its deviance was tested {source}")
    if sample.tail_factor > 1:
        steps.append(f"for heavy tails, variances were multiplied by {sample.tail_factor:.2f}")
        steps[-1] += f" and prices by {price_for_tails(sample):.2f}" * is_search
    if resamples := settings["bootstrap"]:
        steps.append(f"the analysis was repeated on {counted(resamples, 'bootstrap resample')}")
    return (
        f"A Gaussian graphical model of {counted(len(sample.names), 'variable')} was estimated "
        f"with ggmcat {settings['version']} from {data_phrase(sample)}; {'; '.join(steps)}."
    )
