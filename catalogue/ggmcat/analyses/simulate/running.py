"""Hand out a simulation's pieces, and add up their counts: on the workers, and then here."""

import time
from collections.abc import Callable
from functools import partial, reduce
from itertools import chain, groupby

import numpy as np

from ggmcat.analyses.simulate.cells import Totals
from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.analyses.simulate.trials import Piece, TrialCounts, count_piece, pieces
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.interrupts import stop_if_interrupted
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.store.runs.counts import Counts
from ggmcat.thresholds.any_size.reductions import mlt_bounds
from ggmcat.thresholds.peeling import best_clique

_SECONDS_BETWEEN_SAVES = 1.0


def run_trials(
    grid: Grid,
    trials: int,
    pool: Workers,
    totals: Totals,
    *,
    save: Callable[..., None] = lambda *counts: None,
    classes: bool = False,
    stage: str = "Fits",
) -> Totals:
    """Bring `totals` up to so many trials. About once a second, `save` gets new `TrialCounts`."""
    begun = {size: int(Counts(*rows).trials[0]) for size, rows in totals.items()}
    left = {size: range(begun.get(size, 0), trials) for size in grid.sizes}
    given = None
    if grid.graph is not None:
        graph = stored_graph(grid.graph)
        given = np.vstack([best_clique(graph)[0].bit_count(), *mlt_bounds(graph)[:2]])
    work = chain.from_iterable(pieces(grid, *size, wanted) for size, wanted in left.items())
    count = partial(_count_bundle, grid, given, classes)
    # Counts by class do not shrink when they are added, so their bundles keep the usual size.
    bundles = pool.map_bundles(count, work, None if classes else lambda piece: piece.seconds)

    done, total = 0, grid.fits_per_trial * sum(map(len, left.values()))
    unsaved, saved_at = None, time.monotonic()
    for counts in chain.from_iterable(bundles):
        size = counts.p, counts.n
        totals[size] = totals.get(size, 0) + counts.rows
        unsaved = _added(unsaved, counts) if unsaved else counts
        done += int(Counts(*counts.rows).trials.sum())
        stop_if_interrupted()
        progress(stage, done, total)
        # A run resumes from whole paths, so the last penalty must have caught up with the first.
        at_first, at_last = Counts(*totals[size]).trials[[0, -1]]
        is_due = at_last == trials or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES
        if is_due and at_first == at_last:
            save(*unsaved)
            unsaved, saved_at = None, time.monotonic()
    return totals


def _count_bundle(
    grid: Grid, given: Ints | None, classes: bool, bundle: list[Piece]
) -> list[TrialCounts]:
    """A worker's task. The parts of a path stay apart, so that a run can be saved between paths."""
    return [
        reduce(_added, (count_piece(grid, piece, given, classes) for piece in alike))
        for _, alike in groupby(bundle, lambda piece: (piece.p, piece.n, piece.places))
    ]


def _added(earlier: TrialCounts, later: TrialCounts) -> TrialCounts:
    return earlier._replace(rows=earlier.rows + later.rows, classes=earlier.classes + later.classes)
