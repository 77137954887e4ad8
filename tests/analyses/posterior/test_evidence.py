"""Missing cells and ratings, which the chains impute."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, owens_t, softmax
from scipy.stats import wishart

from ggmcat import GgmcatError, posterior
from ggmcat.wishart.sampling.imputation import Incomplete, impute

pytestmark = pytest.mark.usefixtures("catalogue")


def latent(rows, order, seed=0):
    covariance = 0.5 ** abs(np.subtract.outer(range(order), range(order)))
    return np.random.default_rng(seed).multivariate_normal(np.zeros(order), covariance, rows)


def test_two_binary_items_match_an_integral_over_the_prior():
    counts, rng, draws = np.array([[9, 3], [3, 6]]), np.random.default_rng(0), 200_000
    # The means are flat, so each is drawn from a wide range in units of its standard deviation.
    h, k = rng.uniform(-2, 2, (2, draws))
    joined = np.linalg.inv(wishart(4, np.eye(2)).rvs(draws, rng))
    apart = np.eye(2) / rng.chisquare(3, (draws, 2, 1))
    evidence = []
    for covariance in joined, apart:
        volume = np.sqrt(covariance[:, 0, 0] * covariance[:, 1, 1])
        r = covariance[:, 0, 1] / volume
        root = np.sqrt(1 - r * r)
        both = (ndtr(h) + ndtr(k) - (h * k < 0)) / 2  # Owen's formula for the bivariate normal
        both -= owens_t(h, (k - r * h) / (h * root)) + owens_t(k, (h - r * k) / (k * root))
        cells = np.array([both, ndtr(h) - both, ndtr(k) - both, 1 - ndtr(h) - ndtr(k) + both])
        evidence.append(math.log(np.mean(volume * np.prod(cells.T ** counts.ravel(), axis=1))))
    rows = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], counts.ravel(), axis=0)
    result = posterior(rows, correlation="polychoric", prior="standard", error=0.025)
    assert 0.6 < softmax(evidence)[0] < 0.8
    assert result.edges[0].probability == pytest.approx(softmax(evidence)[0], abs=0.025)


def test_ratings_with_gaps_find_the_latent_edges_and_a_rare_item_changes_none():
    rng = np.random.default_rng(1)
    ratings = np.digitize(latent(500, 5, seed=1), [-1, 0, 0.7]).astype(float)
    ratings[rng.random(ratings.shape) < 0.1] = np.nan
    # Any unconnected variable would lower a fitted density, so the density is fixed.
    options = {"correlation": "polychoric", "error": 0.05, "edge_prior": 0.4}
    alone, unseen = posterior(ratings, **options), posterior(latent(500, 5, seed=1))
    beside = posterior(np.column_stack([ratings, rng.permutation(500) < 14]), **options)
    assert alone.matrix.diagonal(1).min() > 0.99 and np.triu(alone.matrix, 2).sum() < 1.5
    assert alone.partial_correlations == pytest.approx(unseen.partial_correlations, abs=0.08)
    assert beside.matrix[:5, :5] == pytest.approx(alone.matrix, abs=0.05)
    assert beside.degrees == 499 and "copula" in alone.methods
    with pytest.raises(GgmcatError, match="behind ratings"):
        posterior(ratings, correlation="polychoric", method="exact")


@pytest.mark.parametrize("correlation", ["polychoric", "pearson"])
def test_sites_and_a_covariate_are_held_fixed_while_cells_are_imputed(correlation):
    rng = np.random.default_rng(2)
    site, age = rng.integers(3, size=(400, 1)), rng.normal(size=(400, 1))
    values = rng.normal(size=(400, 3)) + site + age
    values = np.digitize(values, [0, 1, 2]) if correlation == "polychoric" else values
    table = pd.DataFrame(values).add_prefix("v").mask(rng.random(values.shape) < 0.1)
    options = {"correlation": correlation, "error": 0.1}
    held = posterior(table.assign(site=site, age=age), within="site", adjust="age", **options)
    assert held.matrix.max() < 0.5 < posterior(table, **options).columns.probability.min()


def test_the_scale_follows_the_filled_table_and_its_cells_keep_to_their_bounds():
    rng = np.random.default_rng(3)
    groups, table = np.arange(12) % 3, rng.normal(size=(12, 3))
    design = np.column_stack([np.eye(3)[groups], rng.normal(size=(12, 2))])
    basis, bounds = np.linalg.qr(design).Q, np.full((12, 3, 2), np.nan)
    bounds[::2, 0], bounds[:, 1] = (-np.inf, np.inf), table[:, [1]] + [-0.2, 0.5]
    incomplete = Incomplete.of(table, bounds, groups, basis[:, 3:], 0.5)
    filling, scale = incomplete.filled(table[~np.isnan(bounds[..., 0])])
    for _ in range(5):
        impute(incomplete, np.eye(3) + 0.3, filling, scale, rng)
    filled = table.copy()
    filled[~np.isnan(bounds[..., 0])] = filling.cells
    residuals = filled - basis @ basis.T @ filled
    assert scale == pytest.approx(np.eye(3) + 0.5 * residuals.T @ residuals)
    assert np.all((bounds[:, 1, 0] < filled[:, 1]) & (filled[:, 1] < bounds[:, 1, 1]))
    assert np.all(filled[:, 1] != table[:, 1])


def test_the_first_rounds_of_imputation_are_not_taken_for_the_pace_of_the_chains():
    ratings = np.digitize(latent(300, 100), [-1, 0, 0.7])
    assert posterior(ratings, correlation="polychoric", max_work=1.4).chains.sweeps >= 20
    with pytest.raises(GgmcatError, match="many cells to impute"):
        posterior(ratings, correlation="polychoric", max_work=0.1)
