import numpy as np
import pandas as pd
import pytest

from ggmcat.data.correlations.pairwise import pairwise_pearson, pairwise_spearman
from latent_tables import chain, draw, seeded

ESTIMATORS = {"pearson": pairwise_pearson, "spearman": pairwise_spearman}


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_pandas_on_values_and_on_unknown_pairs(method, seed):
    values = draw(seeded(seed), 14, chain(6, 0.6), 0.07 * (seed % 7), [[0], [-0.5, 0.5]])
    found, theirs = ESTIMATORS[method](values), pd.DataFrame(values).corr(method).to_numpy()
    np.testing.assert_allclose(found.matrix, theirs, atol=1e-12)
    assert found.unknown_pairs == list(zip(*np.nonzero(np.triu(np.isnan(theirs))), strict=True))


@pytest.mark.parametrize("estimate", ESTIMATORS.values())
def test_pairs_without_evidence_are_unknown(estimate):
    gap = np.nan
    values = np.array([[0.1, 1, gap], [0.1, 2, gap], [0.1, 4, gap], [5, gap, 1], [7, gap, 2]])
    assert estimate(values).unknown_pairs == [(0, 1), (1, 2)]


def test_a_large_mean_costs_no_digits():
    values = np.round(100 * draw(seeded(0), 50, chain(3, 0.6), missing=0.2))
    far, near = pairwise_pearson(values + 1e12), pairwise_pearson(values)
    np.testing.assert_allclose(far.matrix, near.matrix, atol=1e-12)


def test_without_centring_it_is_the_cosine():
    found = pairwise_pearson(np.array([[3, 1], [4, 0], [9, np.nan]]), center=False)
    assert found.matrix[0, 1] == pytest.approx(3 / 5)
    assert found.effective_rows.tolist() == [[3, 2], [2, 2]]
