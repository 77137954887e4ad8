"""A graph that the user gives, matched to the variables of a table."""

from collections.abc import Sequence

from ggmcat.graphs.convert import graphs_of
from ggmcat.graphs.graph import Graph
from ggmcat.io.graph_files.matching import match_vertices
from ggmcat.io.graph_files.source import GraphSource, read_source
from ggmcat.runtime.wording import named


def graph_on(names: Sequence[str], source: GraphSource, notes: list[str]) -> Graph:
    """The graph, or the one in a file, with the variables as its vertices in their order.

    Vertices are matched by name if they have names, and otherwise by their order.
    """
    reading = read_source(source, names=names)
    (graph,) = graphs_of(reading)
    if reading.has_caveat:
        notes.append(f"The graph was read as {reading.form}.")
    places = match_vertices(graph, names, notes)
    if absent := sorted(set(range(len(names))).difference(places)):
        left_out = named([names[place] for place in absent])
        notes.append(f"Not in the graph, so taken to have no edges: {left_out}.")
    return Graph.from_edges(len(names), ((places[i], places[j]) for i, j in graph.edges), names)
