"""Where a graph's vertices and names go, so that none overlaps another."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csgraph

from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import labels
from ggmcat.report.plots.network.labels import place_labels
from ggmcat.report.plots.network.plane import Complexes, as_xy, frame
from ggmcat.report.plots.network.shapes import shape_of
from ggmcat.report.plots.network.springs import make_room, spring_shape
from ggmcat.runtime.arrays import Bools, Floats, Ints

_MOST_FOR_A_SHAPE = 30
_MOST_WITH_NAMES_INSIDE = 60  # with more vertices, discs that hold names would crowd the edges
_WEAKEST = 0.02  # the least pull of an edge, as a share of the strongest's

# Lengths are in units of the font's size.
_WIDEST_NAME_INSIDE = 2.9
_DOT_RADIUS = 0.62  # of a vertex whose name is beside it
_LINE_HEIGHT = 1.3
_PADDING = 0.6  # added to a name's width
_LEAST_EXTENT = 16  # of a drawing that has edges


@dataclass(frozen=True)
class Placement:
    names: Sequence[str]
    points: Complexes
    radius: float
    """Of the disc at each vertex."""
    name_centres: Complexes
    """These are the points themselves if the names are short enough to go inside the discs."""
    is_crossed: Bools
    """Which names lie over so many edges that they need a backing to be read."""
    size: complex
    """The width + i height of the whole drawing, which is centred on 0."""


def lay_out(
    graph: Graph, weights: ArrayLike | None = None, positions: ArrayLike | None = None
) -> Placement:
    """Arrange a graph by springs, one component at a time.

    Parameters
    ----------
    graph : its names are the labels.
    weights : the strength of each of `graph.edges`; the sign is ignored. Without them, a small
        graph takes the shape that the explorer gives it.
    positions : an (x, y) for each vertex, on any scale, to use in place of the springs.
    """
    names, edges = (
        labels([str(name) for name in graph.names]),
        np.array(graph.edges, int).reshape(-1, 2),
    )
    strengths = np.abs(np.ones(len(edges)) if weights is None else np.asarray(weights, float))
    strengths = np.maximum(strengths / (strengths.max(initial=0) or 1), _WEAKEST)
    name_sizes = np.asarray(_widths(names) + _PADDING + 1j * _LINE_HEIGHT, complex)
    widest = name_sizes.real.max()
    is_inside = graph.order <= _MOST_WITH_NAMES_INSIDE and widest <= _WIDEST_NAME_INSIDE + _PADDING
    radius = max(1.0, widest / 2 + 0.15) if is_inside else _DOT_RADIUS
    # Each vertex has a box to itself, for its disc and for its name above it.
    boxes = discs = np.full(graph.order, (2 * radius + 0.1) * (1 + 1j))
    if not is_inside:
        boxes = np.maximum(boxes.real, name_sizes.real) + 1j * (boxes.imag + _LINE_HEIGHT)

    if positions is not None:
        points = _spread(np.asarray(positions, float) @ [1, 1j], boxes, gap=2)
    elif weights is None and graph.order <= _MOST_FOR_A_SHAPE:
        points = _spread(shape_of(graph.rows).conj(), boxes, gap=1.5)
    else:
        points = _by_components(edges, strengths, boxes)
    if len(edges):
        extent = frame(points, 0 * boxes)[1]
        points = points * max(1, _LEAST_EXTENT / max(extent.real, extent.imag))
    centres, ink = points, np.zeros(graph.order)
    if not is_inside:
        centres, ink = place_labels(points, radius, name_sizes, edges, strengths)
    middle, size = frame(np.append(points, centres), np.append(discs, name_sizes))
    is_crossed = ink > 0.4 * name_sizes.real
    return Placement(names, points - middle, radius, centres - middle, is_crossed, size + 1 + 1j)


def _widths(names: Sequence[str]) -> Floats:
    font, measure = FontProperties(size=100), text_to_path.get_text_width_height_descent
    # The font may lack East Asian letters, each of which is as wide as two of its digits.
    plain = ("".join("00" if east_asian_width(c) in "WF" else c for c in name) for name in names)
    return np.array([measure(name, font, ismath=False)[0] for name in plain]) / 100


def _by_components(edges: Ints, weights: Floats, boxes: Complexes) -> Complexes:
    order = len(boxes)
    adjacency = coo_array((weights, tuple(edges.T)), shape=(order, order))
    count, component_of = csgraph.connected_components(adjacency, directed=False)
    points, sizes = np.zeros(order, complex), np.zeros(count, complex)
    for component in range(count):
        members, within = component_of == component, component_of[edges[:, 0]] == component
        if within.any():
            own_edges = (members.cumsum() - 1)[edges[within]]
            points[members] = _component(own_edges, weights[within], boxes[members])
        middle, sizes[component] = frame(points[members], boxes[members])
        points[members] -= middle
    return points + _packed(sizes + 1.2 + 1.2j, np.bincount(component_of))[component_of]


def _component(edges: Ints, weights: Floats, boxes: Complexes) -> Complexes:
    order = len(boxes)
    # The more edges a vertex has, the more space must be left for them.
    spaciousness = 4 + 0.7 * min(len(edges) / order, 4)
    area = spaciousness * np.sum((boxes.real + boxes.imag) / 2 * boxes.imag)
    points = spring_shape(order, edges, weights) * np.sqrt(area / (2 * np.pi))
    return _spread(make_room(points, boxes, edges, weights), boxes, least=1)


def _spread(points: Complexes, boxes: Complexes, gap: float = 1, least: float = 0) -> Complexes:
    """Scale the points, by `least` or more, until all boxes are `gap` times clear of touching."""
    first, second = np.triu_indices(len(points), 1)
    apart = abs(as_xy(points[first] - points[second])) / as_xy(boxes[first] + boxes[second]) * 2
    return points * max(least, gap / apart.max(axis=1).min(initial=np.inf))


def _packed(sizes: Complexes, orders: Ints) -> Complexes:
    """Centres for boxes that are set in rows, tallest first, to make a nearly square block."""
    tallest_first = np.lexsort((-orders, -sizes.imag.round()))

    def in_rows(width: float) -> Complexes:
        rows: list[list[int]] = []
        used = np.inf
        for box in tallest_first:
            if used + sizes[box].real > width:
                rows.append([])
                used = 0
            rows[-1].append(box)
            used += sizes[box].real
        centres, top = np.zeros_like(sizes), 0.0
        for row in rows:
            widths, height = sizes[row].real, sizes[row].imag.max()
            centres[row] = widths.cumsum() - (widths + widths.sum()) / 2 + 1j * (top - height / 2)
            top -= height
        return centres

    def longer_side(centres: Complexes) -> float:
        size = frame(centres, sizes)[1]
        return max(size.real / 1.15, size.imag)

    widths = np.geomspace(sizes.real.max(), sizes.real.sum() + 1, 40)
    return min(map(in_rows, widths), key=longer_side)
