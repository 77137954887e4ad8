import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from ggmcat import GgmcatError, GraphicalLassoMLE, fit, plan
from ggmcat.data.sample.design import OWN_PREVIOUS, PREVIOUS_ROW, Design
from ggmcat.data.sample.preparation import prepare_sample
from ggmcat.data.sample.resampling import resamples
from studies import false_edges, random_model, study

pytestmark = pytest.mark.usefixtures("catalogue")

RNG = np.random.default_rng(0)
MODEL = random_model(RNG, 5)
NAMES = list("01234")
TABLE = study(RNG, "sites+covariate", 90, MODEL).table


def scatter_of_residuals(values, predictors):
    left = values - LinearRegression().fit(predictors, values).predict(predictors)
    return np.asarray(left).T @ np.asarray(left)


@pytest.mark.parametrize(
    "options", [{"within": "site", "adjust": "age"}, {"adjust": "age,site"}, {"adjust": "a*,site"}]
)
def test_the_residuals_are_a_sample_with_fewer_rows(options):
    predictors = pd.get_dummies(TABLE[["site", "age"]]).astype(float)
    scatter = scatter_of_residuals(TABLE[NAMES], predictors)
    held, plain = fit(TABLE, **options), fit(scatter / 85, covariance=True, samples=85)
    assert (held.rows, held.effective_samples, set(held.held_fixed)) == (90, 84, {"site", "age"})
    assert (held.graph6, held.rows_needed) == (plain.graph6, plain.mlt + 6)
    np.testing.assert_allclose(held.precision, plain.precision, atol=1e-8)
    np.testing.assert_allclose([e.se for e in held.edges], [e.se for e in plain.edges])
    given = fit(TABLE, graph="C5", **options).mle
    assert given.p_value == pytest.approx(
        fit(scatter / 85, covariance=True, samples=85, graph="C5").mle.p_value
    )


@pytest.mark.parametrize("is_own_past", [False, True])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_each_column_is_regressed_on_the_rows_that_have_it(gaps, is_own_past):
    rng, groups = np.random.default_rng(3), np.arange(120) % 10
    values, previous = 1e6 + rng.normal(size=(120, 8)), rng.normal(size=(120, 8))
    covariates = np.column_stack([rng.normal(size=120), np.arange(120) < 6])
    values[rng.random(values.shape) < gaps] = np.nan
    values[: 6 * bool(gaps), 0] = np.nan  # The second covariate is then constant for that column.
    design = Design(groups, covariates, previous, is_own_past)
    for k, (column, left) in enumerate(zip(values.T, design.residuals(values).T, strict=True)):
        lags, seen = previous[:, [k]] if is_own_past else previous, ~np.isnan(column)
        X = np.column_stack([np.eye(10)[groups], covariates, lags])[seen]
        hat = X @ np.linalg.pinv(X)
        expected = column[seen] - hat @ column[seen]
        np.testing.assert_allclose(left[seen], expected, atol=1e-7)
        assert np.isnan(left[~seen]).all()
        if not gaps:
            evened = design.residuals(values, evenly=True)[:, k]
            np.testing.assert_allclose(evened, expected / np.sqrt(1 - hat.diagonal()), atol=1e-7)
            assert design.rank == X.shape[1]


def test_the_previous_row_is_that_of_the_same_group():
    table = TABLE.drop(columns="age")
    previous = table.groupby("site").shift().dropna()
    predictors = previous.join(pd.get_dummies(table.site)).astype(float)
    sample = prepare_sample(table, within="site", time=True)
    assert (sample.rows - 1, sample.held_fixed) == (90 - 5 - 5 - 5, ("site", PREVIOUS_ROW))
    np.testing.assert_allclose(
        sample.scatter, scatter_of_residuals(table.loc[previous.index, NAMES], predictors)
    )


@pytest.mark.parametrize(("rows", "held", "spent"), [(15, OWN_PREVIOUS, 2), (16, PREVIOUS_ROW, 6)])
def test_few_rows_hold_only_their_own_past_fixed(rows, held, spent):
    sample = prepare_sample(TABLE[NAMES][:rows], time=True, covariance=False)
    assert (sample.held_fixed, sample.rows_spent) == ((held,), spent)


def test_the_certificate_counts_what_was_spent():
    few = TABLE.groupby("site").head(2)[:8].drop(columns="age")
    samples = 8 - few.site.nunique()
    for size in (samples, samples + 1):
        result = fit(few, columns=NAMES[:size], within="site", graph=f"K{size}")
        assert result.mle_exists == (size == samples) == (result.rows_needed <= 8)


@pytest.mark.parametrize(
    "kind", ["sites+gaps", "visits+ratings", "walks+gaps", "covariate+skew", "series+t5"]
)
def test_holding_fixed_leaves_few_false_edges_whatever_the_correlation(kind):
    rng, false, edges, true = np.random.default_rng(1), 0, 0, 0
    for _ in range(8):
        table, options, partials = study(rng, kind, 400, random_model(rng, 8))
        result = fit(table, **options)
        false, edges = false + false_edges(result, partials), edges + len(result.edges)
        true += np.count_nonzero(partials) // 2
    assert false <= 0.1 * edges and edges - false > 0.7 * true


@pytest.mark.parametrize("correlation", ["nonparanormal", "spearman", "polychoric"])
def test_under_ranks_the_scale_of_a_covariate_does_not_matter(correlation):
    table = study(np.random.default_rng(3), "covariate+ratings", 200, MODEL).table
    tables = table, table.assign(age=np.exp(2 * table.age))
    first, second = (prepare_sample(t, adjust="age", correlation=correlation) for t in tables)
    np.testing.assert_allclose(first.correlations, second.correlations, atol=1e-9)


def test_cells_that_are_missing_at_random_do_not_bias_an_adjusted_edge():
    z, a, b = np.random.default_rng(0).normal(size=(3, 4000)).cumsum(axis=0)
    table = pd.DataFrame({"z": z, "a": a, "b": np.where(a > 0, np.nan, b)})
    assert fit(table, adjust="z").edges[0].refitted == pytest.approx(0.5**0.5, abs=0.03)


def test_dates_are_held_fixed_by_a_straight_line():
    table, days = TABLE[NAMES], np.arange(90) ** 2
    dated = table.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))
    first, second = (prepare_sample(t, adjust="day") for t in (dated, table.assign(day=days)))
    np.testing.assert_allclose(first.moments, second.moments)


def test_a_plan_for_people_spends_the_same_share_of_any_number_of_rows():
    result = plan(
        study(np.random.default_rng(0), "visits", 400, MODEL).table, within="id", trials=10
    )
    assert result.minimum_rows == result.curve[0].rows < 10 < result.rows_low


def test_a_bootstrap_draws_whole_people_but_rows_within_sites():
    rng = np.random.default_rng(2)
    people = prepare_sample(study(rng, "visits", 80, MODEL).table, within="id")
    for drawn in resamples(people, 5, rng):
        assert (
            drawn.origins.reshape(-1, 4) % 4 == np.arange(4)
        ).all() and drawn.rows == people.rows
        assert drawn.effective_samples == 3 * len(set(drawn.origins // 4))
    sites = prepare_sample(TABLE, within="site")
    for drawn in resamples(sites, 5, rng):
        assert sorted(TABLE.site[drawn.origins]) == sorted(TABLE.site)
        assert len(set(drawn.origins)) < 75


def test_the_estimator_and_the_plan_hold_the_same_things_fixed():
    result = fit(TABLE, within="site", adjust="age")
    model = GraphicalLassoMLE(within="site", adjust=["age"]).fit(TABLE)
    np.testing.assert_allclose(model.precision_, result.precision)
    assert list(model.graph_) == NAMES and np.isfinite(model.score(TABLE))
    assert model.mahalanobis(TABLE).sum() == pytest.approx(85 * 5)
    by_number = GraphicalLassoMLE(within=5, adjust=[6]).fit(TABLE.to_numpy())
    np.testing.assert_allclose(by_number.precision_, result.precision)
    assert plan(TABLE, within="site", adjust="age", trials=10).minimum_rows == result.rows_needed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"within": "site"}, r"No variance in 'level'.*site held fixed.*exclude=\['level'\]"),
        ({"within": "age"}, "each group takes a row"),
        ({"adjust": "agee"}, "Did you mean 'age'"),
        ({"adjust": "age", "center": False}, "drop center=False"),
    ],
)
def test_what_cannot_be_held_fixed_is_named(options, message):
    with pytest.raises(GgmcatError, match=message):
        fit(TABLE.assign(level=TABLE.site.map(ord)), **options)


def test_a_row_without_its_group_is_left_out_and_named():
    table = TABLE.assign(
        site=TABLE.site.mask(TABLE.index == 3), age=TABLE.age.mask(TABLE.index == 7)
    )
    result = fit(table, within="site", adjust="age")
    assert [item.which for item in result.left_out] == [(4,), (8,)] and result.rows == 88
