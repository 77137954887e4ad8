"""How many rows the model behind a pilot may need, where the pilot's own model needs so many.

A small pilot shows the edges that chance made stronger, and misses the rest. So many models are
weighed against its tests of all the pairs. Each has some number of edges, with strengths that are
evenly spread between two ends, and a formula gives the rows that it needs.
"""

from itertools import product

import numpy as np
from scipy.special import ndtr

from ggmcat.analyses.fit.selectors.stepwise import mean_prices, rows_for_edges
from ggmcat.analyses.fit.trust import pair_tests
from ggmcat.data.sample.preparation import Sample
from ggmcat.runtime.arrays import Bools, Floats

COVERAGE = 0.9
WEAKEST_EDGE = 0.1
"""A pilot says nothing of weaker edges, so the range supposes that there is none."""

_WEAKEST = np.geomspace(WEAKEST_EDGE, 1.0, 24)  # as Fisher's z
_SPREADS = (1.0, 1.5, 2.2, 3.3, 5.0)  # the strongest edge over the weakest
_MOST_DEGREE = 8  # the mean number of neighbours
_ROWS = np.unique(np.geomspace(5, 10**5, 200).astype(int))


def plausible_rows(sample: Sample, adjacency: Bools, recall: float, rows: int) -> tuple[int, int]:
    """The range for the true model, given the `rows` that simulation found for the pilot's."""
    order, pair_rows = len(adjacency), rows_for_edges(sample, None)
    pairs = np.triu_indices(order, 1)
    z = pair_tests(sample, adjacency, pair_rows).z[pairs]
    roots = np.sqrt(np.maximum(pair_rows[pairs] - 3, 1))
    most = min(len(z), _MOST_DEGREE * order // 2)
    counts = np.unique(np.geomspace(1, most, 16).round().astype(int))
    prices = np.array([mean_prices(n, n - 1, order, 0.5) for n in _ROWS.tolist()])

    def needed(sizes: Floats, edges: int) -> int:
        passed = np.sqrt(_ROWS - 3.0)[:, None] * sizes - np.sqrt(prices[:, [edges]])
        return int(_ROWS[np.argmax(np.append(ndtr(passed).mean(axis=1)[:-1] >= recall, True))])

    weights, needs = [], []
    for weakest, spread in product(_WEAKEST, _SPREADS):
        sizes = weakest * np.linspace(1, spread, 12)
        means = roots[:, None] * sizes
        # A mean is uncertain by a tenth, since real edges are not so evenly spread.
        widths = np.hypot(1, means / 10)
        either_sign = sum(np.exp(-(((z[:, None] - m) / widths) ** 2) / 2) for m in (means, -means))
        as_edge, as_none = (either_sign / widths).mean(axis=1) / 2, np.exp(-z * z / 2)
        for edges in counts:
            share = edges / len(z)
            weights.append(np.log(share * as_edge + (1 - share) * as_none + 1e-12).sum())
            needs.append(needed(sizes, edges))
    # The formula is corrected by how far it is off for the pilot's own model.
    correction = rows / needed((z / roots)[adjacency[pairs]], int(adjacency.sum()) // 2)
    tails = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
    chances = np.exp(np.array(weights) - max(weights))
    low, high = correction * np.quantile(needs, tails, weights=chances, method="inverted_cdf")
    return round(low), round(high)
