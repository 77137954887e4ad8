"""The file formats of other programs for graphs: those that are read, and those that are not."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ggmcat.graphs.codes import checked_order, code_of_edges
from ggmcat.graphs.forms.interpretation import Reading, loop_error
from ggmcat.io.graph_files.lines import LineError
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import quoted

Reader = Callable[[str, float], Reading]
"""From a file's text and the tolerance for a matrix."""

_COMMENTS = r"\A(?:\s*(?:[#%].*|//.*|/\*[\s\S]*?\*/))*+\s*"
_SIGNATURE_CHARACTERS = 20_000
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')
_PAJEK_SECTION = re.compile(r"\*(network|matrix|(edges|arcs)(list)?)")


def reader_of(text: str, suffix: str) -> Reader | None:
    """The reader for the format that the start of a text shows, or else that its suffix names."""
    head = text[:_SIGNATURE_CHARACTERS]
    shown = [name for name, (mark, _, _) in _FORMATS.items() if mark and re.search(mark, head)]
    shown += ["LGL"] * _is_lgl(head)
    named = [name for name, (_, suffixes, _) in _FORMATS.items() if suffix in suffixes.split()]
    for name in shown + named:
        if (read := _FORMATS[name][2]) is None:
            raise GgmcatError(
                f"It is in the format {name}, which ggmcat does not read. Save the graph as "
                "GraphML, GML or an edge list."
            )
        return partial(_read_as, name, read)
    return None


def _is_lgl(text: str) -> bool:
    """LGL looks like an edge list, but a line `# a` heads the neighbours of the vertex a."""
    vertices = set(re.findall(r"(?m)^(\S+)(?: \S+)?$", text))
    return bool(
        re.match(r"\s*# \S+\n", text) and vertices & set(re.findall(r"(?m)^# (\S+)$", text))
    )


def _read_as(name: str, read: Reader, text: str, tolerance: float) -> Reading:
    with _malformed(name):
        reading = read(text, tolerance)
    return reading._replace(form=f"{reading.form} in {name}" if reading.form else name)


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


def _gml(text: str, _: float) -> Reading:
    import networkx as nx

    # networkx takes only ASCII, and a repeated edge only in what is declared a multigraph.
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"\bgraph\s*\[(?![^\[]*\bmultigraph\b)", "graph [ multigraph 1", text, count=1)
    return _of_network(nx.parse_gml(text, label=None))


def _graphml(text: str, _: float) -> Reading:
    import networkx as nx

    if len(re.findall(r"<graph[\s>]", text)) > 1:  # networkx would keep the first
        raise GgmcatError("It holds several graphs, or nested ones; save one alone.")
    return _of_network(nx.parse_graphml(text.lstrip()))


def _gexf(text: str, _: float) -> Reading:
    import networkx as nx

    return _of_network(nx.read_gexf(io.StringIO(text.lstrip())))


def _adjacency_list(text: str, _: float) -> Reading:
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


def _pajek(text: str, _: float) -> Reading:
    """networkx misreads a file that lists no vertices, or has lists of neighbours."""
    names: dict[int, str] = {}
    arcs, section, row = [], "", 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith(("%", "#")):
            continue
        words = [quoted_word or word for quoted_word, word in _PAJEK_WORD.findall(line)]
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            if section == "*vertices" and not names:
                names = {k: str(k) for k in range(1, checked_order(int(words[1])) + 1)}
            elif not _PAJEK_SECTION.fullmatch(section):
                raise LineError(number, f"ggmcat does not read the Pajek section {quoted(line)}.")
        elif section == "*vertices" and int(words[0]) in names:
            names[int(words[0])] = words[min(1, len(words) - 1)]
        elif section == "*matrix":
            row += 1
            arcs += [(row, column) for column, word in enumerate(words, 1) if float(word)]
        elif section.startswith(("*edges", "*arcs")):
            vertex, *others = map(int, words if section.endswith("list") else [words[0], words[1]])
            arcs += [(vertex, other) for other in others]
            arcs += [(other, vertex) for other in others if section.startswith("*edges")]
        else:
            raise LineError(number, f"{quoted(line)} is not Pajek.")
    return _of_edges(names, arcs, is_directed=True)


def read_json_object(data: dict[Any, Any]) -> Reading:
    """What `fit` writes, node-link data, networkx's other forms, or each vertex's neighbours."""
    import networkx as nx

    with _malformed("JSON for a graph"):
        if "variables" in data and "edges" in data:
            if any("probability" in edge for edge in data["edges"]):
                raise GgmcatError("It is a posterior over graphs, and no one graph.")
            edges = [(edge["a"], edge["b"]) for edge in data["edges"]]
            reading = _of_edges({name: name for name in data["variables"]}, edges)
        elif "adjacency" in data and "nodes" in data:
            reading = _of_network(nx.adjacency_graph(data))
        elif "nodes" in data and (key := next((k for k in ("edges", "links") if k in data), "")):
            reading = _node_link(data, data[key])
        elif "elements" in data:
            for node in data["elements"]["nodes"]:
                node["data"]["value"] = str(node["data"]["id"])
            for edge in data["elements"]["edges"]:
                edge["data"] |= {end: str(edge["data"][end]) for end in ("source", "target")}
            reading = _of_network(nx.cytoscape_graph({"data": []} | data))
        elif _lists_neighbours(data):
            reading = _of_network(nx.Graph({str(v): list(map(str, data[v])) for v in data}))
        else:
            raise GgmcatError("It is JSON, but has neither `nodes` nor `variables` beside `edges`.")
    return reading._replace(form="JSON")


def _node_link(data: dict[Any, Any], edges: list[Any]) -> Reading:
    """A node may be a bare id, and an edge a bare pair."""
    import networkx as nx

    nodes = [node if isinstance(node, dict) else {"id": node} for node in data["nodes"]]
    links = [e if isinstance(e, dict) else {"source": e[0], "target": e[1]} for e in edges]
    network = nx.node_link_graph(data | {"nodes": nodes, "edges": links}, edges="edges")
    if len(network) > len(nodes):
        raise GgmcatError(f"{quoted(str(list(network)[-1]))} is in an edge, but is no node.")
    return _of_network(network)


def _lists_neighbours(data: dict[Any, Any]) -> bool:
    if not data or not all(isinstance(value, list | dict) for value in data.values()):
        return False
    return {str(other) for value in data.values() for other in value} <= set(map(str, data))


def _of_network(network: Any) -> Reading:
    """The vertices are called by their names or labels if all have their own, or by their ids."""
    names = {node: node for node in network}
    for key in ("label", "name"):
        found = {node: value for node, value in network.nodes(data=key) if value not in (None, "")}
        if len(set(map(str, found.values()))) == len(network):
            names = found
    return _of_edges(names, network.edges(), network.is_directed())


def _of_edges(
    names: Mapping[Any, Any], edges: Iterable[Sequence[Any]], is_directed: bool = False
) -> Reading:
    """The graph on the keys of `names`. Arcs must each have one in the other direction."""
    labels = {node: str(name) for node, name in names.items()}
    if len(set(labels.values())) < len(labels):
        raise GgmcatError("Two vertices have the same name; give each its own.")
    # A graph that had no names is saved with the numbers 0, 1, … or, by igraph, n0, n1, ….
    numbers = {str(k): k for k in range(len(labels))}
    numbered = {node: numbers.get(label.removeprefix("n")) for node, label in labels.items()}
    is_numbered = set(numbered.values()) == set(numbers.values())
    place: Any = numbered if is_numbered else {node: k for k, node in enumerate(labels)}
    pairs = dict.fromkeys(edges)
    for a, b in pairs:
        if a not in labels or b not in labels:
            raise GgmcatError(f"The edge {quoted(f'{a}-{b}')} has an end that is not a vertex.")
        if a == b:
            raise loop_error(labels[a])
        if is_directed and (b, a) not in pairs:
            raise GgmcatError(
                f"The graph is directed: {quoted(labels[a])} points to {quoted(labels[b])}, but "
                "not back. Save it as an undirected graph."
            )
    code = code_of_edges(len(labels), ((place[a], place[b]) for a, b in pairs))
    return Reading(len(labels), [code], "", None if is_numbered else tuple(labels.values()))


# Each format's signature, its suffixes, and its reader if it has one.
_FORMATS: dict[str, tuple[str | None, str, Reader | None]] = {
    "GraphML": (r"\A\s*<[\s\S]*?(?<=<)graphml\b", ".graphml", _graphml),
    "GEXF": (r"\A\s*<[\s\S]*?(?<=<)gexf\b", ".gexf", _gexf),
    "XML": (r"\A\s*<[?!a-zA-Z]", ".xml .xgmml", None),
    "GML": (r"(?m)^[ \t]*graph\s*\[\s*\w++(?!\s*=)", ".gml", _gml),
    "Matrix Market": (r"(?i)\A\s*%%MatrixMarket", ".mtx", _matrix_market),
    "Pajek": (rf"(?i){_COMMENTS}\*(vertices|network)\b", ".paj", _pajek),
    "networkx's adjacency list": (r"\A#.*\n# GMT ", ".adjlist", _adjacency_list),
    "DOT": (rf"(?i){_COMMENTS}(strict\s+)?(di)?graph\b[^\n{{]*\s*\{{(?!\}}|')", ".dot .gv", None),
    "DIMACS": (
        r"\A\s*(c\b.*\n\s*)*p[ \t]+\w+[ \t]+\d+[ \t]+\d+|\Ae \d+ \d+\ne ",
        ".dimacs .col .clq",
        None,
    ),
    "LGL": (None, ".lgl", None),
    "LEDA": (rf"{_COMMENTS}LEDA\.GRAPH", ".gw .lgr", None),
    "UCINET DL": (r"(?i)\A\s*dl\b[\s,]*n\w*\s*=", ".dl", None),
    "GDF": (r"(?i)\A\s*nodedef>", ".gdf", None),
    "TGF": (r"\A(\w+( .*)?\n)++#\n\w", ".tgf", None),
    "Tulip": (r"\A\s*\(tlp\b", ".tlp", None),
    "VNA": (r"(?i)\A\s*\*(node|tie) data", ".vna", None),
    "SIF": (None, ".sif", None),
}
