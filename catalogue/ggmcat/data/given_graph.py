"""A graph that the user gives, matched to the variables of a table."""

from collections.abc import Sequence

from ggmcat.graphs.convert import graphs_of
from ggmcat.graphs.graph import Graph
from ggmcat.io.graph_files.source import GraphSource, read_source
from ggmcat.io.tables.sheets import positions_of
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import counted, named, option, quoted


def graph_on(names: Sequence[str], source: GraphSource, notes: list[str]) -> Graph:
    """The graph, or the one in a file, with the variables as its vertices in their order.

    Vertices are matched by name if they have names, and otherwise by their order.
    """
    reading = read_source(source, names=names)
    (graph,) = graphs_of(reading)
    if reading.has_caveat:
        notes.append(f"The graph was read as {reading.form}.")
    if graph.labels is None:
        places = _in_order(graph.order, names)
    else:
        places = _by_label(list(map(str, graph.labels)), names, notes)
    if absent := sorted(set(range(len(names))).difference(places)):
        left_out = named([names[place] for place in absent])
        notes.append(f"Not in the graph, so taken to have no edges: {left_out}.")
    return Graph.from_edges(len(names), ((places[i], places[j]) for i, j in graph.edges), names)


def _in_order(order: int, names: Sequence[str]) -> list[int]:
    numbers = list(map(str, range(order)))
    if set(numbers) == set(names):  # columns named 0, 1, …, in any order
        return positions_of(numbers, names)
    if order != len(names):
        raise GgmcatError(
            f"The graph has {counted(order, 'vertex', 'vertices')} but there are {len(names)} "
            f"variables; give its edges by name, as in {quoted('-'.join(names[:2]))}, or use "
            f"{option('columns')}."
        )
    return list(range(order))


def _by_label(labels: list[str], names: Sequence[str], notes: list[str]) -> list[int]:
    """Each vertex's variable. Labels that are no names may number all of the variables."""
    padded = {name.strip(): name for name in names}  # a file's cells are read without such spaces
    labels = [label if label in names else padded.get(label, label) for label in labels]
    for first in (0, 1):
        numbers = [str(first + place) for place in range(len(names))]
        if set(labels) == set(numbers) and set(labels).isdisjoint(names):
            notes.append(
                f"The graph's vertices {first} to {numbers[-1]} are the variables in order."
            )
            return [int(label) - first for label in labels]
    # An edge list with a mistake is cut at every dash. The pieces of `IL-6` are not to blame.
    pieces = {piece.strip() for name in names for piece in name.replace(",", "-").split("-")}
    positions_of([label for label in labels if label not in pieces], names)
    return positions_of(labels, names)
