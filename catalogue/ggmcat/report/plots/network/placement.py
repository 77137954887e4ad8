"""Where a graph's vertices and names go, so that none overlaps another."""

from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import labels
from ggmcat.report.plots.network.plane import Complexes, as_xy, frame, overlap
from ggmcat.report.plots.network.shapes import shape_of
from ggmcat.report.plots.network.springs import by_springs, spread
from ggmcat.runtime.arrays import Bools, Floats, Ints

_MOST_FOR_A_SHAPE = 30
_MOST_WITH_NAMES_INSIDE = 60  # with more vertices, discs that hold names would crowd the edges
_WEAKEST = 0.02  # the least pull of an edge, as a share of the strongest's
_CELLS = 700  # along the longer side of the grid on which ink is measured
_DIRECTIONS = np.exp(2j * np.pi * (0.25 + np.arange(16) / 16))  # the first is straight up

# Lengths are in units of the font's size.
_WIDEST_NAME_INSIDE = 3.5
_DOT_RADIUS = 0.62  # of a vertex whose name is beside it
_NAME_BOX = 0.6 + 1.3j  # the padding of a name's width, and its height
_LEAST_EXTENT = 16  # of a drawing that has edges


class Placement(NamedTuple):
    names: list[str]
    font: float
    """The size of the names in points, which is the unit of the lengths."""
    points: Complexes
    radius: float
    """Of the disc at each vertex."""
    name_centres: Complexes
    """These are the points themselves if the names are short enough to go inside the discs."""
    is_crossed: Bools
    """Which names lie over so many edges that they need a backing to be read."""
    inches: complex
    """The width + i height of the whole drawing, which is centred on 0."""


def lay_out(graph: Graph, weights: ArrayLike | None = None) -> Placement:
    """Arrange a graph by springs. `weights` are the strengths of its edges, of either sign.

    Without them, a small graph takes the shape that the explorer gives it.
    """
    names, edges = labels(graph.names), np.array(graph.edges, int).reshape(-1, 2)
    strengths = np.ones(len(edges)) if weights is None else np.abs(weights)
    strengths = np.maximum(strengths / (strengths.max(initial=0) or 1), _WEAKEST)
    sizes = _widths(names) + _NAME_BOX
    is_inside = graph.order <= _MOST_WITH_NAMES_INSIDE and sizes.real.max() <= _WIDEST_NAME_INSIDE
    radius = max(1.0, sizes.real.max() / 2 + 0.15) if is_inside else _DOT_RADIUS
    # Each vertex has a box to itself, for its disc and for its name above it.
    boxes = discs = np.full(graph.order, (2 * radius + 0.1) * (1 + 1j))
    if not is_inside:
        boxes = np.maximum(discs.real, sizes.real) + 1j * (discs.imag + sizes.imag)

    if weights is None and graph.order <= _MOST_FOR_A_SHAPE:
        points = spread(shape_of(graph.rows).conj(), boxes + 1 + 1j)
    else:
        points = by_springs(edges, strengths, boxes)
    if len(edges):
        points = points * max(1, _LEAST_EXTENT / np.ptp(as_xy(points), axis=0).max())
    centres, ink = points, np.zeros(graph.order)
    if not is_inside:
        centres, ink = _place_names(points, sizes, points[edges], strengths)
    middle, size = frame(np.append(points, centres), np.append(discs, sizes))
    font = float(np.interp(graph.order, [12, 30, 100, 450], [10, 9, 7, 5.5]))
    is_crossed, inches = ink > 0.4 * sizes.real, (size + 1 + 1j) * font / 72
    return Placement(names, font, points - middle, radius, centres - middle, is_crossed, inches)


def _widths(names: list[str]) -> np.ndarray:
    font, measure = FontProperties(size=100), text_to_path.get_text_width_height_descent
    # The font may lack East Asian letters, each of which is as wide as two of its digits.
    plain = ("".join("00" if east_asian_width(c) in "WF" else c for c in name) for name in names)
    return np.array([measure(name, font, ismath=False)[0] for name in plain]) / 100


def _place_names(
    points: Complexes, sizes: Complexes, ends: Complexes, weights: Floats
) -> tuple[Complexes, Floats]:
    """The centre of each name, where it covers the least of the edges, and how much it covers.

    The layout has left room above each vertex. The names start there and move only to free
    places, so none ever overlaps another name or a vertex.
    """
    # Each box goes as near to its vertex as it can in each direction.
    square = _DIRECTIONS / abs(as_xy(_DIRECTIONS)).max(axis=1)
    offsets = (np.outer(sizes.real, square.real) + 1j * np.outer(sizes.imag, square.imag)) / 2
    places = points[:, None] + offsets + _DOT_RADIUS * _DIRECTIONS
    ink = _ink_under(places, sizes[:, None], ends, weights).round(6)
    is_oblique = np.arange(len(_DIRECTIONS)) % 4 > 0  # straight above or beside reads best
    sides, dot = np.zeros(len(points), int), 2 * _DOT_RADIUS * (1 + 1j)
    for vertex, size in 2 * list(enumerate(sizes)):  # the second round fills places that came free
        near = np.flatnonzero(overlap(points - points[vertex], 2 * (size + sizes + 2 * dot)))
        near = near[near != vertex]
        to_dots = places[vertex, :, None] - points[near]
        to_names = places[vertex, :, None] - places[near, sides[near]]
        is_taken = overlap(to_dots, size + dot) | overlap(to_names, size + sizes[near])
        # A name that is close to another vertex could be taken for that one's.
        rivals = overlap(to_dots, size + dot + 1.2 + 1.2j).sum(axis=1)
        costs = ink[vertex] + 0.05 * is_oblique + 0.6 * rivals
        sides[vertex] = np.where(is_taken.any(axis=1), np.inf, costs).argmin()
    chosen = np.arange(len(points)), sides
    return places[chosen], ink[chosen]


def _ink_under(centres: Complexes, sizes: Complexes, ends: Complexes, weights: Floats) -> Floats:
    """The weighted length of the edges within each box."""
    middle, size = frame(centres, sizes)

    def cells(points: np.ndarray) -> tuple[Ints, Ints]:
        scaled = (points - middle + size / 2) * (_CELLS - 1) / max(size.real, size.imag)
        return scaled.real.astype(int), scaled.imag.astype(int)

    # Each edge is a row of dots, at most two million in all.
    dots = np.linspace(ends[:, 0], ends[:, 1], min(100, 2 + 2_000_000 // (len(ends) + 1)))
    ink = np.zeros((_CELLS, _CELLS))
    np.add.at(ink, cells(dots.T), (weights * abs(dots[1] - dots[0]))[:, None])
    totals = ink.cumsum(axis=0).cumsum(axis=1)  # of all that is below and to the left
    (left, bottom), (right, top) = cells(centres - sizes / 2), cells(centres + sizes / 2)
    return totals[right, top] - totals[right, bottom] - totals[left, top] + totals[left, bottom]
