"""A worker's two jobs: to select and name some trials' graphs, and to settle their MLEs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.simulate.draws import draw
from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.analyses.simulate.selection import graphs_of_trials
from ggmcat.graphs.relabel import classes_of
from ggmcat.lasso.stretches import edge_counts, packed, unpacked
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import Effort

_SECONDS_PER_PIECE = 0.04  # long enough to repay handing it to a worker
_SECONDS_PER_PATH = 0.4  # a longer path is cut, so that Ctrl-C need not wait for it
_MOST_FITS = 200_000  # in a piece, which bounds its memory
_MOST_ENTRIES = 2_000_000  # of the matrices that a piece holds at once
_LARGEST_SEARCHED = 30  # vertices; larger graphs skip the search for witnesses, which is slow


@dataclass(frozen=True)
class Piece:
    """Some trials at one p and n, over the penalties in `grid.alpha`."""

    grid: Grid
    p: int
    n: int
    trials: range
    offset: int  # of these penalties among those of the whole run
    catalogued: bool

    @property
    def samples(self) -> int:
        """Those that are left once the mean is estimated."""
        return self.n - self.grid.center


@dataclass(frozen=True)
class Selected:
    """What a piece found: graph i was selected at the run's penalties start[i] ≤ k < stop[i]."""

    piece: Piece
    start: Ints
    stop: Ints
    edges: Ints
    true_edges: Ints | None
    """How many of each graph's edges are in the truth, if there is one."""
    codes: Ints | None = None
    which: Ints | None = None
    """For catalogued graphs: the distinct canonical codes, and each graph's place among them."""
    bounds: Ints | None = None
    """For other graphs that were selected, three rows: a clique's size and bounds on the MLT."""
    rows: Ints | None = None
    trial: Ints | None = None
    """If existence is asked for: the graphs themselves, and each one's trial within the piece."""


class Doubts(NamedTuple):
    """The graphs of a piece whose thresholds do not say whether the MLE exists."""

    piece: Piece
    trial: Ints
    rows: Ints


def pieces(grid: Grid, p: int, n: int, trials: range, catalogued: bool) -> Iterator[Piece]:
    """Short pieces of work that cover these trials, in order of trial and then of penalty."""
    fit, setup = _rough_seconds(grid, p, n)
    width = min(grid.fits_per_trial, max(1, int(_SECONDS_PER_PATH / fit)))
    most = min(_MOST_FITS // width, _MOST_ENTRIES // p**2)
    count = max(1, min(int(_SECONDS_PER_PIECE / (fit * width + setup)), most))
    parts = {
        offset: replace(grid, alpha=grid.alpha[offset : offset + width])
        for offset in range(0, grid.fits_per_trial, width)
    }
    for first in range(0, len(trials), count):
        for offset, part in parts.items():
            yield Piece(part, p, n, trials[first : first + count], offset, catalogued)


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


def run_piece(piece: Piece) -> Selected:
    grid, true_edges = piece.grid, None
    found = graphs_of_trials(grid, piece.p, piece.n, piece.trials)
    if grid.truth is not None:
        true_edges = edge_counts(found.rows & packed(stored_graph(grid.truth).adjacency()[None]))
    end, edges = piece.offset + grid.fits_per_trial, edge_counts(found.rows)
    selected = Selected(piece, end - found.stop, end - found.start, edges, true_edges)
    if grid.existence:
        selected = replace(selected, rows=found.rows, trial=found.problem)
    if grid.graph is not None:
        return selected
    if piece.catalogued:
        codes, which = classes_of(found.rows)
        return replace(selected, codes=codes, which=which)
    return replace(selected, bounds=_bounds(found.rows, piece.p))


def _bounds(rows: Ints, p: int) -> Ints:
    from ggmcat.thresholds.many import bounds_of_many
    from ggmcat.thresholds.rigidity.columns import peel_each

    if p <= _LARGEST_SEARCHED:
        rows = rows.astype(np.int64)
        return np.array([peel_each(rows).clique, *bounds_of_many(rows)[:2]])
    return np.array([np.ones(len(rows), int), *bounds_of_many(unpacked(rows, p), Effort.RANKS)[:2]])


def settle(doubts: Doubts) -> Bools:
    """Two rows: where the MLE is proved to exist, and where it is proved not to."""
    from ggmcat.likelihood.existence.stacks import verdicts_of

    piece, verdicts = doubts.piece, np.empty((2, len(doubts.trial)), bool)
    if len(doubts.trial):
        matrices = correlation(draw(piece.grid, piece.p, piece.n, piece.trials))
        step = _MOST_ENTRIES // piece.p**2
        for part in (slice(first, first + step) for first in range(0, len(doubts.trial), step)):
            trials, which = np.unique(doubts.trial[part], return_inverse=True)
            graphs = unpacked(doubts.rows[part], piece.p)
            verdicts[:, part] = verdicts_of(matrices[trials], which, graphs, piece.samples)
    return verdicts
