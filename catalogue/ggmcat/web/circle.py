"""Where a drawing puts the vertices: on a circle, so that no edge passes behind one."""

from math import cos, sin, tau

from ggmcat.graphs.graph import Graph, members

RADIUS = 100


def on_circle(graph: Graph) -> list[tuple[int, int]]:
    """The place of each vertex. Neighbours come side by side where they can, as in a cycle."""
    if graph.order == 1:
        return [(0, 0)]
    points = [(0, 0)] * graph.order
    for place, vertex in enumerate(_walk(graph.rows)):
        angle = tau * (place + 0.5) / graph.order  # the bottom side is level
        points[vertex] = round(-RADIUS * sin(angle)), round(RADIUS * cos(angle))
    return points


def _walk(rows: tuple[int, ...]) -> list[int]:
    """Depth first, always to the neighbour that has the fewest unvisited neighbours itself."""
    walk: list[int] = []
    left = (1 << len(rows)) - 1
    while left:
        choices = next((rows[v] & left for v in reversed(walk) if rows[v] & left), left)
        walk.append(min(members(choices), key=lambda v: (rows[v] & left).bit_count()))
        left ^= 1 << walk[-1]
    return walk
