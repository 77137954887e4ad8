import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest

from ggmcat import fit
from ggmcat.analyses.fit import testing
from studies import random_model, study

pytestmark = pytest.mark.usefixtures("catalogue")

PLANTS = pd.read_csv("examples/plants.csv")[
    ["sunlight", "water", "root_mass", "height", "leaf_area"]
]


def test_the_fit_indices_are_lavaans():
    # lavaan 0.6-14: fitMeasures of the regressions along this path, with fixed.x = FALSE.
    mle = fit(PLANTS, graph="P5").mle
    assert (mle.deviance, mle.rmsea, mle.cfi) == pytest.approx((27.634375, 0.1733428, 0.8071430))


def test_the_missing_edges_come_worst_first_with_their_score_tests():
    missing = fit(PLANTS, graph="P5").mle.missing_edges
    assert (missing[0].a, missing[0].b, len(missing)) == ("sunlight", "leaf_area", 6)
    # An edge that closes a triangle is tested by its partial correlation given the third variable.
    K = np.linalg.inv(PLANTS[["water", "height", "root_mass"]].corr())
    (edge,) = (edge for edge in missing if (edge.a, edge.b) == ("water", "height"))
    assert edge.statistic == pytest.approx(120 * K[0, 1] ** 2 / K[0, 0] / K[1, 1])


def test_among_many_pairs_the_worst_is_still_found():
    values = np.random.default_rng(0).normal(size=(200, 50))
    values[:, 41] += 0.6 * values[:, 7]
    worst = fit(values, graph="P50").mle.missing_edges[0]
    assert (worst.a, worst.b) == ("V8", "V42")


@pytest.mark.parametrize(("kind", "tables"), [("t5", 200), ("gaps", 25), ("ratings+gaps", 25)])
def test_true_graphs_have_uniform_p_values_and_wrong_ones_do_not(kind, tables, monkeypatch):
    monkeypatch.setattr(testing, "_MOST_TABLES", 30)
    rng, p_values = np.random.default_rng(1), []
    partials = random_model(rng, 6)
    for _ in range(tables):
        table, options, _ = study(rng, kind, 300, partials)
        p_values.append(fit(table, graph=partials != 0, **options).mle.p_value)
    assert kstest(p_values, "uniform").pvalue > 0.01
    assert fit(table, graph="0-1", **options).mle.p_value < 1e-3


def test_a_simulated_p_value_does_not_depend_on_the_order_of_rows_or_columns():
    holed, path = PLANTS.mask(np.eye(120, 5) > 0), "-".join(PLANTS)
    p_values = [fit(table, graph=path).mle.p_value for table in (holed, holed.iloc[::-1, ::-1])]
    assert p_values[0] == pytest.approx(p_values[1], rel=1e-3)
