import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from ggmcat.data.sample.dependence import dependent_columns

RNG = np.random.default_rng(0)
ITEMS = (RNG.normal(size=(80, 1)) + RNG.normal(size=(80, 8)) + 3).round().clip(1, 5)
SHARES = 100 * RNG.dirichlet([3, 4, 5], 80)


def groups(*columns):
    values = np.column_stack(columns)
    return dependent_columns(np.cov(values.T), len(values) - 1, values)


@pytest.mark.parametrize(
    "score",
    [
        ITEMS[:, :6].sum(axis=1),
        ITEMS[:, :6].mean(axis=1).round(2),
        ITEMS[:, :6].mean(axis=1).round(1),
        (ITEMS[:, :6] @ [0.1234, 0.5, 1, -2, 0.7, 0.3]).round(2),
    ],
)
def test_a_score_is_named_before_its_items(score):
    assert groups(ITEMS, score) == [[8, 0, 1, 2, 3, 4, 5]]
    assert groups(score, ITEMS) == [[0, 1, 2, 3, 4, 5, 6]]


def test_separate_scores_make_separate_groups():
    found = groups(ITEMS, ITEMS[:, :3].sum(axis=1), ITEMS[:, 3:6].sum(axis=1))
    assert sorted(found) == [[8, 0, 1, 2], [9, 3, 4, 5]]


def test_a_total_of_scores_names_no_bystander():
    scores = ITEMS[:, :3].sum(axis=1), ITEMS[:, 3:6].sum(axis=1)
    found = groups(ITEMS, *scores, sum(scores))
    assert sorted(group[0] for group in found) == [8, 9, 10]
    assert not {6, 7} & {column for group in found for column in group}


def test_rounded_percentages_and_twins():
    assert sorted(*groups(SHARES.round(1), ITEMS)) == [0, 1, 2]
    assert groups(ITEMS, 2 * ITEMS[:, 1] + 1) == [[8, 1]]


def test_strong_correlation_and_few_rows_are_no_dependence():
    assert groups(load_breast_cancer().data) == []
    assert groups(SHARES[:, :2], SHARES[:, 2] + RNG.normal(0, 0.01, 80)) == []
    assert groups(ITEMS[:7], ITEMS[:7].sum(axis=1)) == []


@pytest.mark.parametrize("seed", range(10))
def test_bystanders_that_are_alike_are_not_named(seed):
    rng = np.random.default_rng(seed)
    alike = rng.normal(size=(80, 1)) + rng.normal(0, 0.15, (80, 6))
    ends = rng.normal(20, 9, (80, 2)).round(1)
    assert groups(ends, alike, ends.mean(axis=1).round(1)) == [[8, 0, 1]]
