"""Choosing for many samples at once gives the graphs of choosing one at a time."""

import numpy as np
import pytest

from ggmcat.analyses.fit.selectors.selector import Selector
from ggmcat.data.sample.preparation import Sample
from ggmcat.data.sample.recipe import Recipe
from ggmcat.linalg.covariance import correlation


@pytest.mark.parametrize("criterion", ["stepwise", "ebic", "bic"])
@pytest.mark.parametrize(
    ("rows", "order", "standardize"), [(7, 7, True), (30, 12, True), (300, 6, False)]
)
def test_the_graphs_are_the_same(criterion, rows, order, standardize):
    rng, recipe = np.random.default_rng(rows), Recipe(standardize=standardize)
    mixing = np.eye(order) + np.eye(order, k=1) * rng.uniform(0, 1.5, (40, 1, order))
    samples = [
        Sample(("x",) * order, rows, rows - 1, moments, correlation(moments), recipe)
        for moments in recipe.products(rng.normal(size=(40, rows, order)) @ mixing)
    ]
    selector = Selector(criterion, gamma=0.1)
    expected = [selector.select(sample, rng, roughly=True).adjacency for sample in samples]
    found = [choice.adjacency for choice in selector.select_each(samples, [rng] * 40)]
    np.testing.assert_array_equal(found, expected)
    assert len({graph.tobytes() for graph in expected}) > 1
