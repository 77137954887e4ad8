"""The file formats of other programs for graphs: those that are read, and those that are not."""

import io
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ggmcat.graphs.codes import checked_order, code_of_edges
from ggmcat.graphs.forms.interpretation import Reading, loop_error, zero_weights
from ggmcat.io.tables.numbers import spelled, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

Nodes = Mapping[Any, Mapping[str, Any]]
"""The attributes of each vertex, under its id."""
Edges = Iterable[tuple[Any, Any, Any]]
"""The ids of each edge's ends, and its weight or None."""

_COMMENTS = r"\A(?:\s*(?:[#%].*|//.*|/\*[\s\S]*?\*/))*+\s*"
_SIGNATURE_CHARACTERS = 20_000
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
_CYTOSCAPE_EDGE = re.compile(r".+ \(.*\) .+")  # the name that it gives each: a (interacts with) b


def read_other_format(text: str, suffix: str, tolerance: float) -> Reading | None:
    """The graph, if the start of a text shows one of these formats or its suffix names one."""
    head = text[:_SIGNATURE_CHARACTERS]
    shown = [name for name, (mark, _, _) in _FORMATS.items() if re.search(mark, head)]
    named = [name for name, (_, suffixes, _) in _FORMATS.items() if suffix in suffixes.split()]
    for name in shown + named:
        if (read := _FORMATS[name][2]) is None:
            raise GgmcatError(
                f"It is in the format {name}, which ggmcat does not read. Save the graph as "
                "GraphML, GML or an edge list."
            )
        with _malformed(name):
            reading = read(text, tolerance) if read is _matrix_market else read(text)
        return reading._replace(kind=f"{reading.kind} in {name}" if reading.kind else name)
    return None


@contextmanager
def _malformed(name: str) -> Iterator[None]:
    """The libraries' readers raise errors of every type on a damaged file."""
    try:
        yield
    except GgmcatError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise GgmcatError(f"It is not usable {name}: {cause[:200]}.") from None


def _gml(text: str) -> Reading:
    import networkx as nx

    # networkx takes only ASCII, and a repeated edge only in what is declared a multigraph.
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"\bgraph\s*\[(?![^\[]*\bmultigraph\b)", "graph [ multigraph 1", text, count=1)
    return _of_network(nx.parse_gml(text, label=None))


def _graphml(text: str) -> Reading:
    import networkx as nx

    ids, network = _declared_ids(text), nx.parse_graphml(text.lstrip())
    # Cytoscape calls every network directed, and has no way to save one as undirected.
    edge_names = [str(name) for _, _, name in network.edges(data="name")]
    if network.is_directed() and edge_names and all(map(_CYTOSCAPE_EDGE.fullmatch, edge_names)):
        reading = _of_network(network.to_undirected(), ids)
        return reading._replace(caveats=(*reading.caveats, "Cytoscape's directions ignored"))
    return _of_network(network, ids)


def _gexf(text: str) -> Reading:
    import networkx as nx

    return _of_network(nx.read_gexf(io.StringIO(text.lstrip())), _declared_ids(text))


def _declared_ids(xml: str) -> set[str | None]:
    """networkx would add a vertex for any other end of an edge, and keep one graph of several."""
    from xml.etree import ElementTree

    root = ElementTree.fromstring(xml.lstrip())
    if len(root.findall(".//{*}graph")) > 1:
        raise GgmcatError("It holds several graphs, or nested ones; save one alone.")
    return {node.get("id") for node in root.iterfind(".//{*}node")}


def _adjacency_list(text: str) -> Reading:
    import networkx as nx

    lines = [line for line in text.split("\n") if line.strip()]
    parse = nx.parse_multiline_adjlist if "{" in text else nx.parse_adjlist
    return _of_network(parse(iter(lines)))


def _matrix_market(text: str, tolerance: float) -> Reading:
    from scipy.io import mminfo, mmread

    from ggmcat.graphs.forms.objects import read_object

    # SciPy's reader crashes the process on a zero byte, or on a last line without its newline.
    if "\0" in text:
        raise ValueError("it holds a zero byte")
    raw = text.strip().encode() + b"\n"
    checked_order(max(mminfo(io.BytesIO(raw))[:2]))
    return read_object(mmread(io.BytesIO(raw), spmatrix=False), tolerance)


def _pajek(text: str) -> Reading:
    """networkx misreads a file that only counts its vertices, as igraph's do."""
    nodes: dict[int, dict[str, str]] = {}
    arcs, section = list[tuple[int, int, Any]](), ""
    for line in re.findall(r"(?m)^ *[^%#\s].*", text):
        words = [quoted_word or word for quoted_word, word in _PAJEK_WORD.findall(line)]
        if words[0].lower() == "*vertices":
            nodes = {k: {"name": str(k)} for k in range(1, checked_order(int(words[1])) + 1)}
        if words[0].startswith("*"):
            section = words[0].lower()
        elif section == "*vertices":
            nodes[int(words[0])]["name"] = words[min(1, len(words) - 1)]
        elif section in ("*edges", "*arcs"):
            a, b, weight = int(words[0]), int(words[1]), [*words, None][2]
            arcs += [(a, b, weight), (b, a, weight)] if section == "*edges" else [(a, b, weight)]
        else:
            raise GgmcatError(f"Save it with Pajek's *Edges and *Arcs, not {quoted(section)}.")
    return _of_edges(nodes, arcs, is_directed=True)


def read_json_object(data: dict[Any, Any]) -> Reading:
    """What `fit` writes, networkx's node-link or adjacency data, or Cytoscape's elements."""
    with _malformed("JSON for a graph"):
        if "variables" in data and "edges" in data:
            if any("probability" in edge for edge in data["edges"]):
                raise GgmcatError("It is a posterior over graphs, and no one graph.")
            nodes = data["variables"]
            links = [(e["a"], e["b"], e.get("partial_correlation")) for e in data["edges"]]
        elif "nodes" in data and "adjacency" in data:
            nodes, rows = data["nodes"], zip(data["nodes"], data["adjacency"], strict=True)
            links = [(v["id"], u["id"], u.get("weight")) for v, row in rows for u in row]
        elif "nodes" in data and ("edges" in data or "links" in data):
            nodes, links = data["nodes"], data["edges" if "edges" in data else "links"]
        elif "elements" in data:
            nodes, links = ([e["data"] for e in data["elements"][k]] for k in ("nodes", "edges"))
        else:
            raise GgmcatError("It is JSON with neither `nodes` nor `edges`; save it as GraphML.")
        # A node may be a bare id or have none, and an edge may be a bare pair.
        nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
        edges = [
            (link["source"], link["target"], link.get("weight"))
            if isinstance(link, dict)
            else (*link, None)[:3]
            for link in links
        ]
        return _of_edges(
            {str(node.get("id", place)): node for place, node in enumerate(nodes)},
            [(str(a), str(b), weight) for a, b, weight in edges],
            data.get("directed") is True,
        )._replace(kind="JSON")


def _of_network(network: Any, declared: Container[Any] | None = None) -> Reading:
    nodes = {v: data for v, data in network.nodes.items() if declared is None or v in declared}
    weight = "weight" if any("weight" in data for *_, data in network.edges.data()) else "value"
    return _of_edges(nodes, network.edges(data=weight), network.is_directed())


def _of_edges(nodes: Nodes, edges: Edges, is_directed: bool = False) -> Reading:
    """In a directed graph, each edge must have one in the other direction."""
    labels = _labels(nodes)
    pairs, zeros = dict[tuple[Any, Any], None](), set()
    for a, b, weight in edges:
        for end in (end for end in (a, b) if end not in nodes):
            raise GgmcatError(
                f"An edge ends at {quoted(str(end))}, which is not a vertex. Add that vertex to "
                "the file, or remove the edge."
            )
        if weight is not None and to_number(str(weight)) == 0:
            zeros.add(frozenset((a, b)))
        elif a == b:
            raise loop_error(labels[a])
        else:
            pairs[a, b] = None
    for a, b in (pair for pair in pairs if is_directed and pair[::-1] not in pairs):
        raise GgmcatError(
            f"The graph is directed: {quoted(labels[a])} points to {quoted(labels[b])}, but not "
            "back. Save it as undirected, or in GraphML or GEXF replace the word directed with "
            "undirected."
        )
    # A graph that had no names is saved with the numbers 0, 1, …, in any order.
    is_numbered = set(labels.values()) == set(map(str, range(len(labels))))
    place = {v: int(labels[v]) if is_numbered else k for k, v in enumerate(labels)}
    code = code_of_edges(len(labels), ((place[a], place[b]) for a, b in pairs))
    names = None if is_numbered else tuple(labels.values())
    return Reading(len(labels), [code], "", names, caveats=zero_weights(len(zeros)))


def _labels(nodes: Nodes) -> dict[Any, str]:
    """The first attribute that tells all vertices apart. igraph keeps a file's ids in `id`."""
    for key in "name", "label", "id":
        labels = {vertex: spelled(data.get(key)) for vertex, data in nodes.items()}
        if len(set(labels.values()) - {""}) == len(nodes):
            return labels
    if len(set(map(str, nodes))) < len(nodes):
        raise GgmcatError("Two vertices have the same name; give each its own.")
    return {vertex: str(vertex) for vertex in nodes}


# Each format's signature, its suffixes, and its reader. Those without one are here because they
# could pass for an edge list, or are common.
_FORMATS: dict[str, tuple[str, str, Callable[..., Reading] | None]] = {
    "GraphML": (r"\A\s*<[\s\S]*?(?<=<)graphml\b", ".graphml", _graphml),
    "GEXF": (r"\A\s*<[\s\S]*?(?<=<)gexf\b", ".gexf", _gexf),
    "XML": (r"\A\s*<[?!a-zA-Z]", ".xml .xgmml", None),
    "GML": (r"(?m)^[ \t]*graph\s*\[\s*\w++(?!\s*=)", ".gml", _gml),
    "Matrix Market": (r"(?i)\A\s*%%MatrixMarket", ".mtx", _matrix_market),
    "Pajek": (rf"(?i){_COMMENTS}\*(vertices|network)\b", ".paj", _pajek),
    "networkx's adjacency list": (r"\A#.*\n# GMT ", ".adjlist", _adjacency_list),
    "DOT": (rf"(?i){_COMMENTS}(strict\s+)?(di)?graph\b[^\n{{]*\s*\{{(?!\}}|')", ".dot .gv", None),
    "DIMACS": (r"\A\s*(c\b.*\n\s*)*p \w+ \d+ \d+|\Ae \d+ \d+\ne ", ".dimacs .col .clq", None),
    "LGL": (r"\A(# \S+\n(\w+( [-\d.e]+)?\n)++){2}", ".lgl", None),
    "LEDA": (rf"{_COMMENTS}LEDA\.GRAPH", ".gw .lgr", None),
    "UCINET DL": (r"(?i)\A\s*dl\b[\s,]*n\w*\s*=", ".dl", None),
    "GDF": (r"(?i)\A\s*nodedef>", ".gdf", None),
    "TGF": (r"\A(\w+( .*)?\n)++#\n\w", ".tgf", None),
    "SIF": (r"\A(\S+\s(pp|interacts with)\s\S+\n){2}", ".sif", None),
}
