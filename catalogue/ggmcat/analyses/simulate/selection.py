"""The graphs of some trials: the lasso's at each penalty, a selector's, or one that is given."""

import threading
import warnings

import numpy as np

from ggmcat.analyses.simulate.draws import draw, rows_behind, scatter_roots
from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.lasso.stretches import Stretches, packed, selected_graphs, single_fits
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats

_SKLEARN_TOLERANCE = 1e-4  # its default, which the paper used

_warnings_lock = threading.Lock()


def graphs_of_trials(grid: Grid, p: int, n: int, trials: range, alphas: list[float]) -> Stretches:
    """The graphs of these trials, with the rising `alphas` taken in descending order."""
    if grid.graph is not None:
        rows, first = packed(stored_graph(grid.graph).adjacency()[None]), np.zeros(len(trials), int)
        return Stretches(rows.repeat(len(trials), 0), first, first + 1, np.arange(len(trials)))
    if grid.select is not None:
        return _by_selector(grid, grid.select, p, n, trials)
    solver = selected_graphs if grid.solver == "native" else _by_sklearn
    return solver(draw(grid, p, n, trials), np.array(alphas[::-1]))


def _by_selector(grid: Grid, criterion: str, p: int, n: int, trials: range) -> Stretches:
    """What `fit` would choose from each trial's rows."""
    # These load pandas, which the paper's experiment does not need.
    from ggmcat.analyses.fit.selectors.selector import Selector
    from ggmcat.data.sample.preparation import Sample
    from ggmcat.data.sample.recipe import Recipe

    selector, recipe = Selector(criterion), Recipe(grid.center, grid.standardize)
    roots, names = scatter_roots(grid, p, n, trials), tuple(map(str, range(p)))
    moments = roots @ roots.mT / n
    # Only cross-validation has a use for rows and for random numbers.
    rngs = [np.random.default_rng(0)] * len(trials)
    tables: list[Floats | None] = [None] * len(trials)
    if criterion == "cv":
        rngs = [np.random.default_rng([p, n, trial, grid.seed, 1]) for trial in trials]
        tables = [rows_behind(T, n, grid.center, rng) for T, rng in zip(roots, rngs, strict=True)]
    samples = [
        Sample(names, n, n - grid.center, matrix, correlations, recipe, values)
        for matrix, correlations, values in zip(moments, correlation(moments), tables, strict=True)
    ]
    graphs = enumerate(
        selector.select(sample, rng, roughly=True).adjacency
        for sample, rng in zip(samples, rngs, strict=True)
    )
    found = {(trial, 0): graph for trial, graph in graphs if graph is not None}
    return _as_stretches(found, p)


def _by_sklearn(samples: Floats, alphas: Floats) -> Stretches:
    from sklearn.covariance import graphical_lasso

    found = {}
    # The warning filters belong to the whole process, so threads take turns to change them.
    with _warnings_lock, warnings.catch_warnings(action="ignore"):
        for trial, place in np.ndindex(len(samples), len(alphas)):
            try:
                _, K, costs = graphical_lasso(
                    samples[trial], alphas[place], tol=_SKLEARN_TOLERANCE, return_costs=True
                )
            except (FloatingPointError, ValueError):
                continue
            _, duality_gap = costs[-1]
            if abs(duality_gap) < _SKLEARN_TOLERANCE:
                found[trial, place] = K != 0
    return _as_stretches(found, samples.shape[1])


def _as_stretches(found: dict[tuple[int, int], Bools], p: int) -> Stretches:
    """From the graph of each trial and place among the penalties."""
    trials, places = np.array(list(found), int).reshape(-1, 2).T
    return single_fits(np.array(list(found.values()), bool).reshape(-1, p, p), places, trials)
