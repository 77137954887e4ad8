"""Writing a fitted network in the format that a file's extension names."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from ggmcat.io.files import PathLike, atomic, check_output
from ggmcat.io.output import escaped, json_text, write_rows
from ggmcat.io.rows import Rows

NETWORK_SUFFIXES = (".csv", ".graphml", ".json")

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def with_edge_columns(graph: Any, rows: Rows) -> Any:
    """A networkx graph, once each edge has its row's columns that are not null, and a `weight`."""
    for row in rows.dicts():
        if (edge := graph.edges.get((row.pop("a"), row.pop("b")))) is not None:
            edge.update({name: value for name, value in row.items() if value is not None})
            if "partial_correlation" in edge:
                edge["weight"] = abs(edge["partial_correlation"])
    return graph


def write_network(network: Any, path: PathLike) -> None:
    """Write a result that has the methods `edge_rows`, `to_dict` and `to_networkx`."""
    check_output(path, suffixes=NETWORK_SUFFIXES)
    if (suffix := Path(path).suffix.lower()) == ".csv":
        return write_rows(network.edge_rows(), path)
    with atomic(path) as temporary:
        if suffix == ".json":
            temporary.write_text(json_text(network.to_dict()) + "\n", encoding="utf-8")
        else:
            import networkx as nx

            graph = nx.relabel_nodes(network.to_networkx(), partial(escaped, _NOT_XML))
            nx.write_graphml(graph, temporary, named_key_ids=True)
