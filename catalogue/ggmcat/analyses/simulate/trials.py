"""A worker's job: to select some trials' graphs, judge them, and count what it finds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ggmcat.analyses.simulate.draws import draw
from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.analyses.simulate.selection import graphs_of_trials
from ggmcat.graphs.relabel import classes_of
from ggmcat.lasso.stretches import Stretches, edge_counts, packed, unpacked
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.store.runs.counts import WHOLE_SHARE, ClassCounts, Counts
from ggmcat.thresholds.bounds import Effort
from ggmcat.thresholds.many import bounds_of_many
from ggmcat.thresholds.rigidity.columns import peel_each

_SECONDS_PER_PIECE = 0.04  # long enough to repay handing it to a thread
_SECONDS_PER_PATH = 0.4  # a longer path is cut, so that Ctrl-C need not wait for it
_MOST_FITS = 200_000  # in a piece, which bounds its memory
_MOST_ENTRIES = 2_000_000  # of the matrices that a piece holds at once
_LARGEST_SEARCHED = 30  # vertices; larger graphs skip the search for witnesses, which is slow


class Piece(NamedTuple):
    """Some trials at one p and n, over some places among the run's penalties."""

    p: int
    n: int
    trials: range
    places: range
    seconds: float
    """A rough guess at its time."""


class TrialCounts(NamedTuple):
    """What is kept of consecutive trials at one p and n, from trial number `first` on."""

    p: int
    n: int
    first: int
    rows: Ints
    """Those of `Counts`, with a column for each of the run's penalties."""
    classes: list[ClassCounts]


def pieces(grid: Grid, p: int, n: int, trials: range) -> Iterator[Piece]:
    """Short pieces of work that cover these trials, in order of trial and then of penalty."""
    (fit, setup), places = _rough_seconds(grid, p, n), range(grid.fits_per_trial)
    width = min(len(places), max(1, int(_SECONDS_PER_PATH / fit)))
    most, path = min(_MOST_FITS // width, _MOST_ENTRIES // p**2), fit * width + setup
    count = max(1, min(int(_SECONDS_PER_PIECE / path), most))
    for first in range(0, len(trials), count):
        some = trials[first : first + count]
        for offset in places[::width]:
            yield Piece(p, n, some, places[offset : offset + width], path * len(some))


def _rough_seconds(grid: Grid, p: int, n: int) -> tuple[float, float]:
    """Rough times for one fit and for starting a trial's path. They only size the pieces."""
    size = max(1, p / 9)
    if grid.graph is not None:
        return 2e-5 * size**3, 0
    if grid.select is not None:
        return (2e-3 + 1e-6 * n * size if grid.select == "cv" else 3e-4) * size**2.5, 0
    if grid.solver == "sklearn":
        return 4e-3 * size**2, 0
    fit = 7e-7 * (p / 9) ** 3 if p <= 9 else min(7e-7 * size**5, 1e-5 * size**3)
    return fit, min(30 * fit, 2e-5 * size**3)


def count_piece(grid: Grid, piece: Piece, given: Ints | None, classes: bool) -> TrialCounts:
    """`given` has the `_thresholds` of the graph that every trial fits, if there is one."""
    p, n, trials, places, _ = piece
    found = graphs_of_trials(grid, p, n, trials, grid.alpha[places.start : places.stop])
    # The penalties were taken in descending order. Graph i holds for start[i] ≤ place < stop[i].
    start, stop = places.stop - np.array([found.stop, found.start], np.intp)
    penalties, edges, samples = grid.fits_per_trial, edge_counts(found.rows), n - grid.center

    def total(values: Ints | Bools) -> Floats:
        """At each penalty, the sum of the values of the graphs that were selected there."""
        weights = values.astype(float)
        starting = np.bincount(start, weights, penalties + 1)
        return np.cumsum(starting - np.bincount(stop, weights, penalties + 1))[:-1]

    known = _thresholds(found.rows, p) if given is None else given.repeat(len(edges), axis=1)
    clique, lower, upper = known
    tried = np.bincount(places, minlength=penalties) * len(trials)
    counts: dict[str, Any] = dict.fromkeys(Counts._fields, np.zeros(penalties)) | {
        "trials": tried,
        "successes": total(upper <= samples),
        "failures": tried - total(np.ones_like(lower)),
        "undecided": total((lower <= samples) & (samples < upper)),
        "edge_total": total(edges),
        "exact": total(lower == upper),
        "mlt_total": total(lower * (lower == upper)),
    }
    if grid.existence:
        # With fewer samples than a clique has vertices there is no MLE.
        in_doubt = (clique <= samples) & (samples < upper)
        exists, fails = _verdicts(grid, piece, found, np.flatnonzero(in_doubt))
        counts["mle_exists"] = total((upper <= samples) | exists)
        counts["mle_undecided"] = total(in_doubt & ~exists & ~fails)
    if grid.truth is not None:
        truth = stored_graph(grid.truth)
        right = edge_counts(found.rows & packed(truth.adjacency()[None]))
        # In whole numbers, a sum of shares does not depend on how the trials were split up.
        false_shares = np.rint(WHOLE_SHARE * ((edges - right) / np.maximum(edges, 1)))
        counts["true_edge_total"], counts["false_share_total"] = total(right), total(false_shares)
        counts["recovered"] = total((right == edges) & (right == truth.size))
    by_class = [_count_classes(found.rows, start, stop)] if classes else []
    return TrialCounts(p, n, trials.start, np.array(Counts(**counts), np.int64), by_class)


def _thresholds(rows: Ints, p: int) -> Ints:
    """Three rows: the size of a clique in each `packed` graph, and the bounds on its MLT.

    For small graphs these are the catalogue's values, and take less time than naming the graph.
    """
    if p <= _LARGEST_SEARCHED:
        rows = rows.astype(np.int64)
        return np.array([peel_each(rows).clique, *bounds_of_many(rows)[:2]])
    return np.array([np.ones(len(rows), int), *bounds_of_many(unpacked(rows, p), Effort.RANKS)[:2]])


def _verdicts(grid: Grid, piece: Piece, found: Stretches, in_doubt: Ints) -> Bools:
    """Two rows: which graphs in doubt are proved to have an MLE, and which to have none."""
    from ggmcat.likelihood.existence.stacks import verdicts_of

    p, n, trials, *_ = piece
    verdicts, step = np.zeros((2, len(found.rows)), bool), _MOST_ENTRIES // p**2
    for part in (in_doubt[first : first + step] for first in range(0, len(in_doubt), step)):
        problems, which = np.unique(found.problem[part], return_inverse=True)
        matrices = correlation(draw(grid, p, n, trials)[problems])
        graphs = unpacked(found.rows[part], p)
        verdicts[:, part] = verdicts_of(matrices, which, graphs, n - grid.center)
    return verdicts


def _count_classes(rows: Ints, start: Ints, stop: Ints) -> ClassCounts:
    """How often each isomorphism class was selected at each penalty."""
    (codes, which), lengths = classes_of(rows), stop - start
    # Each stretch, spelled out as its penalties.
    places = np.arange(lengths.sum()) + np.repeat(stop - np.cumsum(lengths), lengths)
    pairs, times = np.unique(places * len(codes) + np.repeat(which, lengths), return_counts=True)
    place, which = np.divmod(pairs, len(codes))
    return ClassCounts(place, codes[which], times)
