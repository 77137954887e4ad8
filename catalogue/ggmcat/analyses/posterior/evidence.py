"""What the data add to the prior: N to δ, and the scatter matrix U to the scale.

An estimated correlation matrix holds less evidence than as many complete Gaussian rows would. So
missing cells, and the values behind ratings, are left for the chains to impute.
"""

import math

import numpy as np
from scipy.special import ndtri

from ggmcat.analyses.posterior.prior import Prior
from ggmcat.data.correlations.ranks import latent_intervals, level_counts, levels_of
from ggmcat.data.sample.independence import on_dependent_rows
from ggmcat.data.sample.preparation import Sample, on_dependence
from ggmcat.data.sample.recipe import Recipe
from ggmcat.data.sample.remarks import on_shapes
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import advised, option
from ggmcat.wishart.sampling.graph_chain import PosteriorLaw
from ggmcat.wishart.sampling.imputation import Incomplete

MAX_VARIABLES = 300


class Evidence:
    """`degrees` is the user's N, if there is one. `for_tails` asks to allow for heavy tails."""

    def __init__(self, sample: Sample, degrees: float | None, for_tails: bool) -> None:
        self.sample, order, recipe = sample, len(sample.names), sample.recipe
        if order > MAX_VARIABLES:
            raise GgmcatError(
                f"There are {order} variables, and posterior takes at most {MAX_VARIABLES}. "
                f"Choose some with {option('columns')}, or select one graph with fit."
            )
        if order < 2:
            raise GgmcatError("There is one variable, and so no edge; give at least two.")
        on_dependence(sample, stops=True)
        on_dependent_rows(sample, stops=True)
        values = np.empty((0, order)) if sample.values is None else sample.values
        self.missing_cells, ordinal = int(np.isnan(values).sum()), recipe.ordinal(values)
        self.ratings = [] if ordinal is None else np.flatnonzero(ordinal).tolist()
        if degrees is not None and (self.missing_cells or self.ratings):
            raise GgmcatError(f"{option('degrees')} does not go with imputed cells; drop it.")
        if self.ratings and sample.design and sample.design.is_own_past:
            raise GgmcatError(
                "There are too few rows to hold the previous row of ratings fixed. Choose fewer "
                f"{option('columns')}, or use {option('correlation', 'nonparanormal')}."
            )
        self.notes = on_shapes(sample.values, sample.names, recipe)
        if sample.tail_factor > 1 and not for_tails:
            finding = (
                f"The rows have heavy tails, and say only {1 / sample.tail_factor:.0%} as much as "
                "the standard prior takes them to."
            )
            self.notes.append(advised(finding, f" {option('prior', 'fitted')} allows for that."))
        self.tail_factor = factor = sample.tail_factor if for_tails and degrees is None else 1.0
        """What the degrees and the scatter matrix are divided by."""
        self.degrees = degrees or (sample.rows - 1 if factor == 1 else (sample.rows - 1) / factor)

    def law(self, prior: Prior) -> PosteriorLaw:
        """The posterior, with the variables in the units that make the prior's scale I."""
        sample, units = self.sample, np.sqrt(prior.scale)
        scatter = sample.standardized_scatter if sample.recipe.standardize else sample.scatter
        scale = np.eye(len(units)) + scatter / np.outer(units, units) / self.tail_factor
        table = self._incomplete(units) if self.missing_cells or self.ratings else None
        return PosteriorLaw(prior.delta, prior.delta + self.degrees, scale, prior.odds, table)

    def _incomplete(self, units: Floats) -> Incomplete:
        sample, scores = self.sample, self.sample.scores
        assert scores is not None and sample.values is not None
        table = scores - np.nanmean(scores, axis=0)
        if sample.recipe.standardize:
            shrinkage = (sample.rows - 1) / (len(table) - 1)  # of residuals, by the rows spent
            units = units * np.nanstd(table, axis=0, ddof=1) / math.sqrt(shrinkage)
        bounds = np.where(np.isnan(table)[..., None], [-np.inf, np.inf], np.nan)
        for j in self.ratings:
            # The units are those of the normal scores, which vary less than latent values do.
            answers = sample.values[:, [j]]
            spread = np.nanstd(sample.recipe.scores(answers))
            table[:, j], bounds[:, j] = (spread * part for part in _latent(levels_of(answers)[0]))
        table, bounds = np.nan_to_num(table) / units, bounds / units[:, None]
        groups, basis = np.zeros(len(table), int), np.empty((len(table), 0))
        if design := sample.design:
            groups, basis = design.groups, design.rescaled(sample.recipe.scores).basis
        return Incomplete.of(table, bounds, groups, basis, 1 / self.tail_factor)


def _latent(levels: Ints) -> tuple[Floats, Floats]:
    """For each answer of one item, a latent value and the interval that it must lie in.

    Both are moved so that the first cut between two answers is 0.
    """
    counts = level_counts(levels)
    shares = np.append(0, counts.cumsum()) / counts.sum()
    middles, first_cut = np.append(ndtri((shares[:-1] + shares[1:]) / 2), 0), ndtri(shares[1])
    return middles[levels] - first_cut, latent_intervals(levels) - first_cut


def require_likelihood(recipe: Recipe) -> None:
    if recipe.correlation == "spearman":
        raise GgmcatError(
            "Spearman's correlations are noisier than the posterior would assume. Use "
            f"{option('correlation', 'nonparanormal')}, which also rests on ranks alone."
        )
    if recipe.missing == "pairwise" and recipe.correlation != "polychoric":
        raise GgmcatError(
            "Pairwise correlations each rest on different rows, so they give no posterior. Use "
            f"{option('missing', 'auto')}, which imputes the missing cells inside the chains."
        )
