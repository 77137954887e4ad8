"""What the data add to the prior: N to δ, and the scatter matrix U to the scale.

An estimated correlation matrix holds less evidence than as many complete Gaussian rows would. So
missing cells are left for the chains to impute, and ratings count as fewer rows.
"""

import math
from dataclasses import dataclass

import numpy as np

from ggmcat.data.reading import DataLike, TableOptions
from ggmcat.data.sample.independence import on_dependent_rows
from ggmcat.data.sample.preparation import Sample, on_dependence, prepare_sample
from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.sample.remarks import on_shapes
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.wishart.sampling.imputation import Incomplete

MAX_VARIABLES = 300

_WORST_PAIRS = 0.1  # each pair of ratings is worth some number of rows, and we take this quantile


@dataclass(frozen=True)
class Evidence:
    sample: Sample
    degrees: float
    scatter: Floats
    incomplete: Incomplete | None
    notes: tuple[str, ...]


def evidence_in(
    data: DataLike, recipe: Recipe, degrees: float | None, reading: TableOptions
) -> Evidence:
    """`degrees` is the user's N, if there is one."""
    _require_likelihood(recipe)
    sample = prepare_sample(data, **vars(recipe), **reading)
    _check_width(len(sample.names))
    scatter = sample.standardized_scatter if recipe.standardize else sample.scatter
    on_dependence(sample, stops=True)
    on_dependent_rows(sample, stops=True)
    rows, incomplete, notes = sample.rows, None, on_shapes(sample.values, sample.names, recipe)
    if recipe.correlation == "polychoric":
        pairs = sample.pair_rows()[np.triu_indices(len(scatter), 1)]
        rows = max(2, math.floor(np.quantile(pairs, _WORST_PAIRS)))
        scatter = (rows - 1) * sample.correlations
        notes.append(
            f"Ratings say less than measurements, so the {sample.rows:,} rows count as {rows:,}. "
            "The posterior is that of so many Gaussian rows with the polychoric correlations."
        )
    elif sample.scores is not None and np.isnan(sample.scores).any():
        if degrees is not None:
            raise GgmcatError(f"{option('degrees')} does not go with imputed cells; drop it.")
        scores = sample.scores
        scores = scores - np.nanmean(scores, axis=0)
        units = np.nanstd(scores, axis=0, ddof=1) if recipe.standardize else 1
        incomplete = Incomplete.of(scores / units)
    return Evidence(sample, degrees or rows - 1, scatter, incomplete, tuple(notes))


def _require_likelihood(recipe: Recipe) -> None:
    if recipe.correlation == "spearman":
        raise GgmcatError(
            "Spearman's correlations are noisier than the posterior would assume. Use "
            f"{option('correlation', 'nonparanormal')}, which also rests on ranks alone."
        )
    if recipe.missing == "pairwise" and recipe.correlation != "polychoric":
        raise GgmcatError(
            "Pairwise correlations each rest on different rows, so they give no posterior. Use "
            f"{option('missing', 'em')}, which imputes the missing cells inside the chains."
        )


def _check_width(variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise GgmcatError(
            f"There are {variables} variables, and posterior takes at most {MAX_VARIABLES}. "
            f"Choose some with {option('columns')}, or select one graph with fit."
        )
    if variables < 2:
        raise GgmcatError("There is one variable, and so no edge; give at least two.")
