import numpy as np
import pandas as pd
from scipy.stats import norm

from ggmcat.data.sample.recipe import Recipe
from latent_tables import chain, draw, seeded


def nonparanormal(values):
    return Recipe(correlation="nonparanormal", missing="pairwise").estimate(values).estimate


def test_it_correlates_normal_scores_with_ties_and_gaps():
    values = draw(seeded(0), 40, chain(3, 0.6), missing=0.2, thresholds=[[-1, 0, 1]])
    frame = pd.DataFrame(values)
    scores = pd.DataFrame(norm.ppf(frame.rank() / (frame.count() + 1)))
    np.testing.assert_allclose(nonparanormal(values).matrix, scores.corr(), atol=1e-12)


def test_it_sees_through_increasing_transformations():
    values = np.exp(3 * draw(seeded(1), 5000, chain(3, 0.6), missing=0.1))
    np.testing.assert_allclose(nonparanormal(values).matrix, chain(3, 0.6), atol=0.03)
