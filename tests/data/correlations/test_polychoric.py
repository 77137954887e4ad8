import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import multivariate_normal, norm

from ggmcat.data.correlations.bivariate import FAR, cell_probabilities
from ggmcat.data.correlations.polychoric import ordinal_columns, partialled, polychoric
from latent_tables import above_diagonal, chain, draw, seeded


def rows_of(counts):
    return np.repeat(np.indices(np.shape(counts)).reshape(2, -1).T, np.ravel(counts), 0) * 1.0


def thresholds_of(column):
    return norm.ppf(np.append(0, np.bincount(column.astype(int)).cumsum() / len(column)))


def cells_by_scipy(rho, first, second):
    corners = np.clip(np.stack(np.meshgrid(first, second, indexing="ij"), -1), -FAR, FAR)
    return np.diff(np.diff(multivariate_normal.cdf(corners, cov=[[1, rho], [rho, 1]]), axis=0))


def peak_of(log_likelihood):
    return minimize_scalar(lambda rho: -log_likelihood(rho), bounds=(-0.95, 0.95)).x


def test_mixed_columns_with_gaps_agree_with_lavaan():
    # Here and below: lavaan 0.6-14, lavCor(missing = "pairwise"), by scripts/peers/correlations.R.
    theirs = [-0.54562, 0.48244, -0.37757, 0.18188, -0.65871]
    theirs += [0.41481, -0.25643, -0.6206, 0.36916, -0.62404]
    thresholds = [[0.3], [-1, 0, 1.2], [-1.5, -0.5, 0.5, 1.5]]
    values = draw(seeded(2), 150, chain(5, -0.7), 0.15, thresholds)
    assert above_diagonal(polychoric(values).matrix) == pytest.approx(theirs, abs=1e-4)


def test_empty_cells_agree_with_lavaan():
    theirs = [0.56131, 0.77224, 0.64394, 0.87048, 0.81985, 0.92584]
    values = draw(seeded(3), 30, chain(4, 0.85), 0, [[0.9], [-0.3], [0.1], [-1, 0, 1]])
    assert not np.any((values[:, 0] == 1) & (values[:, 1] == 0))
    assert above_diagonal(polychoric(values).matrix) == pytest.approx(theirs, abs=1e-4)
    values[:, 0] *= -1
    assert -polychoric(values).matrix[0, 1:] == pytest.approx(theirs[:3], abs=1e-4)


@pytest.mark.parametrize("rho", [0, -0.3, 0.75, -0.925, 0.999])
def test_cell_probabilities_agree_with_scipy(rho):
    first, second = np.array([-FAR, -2, 0.1, 0.7, FAR]), np.array([-FAR, -0.6, 0.15, FAR])
    rhos = np.array([rho, rho * (1 - 1e-7) - 1e-9])
    cells, derivatives = cell_probabilities(rhos, np.array([first] * 2), np.array([second] * 2))
    np.testing.assert_allclose(cells[0], cells_by_scipy(rho, first, second), atol=1e-9)
    np.testing.assert_allclose(derivatives[0], (cells[1] - cells[0]) / np.diff(rhos), atol=1e-3)


@pytest.mark.parametrize(("same", "other"), [(30, 10), (10, 10), (2, 70), (40, 0), (0, 40)])
def test_two_columns_cut_at_their_medians_have_a_closed_form(same, other):
    found = polychoric(rows_of([[same, other], [other, same]]))
    assert found.matrix[0, 1] == pytest.approx(-np.cos(np.pi * same / (same + other)), abs=1e-7)
    assert not found.unknown_pairs


@pytest.mark.parametrize("seed", range(4))
def test_polychoric_and_polyserial_correlations_maximize_their_likelihoods(seed):
    values = draw(seeded(seed), 60, chain(3, 0.5 * seed - 0.75), 0, [[-0.5, 0.6], [-1, 0, 1]])
    values[:, 2] = np.exp(values[:, 2] / 2)
    a, b = values[:, :2].T.astype(int)
    first, second = thresholds_of(a), thresholds_of(b)
    z = (values[:, 2] - values[:, 2].mean()) / values[:, 2].std()

    def given_z(rho):
        latent = norm(rho * z, np.sqrt(1 - rho**2))
        return latent.cdf(second[b + 1]) - latent.cdf(second[b])

    found = polychoric(values).matrix
    expected = peak_of(lambda rho: np.log(cells_by_scipy(rho, first, second)[a, b]).sum())
    assert found[0, 1] == pytest.approx(expected, abs=1e-4)
    assert found[1, 2] == pytest.approx(peak_of(lambda rho: np.log(given_z(rho)).sum()), abs=1e-4)


def test_continuous_columns_give_pearsons_correlations():
    values = draw(seeded(0), 30, chain(3, 0.9999))
    np.testing.assert_allclose(polychoric(values).matrix, np.corrcoef(values.T), atol=1e-12)


def test_identical_columns_reach_the_limit():
    assert polychoric(rows_of(np.diag([20, 30, 10]))).matrix[0, 1] == pytest.approx(0.999)


def test_pairs_without_evidence_are_unknown():
    gap = np.nan
    values = np.array([[0, 1, gap], [0, 2, gap], [0, 1, gap], [1, gap, 0.5], [0, gap, 2.5]])
    found = polychoric(values)
    assert found.unknown_pairs == [(0, 1), (1, 2)]
    assert np.isnan(found.matrix[0, 1])


def test_which_columns_are_ordinal():
    count = np.arange(24.0)
    columns = [count % 2, count % 11, count % 12, count % 4 / 3, np.where(count < 5, count, np.nan)]
    values = np.column_stack([*columns, columns[-1] / 3])
    assert ordinal_columns(values).tolist() == [True, True, False, True, True, False]


def test_rare_answers_get_the_peak_that_a_grid_search_finds():
    rng, grid = np.random.default_rng(0), np.linspace(-0.9, 0.9, 361)
    tables = [np.array([[915, 37], [38, 10]])]
    while len(tables) < 400:
        rho, levels = rng.uniform(-0.7, 0.7), rng.integers(2, 5, size=2)
        latent = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], rng.choice([200, 1000]))
        cuts = [np.sort(rng.uniform(1, 2.4, count - 1)) * rng.choice([-1, 1]) for count in levels]
        answers = [(latent[:, [k]] > cuts[k]).sum(axis=1) for k in (0, 1)]
        counts = pd.crosstab(*answers).to_numpy()
        if min(counts.shape) > 1 and (counts.size > 4 or counts.all()):
            tables.append(counts)
    for counts in tables:
        rows = rows_of(counts)
        cuts = [np.tile(thresholds_of(column).clip(-FAR, FAR), (len(grid), 1)) for column in rows.T]
        likelihoods = (counts * np.log(cell_probabilities(grid, *cuts)[0].clip(1e-300))).sum((1, 2))
        found = polychoric(rows).matrix[0, 1]
        assert np.interp(found, grid, likelihoods) > likelihoods.max() - 0.01, counts
    assert polychoric(rows_of(tables[0])).matrix[0, 1] == pytest.approx(0.451, abs=5e-4)


def test_a_covariate_takes_away_latent_variance_but_none_of_the_noise():
    rng = seeded(0)
    covariate = rng.normal(size=(5000, 1))
    answers = np.digitize(covariate + rng.normal(size=(5000, 2)), [-1, 0, 1]).astype(float)

    def residuals_of(scores):
        return scores - covariate @ np.linalg.lstsq(covariate, scores)[0]

    found = polychoric(answers)
    left = partialled(found, answers, None, residuals_of, 1.0)
    assert found.matrix[0, 1] == pytest.approx(0.5, abs=0.05) and abs(left.matrix[0, 1]) < 0.05
    assert left.noise == pytest.approx(2 * found.noise, rel=0.1)  # half of the variance is left
    assert left.effective_rows[0, 1] < 0.9 * found.effective_rows[0, 1]
