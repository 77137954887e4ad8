"""Which side of its vertex each name goes on."""

import numpy as np

from ggmcat.report.plots.network.plane import Complexes, overlap
from ggmcat.runtime.arrays import Floats, Ints

_DIRECTIONS = np.exp(2j * np.pi * (0.25 + np.arange(16) / 16))  # the first is straight up
_CELLS = 700  # along the longer side of the grid on which ink is measured
_PASSES = 3


def place_labels(
    points: Complexes, radius: float, sizes: Complexes, edges: Ints, weights: Floats
) -> tuple[Complexes, Floats]:
    """The centre of each name, where it covers the least of the edges, and how much it covers.

    The layout has left room above each vertex. The names start there and move only to free
    places, so none ever overlaps another name or a vertex.
    """
    # Each box goes as near to its vertex as it can in each direction.
    square = _DIRECTIONS / np.maximum(abs(_DIRECTIONS.real), abs(_DIRECTIONS.imag))
    offsets = (np.outer(sizes.real, square.real) + 1j * np.outer(sizes.imag, square.imag)) / 2
    places = points[:, None] + offsets + radius * _DIRECTIONS
    ink = _ink_under(places, sizes[:, None], points[edges], weights)
    is_oblique = np.arange(len(_DIRECTIONS)) % 4 > 0
    costs = ink + 0.05 * is_oblique  # straight above or beside reads best

    sides, dot = np.zeros(len(points), int), 2 * radius * (1 + 1j)
    nearby = []
    for vertex, size in enumerate(sizes):
        near = overlap(points - points[vertex], 2 * (size + sizes + 2 * dot))
        near[vertex] = False
        nearby.append(np.flatnonzero(near))
        to_dots = places[vertex, :, None] - points[near]
        # A name that is close to another vertex could be taken for that one's.
        costs[vertex] += 0.6 * overlap(to_dots, size + dot + 1.2 + 1.2j).sum(axis=1)
        costs[vertex, 1:][overlap(to_dots[1:], size + dot).any(axis=1)] = np.inf
    for _ in range(_PASSES):
        for vertex, others in enumerate(nearby):
            to_names = places[vertex, :, None] - places[others, sides[others]]
            is_taken = overlap(to_names, sizes[vertex] + sizes[others]).any(axis=1)
            sides[vertex] = np.where(is_taken, np.inf, costs[vertex]).argmin()
    chosen = np.arange(len(points)), sides
    return places[chosen], ink[chosen]


def _ink_under(centres: Complexes, sizes: Complexes, ends: Complexes, weights: Floats) -> Floats:
    """The weighted length of the edges within each box."""
    low, high = centres - sizes / 2, centres + sizes / 2
    origin = complex(low.real.min(), low.imag.min())
    cell = max((high - origin).real.max(), (high - origin).imag.max()) / (_CELLS - 1)
    lengths = abs(ends[:, 1] - ends[:, 0])
    # Each edge is a row of dots, at most two million in all.
    counts = 1 + (lengths / max(cell / 2, lengths.sum() / 2e6)).astype(int)
    edge = np.repeat(np.arange(len(ends)), counts)
    shares = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge] + 0.5) / counts[edge]
    dots = ends[edge, 0] + shares * (ends[edge, 1] - ends[edge, 0])

    def cells(points: Complexes) -> tuple[Ints, Ints]:
        scaled = (points - origin) / cell
        return scaled.real.round().astype(int), scaled.imag.round().astype(int)

    ink = np.zeros((_CELLS, _CELLS))
    np.add.at(ink, cells(dots), (weights * lengths / counts)[edge])
    below_left = ink.cumsum(axis=0).cumsum(axis=1)
    (left, bottom), (right, top) = cells(low), cells(high)
    to_right = below_left[right, top] - below_left[right, bottom]
    return (to_right - below_left[left, top] + below_left[left, bottom]).round(6)
