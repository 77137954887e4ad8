"""Hand out a simulation's pieces, look their graphs up, and add up what comes back."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.simulate.cells import Judged, count, count_classes
from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.analyses.simulate.trials import Doubts, Selected, pieces, run_piece, settle
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.interrupts import stop_if_interrupted
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.store.catalogue import Catalogue
from ggmcat.store.runs.counts import ClassCounts, Counts

_SECONDS_BETWEEN_SAVES = 1.0


class TrialCounts(NamedTuple):
    """The counts of consecutive trials at one p and n, over all the penalties."""

    p: int
    n: int
    first: int
    rows: Ints
    classes: list[ClassCounts]


def batches(
    grid: Grid,
    left: dict[tuple[int, int], range],
    table: Catalogue,
    pool: Workers,
    classes: bool = False,
    stage: str = "Fits",
) -> Iterator[TrialCounts]:
    """Run the trials that are left, and hand over their counts about once a second."""
    largest, penalties = table.max_vertices, grid.fits_per_trial
    work = (pieces(grid, p, n, trials, p <= largest) for (p, n), trials in left.items())
    given = None if grid.graph is None else _thresholds_of(stored_graph(grid.graph), table)
    results: Iterator[Judged] = (
        _looked_up(selected, table, given)
        for selected in pool.map(run_piece, chain.from_iterable(work))
    )
    if grid.existence:
        results = _with_certificates(results, pool)
    done, total = 0, penalties * sum(map(len, left.values()))

    for (p, n), group in groupby(results, lambda each: (each.piece.p, each.piece.n)):
        batch = None
        for judged in group:
            piece = judged.piece
            if batch is None:
                empty = np.zeros((len(Counts._fields), penalties), np.int64)
                batch, began = TrialCounts(p, n, piece.trials.start, empty, []), time.monotonic()
            batch.rows[:] += count(judged, penalties)
            if classes:
                batch.classes.append(count_classes(judged.selected))
            done += len(piece.trials) * piece.grid.fits_per_trial
            stop_if_interrupted()
            progress(stage, done, total)
            whole_paths = piece.offset + piece.grid.fits_per_trial == penalties
            if whole_paths and time.monotonic() - began > _SECONDS_BETWEEN_SAVES:
                yield batch
                batch = None
        if batch is not None:
            yield batch


def _thresholds_of(graph: Graph, table: Catalogue) -> Ints:
    """A column of `Selected.bounds` for the graph that every trial is given."""
    entry = table.lookup(graph, columns=["clique_number", "mlt_lower", "mlt_upper"])
    return np.array([[entry.clique_number or 1], [entry.mlt_lower], [entry.mlt_upper]])


def _looked_up(selected: Selected, table: Catalogue, given: Ints | None) -> Judged:
    """What thresholds say: with fewer samples than the weak MLT or a clique there is no MLE."""
    piece = selected.piece
    if selected.codes is not None:
        known = table.thresholds(piece.p)
        places = known.places(selected.codes)[selected.which]
        mlt = known.mlt[places].astype(int)  # 0 is undecided
        lower, upper = np.maximum(mlt, 1), np.where(mlt, mlt, piece.p)
        fewest = known.weak_mlt[places] if piece.grid.existence else lower
    else:
        bounds = selected.bounds if given is None else given.repeat(len(selected.edges), axis=1)
        assert bounds is not None
        fewest, lower, upper = bounds
    return Judged(selected, lower, upper, upper <= piece.samples, fewest > piece.samples)


def _with_certificates(results: Iterator[Judged], pool: Workers) -> Iterator[Judged]:
    """Send the graphs that are still in doubt back to the workers."""
    waiting: deque[Judged] = deque()

    def doubts() -> Iterator[Doubts]:
        for judged in results:
            waiting.append(judged)
            rows, trial, in_doubt = judged.selected.rows, judged.selected.trial, judged.in_doubt
            assert rows is not None and trial is not None
            yield Doubts(judged.piece, trial[in_doubt], rows[in_doubt])

    for verdicts in pool.map(settle, doubts()):
        judged = waiting.popleft()
        in_doubt = judged.in_doubt
        judged.has_mle[in_doubt], judged.has_no_mle[in_doubt] = verdicts
        yield judged
