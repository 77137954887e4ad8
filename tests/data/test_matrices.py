import numpy as np
import pandas as pd
import pytest

from ggmcat import GgmcatError
from ggmcat.data.reading import read_data
from ggmcat.data.sample.preparation import prepare_sample
from ggmcat.io.tables.sources import frame_sheet
from ggmcat.io.tables.square import holds_matrix

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.normal(size=(50, 5)) @ RNG.normal(size=(5, 5)) + 9, columns=list("abcde"))
R = ROWS.corr().round(3)
BELOW = np.tri(5, dtype=bool)
MOMENTS = ROWS.agg(["mean", "std"]).round(2)
COUNTS = ROWS.agg(["count"])


def looks_like_a_matrix(values):
    return holds_matrix(frame_sheet(values, {}))


PUBLISHED = {
    "mean and SD below": pd.concat([R, MOMENTS]),
    "N below": pd.concat([R, COUNTS]),
    "as SPSS has it": pd.concat([MOMENTS, COUNTS, R]),
    "M and SD before": MOMENTS.T.join(R),
    "M and SD after": R.join(MOMENTS.T),
    "M and SD before, N below": pd.concat([MOMENTS.T.join(R), COUNTS]),
    "zeros above": R.where(BELOW, 0),
    "zeros below, and moments": pd.concat([R.where(BELOW.T, 0), MOMENTS]),
    "a journal's": MOMENTS.T.join(R.where(np.tri(5, k=-1) > 0).set_axis(list("12345"), axis=1)),
    "all of describe below": pd.concat([R, ROWS.describe()]),
    "all of describe before": ROWS.describe().T.join(R),
    "r, p and N for each": pd.concat({"r": R, "p": R.abs() / 2, "N": 0 * R + 50})
    .swaplevel()
    .sort_index(level=0, sort_remaining=False),
    "a row's name spelled out": pd.concat([R.rename(index={"c": "cost"}), MOMENTS]),
    "columns in another order": pd.concat([R, MOMENTS])[list("edcba")],
}


@pytest.mark.parametrize(
    ("form", "has_row_names"),
    [(form, True) for form in PUBLISHED] + [(form, False) for form in list(PUBLISHED)[:5]],
)
def test_a_published_matrix_is_never_data_and_is_read_on_request(tmp_path, form, has_row_names):
    PUBLISHED[form].to_csv(path := tmp_path / "r.csv", index=has_row_names)
    with pytest.raises(GgmcatError, match="covariance=True"):
        read_data(path)
    given = read_data(path, covariance=True, samples=50, columns=list(R))
    assert given.matrix.tolist() == R.to_numpy().tolist()


def test_what_lies_beside_the_matrix_is_named():
    given = read_data(PUBLISHED["mean and SD below"], covariance=True, samples=50, exclude="b")
    assert given.names == tuple("acde")
    assert given.notes == ("Set aside rows 6, 7 (beside the matrix).",)


def test_a_wrong_entry_does_not_cost_its_variable():
    mistyped = R.copy()
    mistyped.loc["e", "a"] += 0.1
    assert looks_like_a_matrix(mistyped.to_numpy())
    with pytest.raises(GgmcatError, match="not symmetric"):
        prepare_sample(mistyped, covariance=True, samples=50)


def test_correlations_below_p_values_are_not_data():
    mixed = R.where(BELOW, R.abs() / 2)
    with pytest.raises(GgmcatError, match="covariance=True"):
        read_data(mixed)
    with pytest.raises(GgmcatError, match="not symmetric"):
        prepare_sample(mixed, covariance=True, samples=50)


def test_single_precision_is_symmetrised():
    rounded = np.corrcoef(ROWS.T, dtype=np.float32)
    assert (rounded != rounded.T).any() and looks_like_a_matrix(rounded.astype(float))
    moments = prepare_sample(rounded, covariance=True, samples=50).moments
    np.testing.assert_allclose(moments, ROWS.corr(), atol=1e-6)


def test_short_tables_are_not_taken_for_matrices():
    rng = np.random.default_rng(1)
    for rows, columns in rng.integers(4, 9, size=(300, 2)):
        assert not looks_like_a_matrix(rng.integers(1, 6, (rows, columns)).astype(float))
        assert not looks_like_a_matrix(rng.random((rows, columns)).round(2))


def test_missing_cells_that_leave_a_triangle_at_the_end_are_no_matrix():
    values = np.random.default_rng(0).normal(50, 10, (30, 3)).round(1)
    values[-3:] = [[61.5, np.nan, np.nan], [48.2, 55.1, np.nan], [39.7, 50.4, 58.3]]
    np.testing.assert_array_equal(read_data(values).values, values)


@pytest.mark.parametrize("kind", ["corr", "cov", "corr triangle", "cov triangle"])
def test_a_matrix_pasted_below_the_table_is_not_more_rows(tmp_path, kind):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)).round(2), columns=[*"abcd"])
    matrix = table.cov() if "cov" in kind else table.corr().round(2)
    matrix = matrix.where(np.tri(4, dtype=bool)) if "triangle" in kind else matrix
    path = tmp_path / "both.csv"
    path.write_text(f"{table.to_csv(index=False)}\n{matrix.to_csv(index=False)}")
    with pytest.raises(GgmcatError, match=r"Rows 34, 35, 36, 37 .* matrix below.*'34,35,36,37'"):
        read_data(path, columns="a,b")
    np.testing.assert_array_equal(read_data(path, skip_rows="34,35,36,37").values, table)


@pytest.mark.parametrize("has_moments", [False, True])
@pytest.mark.parametrize("diagonal", [0, 1])
@pytest.mark.parametrize("is_lower", [False, True])
def test_a_journals_triangle_may_lack_its_empty_column(tmp_path, is_lower, diagonal, has_moments):
    shown = np.tri(5, k=diagonal - 1, dtype=bool)
    triangle = R.where(shown if is_lower else shown.T).set_axis(list("12345"), axis=1)
    triangle = triangle.drop(columns="5" if is_lower else "1")
    table = MOMENTS.T.join(triangle) if has_moments else triangle
    table.index = [f"{k}. {name}" for k, name in enumerate(R, 1)]
    table.to_csv(path := tmp_path / "r.csv")
    given = read_data(path, covariance=True, samples=50)
    assert given.names == tuple(table.index)
    assert given.matrix.tolist() == R.to_numpy().tolist()


@pytest.mark.parametrize("first_row", [0, 1])
@pytest.mark.parametrize("is_lower", [False, True])
def test_no_piece_of_a_triangle_is_taken_for_the_matrix(tmp_path, is_lower, first_row):
    piece = R.where(np.tri(5, k=-1, dtype=bool)).iloc[first_row:, :4]
    (piece if is_lower else piece.T).to_csv(path := tmp_path / "r.csv")
    with pytest.raises(GgmcatError, match="both a row and a column"):
        read_data(path, covariance=True, samples=50)


@pytest.mark.parametrize("diagonal", ["—", "-", "1", "(.85)", ""])
@pytest.mark.parametrize("has_moments", [False, True])
def test_a_journals_stars_and_dashes(tmp_path, diagonal, has_moments):
    cells = R.map(lambda r: f"{r:.3f}".replace("0.", ".").replace("-", "−") + "*" * int(5 * abs(r)))
    cells = cells.where(BELOW, "").mask(np.eye(5) > 0, diagonal).set_axis([*"12345"], axis=1)
    table = MOMENTS.T.set_axis(["M", "SD"], axis=1).join(cells) if has_moments else cells
    table.index = [f"{k}. {name}" for k, name in enumerate(R, 1)]
    (path := tmp_path / "r.csv").write_text(table.to_csv(index_label="Variable") + "* p < .05\n")
    with pytest.raises(GgmcatError, match="covariance=True"):
        read_data(path)
    given = read_data(path, covariance=True, samples=50)
    assert (given.names, given.matrix.tolist()) == (tuple(table.index), R.to_numpy().tolist())


def test_the_correlations_that_spss_prints(tmp_path):
    lines = ["Correlations", ",," + ",".join(R)]
    for name, row in R.iterrows():
        lines += [f"{name},Pearson Correlation," + ",".join(f"{r}{'**' * (r < 0)}" for r in row)]
        lines += [",Sig. (2-tailed)," + ",".join("" if r == 1 else ".004" for r in row)]
        lines += [",N" + ",50" * 5]
    (path := tmp_path / "r.csv").write_text(
        "\n".join([*lines, "** Significant at the 0.01 level."])
    )
    with pytest.raises(GgmcatError, match="covariance=True"):
        read_data(path)
    assert read_data(path, covariance=True, samples=50).matrix.tolist() == R.to_numpy().tolist()


def test_only_what_rounding_explains_is_repaired():
    rounded = ROWS.assign(f=ROWS.a + ROWS.b, g=ROWS.c - ROWS.d).corr().round(2)
    assert np.linalg.eigvalsh(rounded)[0] < -1e-4
    sample = prepare_sample(rounded, covariance=True, samples=50)
    assert np.linalg.eigvalsh(sample.moments)[0] > 0 and "Rounding" in sample.notes[0]
    np.testing.assert_allclose(sample.moments, rounded, atol=0.015)
    rounded.loc["a", "f"] = rounded.loc["f", "a"] = round(rounded.loc["a", "f"] - 0.2, 2)
    with pytest.raises(GgmcatError, match="not positive semidefinite"):
        prepare_sample(rounded, covariance=True, samples=50)


def test_small_deviations_below_a_triangle_are_no_variable():
    table = pd.concat([R.where(BELOW), MOMENTS.loc[["std"]] / 10])
    assert read_data(table, covariance=True, samples=50).names == tuple(R)
