import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from ggmcat import GgmcatError
from ggmcat.data.reading import MAX_COLUMNS
from ggmcat.data.sample.preparation import prepare_sample
from ggmcat.data.sample.resampling import resamples
from ggmcat.linalg.covariance import correlation

ROWS = np.random.default_rng(0).normal(size=(12, 3))
FRAME = pd.DataFrame(ROWS, columns=["a", "b", "c"])
MATRIX = FRAME.cov()


def test_moments_are_numpys():
    sample = prepare_sample(FRAME)
    np.testing.assert_allclose(sample.moments, np.cov(ROWS.T, bias=True))
    np.testing.assert_allclose(sample.standardized_scatter, 11 * np.corrcoef(ROWS.T))
    np.testing.assert_allclose(prepare_sample(ROWS, center=False).scatter, ROWS.T @ ROWS)


def test_a_matrix_gives_the_scatter_of_its_table():
    sample = prepare_sample(MATRIX, covariance=True, samples=12, columns="c, a")
    assert (sample.names, sample.effective_samples) == (("c", "a"), 11)
    np.testing.assert_allclose(sample.scatter, prepare_sample(FRAME[["c", "a"]]).scatter)


def test_spearman_with_ties_is_scipys():
    tied = ROWS.round()
    moments = prepare_sample(tied, correlation="spearman").moments
    np.testing.assert_allclose(correlation(moments), spearmanr(tied).statistic)


def test_a_large_offset_does_not_hide_that_centring_costs_a_sample():
    moments = prepare_sample(ROWS[:3] + 1e12).moments
    assert np.linalg.eigvalsh(correlation(moments))[0] < 1e-14


def test_duplicated_rows_count_in_the_likelihood_only():
    wide = np.hstack([ROWS.round(), ROWS.round(), ROWS])
    sample = prepare_sample(np.vstack([wide, wide[:4], wide[:1]]))
    assert (sample.rows, sample.effective_samples) == (17, 11)
    assert prepare_sample([[0.0, 1], [-0.0, 1], [1, 2]], center=False).effective_samples == 2


def test_missing_cells_are_counted_or_dropped():
    holed = FRAME.copy()
    holed.loc[[2, 5], "a"] = holed.loc[5, "c"] = np.nan
    with pytest.raises(
        GgmcatError, match=r"3 missing .*'a' \(2\), 'c' \(1\).*row 3.*missing=.drop"
    ):
        prepare_sample(holed, missing="error")
    dropped = prepare_sample(holed, missing="drop")
    np.testing.assert_array_equal(dropped.values, np.delete(ROWS, [2, 5], axis=0))
    assert prepare_sample(holed, columns=["b"]).rows == 12
    record = prepare_sample(holed, missing="drop", exclude="b").left_out
    assert [item.which for item in record] == [("b",), (6,), (3,)]


def test_a_resample_has_a_sample_for_each_distinct_row_but_one():
    drawn = list(resamples(prepare_sample(FRAME), 5, np.random.default_rng(0)))
    assert len(drawn) == 5
    for each in drawn:
        assert each.effective_samples == len(np.unique(each.values, axis=0)) - 1
        np.testing.assert_allclose(each.moments, np.cov(ROWS[each.origins].T, bias=True))


def test_identical_columns_are_named():
    assert "'a' and 'd'" in prepare_sample(FRAME.assign(d=3 * FRAME.a + 1)).notes[0]


def test_a_constant_is_a_variable_without_centring():
    assert prepare_sample(FRAME.assign(d=0.1), center=False).names[-1] == "d"


def test_a_symmetric_table_can_be_insisted_on():
    assert prepare_sample(MATRIX, covariance=False).rows == 3


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME.assign(d=0.1), {}, "No variance in 'd'"),
        (FRAME.assign(d=[0.3, 0.1 + 0.2] * 6), {}, "No variance in 'd'"),
        (FRAME.assign(d=0), {"center": False}, "'d': every value is zero"),
        (FRAME.assign(d=np.inf), {}, "Row 1, column 'd'"),
        (FRAME * 1e200, {}, "change the unit"),
        (FRAME[:1], {}, "at least 2"),
        (FRAME[:0], {}, "at least 2|no column"),
        (ROWS[0], {}, "shape"),
        ([[1, 2], [3]], {}, "same length"),
        (ROWS * 1j, {}, "not a finite number"),
        (FRAME, {"columns": []}, "column"),
        (np.ones((3, MAX_COLUMNS + 1)), {}, "limit is 1,000"),
        (MATRIX, {}, "is it a covariance matrix or a table"),
        (MATRIX, {"covariance": True}, "needs `samples`"),
        (MATRIX, {"covariance": True, "samples": 1}, "whole number from 2"),
        (FRAME, {"covariance": True, "samples": 9}, "square"),
        (FRAME, {"samples": 9}, "goes with covariance=True"),
        (FRAME, {"missing": "fill"}, "error or drop"),
        (FRAME, {"correlation": "spearman", "center": False}, "always centred"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(GgmcatError, match=message):
        prepare_sample(data, **options)


@pytest.mark.parametrize("correlation", ["polychoric", "spearman"])
def test_ordered_categories_are_taken_in_their_order(correlation):
    rng = np.random.default_rng(0)
    codes = (rng.normal(1.5, 1, (80, 1)) + rng.normal(size=(80, 3))).round().clip(0, 3)
    numbers = pd.DataFrame(codes, columns=list("abc")).mask(np.eye(80, 3) > 0)
    scale = ["never", "seldom", "often", "always", "refused"]
    words = numbers.fillna({"a": 4}).fillna(-1).astype(int)
    words = words.apply(pd.Categorical.from_codes, categories=scale, ordered=True)
    words["town"] = pd.Categorical(["x", "y"] * 40)
    options = {"correlation": correlation, "missing": "drop"}
    sample = prepare_sample(words, na="refused", **options)
    np.testing.assert_allclose(sample.analysed, prepare_sample(numbers, **options).analysed)
    assert words.a.dtype == "category"


@pytest.mark.parametrize(("correlation", "way"), [("pearson", "em"), ("polychoric", "pairwise")])
def test_missing_cells_get_the_way_that_suits_the_correlation_and_the_rows(correlation, way):
    rows = [[1, 2], [np.nan, 3], [2, 5], [4, 1], [3, 3], [5, 4]]
    assert prepare_sample(rows, correlation=correlation).recipe.missing == way
    assert prepare_sample(rows[:5], correlation=correlation).recipe.missing == "pairwise"


def test_dropping_rows_is_not_advised_if_none_would_be_left():
    gaps = FRAME.mask(np.tile(np.eye(3, dtype=bool), (4, 1)))
    with pytest.raises(GgmcatError, match=r"Every row has a missing cell.* Use missing='auto'\.$"):
        prepare_sample(gaps, missing="drop")
