"""A worker's part of a simulation: draw samples, fit them and name the graphs selected."""

import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ggmcat.analyses.simulate.grid import Grid
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.relabel import classes_of
from ggmcat.lasso.stretches import Stretches, selected_graphs, single_fits
from ggmcat.runtime.arrays import Floats, Ints

_BLOCK = 256  # trials that share a random stream; changing it changes every result
_SECONDS_A_PIECE = 0.04
_SECONDS_A_PATH = 0.4  # a longer path is cut, so that Ctrl-C need not wait for it
_MOST_FITS = 200_000
_SKLEARN_TOLERANCE = 1e-4  # its default, which the paper used

_warnings_lock = threading.Lock()


@dataclass(frozen=True)
class Piece:
    """Some trials at one p and n, over the penalties in `grid.alpha`."""

    grid: Grid
    p: int
    n: int
    trials: range
    offset: int  # of these penalties among those of the whole run
    catalogued: bool


@dataclass(frozen=True)
class Selected:
    """What a piece found: graph `which[i]` at the run's penalties start[i] ≤ k < stop[i].

    A catalogued graph is given by its canonical code, any other by bounds on its threshold.
    """

    piece: Piece
    which: Ints
    start: Ints
    stop: Ints
    edges: Ints
    codes: Ints | None = None
    bounds: Ints | None = None  # two rows: lower and upper


def pieces(grid: Grid, p: int, n: int, trials: range, catalogued: bool) -> Iterator[Piece]:
    """Short pieces of work that cover these trials, in order of trial and then of penalty."""
    # Rough seconds for a fit. Starting a path costs about as much as 30 steps along it.
    if grid.solver == "sklearn":
        fit, setup = 4e-3 * max(1, p / 9) ** 2, 0
    else:
        fit, setup = 7e-7 * (p / 9) ** (3 if p <= 9 else 5.5), 30
    width = min(len(grid.alpha), max(1, int(_SECONDS_A_PATH / fit)))
    count = max(1, min(int(_SECONDS_A_PIECE / (fit * (width + setup))), _MOST_FITS // width))
    parts = {
        offset: replace(grid, alpha=grid.alpha[offset : offset + width])
        for offset in range(0, len(grid.alpha), width)
    }
    for first in range(0, len(trials), count):
        for offset, part in parts.items():
            yield Piece(part, p, n, trials[first : first + count], offset, catalogued)


def run_piece(piece: Piece) -> Selected:
    samples = draw(piece.grid, piece.p, piece.n, piece.trials)
    descending = np.array(piece.grid.alpha[::-1])
    solver = selected_graphs if piece.grid.solver == "native" else _selected_by_sklearn
    found = solver(samples, descending)
    end = piece.offset + len(descending)
    start, stop = end - found.stop, end - found.start
    if piece.catalogued:
        codes, which = classes_of(found.rows)
        return Selected(piece, which, start, stop, np.bitwise_count(codes), codes=codes)

    from ggmcat.thresholds.any_size import mlt_bounds

    rows, which = np.unique(found.rows, axis=0, return_inverse=True)
    bounds = (mlt_bounds(Graph.from_rows(graph)) for graph in rows.tolist())
    pairs = np.array([(each.lower, each.upper) for each in bounds], int).reshape(-1, 2)
    edges = np.bitwise_count(rows).sum(axis=1) // 2
    return Selected(piece, which.ravel(), start, stop, edges, bounds=pairs.T)


def draw(grid: Grid, p: int, n: int, trials: range) -> Floats:
    """Each trial's matrix S, which is the same whatever other trials are drawn with it.

    XXᵀ has the law of TTᵀ, where T is lower triangular, normal below its diagonal and χ on it
    (Bartlett's decomposition). So the cost does not grow with n.
    """
    freedom = n - grid.center
    rank = min(p, freedom)
    row, column = np.tril_indices(p, -1, rank)
    blocks = range(trials.start // _BLOCK, (trials.stop - 1) // _BLOCK + 1)
    streams = [np.random.default_rng([p, n, block, grid.seed]) for block in blocks]
    normal = [stream.standard_normal((_BLOCK, len(row))) for stream in streams]
    squares = [stream.chisquare(freedom - np.arange(rank), (_BLOCK, rank)) for stream in streams]

    wanted = slice(trials.start % _BLOCK, trials.start % _BLOCK + len(trials))
    factor = np.zeros((len(trials), p, rank))
    factor[:, row, column] = np.concatenate(normal)[wanted]
    factor[:, range(rank), range(rank)] = np.sqrt(np.concatenate(squares)[wanted])
    if grid.covariance is not None:
        factor = np.linalg.cholesky(grid.covariance) @ factor
    scatter = factor @ factor.mT
    return scatter / n if grid.scale == "mean" else scatter


def _selected_by_sklearn(samples: Floats, alphas: Floats) -> Stretches:
    from sklearn.covariance import graphical_lasso

    supports, places = [], []
    # The warning filters belong to the whole process, so threads take turns to change them.
    with _warnings_lock, warnings.catch_warnings(action="ignore"):
        for S in samples:
            for place, alpha in enumerate(alphas):
                try:
                    _, K, costs = graphical_lasso(
                        S, alpha, tol=_SKLEARN_TOLERANCE, return_costs=True
                    )
                except (FloatingPointError, ValueError):
                    continue
                _, duality_gap = costs[-1]
                if abs(duality_gap) < _SKLEARN_TOLERANCE:
                    supports.append(K != 0)
                    places.append(place)
    return single_fits(np.array(supports, bool).reshape(-1, *S.shape), np.array(places, int))
