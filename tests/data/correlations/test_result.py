"""The effective rows, against the variance of each estimator over tables whose truth is known."""

import numpy as np
import pytest

from ggmcat.data.correlations.em import full_information
from ggmcat.data.correlations.pairwise import pairwise_pearson, pairwise_spearman
from ggmcat.data.correlations.polychoric import polychoric
from ggmcat.data.correlations.ranks import normal_scores
from ggmcat.linalg.covariance import correlation
from latent_tables import above_diagonal, chain, draw, seeded

ROWS, LIKERT = 600, [-1.2, -0.4, 0.3, 1.1]


@pytest.mark.parametrize(
    ("estimate", "missing", "thresholds"),
    [
        (pairwise_pearson, 0.2, []),
        (pairwise_spearman, 0.2, []),
        (lambda values: pairwise_pearson(normal_scores(values)), 0.2, []),
        (full_information, 0.2, []),
        (polychoric, 0, [[0.5]] * 6),
        (polychoric, 0.1, [LIKERT] * 3),
    ],
)
def test_effective_rows_give_the_variance(estimate, missing, thresholds):
    rng = seeded(0)
    found = [estimate(draw(rng, ROWS, chain(6, 0.5), missing, thresholds)) for _ in range(150)]
    matrices = np.array([each.matrix for each in found])
    variance = matrices.var(axis=0) / (1 - matrices.mean(axis=0) ** 2 + np.eye(6)) ** 2
    rows = np.mean([each.effective_rows for each in found], axis=0)
    assert 0.8 < above_diagonal(variance * rows).mean() < 1.12

    precisions, non_edges = np.linalg.inv(matrices), np.triu_indices(6, 2)
    variance = correlation(precisions).var(axis=0)[non_edges]
    rows = found[0].rows_for_partials(precisions.mean(axis=0))[non_edges]
    assert 0.65 < np.mean(variance * rows) < 1.25  # it is cautious for binary columns
    assert np.mean(variance * ROWS) > 1.5  # the plain count of rows would be far off
