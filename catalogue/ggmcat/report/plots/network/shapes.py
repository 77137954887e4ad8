"""Where the vertices of a small graph without weights go, so that its structure shows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from ggmcat.graphs.graph import Graph, members
from ggmcat.report.plots.network.plane import Complexes, classical_scaling, frame
from ggmcat.runtime.arrays import Floats
from ggmcat.thresholds.peeling import bipartition

_MOST_EDGES = 100  # with more, every drawing is a tangle, and a circle at least hides nothing
_STEPS = 25  # of stress majorisation


@lru_cache(1024)
def shape_of(rows: tuple[int, ...], is_quick: bool = False) -> Complexes:
    """The clearest of a few drawings of the graph with these rows, within ±1 on both axes.

    If `is_quick`, only graphs with at most 1.5 edges a vertex get more than the first drawing.
    """
    graph = Graph.from_rows(rows)
    drawings = [_regular(rows)]
    # Two rows say more of a complete bipartite graph than any drawing with fewer crossings.
    if len(set(rows)) > 2 and graph.size <= (1.5 * graph.order if is_quick else _MOST_EDGES):
        degrees = {row.bit_count() for row in rows}
        is_round = len(degrees) == 1 or graph.order - 1 in degrees
        others = list(map(_fitted, _by_distances(graph)))
        drawings = drawings + others if is_round else others + drawings  # the first wins a tie
        return min(drawings, key=lambda points: _clutter(points, graph))
    return drawings[0]


def walk(rows: Sequence[int], left: int) -> list[int]:
    """The vertices in `left`, depth first, always to the neighbour with the fewest ways on."""
    visited: list[int] = []
    while left:
        choices = next((rows[v] & left for v in reversed(visited) if rows[v] & left), left)
        visited.append(min(members(choices), key=lambda v: (rows[v] & left).bit_count()))
        left ^= 1 << visited[-1]
    return visited


def _regular(rows: tuple[int, ...]) -> Complexes:
    """A circle, around its hub if it has one; or two rows for a complete bipartite graph."""
    points, everyone = np.zeros(len(rows), complex), (1 << len(rows)) - 1
    hubs = [v for v, row in enumerate(rows) if row | 1 << v == everyone]
    if len(hubs) == 1:
        rim = walk(rows, rows[hubs[0]])
        half = len(rim) // 2
        if len(rim) % 2 or not any(rows[rim[k]] >> rim[k + half] & 1 for k in range(half)):
            points[rim] = _ring(len(rim))  # no edge passes behind the hub
            return points
    if len(set(rows)) == 2 and len(rows) > 4 and (sides := bipartition(rows, everyone)):
        for side, height in zip(sides, (-0.7j, 0.7j), strict=True):
            points[members(side)] = np.linspace(-1, 1, side.bit_count()) + height
    else:
        points[walk(rows, everyone)] = _ring(len(rows))
    return points


def _ring(count: int) -> Complexes:
    return 1j * np.exp(2j * np.pi * (np.arange(count) + 0.5) / max(count, 1))


def _by_distances(graph: Graph) -> Iterator[Complexes]:
    """A drawing whose distances follow the graph's, and perhaps one inside a shortest cycle."""
    adjacency = graph.adjacency()
    steps: Floats = np.where(adjacency, 1.0, np.inf)
    np.fill_diagonal(steps, 0)
    for via in range(graph.order):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    is_connected = np.isfinite(steps).all()
    steps = np.minimum(steps, 0.5 + steps[np.isfinite(steps)].max())
    # The small ring parts vertices that classical scaling puts together.
    points = classical_scaling(steps) + 0.1 * _ring(graph.order)
    weights = np.divide(1, steps**2, out=np.zeros_like(steps), where=steps > 0)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1)
    for _ in range(_STEPS):
        directions = np.exp(1j * np.angle(points[:, None] - points))
        points = inverse @ (weights * steps * directions).sum(axis=1)
    spans = (points[:, None] - points)[adjacency]
    tilt = np.angle(np.sum(spans**4)) / 4  # without it, edges are level or upright if they can be
    yield points * np.exp(-1j * tilt)
    if is_connected and (degrees := adjacency.sum(axis=1)).min() > 2:
        # Tutte's drawing: each vertex off the cycle lies at the mean of its neighbours.
        import networkx as nx

        cycle = min(nx.cycle_basis(nx.Graph(graph.edges)), key=len)
        laplacian, fixed = np.diag(degrees) - adjacency, np.zeros(graph.order, complex)
        laplacian[cycle], fixed[cycle] = np.eye(graph.order)[cycle], _ring(len(cycle))
        points = np.linalg.solve(laplacian, fixed).astype(complex)
        yield points / (abs(points) + 1e-9) ** 0.35  # this widens the crowded middle


def _fitted(points: Complexes) -> Complexes:
    centre, size = frame(points, 0 * points)
    return 2 * (points - centre) / max(size.real, size.imag)


def _clutter(points: Complexes, graph: Graph) -> float:
    """The number of crossings. A vertex on an edge or on another vertex is worse than any."""
    first, second = np.array(graph.edges).T
    spans = points[second] - points[first] + 1e-12
    along = (points[:, None] - points[first]) / spans  # each edge runs from 0 to 1
    room = min(0.1, 8 / graph.order**2)
    hidden = (abs(along.real - 0.5) < 0.49) & (abs(along.imag * spans) < room)
    crowded = np.triu(abs(points[:, None] - points) < min(0.25, 4 / graph.order), 1)
    straddles = along.imag[first] * along.imag[second] < -1e-9
    return (straddles & straddles.T).sum() / 2 + _MOST_EDGES**2 * (hidden.sum() + crowded.sum())
