"""A graph from the text of a request, which is never taken for the path of a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from ggmcat.graphs.convert import graphs_of, read_graph
from ggmcat.graphs.forms.interpretation import Reading
from ggmcat.graphs.graph import Graph
from ggmcat.io.graph_files.source import read_pasted
from ggmcat.runtime.errors import GgmcatError

MOST_VERTICES = 50
_MOST_CHARACTERS = 60_000
# Several lines, a list or an object in brackets, or XML.
_AS_IN_A_FILE = re.compile(r".*[\r\n]|[\[({][^,]*,.*[\])}]$|<(\?xml|graphml|gexf)")


class Spelled(NamedTuple):
    graph: Graph
    reading: Reading
    is_graph6: bool


def query_of(graph: Graph) -> str:
    """The part of an address that stands for a graph, with the names of its vertices."""
    return urlencode({"g": graph.graph6, "name": graph.labels or ()}, doseq=True)


def read_spelling(text: str, names: Sequence[str] = ()) -> Spelled:
    """A name, graph6, an edge list or the contents of a graph file. `names` label the vertices."""
    advice = "`ggmcat lookup` takes larger graphs."
    if (length := len(text) + sum(map(len, names))) > _MOST_CHARACTERS:
        raise GgmcatError(
            f"That is {length:,} characters, and the explorer reads {_MOST_CHARACTERS:,}. {advice}"
        )
    if not text.strip():
        raise GgmcatError("Give a graph: a name such as C5, graph6, or edges such as a-b,b-c.")
    if "\0" in text:
        raise GgmcatError("The text holds a zero byte, which no spelling of a graph does.")
    reading = read_pasted(text) if _AS_IN_A_FILE.match(text.strip()) else read_graph(text)
    if reading.order > MOST_VERTICES:
        raise GgmcatError(
            f"That graph has {reading.order:,} vertices, and the explorer shows up to "
            f"{MOST_VERTICES}. {advice}"
        )
    graph = Graph(graphs_of(reading)[0], labels=names or None)
    return Spelled(graph, reading, is_graph6=text.strip() == graph.graph6)
