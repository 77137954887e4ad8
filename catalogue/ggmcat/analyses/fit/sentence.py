"""The sentence that records how a graph was chosen and fitted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ggmcat.data.sample.preparation import Sample
from ggmcat.runtime.wording import counted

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
    "stepwise": "chosen by a stepwise search from the graphical lasso's path, to minimise an "
    "extended BIC (γ = {gamma:g}) at the maximum likelihood estimate",
    "ebic": "chosen by graphical lasso, with the penalty {alpha:.4g} that minimised the extended "
    "BIC (γ = {gamma:g})",
    "bic": "chosen by graphical lasso, with the penalty {alpha:.4g} that minimised the BIC",
    "cv": "chosen by graphical lasso, with the penalty {alpha:.4g} that did best in five-fold "
    "cross-validation",
    "alpha": "chosen by graphical lasso with the penalty {alpha:.4g}",
    "graph": "specified by the user",
}


def methods_sentence(
    settings: Mapping[str, Any], sample: Sample, alpha: float | None, has_mle: bool
) -> str:
    matrix = _CORRELATIONS[settings["correlation"]] if settings["standardize"] else "covariances"
    matrix += "" if settings["center"] else " about a known mean of zero"
    has_gaps = sample.values is not None and np.isnan(sample.values).any()
    missing = _MISSING[settings["missing"]] if has_gaps else ""
    kind = "complete " * (settings["missing"] == "drop")
    variables, rows = len(sample.names), sample.rows
    choice = _CHOICES[settings["select"]].format(gamma=settings["gamma"], alpha=alpha)
    steps = [f"its graph was {choice}"]
    if has_mle:
        steps.append("its partial correlations were estimated by maximum likelihood on that graph")
    if resamples := settings["bootstrap"]:
        steps.append(f"the analysis was repeated on {counted(resamples, 'bootstrap resample')}")
    return (
        f"A Gaussian graphical model of {counted(variables, 'variable')} was estimated with ggmcat "
        f"{settings['version']} from the {matrix} of {counted(rows, kind + 'observation')}"
        f"{missing}; {'; '.join(steps)}."
    )
