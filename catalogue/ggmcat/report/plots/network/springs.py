"""Where the vertices of a weighted graph go: strong edges are short, and no two boxes overlap.

The energy is of the family in Noack (2009), "Modularity clustering is force-directed layout".
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ggmcat.report.plots.network.plane import Complexes, as_xy, classical_scaling, frame
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.progress import progress

_GRAVITY = 0.4  # the pull towards the centre
_STEPS = 300  # the most evaluations of an energy
_SETTLED = 1e-5  # a step that gains a smaller share of the energy makes no visible change
_MOST_EDGE_CHECKS = 50_000  # vertices × edges; in a larger drawing some edges must cross a vertex


def by_springs(edges: Ints, weights: Floats, boxes: Complexes) -> Complexes:
    """Arrange each component alone, and set them in rows. Each vertex has one of the `boxes`."""
    progress("Laying out the network")
    lengths = coo_array((1 / weights, tuple(edges.T)), shape=(len(boxes), len(boxes))).tocsr()
    count, component_of = csgraph.connected_components(lengths, directed=False)
    points, sizes = np.zeros_like(boxes), np.zeros(count, complex)
    for component in range(count):
        members, within = component_of == component, component_of[edges[:, 0]] == component
        if within.any():
            own = (members.cumsum() - 1)[edges[within]], weights[within]
            distances = csgraph.shortest_path(lengths[members][:, members], directed=False)
            points[members] = _make_room(_shape(distances, *own), boxes[members], *own)
        middle, sizes[component] = frame(points[members], boxes[members])
        points[members] -= middle
    return points + _in_rows(sizes + 1.2 + 1.2j, np.bincount(component_of))[component_of]


def spread(points: Complexes, boxes: Complexes, least: float = 0) -> Complexes:
    """Scale the points, by `least` or more, until no two of their boxes overlap."""
    first, second = np.triu_indices(len(points), 1)
    apart = abs(as_xy(points[first] - points[second])) / as_xy(boxes[first] + boxes[second]) * 2
    return points * max(least, 1 / apart.max(axis=1).min(initial=np.inf))


def _in_rows(sizes: Complexes, orders: Ints) -> Complexes:
    """Centres for boxes that are set in rows of like height, tallest first, to be nearly square."""
    width = max(sizes.real.max(), 1.15 * np.sqrt(sizes.real @ sizes.imag))
    left, centres, top = np.lexsort((-orders, -sizes.imag.round())), np.zeros_like(sizes), 0.0
    while len(left):
        fits = (sizes[left].real.cumsum() <= width) & (4 * sizes[left].imag > sizes[left[0]].imag)
        row, left = left[fits], left[~fits]
        widths, height = sizes[row].real, sizes[row].imag.max()
        centres[row] = widths.cumsum() - (widths + widths.sum()) / 2 + 1j * (top - height / 2)
        top -= height
    return centres


def _shape(distances: Floats, edges: Ints, weights: Floats) -> Complexes:
    """Points with a mean square radius of 1, longest from left to right.

    Edges pull by their weights, every pair repels, and a weak pull to the centre folds long chains.
    """
    order, (first, second) = len(distances), edges.T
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

    # Vertices with the same neighbours would start, and stay, at the same point but for the noise.
    noise = np.random.default_rng(0).normal(0, 0.01, (order, 2)) @ [1, 1j]
    points = _relax(energy, classical_scaling(distances) + noise)
    points -= points.mean()
    return points * np.exp(-0.5j * np.angle(np.sum(points**2))) / points.std()


def _make_room(shape: Complexes, boxes: Complexes, edges: Ints, weights: Floats) -> Complexes:
    """Enlarge a shape and bend it, to keep its boxes apart and its edges off other vertices."""
    order, clearance = len(shape), 0.75 * boxes.imag.max()
    # The more edges a vertex has, the more space must be left for them.
    spaciousness = 4 + 0.7 * min(len(edges) / order, 4)
    area = spaciousness * (boxes.real + boxes.imag) @ boxes.imag / 2
    start, anchor = shape * np.sqrt(area / (2 * np.pi)), 0.003 / clearance**2

    def energy(points: Complexes) -> tuple[float, Complexes]:
        value, gradient = _crowding(points, boxes)
        if order * len(edges) <= _MOST_EDGE_CHECKS:
            hiding, slope = _hiding(points, edges, weights, clearance)
            value, gradient = value + 2 * hiding, gradient + 2 * slope
        shifts = points - start
        return value + anchor * np.vdot(shifts, shifts).real, gradient + 2 * anchor * shifts

    return spread(_relax(energy, start), boxes, least=1)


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


def _relax(energy: Callable[[Complexes], tuple[float, Complexes]], start: Complexes) -> Complexes:
    """The points that minimise an `energy`, which gives its value and its gradient."""

    def on_reals(coordinates: Floats) -> tuple[float, Floats]:
        value, gradient = energy(coordinates.view(complex))
        return value, gradient.view(float)

    options = {"maxfun": _STEPS, "ftol": _SETTLED}
    found = minimize(on_reals, start.view(float), jac=True, method="L-BFGS-B", options=options)
    return found.x.view(complex)
