"""A path by columns: its memory, its restarts, and its estimates in the caller's terms."""

import mmap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from ggmcat.lasso.columns.descent import Caution, descend
from ggmcat.lasso.columns.problem import Problem, arranged
from ggmcat.lasso.columns.regression import WORK_ROWS
from ggmcat.lasso.columns.update import Estimate
from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.lasso.segments import PathSegment
from ggmcat.linalg.dense import log_dets_or_nan
from ggmcat.linalg.sparse import SparseMatrix, sparse_log_det
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, padded_zeros

# Inexact steps are fast, but can leave W indefinite. The fit then starts again with more caution.
CAUTIONS = (
    Caution(slack=3e-2, overshoot=1.4, sweeps=500),
    *(Caution(slack, overshoot=1.0, sweeps=5000) for slack in (1e-3, 1e-6, 1e-12)),
)

_LARGEST_SMALL = 128  # up to here a fit is brief, and is cheaper to hand over as a dense matrix
_MOST_FITS = 16  # in a dense segment, so that a caller who stops early wastes little
_MOST_ENTRIES = 50_000  # of those fits together, for the same reason


def segments_by_columns(
    S: Floats, alphas: Floats, first: int, factors: Floats | None
) -> Iterator[PathSegment]:
    """The path from `alphas[first]` on. See `path_segments`."""
    size, solver = len(S), _Solver(S, factors)
    step = min(_MOST_FITS, _MOST_ENTRIES // size**2) if size <= _LARGEST_SMALL else 1
    segment = solver.dense_segment if size <= _LARGEST_SMALL else solver.sparse_segment
    for start in range(first, len(alphas), step):
        places = slice(start, min(start + step, len(alphas)))
        yield segment(places, alphas[places])


class _Solver:
    estimate: Estimate
    last: float  # the penalty at which `estimate` is the solution

    def __init__(self, S: Floats, factors: Floats | None) -> None:
        self.problem, self.size = arranged(S, factors), len(S)
        self.caution, self.interrupted = 0, np.zeros(1, bool)
        self._start_from_the_empty_graph()

    @cached_property
    def thread(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(1)  # It ends when the solver is dropped.

    def dense_segment(self, places: slice, alphas: Floats) -> PathSegment:
        K, residuals = np.zeros((len(alphas), self.size, self.size)), np.empty(len(alphas))
        for k, alpha in enumerate(alphas.tolist()):
            residuals[k] = self._solve(alpha)
            precision = self._precision()
            K[k].put(precision.positions, precision.values)
        return PathSegment(places, K, residuals, log_dets_or_nan(K), self._covariance)

    def sparse_segment(self, places: slice, alphas: Floats) -> PathSegment:
        # A kernel is deaf to Ctrl-C, so it runs in another thread while this one listens.
        try:
            residual = self.thread.submit(self._solve, alphas.item()).result()
        except BaseException:
            self.interrupted[0] = True
            raise
        K = self._precision()
        residuals, log_dets = np.array([[residual], [sparse_log_det(K)]])
        return PathSegment(places, K, residuals, log_dets, self._covariance)

    def _solve(self, alpha: float) -> float:
        """Returns the residual. If even exact steps break down, K is that of the empty graph."""
        while True:
            caution = CAUTIONS[self.caution]
            residual = descend(
                self.problem, self.estimate, caution, self.last, alpha, self.interrupted
            )
            self.last = alpha
            is_final = residual <= TOLERANCE or (self.caution > 0 and residual < np.inf)
            if is_final or self.interrupted[0]:
                return residual
            self._start_from_the_empty_graph()
            if caution is CAUTIONS[-1]:
                return np.inf
            self.caution += 1

    def _start_from_the_empty_graph(self) -> None:
        size, W = self.size, padded_zeros(self.size + LANES, self.size)
        np.fill_diagonal(W[:size], 1.0)
        width, zeros = W.shape[1], padded_zeros if size <= _LARGEST_SMALL else _untouched_zeros
        self.last = np.inf
        self.estimate = Estimate(
            covariance=W,
            counts=np.zeros(size, np.int64),
            neighbours=zeros(size, width).view(np.uint32),
            weights=zeros(size, width),
            entries=zeros(size, width),
            variances=np.ones(size),
            gram=zeros(width // LANES, width * LANES),
            work=padded_zeros(WORK_ROWS, size),
        )

    def _covariance(self) -> Floats:
        back, unit = np.argsort(self.problem.order), self.problem.unit
        return self.estimate.covariance[np.ix_(back, back)] / np.outer(unit[back], unit[back])

    def _precision(self) -> SparseMatrix:
        most = self.size + int(self.estimate.counts.sum())
        positions, values = np.empty(most, np.int64), np.empty(most)
        used = _list_entries(self.problem, self.estimate, positions, values)
        return SparseMatrix(self.size, positions[:used], values[:used])


def _untouched_zeros(rows: int, length: int) -> Floats:
    """A matrix that takes memory only where it is written, which is the start of each row.

    `np.zeros` asks for huge pages, each of which would hold many whole rows.
    """
    memory = mmap.mmap(-1, 8 * rows * length, access=mmap.ACCESS_COPY)
    return np.frombuffer(memory).reshape(rows, length)


@jit(allocates=False)
def _list_entries(problem: Problem, estimate: Estimate, positions: Ints, values: Floats) -> int:
    """Write the entries of K that are not zero, in the order and units of S. Returns how many."""
    _, counts, neighbours, _, entries, variances, _, _ = estimate
    order, scales, unit = problem.order, problem.variances, problem.unit
    size, used = len(order), 0
    for j in range(size):
        positions[used], values[used] = order[j] * (size + 1), 1.0 / (variances[j] * scales[j])
        used += 1
        for a in range(counts[j]):
            k = neighbours[j, a]
            positions[used] = order[j] * size + order[k]
            values[used] = entries[j, a] * (unit[j] * unit[k])
            used += entries[j, a] != 0.0
    return used
