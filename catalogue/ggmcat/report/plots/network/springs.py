"""The shape of one connected graph, with strong edges short.

The energy is of the family in Noack (2009), "Modularity clustering is force-directed layout".
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ggmcat.report.plots.network.plane import Complexes, as_xy
from ggmcat.runtime.arrays import Floats, Ints

Energy = Callable[[Complexes], tuple[float, Complexes]]
"""From the points to a value and its gradient."""

_GRAVITY = 0.4  # the pull towards the centre
_STEPS = 300  # the most evaluations of an energy
_SETTLED = 1e-5  # a step that gains a smaller share of the energy makes no visible change
_MOST_EDGE_CHECKS = 50_000  # vertices × edges; in a larger drawing some edges must cross a vertex


def spring_shape(order: int, edges: Ints, weights: Floats) -> Complexes:
    """Points with a mean square radius of 1, longest from left to right.

    Edges pull by their weights, every pair repels, and a weak pull to the centre folds long chains.
    """
    first, second = edges.T
    pulls = weights**1.5
    # Evening out the vertices' total pulls opens dense clusters, and draws in the loosely tied.
    totals = np.bincount(edges.ravel(), pulls.repeat(2))
    pulls /= (totals[first] * totals[second]) ** 0.35
    pulls *= 0.17 * order**1.35 / pulls.sum()

    def energy(points: Complexes) -> tuple[float, Complexes]:
        xy = as_xy(points)
        squares = cdist(xy, xy, "sqeuclidean") + 1e-6
        repulsion = np.log(squares).sum() / (4 * order)
        pushes = np.reciprocal(squares, out=squares)
        np.fill_diagonal(pushes, 0)
        gradient = ((pushes @ xy) @ [1, 1j] - pushes.sum(axis=1) * points) / order
        spans = points[first] - points[second]
        lengths = np.sqrt(abs(spans) ** 2 + 1e-6)
        gradient += _at_ends(order, first, second, pulls * lengths**-0.5 * spans)
        value = pulls @ lengths**1.5 / 1.5 - repulsion
        return value + _GRAVITY * np.vdot(points, points).real / 2, gradient + _GRAVITY * points

    points = _relax(energy, _from_distances(order, edges, weights))
    points -= points.mean()
    return points * np.exp(-0.5j * np.angle(np.sum(points**2))) / points.std()


def make_room(points: Complexes, sizes: Complexes, edges: Ints, weights: Floats) -> Complexes:
    """Move the points a little, to keep their boxes apart and the edges clear of other vertices.

    `sizes` holds each box as width + i height.
    """
    order, clearance = len(points), 0.75 * sizes.imag.max()
    checks_edges = order * len(edges) <= _MOST_EDGE_CHECKS

    def energy(moved: Complexes) -> tuple[float, Complexes]:
        value, gradient = _crowding(moved, sizes)
        if checks_edges:
            hiding, slope = _hiding(moved, edges, weights, clearance)
            value, gradient = value + 2 * hiding, gradient + 2 * slope
        shifts, anchor = moved - points, 0.003 / clearance**2
        return value + anchor * np.vdot(shifts, shifts).real, gradient + 2 * anchor * shifts

    return _relax(energy, points)


def _from_distances(order: int, edges: Ints, weights: Floats) -> Complexes:
    """An untangled start: classical scaling of the lengths of the shortest paths."""
    lengths = coo_array((1 / weights, tuple(edges.T)), shape=(order, order)).tocsr()
    squares = csgraph.shortest_path(lengths, directed=False) ** 2
    squares -= squares.mean(axis=0)
    values, vectors = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    points = vectors[:, -2:] * np.sqrt(abs(values[-2:]) + 0.05 * values[-1]) @ [1j, 1]
    # Vertices with the same neighbours would otherwise start, and stay, at the same point.
    return points / points.std() + np.random.default_rng(0).normal(0, 0.01, (order, 2)) @ [1, 1j]


def _crowding(points: Complexes, sizes: Complexes) -> tuple[float, Complexes]:
    """A penalty on each pair of boxes that are near each other."""
    reach = 1.6  # in units of the distance at which two boxes touch
    stretched = as_xy(points) / [sizes.real.max(), sizes.imag.max()]
    first, second = KDTree(stretched).query_pairs(reach, p=np.inf, output_type="ndarray").T
    touching = as_xy(sizes[first] + sizes[second]) / 2
    gaps = as_xy(points[first] - points[second]) / touching
    distances = (np.sum((gaps * gaps) ** 2, axis=1) + 1e-12) ** 0.25  # a square with round corners
    depths = np.maximum(reach - distances, 0)
    slopes = (-6 * depths**2 / distances**3)[:, None] * gaps * gaps * gaps / touching
    return 2 * np.sum(depths**3), _at_ends(len(points), first, second, slopes @ [1, 1j])


def _hiding(
    points: Complexes, edges: Ints, weights: Floats, clearance: float
) -> tuple[float, Complexes]:
    """A penalty on each vertex that lies on an edge between two others."""
    starts, spans = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    along = (points[:, None] - starts) * (1 / spans)  # the edge runs from 0 to 1
    is_near = (abs(along.real - 0.5) < 0.499) & (abs(along.imag) < clearance / abs(spans))
    vertex, edge = np.nonzero(is_near)
    share, offsets = along[vertex, edge].real, 1j * along[vertex, edge].imag * spans[edge]
    depths = 1 - abs(offsets) / clearance
    slopes = -2 * weights[edge] * depths / clearance * np.exp(1j * np.angle(offsets))
    gradient = _at_ends(len(points), vertex, edges[edge, 0], (1 - share) * slopes)
    gradient += _at_ends(len(points), vertex, edges[edge, 1], share * slopes)
    return weights[edge] @ depths**2, gradient


def _at_ends(order: int, first: Ints, second: Ints, forces: Complexes) -> Complexes:
    """The total at each vertex, where each force acts on its first end and against its second."""
    totals = np.zeros(order, complex)
    np.add.at(totals, first, forces)
    np.subtract.at(totals, second, forces)
    return totals


def _relax(energy: Energy, start: Complexes) -> Complexes:
    def on_reals(coordinates: Floats) -> tuple[float, Floats]:
        value, gradient = energy(coordinates.view(complex))
        return value, gradient.view(float)

    options = {"maxfun": _STEPS, "ftol": _SETTLED}
    found = minimize(on_reals, start.view(float), jac=True, method="L-BFGS-B", options=options)
    return found.x.view(complex)
