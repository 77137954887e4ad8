"""The catalogue's tables, in SQLAlchemy."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from ggmcat.invariants.columns import COLUMNS, GROUP_OF
from ggmcat.io.duck import Connection

# Nothing is narrower than INTEGER: DuckDB packs small values anyway, and users' sums overflow.
_TYPES: dict[type, Any] = {
    bool: sa.Boolean,
    int: sa.Integer,
    np.int64: sa.BigInteger,
    float: sa.Double,
    list: sa.ARRAY(sa.Integer),
    str: sa.String,
}

metadata = sa.MetaData()


def create_tables(connection: Connection) -> None:
    def execute(statement: Any, *_: Any, **__: Any) -> None:
        connection.execute(str(statement.compile(dialect=engine.dialect)))

    engine = sa.create_mock_engine("duckdb://", execute)
    metadata.create_all(engine, checkfirst=False)


def _table(name: str, comment: str, *columns: sa.Column[Any]) -> sa.Table:
    return sa.Table(name, metadata, *columns, comment=comment)


def _required(name: str, kind: type, comment: str) -> sa.Column[Any]:
    return sa.Column(name, _TYPES[kind], comment=comment, nullable=False)


def _optional(name: str, kind: type, comment: str) -> sa.Column[Any]:
    return sa.Column(name, _TYPES[kind], comment=comment)


# There is no index. Rows are stored in order of graph6, so a look-up skips to its row group.
graphs = _table(
    "graphs",
    "One row for each isomorphism class of graphs.",
    *(_optional(name, kind, f"{GROUP_OF[name]}: {meaning}") for name, kind, meaning, *_ in COLUMNS),
)

witnesses = _table(
    "witnesses",
    "A proof of the MLT for each graph on 10 vertices that no theorem settles.",
    _required("graph6", str, "The graph, as in the table graphs."),
    _required(
        "circuit", str, "A rigidity circuit among its edges, as graph6 in the same labelling."
    ),
    _required(
        "data",
        str,
        "A JSON matrix of integers, with a row for each vertex and mlt − 1 columns. "
        "The circuit has no MLE at these samples, nor at any near them.",
    ),
)

weak_samples = _table(
    "ggmcat_weak_samples",
    "A sample for each graph that is maximal for its clique number and needs more colours than "
    "that. With the colourings of the other maximal graphs, they prove every weak_mlt.",
    _required("graph6", str, "The graph, as in the table graphs."),
    _required(
        "data",
        str,
        "A JSON matrix X of integers, with a row for each vertex and weak_mlt columns. "
        "The graph has an MLE at these samples, and at any near them.",
    ),
    _optional(
        "completion",
        str,
        "A positive definite JSON matrix that equals XXᵀ on the diagonal and the edges; "
        "NULL if XXᵀ with zeros at the non-edges is one.",
    ),
)

ml_degrees = _table(
    "ggmcat_ml_degrees",
    "The ML degrees that were counted: those of the prime graphs with no vertex that is joined to "
    "all others. Every other ml_degree is a product of these.",
    _required("graph6", str, "The graph, as in the table graphs."),
    _required("vertices", int, "Its number of vertices."),
    _optional("ml_degree", np.int64, "Its count; NULL if none passed the checks."),
)

catalogue_info = _table(
    "ggmcat_info",
    "One row, which marks the file as a catalogue and describes it.",
    _optional("format_version", int, "Raised when a table of ggmcat's changes."),
    _optional("labelling", str, "A digest of nauty's canonical forms of some test graphs."),
    _optional("max_vertices", int, "graphs has every graph on up to this many vertices."),
    _optional("wishart_vertices", int, "Likewise for wishart_priors."),
    _optional("built_by", str, "The version of ggmcat that built the file."),
)

wishart_priors = _table(
    "wishart_priors",
    "The G-Wishart prior's normalising constant for each graph.",
    _required("graph6", str, "The graph G, as in graphs."),
    _required("delta", float, "The shape δ."),
    _required("log_constant", float, "log C_G(δ, I)."),
    _required("error", float, "A bound on the error of log_constant."),
    _required("method", str, "How the prime components were integrated."),
)

wishart_ratios = _table(
    "wishart_ratios",
    "The ratio of prior constants for each way to remove an edge.",
    _required("graph6", str, "The graph G, as in graphs."),
    _required("minus_edge", str, "G without one edge e, as in graphs."),
    _required("common_neighbours", int, "How many neighbours the ends of e share."),
    _required("exact", float, "C_{G−e}(3, I) / C_G(3, I), from wishart_priors."),
    _required("approximate", float, "The ratio by equation 1, from common_neighbours alone."),
)

iris_graphs = _table(
    "iris_graphs",
    "The 64 labelled graphs on the four measurements of Iris virginica.",
    _required("graph6", str, "The graph's class, as in graphs."),
    _required("edge_list", str, "Its edges on SL, SW, PL and PW, such as SL-SW,PL-PW."),
    _optional("label", str, "G1, G2 or G3 for the three cycles."),
    _required("log_constant", float, "log C_G(53, U + I), with U the centred scatter matrix."),
    _required("roverato", float, "The same by Roverato's formula."),
    _required("corrected", float, "The same by Roverato's formula and the next term."),
    _required("probability", float, "The graph's posterior probability, from a uniform prior."),
)
