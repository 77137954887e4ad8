"""The file formats of other programs for graphs: those that are read, and those that are not."""

import ast
import io
import json
import re
from collections.abc import Iterable
from typing import Any

from ggmcat.graphs.codes import checked_order, code_of_edges
from ggmcat.graphs.forms.interpretation import Reading, loop_error, zero_weights
from ggmcat.io.files import malformed
from ggmcat.io.tables.numbers import Cell, spelled, to_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

_COMMENTS = r"\A(?:\s*(?:[#%].*|//.*|/\*[\s\S]*?\*/))*+\s*"
# Each format's signature and its suffixes. Some are not read, and are here because they could
# pass for an edge list, or are common.
_FORMATS = {
    "GraphML": (r"\A\s*<[\s\S]*?(?<=<)graphml\b", ".graphml"),
    "GEXF": (r"\A\s*<[\s\S]*?(?<=<)gexf\b", ".gexf"),
    "XML": (r"\A\s*<[?!a-zA-Z]", ".xml .xgmml"),
    "GML": (r"(?m)^[ \t]*graph\s*\[\s*\w++(?!\s*=)", ".gml"),
    "Matrix Market": (r"(?i)\A\s*%%MatrixMarket", ".mtx"),
    "Pajek": (rf"(?i){_COMMENTS}\*(vertices|network)\b", ".paj"),
    "networkx's adjacency list": (r"\A#.*\n# GMT ", ".adjlist"),
    "DOT": (rf"(?i){_COMMENTS}(strict\s+)?(di)?graph\b[^\n{{]*\s*\{{(?!\}}|')", ".dot .gv"),
    "DIMACS": (r"\A\s*(c\b.*\n\s*)*p \w+ \d+ \d+|\Ae \d+ \d+\ne ", ".dimacs .col .clq"),
    "LGL": (r"\A(# \S+\n(\w+( [-\d.e]+)?\n)++){2}", ".lgl"),
    "LEDA": (rf"{_COMMENTS}LEDA\.GRAPH", ".gw .lgr"),
    "UCINET DL": (r"(?i)\A\s*dl\b[\s,]*n\w*\s*=", ".dl"),
    "GDF": (r"(?i)\A\s*nodedef>", ".gdf"),
    "TGF": (r"\A(\w+( .*)?\n)++#\n\w", ".tgf"),
    "SIF": (r"\A(\S+\s(pp|interacts with)\s\S+\n){2}", ".sif"),
}
_SIGNATURE_CHARACTERS = 20_000
_GML_START = re.compile(r"\bgraph\s*\[(?![^\[]*\bmultigraph\b)")
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
_CYTOSCAPE_EDGE = re.compile(r".+ \(.*\) .+")  # the name that it gives each: a (interacts with) b


def read_other_format(text: str, suffix: str, tolerance: float) -> Reading | None:
    """The graph, if the start of a text shows one of these formats or its suffix names one."""
    head = text[:_SIGNATURE_CHARACTERS]
    shown = [name for name, (signature, _) in _FORMATS.items() if re.search(signature, head)]
    named = [name for name, (_, suffixes) in _FORMATS.items() if suffix in suffixes.split()]
    for name in shown + named:
        with malformed(name):
            if name == "Matrix Market":
                reading = _matrix_market(text, tolerance)
                return reading._replace(kind=f"{reading.kind} in {name}")
            return _pajek(text) if name == "Pajek" else _through_networkx(text.strip(), name)
    return None


def _through_networkx(text: str, kind: str) -> Reading:
    from xml.etree import ElementTree

    import networkx as nx

    if kind == "GML":
        # networkx takes only ASCII, and a repeated edge only in what is declared a multigraph.
        text = _GML_START.sub("graph [ multigraph 1", text, count=1)
        network = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
        declared = set(network)
    elif kind == "networkx's adjacency list":
        parse = nx.parse_multiline_adjlist if "{" in text else nx.parse_adjlist
        declared = set(network := parse(filter(str.strip, text.split("\n"))))
    elif kind in ("GraphML", "GEXF"):
        # networkx would keep one graph of several, and add a vertex for any end of an edge.
        if len((root := ElementTree.fromstring(text)).findall(".//{*}graph")) > 1:
            raise GgmcatError("It holds several graphs, or nested ones; save one alone.")
        declared = {node.get("id") for node in root.iterfind(".//{*}node")}
        network = nx.read_gexf(io.StringIO(text)) if kind == "GEXF" else nx.parse_graphml(text)
    else:
        raise GgmcatError(
            f"It is in the format {kind}, which ggmcat does not read. Save the graph as GraphML, "
            "GML or an edge list."
        )
    nodes = {vertex: data for vertex, data in network.nodes.items() if vertex in declared}
    weight = "weight" if any("weight" in data for *_, data in network.edges.data()) else "value"
    # Cytoscape calls every network directed, and has no way to save one as undirected.
    names = [str(name) for *_, name in network.edges.data("name")] if network.is_directed() else []
    is_from_cytoscape = bool(names) and all(map(_CYTOSCAPE_EDGE.fullmatch, names))
    is_directed = network.is_directed() and not is_from_cytoscape
    reading = _of_edges(nodes, network.edges.data(weight), is_directed, kind)
    caveats = ("Cytoscape's directions ignored",) * is_from_cytoscape
    return reading._replace(caveats=reading.caveats + caveats)


def _matrix_market(text: str, tolerance: float) -> Reading:
    from scipy.io import mminfo, mmread

    from ggmcat.graphs.forms.objects import read_object

    # SciPy's reader crashes the process on a zero byte, or on a last line without its newline.
    raw = text.replace("\0", "?").strip().encode() + b"\n"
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
    return _of_edges(nodes, arcs, is_directed=True, kind="Pajek")


def read_json(text: str, options: dict[str, Any]) -> Reading | list[list[Cell]]:
    """The graph in an object, or the rows in a list, which may also be as Python prints it.

    The keys of a list of records become its first row, and `options` then says so.
    """
    with malformed("JSON for a graph"):
        is_from_python = re.match(r"\s*(\[\s*\(|[\[{\s]+')", text)
        data = ast.literal_eval(text.strip()) if is_from_python else json.loads(text)
        if isinstance(data, dict):
            return _of_object(data)
        if data and isinstance(data[0], dict):
            options["header_row"] = 1
            data = [list(data[0]), *(list(map(record.get, data[0])) for record in data)]
        for row in data:
            if not isinstance(row, list | tuple) or {*map(type, row)} & {list, tuple, dict, set}:
                raise GgmcatError("Each item must be an edge, as [1, 2], or a row of a matrix.")
        return [["" if cell is None else cell for cell in row] for row in data]


def _of_object(data: dict[Any, Any]) -> Reading:
    """What `fit` writes, networkx's node-link or adjacency data, or Cytoscape's elements."""
    if "variables" in data:
        if any("probability" in edge for edge in data["edges"]):
            raise GgmcatError("It is a posterior over graphs, and no one graph.")
        nodes = data["variables"]
        links = [(e["a"], e["b"], e.get("partial_correlation")) for e in data["edges"]]
    elif "elements" in data:
        nodes, links = ([e["data"] for e in data["elements"][k]] for k in ("nodes", "edges"))
    elif "adjacency" in data:
        nodes, rows = data["nodes"], zip(data["nodes"], data["adjacency"], strict=True)
        links = [(v["id"], u["id"], u.get("weight")) for v, row in rows for u in row]
    else:
        nodes, links = data["nodes"], data["links" if "links" in data else "edges"]
    # A node may be a bare id or have none, and an edge may be a bare pair.
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    edges = (
        (e["source"], e["target"], e.get("weight")) if isinstance(e, dict) else (*e, None)[:3]
        for e in links
    )
    by_id = {str(node.get("id", place)): node for place, node in enumerate(nodes)}
    if len(by_id) < len(nodes):
        raise GgmcatError("Two vertices have the same name; give each its own.")
    edges = ((str(a), str(b), weight) for a, b, weight in edges)
    return _of_edges(by_id, edges, data.get("directed") is True, "JSON")


def _of_edges(nodes: dict[Any, Any], edges: Iterable[Any], is_directed: bool, kind: str) -> Reading:
    """`nodes` maps each vertex's id to its attributes. An edge is two ids, and a weight or None."""
    labels = _labels(nodes)
    pairs, zeros = dict[tuple[Any, Any], None](), set()
    for a, b, weight in edges:
        for end in (end for end in (a, b) if end not in nodes):
            raise GgmcatError(f"An edge ends at {quoted(str(end))}, which is not a vertex; add it.")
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
    return Reading(len(labels), [code], kind, names, caveats=zero_weights(len(zeros)))


def _labels(nodes: dict[Any, Any]) -> dict[Any, str]:
    """The first attribute that tells all vertices apart. igraph keeps a file's ids in `id`."""
    for key in "name", "label", "id":
        labels = {vertex: spelled(data.get(key)) for vertex, data in nodes.items()}
        if len(set(labels.values()) - {""}) == len(nodes):
            return labels
    if len(set(map(str, nodes))) < len(nodes):
        raise GgmcatError("Two vertices have the same name; give each its own.")
    return {vertex: str(vertex) for vertex in nodes}
