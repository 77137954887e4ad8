"""A graph, or a file of one: what every command and function that takes a graph accepts."""

import os
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, TypeAlias, Unpack

from ggmcat.graphs.convert import GraphLike, graphs_of, read_graph, read_graphs
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.forms.objects import TOLERANCE
from ggmcat.graphs.forms.parse import FILE_NAME, parse_graph
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import in_file
from ggmcat.io.tables.file_options import FileOptions
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import warn

GraphSource: TypeAlias = "GraphLike | os.PathLike[str]"


def load_graph(
    source: GraphSource, tolerance: float = TOLERANCE, **options: Unpack[FileOptions]
) -> Graph:
    """The `Graph` in a file, or that any other form of a graph stands for.

    Parameters
    ----------
    source : The path of an edge list, a matrix, graph6, GML, GraphML, GEXF, Pajek, Matrix Market
        or JSON; or anything that `Graph` takes.
    tolerance : In a precision matrix, smaller partial correlations are not edges.
    options : How to read an edge list or a matrix, such as `sep` or `sheet`, as in `fit`.
    """
    if isinstance(source, Graph):
        return source
    reading = read_source(source, tolerance, **options)
    if reading.has_caveat and isinstance(source, str | os.PathLike):
        warn(f"The graph was read as {reading.form}.")
    return graphs_of(reading)[0]


def read_source(
    source: Any, tolerance: float = TOLERANCE, names: Collection[str] = (), **options: Any
) -> Reading:
    """`load_graph`, with what the input was taken for. `names` are the variables, if known."""
    reading = read_unless_file(source, tolerance, names)
    return reading or _only(read_file(source, tolerance, names, **options), source)


def read_pasted(text: str) -> Reading:
    """The one graph in the contents of a file, such as a matrix or an edge on each line."""
    from ggmcat.io.graph_files.reader import GraphReader

    with in_file("Pasted text"):
        return _only(GraphReader(TOLERANCE, (), {}).of_text(text), "It")


def _only(readings: Iterator[Reading], source: object) -> Reading:
    found = list(islice(readings, 2))
    if (count := sum(len(reading.codes) for reading in found)) != 1:
        raise GgmcatError(f"{source} holds {'several' if count else 'no'} graphs; one is needed.")
    return found[0]


def read_sources(sources: Any, tolerance: float = TOLERANCE) -> list[Reading]:
    """The graphs of a list, or all those in one file."""
    if isinstance(sources, os.PathLike) or (isinstance(sources, str) and os.path.isfile(sources)):
        return list(read_file(sources, tolerance))
    return read_graphs(sources, tolerance, read_source)


def read_unless_file(source: Any, tolerance: float, names: Collection[str] = ()) -> Reading | None:
    """The graph that `source` stands for, or None if it is the path of a file.

    A name or graph6 means that graph in any folder. Other text is a path if there is such a file,
    so `my-graph` is a file before it is an edge.
    """
    if not isinstance(source, str):
        return None if isinstance(source, os.PathLike) else read_graph(source, tolerance)
    try:
        reading = parse_graph(source, names)
    except GgmcatError:
        if source == "-" or os.path.exists(source) or FILE_NAME.fullmatch(source):
            return None
        raise
    is_edge_list = reading.labels is not None
    return None if is_edge_list and os.path.isfile(source) else reading


def read_file(
    path: Any, tolerance: float = TOLERANCE, names: Collection[str] = (), **options: Any
) -> Iterator[Reading]:
    """The graphs in a file, or in standard input for `-`. A long list is read as it is needed."""
    from ggmcat.io.graph_files.reader import GraphReader  # which most lookups can do without

    with in_file(path):
        readings = GraphReader(tolerance, names, options).of_file(path)
        if (first := next(readings, None)) is None:
            raise GgmcatError("There is no graph in it.")
        yield first
        yield from readings
