"""Which variable each vertex of a user's graph stands for."""

from collections.abc import Sequence

from ggmcat.graphs.graph import Graph
from ggmcat.io.tables.columns import position_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, listed, option, quoted


def match_vertices(graph: Graph, names: Sequence[str] | None, notes: list[str]) -> list[int]:
    """Each vertex's place among the variables, whose `names` are None if a matrix has none.

    Vertices are matched by name where they can be. Otherwise a note says how they were matched.
    """
    labels = list(map(str, graph.names))
    if names is None:
        places = _numbered(labels)
        if places is None:
            notes.append(f"The matrix has no names; its rows are {listed(labels)}.")
        return places or list(range(graph.order))
    if graph.labels is None and set(labels) != set(names):
        if graph.order != len(names):
            raise GgmcatError(
                f"The graph has {counted(graph.order, 'vertex', 'vertices')} but there are "
                f"{len(names)} variables; give its edges by name, as in "
                f"{quoted('-'.join(names[:2]))}, or use {option('columns')}."
            )
        notes.append(
            f"The graph's vertices have no names, so they are the variables in order: "
            f"{listed(names)}."
        )
        return list(range(graph.order))
    padded = {name.strip(): name for name in names}  # a file's cells are read without such spaces
    labels = [label if label in names else padded.get(label, label) for label in labels]
    is_numbering = len(labels) == len(names) and set(labels).isdisjoint(names)
    if is_numbering and (places := _numbered(labels)):
        first, last = (labels[places.index(end)] for end in (0, len(names) - 1))
        notes.append(f"The graph's vertices {first} to {last} are the variables in order.")
        return places

    # An edge list with a misspelt name is cut at every dash. Look first for a vertex that is not
    # a piece of a name such as `IL-6`, so that the error blames the misspelt one.
    pieces = {piece.strip() for name in names for piece in name.replace(",", "-").split("-")}
    found = {label: position_of(label, names) for label in sorted(labels, key=pieces.__contains__)}
    return [found[label] for label in labels]


def _numbered(labels: list[str]) -> list[int] | None:
    """Each label's rank, if the labels count from 0 or 1, or are igraph's n0, n1, …."""
    for prefix, first in ("", 0), ("", 1), ("n", 0):
        ranks = {f"{prefix}{first + rank}": rank for rank in range(len(labels))}
        if ranks.keys() == set(labels):
            return [ranks[label] for label in labels]
    return None
