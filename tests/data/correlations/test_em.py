import numpy as np
import pytest
from scipy.stats import multivariate_normal

from ggmcat.data.correlations import em, expectation
from ggmcat.data.correlations.em import full_information
from latent_tables import above_diagonal, chain, draw, seeded


def log_likelihood(values, mean, covariance):
    return sum(
        multivariate_normal.logpdf(row[seen], mean[seen], covariance[np.ix_(seen, seen)])
        for row, seen in zip(values, ~np.isnan(values), strict=True)
        if seen.any()
    )


def test_it_agrees_with_lavaan():
    # lavaan 0.6-14, lavCor(missing = "fiml"), through scripts/peers/correlations.R.
    theirs = [0.34713, 0.2788, 0.03695, 0.5185, 0.28853, 0.50612]
    found = full_information(draw(seeded(1), 80, chain(4, 0.6), missing=0.25))
    assert found.converged and not found.singular
    assert above_diagonal(found.matrix) == pytest.approx(theirs, abs=1e-4)


def test_gaps_in_one_column_have_a_closed_form():
    """The likelihood is that of x times that of the regression of y on x (Anderson, 1957)."""
    values = draw(seeded(0), 200, chain(2, 0.7)) * [1e-6, 1e5] + [3, 1e9]
    x, y = values.T
    y[x > np.median(x)] = np.nan  # so that dropping rows would be biased
    seen = ~np.isnan(y)
    (xx, xy), (_, yy) = np.cov(x[seen], y[seen], bias=True)
    slope = xy / xx
    found = full_information(values)
    assert found.mean[1] - y[seen].mean() == pytest.approx(
        slope * (x - x[seen].mean()).mean(), 1e-4
    )
    expected = [x.var(), slope * x.var(), slope * x.var(), yy + slope**2 * (x.var() - xx)]
    np.testing.assert_allclose(found.covariance.ravel(), expected, rtol=1e-4)


@pytest.mark.parametrize("center", [True, False])
def test_the_estimate_is_a_peak_of_the_likelihood(center, monkeypatch):
    monkeypatch.setattr(expectation, "_WORK_AT_ONCE", 200)  # several batches of rows
    rng = seeded(4)
    values = 3 * draw(rng, 40, chain(3, -0.5), missing=0.3) + 1
    found = full_information(values, center)
    peak = log_likelihood(values, found.mean, found.covariance)
    assert found.mean.any() == center
    for _ in range(4):
        shift, change = rng.normal(size=3) * 1e-3 * center, rng.normal(size=(3, 3)) * 1e-3
        for sign in (1, -1):
            nearby = found.mean + sign * shift, found.covariance + sign * (change + change.T)
            assert log_likelihood(values, *nearby) < peak


@pytest.mark.parametrize("rows", [3, 50])
def test_a_complete_table_gives_the_sample_covariance(rows):
    values = draw(seeded(5), rows, chain(6, 0.5))
    found = full_information(values)
    np.testing.assert_allclose(found.covariance, np.cov(values.T, bias=True), atol=1e-12)
    assert found.singular == (rows == 3)


@pytest.mark.parametrize("rows", [8, 25])
def test_too_few_rows_are_reported_and_give_a_definite_matrix(rows):
    found = full_information(draw(seeded(6), rows, np.eye(20), missing=0.1))
    assert found.singular and found.converged
    assert np.linalg.eigvalsh(found.matrix)[0] > 0.5 / (rows + 1)
    assert np.mean(above_diagonal(found.matrix) ** 2) < 1.3 / rows


def test_a_pair_that_is_never_seen_together_is_reported():
    values = draw(seeded(7), 60, chain(3, 0.5))
    values[:30, 0] = values[30:, 2] = np.nan
    assert full_information(values).unknown_pairs == [(0, 2)]


def test_an_unfinished_climb_is_reported(monkeypatch):
    monkeypatch.setattr(em, "_MOST_LEAPS", 1)
    assert not full_information(draw(seeded(8), 80, chain(4, 0.6), missing=0.4)).converged


@pytest.mark.parametrize(("rows", "link", "singular"), [(80, 0.3, True), (600, 0.999, False)])
def test_an_impatient_climb_gives_up_only_where_there_is_no_peak(rows, link, singular, monkeypatch):
    values, steps, step = draw(seeded(9), rows, chain(40, link), missing=0.08), [], em._step
    monkeypatch.setattr(em, "_step", lambda *given: steps.append(1) or step(*given))
    patient, patient_steps = full_information(values), len(steps)
    monkeypatch.setattr(em, "_WIDE", 30)
    monkeypatch.setattr(em, "_PATIENT_WORK", 4 * 40**3)
    found = full_information(values)
    assert found.converged and found.singular == patient.singular == singular
    np.testing.assert_allclose(found.matrix, patient.matrix, atol=2e-3)
    assert (len(steps) - patient_steps < patient_steps / 2) == singular
