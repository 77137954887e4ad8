"""The ML degree of a prime graph, by carrying solutions round loops in the data.

The inverse of a random K on the graph solves the likelihood equations for its own entries. K
parametrises all solutions for all data, so every solution for the same data can be reached from
that one along some loop. docs/methods/ml-degree.md says when a count is trusted.

Duff, Hill, Jensen, Lee, Leykin and Sommars (2019), Solving polynomial systems via homotopy
continuation and monodromy.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from scipy.spatial import KDTree

from ggmcat.degrees.tracking import track
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Bools, Complexes, Floats, Ints

LOOPS = 10
"""This many random loops must each permute the solutions found."""

_ATTEMPTS = 10  # with fresh data, since some data put a solution beyond double precision
_MOST_SOLUTIONS = 50_000  # found in failed attempts, after which no other begins
_MOST_UNPAIRED = 500  # paths of one loop; pairing more would take too much memory
_SPARE_LOOPS = 20  # that may replace those on which a path cannot be accounted for
_LONGEST_GAP = 0.15  # the share of a loop for which a path may be out of reach near a pole
_ALIGNED = 0.7  # the least cosine between the two ends of such a gap
_EDGE_MODULUS = 0.7  # of the data, whose diagonal has modulus 1
_BULGE = 3.0  # how far a loop strays from the straight line; short loops move few solutions
_PACE = 0.03  # of `track`, on a first try
_CAREFUL_PACE = 0.005  # on a second try
_SAME = 1e-6  # the relative distance within which two points are one solution
_CONVERGED = 1e-9  # a relative Newton step; rounding keeps those at a double root near 1e-8
_UNKNOWN = -1


def count_solutions(graph: Graph, seed: int = 0) -> int | None:
    """The ML degree of a graph that is not complete, or None if no count passed the checks.

    >>> count_solutions(Graph("C5"))
    17
    """
    rng, spent = np.random.default_rng([seed, graph.order, graph.code]), 0
    for _ in range(_ATTEMPTS):
        fibre = Fibre(graph.adjacency(), rng)
        if fibre.close() and fibre.is_regular_and_distinct():
            return len(fibre.points)
        if (spent := spent + len(fibre.points)) > _MOST_SOLUTIONS:
            break
    return None


class Fibre:
    """The solutions found so far for one set of random data, each as Σ at the non-edges."""

    def __init__(self, adjacency: Bools, rng: np.random.Generator) -> None:
        self._rng = rng
        self._moduli = np.eye(len(adjacency)) + _EDGE_MODULUS * adjacency
        self.gaps = np.ascontiguousarray(np.argwhere(np.tril(self._moduli == 0)))
        self.data, precision = self._random_data(2)
        covariance = np.linalg.inv(precision)
        start = covariance * (self._moduli > 0)
        line = np.array([[start, self.data - start, 0 * start]])
        points, times = track(self.gaps, line, [0], self._at_gaps(covariance[None]), _CAREFUL_PACE)
        self.points = points[times == 1]

    def close(self) -> bool:
        """Add solutions until `LOOPS` loops permute them, and say whether that came about."""
        curves, scales = self._random_loops(LOOPS)
        images, spare = np.full((len(self.points), LOOPS), _UNKNOWN), _SPARE_LOOPS
        passed_with = np.zeros(LOOPS, int)  # how many solutions each loop has permuted
        while len(self.points) and spare > 0:
            images = self._carry(curves, scales, images)
            for loop in np.flatnonzero(passed_with < len(self.points)):
                if self._permutes(curves[loop], scales[loop], images[:, loop]):
                    passed_with[loop] = len(self.points)
            failed = np.flatnonzero(passed_with < len(self.points))
            if len(failed) in (0, LOOPS):
                return not len(failed)
            curves[failed], scales[failed] = self._random_loops(len(failed))
            images[:, failed] = _UNKNOWN
            spare -= len(failed)
        return False

    def is_regular_and_distinct(self) -> bool:
        """Whether Newton's method converges at each point, to a solution of its own.

        This shares no code with the paths, and LAPACK pivots.
        """
        (a, b), points = self.gaps.T, self.points.copy()
        covariances = np.repeat(self.data[None], len(points), axis=0)
        for _ in range(2):
            covariances[:, a, b] = covariances[:, b, a] = points
            k = np.linalg.inv(covariances)
            k = (k + k.mT) / 2
            jacobians = k[:, a][..., a] * k[:, b][..., b] + k[:, a][..., b] * k[:, b][..., a]
            steps = np.linalg.solve(jacobians, k[:, a, b, None])[..., 0]
            points += steps
        has_converged = np.linalg.norm(steps, axis=1) < _CONVERGED * _lengths(points)
        return bool(has_converged.all()) and not len(_close_pairs(points, 10 * _SAME))

    def _carry(self, curves: Complexes, scales: Complexes, images: Ints) -> Ints:
        """Find the missing `images[solution, loop]`, and those of the solutions that turn up.

        A path that is lost has no image. Nor have two that end together, as one has jumped.
        """
        done = 0
        while done < len(self.points):
            solutions, loops = np.nonzero(images[done:] == _UNKNOWN)
            solutions, done = solutions + done, len(self.points)
            ends, times = track(self.gaps, curves, loops, self.points[solutions], _PACE)
            arrived = times == 1
            places, self.points = _merged(self.points, (ends / scales[loops])[arrived])
            images[solutions[arrived], loops[arrived]] = places
            images = np.vstack([images, np.full((len(self.points) - done, LOOPS), _UNKNOWN)])
        for column in images.T:
            column[np.bincount(column + 1)[column + 1] > 1] = _UNKNOWN
        return images

    def _permutes(self, curve: Complexes, scale: Complexes, images: Ints) -> bool:
        """Whether the solutions with no image pair off with those that are the image of none.

        The former are followed forwards again, with more care, and the latter backwards. Near a
        pole a solution is too large to follow. Its path is then lost from both sides, at about the
        same time and in the same direction, and that pairs its two ends as well.
        """
        sources = self.points[images == _UNKNOWN]
        if not 0 < len(sources) <= _MOST_UNPAIRED:
            return not len(sources)
        targets = np.delete(self.points, images[images != _UNKNOWN], axis=0) * scale
        (a, b, c), count = curve, len(sources)
        both_ways = np.array([curve, [a + b + c, -b - 2 * c, c]])
        starts = np.vstack([sources, targets])
        ends, times = track(self.gaps, both_ways, np.repeat([0, 1], count), starts, _CAREFUL_PACE)
        directions = ends / _lengths(ends)[:, None]
        is_pair = np.abs(directions[:count] @ directions[count:].conj().T) > _ALIGNED
        is_pair &= np.abs(times[:count, None] + times[count:] - 1) < _LONGEST_GAP
        is_pair &= (times[:count, None] < 1) & (times[count:] < 1)
        is_pair |= _are_same(ends[:count], targets) | _are_same(sources, ends[count:])
        return bool((maximum_bipartite_matching(csr_array(is_pair)) >= 0).all())

    def _random_loops(self, count: int) -> tuple[Complexes, Complexes]:
        """Curves from the data S to DSD, for a diagonal D, and what D multiplies a solution by.

        The solutions for DSD are those for S with the variables rescaled, so each curve is a loop.
        """
        diagonals = self._phases(count, len(self.data))
        factors = diagonals[:, :, None] * diagonals[:, None]
        bulges = _BULGE * self._random_data(count)
        starts = np.broadcast_to(self.data, bulges.shape)
        curves = np.stack([starts, starts * (factors - 1) + bulges, -bulges], axis=1)
        return curves, self._at_gaps(factors)

    def _random_data(self, count: int) -> Complexes:
        lower = np.tril(self._moduli * self._phases(count, *self._moduli.shape))
        return lower + np.tril(lower, -1).mT

    def _phases(self, *shape: int) -> Complexes:
        return np.exp(2j * np.pi * self._rng.random(shape))

    def _at_gaps(self, matrices: Complexes) -> Complexes:
        return matrices[:, self.gaps[:, 0], self.gaps[:, 1]]


def _merged(points: Complexes, others: Complexes) -> tuple[Ints, Complexes]:
    """The place of each of `others` among `points`, and those with the new ones added."""
    if not len(others):
        return np.zeros(0, int), points
    known, both = len(points), np.vstack([points, others])
    earlier, later = _close_pairs(both, _SAME).T
    first = np.arange(len(both))
    np.minimum.at(first, later[later >= known], earlier[later >= known])
    kept, places = np.unique(first, return_inverse=True)
    return places[known:], both[kept]


def _are_same(points: Complexes, others: Complexes) -> Bools:
    """For each of `points` and each of `others`, whether they are one solution."""
    distances = np.linalg.norm(points[:, None] - others, axis=2)
    return distances < _SAME * _lengths(others)


def _lengths(points: Complexes) -> Floats:
    return np.hypot(1, np.linalg.norm(points, axis=1))


def _close_pairs(points: Complexes, distance: float) -> Ints:
    """The places i < j of the points that are this close, relative to their lengths."""
    lengths = _lengths(points)[:, None]
    # A tree is slow in many dimensions. Three mixtures of the coordinates tell points apart too.
    mixtures = np.exp(1j * np.outer(np.arange(points.shape[1]) ** 1.5, [1, 2, 3]))
    directions = points @ mixtures / lengths
    tree = KDTree(np.hstack([directions.real, directions.imag, np.log(lengths)]))
    return tree.query_pairs(distance, output_type="ndarray")
