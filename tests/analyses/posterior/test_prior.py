import numpy as np
import pandas as pd
import pytest

from ggmcat import GgmcatError, fit, posterior

pytestmark = pytest.mark.usefixtures("catalogue")


def drawn(covariance, rows, seed=0):
    return np.random.default_rng(seed).multivariate_normal([0] * len(covariance), covariance, rows)


def path(order, correlation):
    return correlation ** abs(np.subtract.outer(range(order), range(order)))


@pytest.mark.parametrize(("correlation", "rows"), [(0.99, 100), (0.999, 1000)])
def test_a_tight_path_is_found_where_the_standard_prior_fills_it_in(correlation, rows):
    data = drawn(path(5, correlation), rows)
    assert posterior(data).median_graph.graph.edges == [(0, 1), (1, 2), (2, 3), (3, 4)]
    assert posterior(data, prior="standard").median_graph.graph.size == 10


def test_parts_that_nearly_sum_to_a_whole_keep_their_partial_correlations():
    parts = drawn(path(3, 0.9), 60) * [0.1, 1, 0.3]
    data = np.column_stack([parts, 0.01 * drawn([[1]], 60, seed=1)[:, 0] - parts.sum(axis=1)])
    precision = np.linalg.inv(np.cov(data.T))
    sample = 2 * np.eye(4) - precision / np.sqrt(np.outer(*[precision.diagonal()] * 2))
    assert posterior(data).partial_correlations == pytest.approx(sample, abs=0.05)
    assert posterior(data, prior="standard").partial_correlations[0, 2] > sample[0, 2] + 0.5


def test_one_factor_gets_an_honest_count():
    data = drawn(0.5 + 0.5 * np.eye(10), 200)  # all 45 edges are real
    fitted, standard = (posterior(data, prior=p, error=0.1) for p in ("fitted", "standard"))
    assert fitted.expected_missing >= (45 - fitted.median_graph.graph.size) / 2
    assert standard.expected_missing < (45 - standard.median_graph.graph.size) / 2


def test_noise_gets_smaller_probabilities_than_under_the_standard_prior():
    tables = [drawn(np.eye(10), 200, seed) for seed in range(6)]
    fitted, standard = (
        sum(posterior(table, prior=prior, error=0.1, top=0).matrix.sum() for table in tables)
        for prior in ("fitted", "standard")
    )
    assert fitted < standard


def test_the_stated_prior_is_the_one_that_was_used():
    data = drawn(path(4, 0.8), 40)
    result, scaled = posterior(data), data / data.std(axis=0, ddof=1)
    residual_variances = 1 / fit(data / data.std(axis=0)).mle.precision.diagonal()
    assert result.prior_scale == pytest.approx(result.delta * residual_variances, rel=1e-3)
    stated = {"delta": result.delta, "beta_binomial": result.beta_binomial, "standardize": False}
    again = posterior(scaled / np.sqrt(result.prior_scale), **stated)
    assert (result.prior, again.prior) == ("fitted", "standard")
    assert again.matrix == pytest.approx(result.matrix, abs=1e-7)


def test_a_given_part_of_the_prior_is_kept_and_the_rest_is_fitted():
    data = drawn(path(4, 0.3), 400)
    free, shaped = posterior(data), posterior(data, delta=1.5)
    assert free.delta > 5 and (shaped.delta, shaped.beta_binomial) == (1.5, free.beta_binomial)
    fixed = posterior(data, edge_prior=0.1)
    assert (fixed.delta, fixed.edge_prior, fixed.beta_binomial) == (free.delta, 0.1, None)
    assert posterior(data, beta_binomial=(2, 3)).beta_binomial == (2, 3)
    with pytest.raises(GgmcatError, match="prior='standard'"):
        posterior(data, prior="fitted", standardize=False)


def test_heavy_tails_count_as_fewer_rows_under_the_fitted_prior_alone():
    data = drawn(path(5, 0.5), 600) / np.random.default_rng(1).chisquare(5, (600, 1)) ** 0.5
    result, standard = posterior(data), posterior(data, prior="standard")
    assert result.tail_factor > 1.5 and result.degrees == pytest.approx(599 / result.tail_factor)
    assert "heavy tails" in result.methods and "heavy tails" in standard.notes[-1]
    assert standard.degrees == posterior(data, gaussian=True).degrees == 599
    # Fewer rows of the same correlations: both N and U are divided.
    rows = round(result.degrees) + 1
    fixed = {"delta": result.delta, "beta_binomial": result.beta_binomial}
    fewer = posterior(np.corrcoef(data.T), covariance=True, samples=rows, **fixed)
    assert fewer.matrix == pytest.approx(result.matrix, abs=0.01)


def test_holding_sites_fixed_is_the_posterior_of_the_rows_centred_within_them():
    sites = np.arange(90) % 6
    table = pd.DataFrame(drawn(np.eye(4), 90) + sites[:, None]).add_prefix("v")
    result = posterior(table.assign(site=sites), within="site")
    centred = table - table.groupby(sites).transform("mean")
    expected = posterior(centred.cov(), covariance=True, samples=85)
    assert result.matrix == pytest.approx(expected.matrix, abs=1e-7) and result.matrix.max() < 0.5
    assert (result.rows, result.degrees, result.to_dict()["held_fixed"]) == (90, 84, ("site",))
    assert "site held fixed" in result.methods


def test_seven_variables_take_the_chains_by_default():
    result = posterior(drawn(path(7, 0.5), 100))
    assert result.method == "mcmc" and result.converged and result.chains.work < 2
