import json
import random
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.io import mmwrite

from ggmcat import GgmcatError, Graph, load_graph
from ggmcat.io.graph_files.source import read_source


def as_json(convert):
    return lambda graph, path: path.write_text(json.dumps(convert(graph)))


def edge_frame(graph):
    lone = pd.DataFrame({"source": list(nx.isolates(graph))})
    return pd.concat(
        [nx.to_pandas_edgelist(graph), lone] if len(lone) else [nx.to_pandas_edgelist(graph)]
    )


# These keep names and isolated vertices.
WRITERS = {
    "gml": nx.write_gml,
    "graphml": nx.write_graphml,
    "gexf": nx.write_gexf,
    "net": nx.write_pajek,
    "json": as_json(partial(nx.node_link_data, edges="edges")),
    "links.json": as_json(partial(nx.node_link_data, edges="links")),
    "adjacency.json": as_json(nx.adjacency_data),
    "cyjs": as_json(nx.cytoscape_data),
    "csv": lambda graph, path: edge_frame(graph).to_csv(path),
    "csv.gz": lambda graph, path: edge_frame(graph).to_csv(path, index=False, sep=";", decimal=","),
    "utf16.txt": lambda graph, path: edge_frame(graph).to_csv(path, sep="\t", encoding="utf-16"),
    "xlsx": lambda graph, path: edge_frame(graph).to_excel(path, index=False),
    "matrix.csv": lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path),
}
NAMES = ["âge", "blood pressure", "IL-6", "height (cm)", "x", "O'Neil", "a, b", "血压"]


def random_graph(seed, names):
    draws = random.Random(seed)
    graph = nx.gnp_random_graph(draws.randint(3, 8), draws.uniform(0.3, 0.9), seed)
    graph.add_edge(0, 1)
    for edge in graph.edges.values() if seed % 2 else ():
        edge["weight"] = draws.choice([0.25, -1.5, 1e-5, 3])
    return nx.relabel_nodes(graph, dict(enumerate(names)))


def same(graph, network):
    def named(vertices, edges):
        return set(map(str, vertices)), {frozenset(map(str, edge)) for edge in edges}

    return named(graph.names, graph.to_networkx().edges) == named(network, network.edges)


@pytest.mark.filterwarnings("ignore:.*attribute.*not processed")
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_saved_graph_reads_back_with_its_names(suffix, tmp_path):
    for seed in range(8):
        network = random_graph(seed, NAMES if seed < 5 else range(8))
        WRITERS[suffix](network, path := tmp_path / f"graph.{suffix}")
        assert same(load_graph(path), network), seed
        if not suffix.endswith(("xlsx", "gz")):  # the content tells the format
            assert same(load_graph(path.rename(tmp_path / "graph")), network), seed


@pytest.mark.parametrize(
    "write",
    [
        nx.write_edgelist,
        nx.write_weighted_edgelist,
        nx.write_adjlist,
        nx.write_multiline_adjlist,
        partial(nx.write_edgelist, delimiter=",", data=False),
        lambda graph, path: path.write_text(str(graph.edges)),
        lambda graph, path: np.savetxt(path, nx.to_numpy_array(graph, nodelist=sorted(graph))),
        lambda graph, path: mmwrite(path, nx.adjacency_matrix(graph, nodelist=sorted(graph))),
    ],
)
def test_a_file_with_no_header_is_read_or_refused_but_never_misread(write, tmp_path):
    path, read = tmp_path / "graph.mtx", 0
    for seed in range(60):
        network = random_graph(seed, range(8))
        network.remove_nodes_from(list(nx.isolates(network)))
        network = nx.convert_node_labels_to_integers(network)
        write(network, path)
        try:
            graph = load_graph(path.rename(tmp_path / "graph.txt"))
        except GgmcatError:
            continue
        assert same(graph, network), seed
        read += 1
    assert read > 55


@pytest.mark.parametrize(
    "text",
    [
        # In the style of igraph, which keeps the names apart from the ids.
        'Creator "igraph"\nVersion 1\ngraph\n[\n directed 0\n node [ id 0 name "a" ]\n'
        'node [ id 1 name "b" ] node [ id 2 name "c" ] node [ id 3 name "d" ]\n'
        "edge [ source 1 target 0 ] edge [ source 0 target 1 ] edge [ source 2 target 1 ] ]",
        '<graphml><key id="v" for="node" attr.name="name" attr.type="string"/>'
        '<graph edgedefault="undirected">'
        + "".join(f'<node id="n{k}"><data key="v">{v}</data></node>' for k, v in enumerate("abcd"))
        + '<edge source="n0" target="n1"/><edge source="n1" target="n2"/></graph></graphml>',
        '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">'
        '<graph defaultedgetype="undirected" mode="static"><nodes>'
        + "".join(
            f'<node id="{k}" label="{v}"><viz:size value="10.0"/><viz:position x="1" y="2"/>'
            '<viz:color r="0" g="0" b="0"/></node>'
            for k, v in enumerate("abcd")
        )
        + '</nodes><edges><edge id="0" source="0" target="1"/><edge id="1" source="1" target="2"/>'
        "</edges></graph></gexf>",
        '% Pajek\n*Vertices 4\n1 "a" 0.1 0.2\n2 "b"\n3 c\n4 "d"\n*Arcs\n*Edges\n1 2 1\n2 3 0.5',
        '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "d"}],'
        ' "links": [{"source": 0, "target": 1}, {"source": 1, "target": 2}]}',
        '{"variables": ["a", "b", "c", "d"], '
        '"edges": [{"a": "a", "b": "b"}, {"a": "b", "b": "c"}]}',
    ],
)
def test_other_programs_files(text, tmp_path):
    (path := tmp_path / "graph").write_text(text)
    assert load_graph(path) == Graph("a-b,b-c,d")


def test_pajek_need_not_list_its_vertices(tmp_path):
    (path := tmp_path / "graph.net").write_text("*Vertices 5\n*Edges\n1 2\n2 3\n")
    assert load_graph(path) == Graph("1-2,2-3,4,5")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("// by hand\nstrict graph G {\n a -- b\n}", "format DOT"),
        ("graph {\n graph [layout=neato]\n a -- b\n}", "format DOT"),
        ("c a triangle\np edge 3 3\ne 1 2\ne 2 3\ne 1 3", "format DIMACS"),
        ("# x\ny\nz\n# y\nz\n", "format LGL"),
        ("# x\ny 1\n# z\ny 2\nx 1\n", "format LGL"),
        ("LEDA.GRAPH\nvoid\nvoid\n-2", "format LEDA"),
        ("DL n=2\nformat = edgelist1\ndata:\n1 2", "format UCINET"),
        ("nodedef>name VARCHAR\na\nedgedef>node1,node2\na,b", "format GDF"),
        ("1 first\n2 second\n#\n1 2\n", "format TGF"),
        ("<html><body>Not found</body></html>", "format XML"),
        ("*Vertices 3\n*Edgeslist\n2 1 3", r"\*Edges and \*Arcs, not '\*edgeslist'"),
        ("*Vertices 2\n*Matrix\n0 1\n1 0", r"not '\*matrix'"),
        ('{"p": ["q"], "q": ["p"]}', "it lacks 'nodes'"),
        ("*Vertices 2\n*Arcs\n1 2", "directed: '1' points to '2'"),
        ("*Vertices 2\n*Edges\n1 3", "not a vertex"),
        ("*Vertices 9999999\n*Edges", "the limit is 5,000"),
        ("%%MatrixMarket matrix coordinate real general\n99999 99999 0\n", "the limit is 5,000"),
        ("graph [ node [ id 0 ] edge [ source 0 target 0 ] ]", "loop"),
        ("graph [ node [ id 0 ] edge [ source 0", "not usable GML"),
        ("<graphml><graph></graph><graph></graph></graphml>", "several graphs"),
        (
            '{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": 7}]}',
            "'7', which is not a vertex",
        ),
        ('{"variables": [], "edges": [{"probability": 1}]}', "no one graph"),
        ('{"nodes": [', "not usable JSON"),
        ('{"nodes": ["a", "a", "b"], "links": []}', "the same name"),
        ("Dhc\nDhc", "several graphs"),
    ],
)
def test_refusals_name_the_cause(text, cause, tmp_path):
    (path := tmp_path / "graph").write_text(text)
    with pytest.raises(GgmcatError, match=cause):
        load_graph(path)


@pytest.mark.parametrize("suffix", [*sorted(WRITERS), "edges", "weighted", "mtx"])
def test_a_pair_of_weight_zero_is_no_edge_in_any_format(suffix, tmp_path):
    network = nx.Graph()
    network.add_weighted_edges_from([(0, 1, 0.5), (1, 2, 0.0), (1, 3, -2.0), (0, 3, 1.5)])
    write = WRITERS | {
        "edges": nx.write_edgelist,
        "weighted": nx.write_weighted_edgelist,
        "mtx": lambda graph, path: mmwrite(path, nx.adjacency_matrix(graph)),
    }
    write[suffix](network, path := tmp_path / f"graph.{suffix}")
    network.remove_edge(1, 2)
    assert same(load_graph(path), network)
    if suffix not in ("mtx", "matrix.csv"):
        assert "1 pair of weight 0" in read_source(path).form


@pytest.mark.parametrize(
    "text",
    [
        '<graphml><graph><node id="p"/><node id="q"/><edge source="p" target="z"/>'
        "</graph></graphml>",
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph><nodes><node id="p"/>'
        '</nodes><edges><edge id="0" source="z" target="p"/></edges></graph></gexf>',
        "graph [ node [ id 0 ] edge [ source 0 target 9 ] ]",
        "*Vertices 2\n*Edges\n1 9",
        '{"nodes": [{"id": "p"}], "adjacency": [[{"id": "z"}]]}',
        '{"elements": {"nodes": [{"data": {"id": "p"}}], '
        '"edges": [{"data": {"source": "p", "target": "z"}}]}}',
        '{"variables": ["p"], "edges": [{"a": "p", "b": "z"}]}',
    ],
)
def test_an_end_that_is_no_vertex_is_refused(text, tmp_path):
    (path := tmp_path / "graph").write_text(text)
    with pytest.raises(GgmcatError, match=r"'[z9]', which is not a vertex|undefined target 9"):
        load_graph(path)


def test_only_cytoscapes_directions_are_ignored(tmp_path):
    network = nx.DiGraph([("x", "y"), ("z", "y")])
    nx.write_graphml(network, path := tmp_path / "graph.graphml")
    with pytest.raises(GgmcatError, match="replace the word directed with undirected"):
        load_graph(path)
    path.write_text(path.read_text().replace("directed", "undirected"))
    assert load_graph(path) == Graph("x-y-z")
    for a, b in network.edges:
        network.edges[a, b]["name"] = f"{a} (interacts with) {b}"
    nx.write_graphml(network, path)
    assert load_graph(path) == Graph("x-y-z")
    assert "directions ignored" in read_source(path).form
