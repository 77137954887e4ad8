"""The catalogue's tables, in SQLAlchemy. Other table modules add theirs to `metadata`."""

import numpy as np
from sqlalchemy import ARRAY, BigInteger, Boolean, Column, Double, Integer, MetaData, String, Table
from sqlalchemy.types import TypeEngine

from ggmcat.invariants.columns import COLUMNS, GROUP_OF

# Nothing is narrower than INTEGER: DuckDB packs small values anyway, and users' sums overflow.
_TYPES: dict[type, TypeEngine] = {
    bool: Boolean(),
    int: Integer(),
    np.int64: BigInteger(),
    float: Double(),
    list: ARRAY(Integer()),
    str: String(),
}

metadata = MetaData()

# There is no index. Rows are stored in order of graph6, so a look-up skips to its row group.
graphs = Table(
    "graphs",
    metadata,
    *(
        Column(name, _TYPES[kind], comment=f"{GROUP_OF[name]}: {description}")
        for name, kind, description, *_ in COLUMNS
    ),
    comment="One row for each isomorphism class of graphs.",
)

witnesses = Table(
    "witnesses",
    metadata,
    Column("graph6", String, nullable=False, comment="The graph, as in the table graphs."),
    Column(
        "circuit",
        String,
        nullable=False,
        comment="A rigidity circuit among its edges, as graph6 in the same labelling.",
    ),
    Column(
        "data",
        String,
        nullable=False,
        comment="A JSON matrix of integers, with a row for each vertex and mlt − 1 columns. "
        "The circuit has no MLE at these samples, nor at any near them.",
    ),
    comment="A proof of the MLT for each graph on 10 vertices that no theorem settles.",
)

weak_samples = Table(
    "ggmcat_weak_samples",
    metadata,
    Column("graph6", String, nullable=False, comment="The graph, as in the table graphs."),
    Column(
        "data",
        String,
        nullable=False,
        comment="A JSON matrix X of integers, with a row for each vertex and weak_mlt columns. "
        "The graph has an MLE at these samples, and at any near them.",
    ),
    Column(
        "completion",
        String,
        comment="A positive definite JSON matrix that equals XXᵀ on the diagonal and the edges; "
        "NULL if XXᵀ with zeros at the non-edges is one.",
    ),
    comment="A sample for each graph that is maximal for its clique number and needs more colours "
    "than that. With the colourings of the other maximal graphs, they prove every weak_mlt.",
)

ml_degrees = Table(
    "ggmcat_ml_degrees",
    metadata,
    Column("graph6", String, nullable=False, comment="The graph, as in the table graphs."),
    Column("vertices", Integer, nullable=False, comment="Its number of vertices."),
    Column("ml_degree", BigInteger, comment="Its count; NULL if none passed the checks."),
    comment="The ML degrees that were counted: those of the prime graphs with no vertex that is "
    "joined to all others. Every other ml_degree is a product of these.",
)

catalogue_info = Table(
    "ggmcat_info",
    metadata,
    Column("format_version", Integer, comment="Raised when a table of ggmcat's changes."),
    Column("labelling", String, comment="A digest of nauty's canonical forms of some test graphs."),
    Column("max_vertices", Integer, comment="graphs has every graph on up to this many vertices."),
    Column("wishart_vertices", Integer, comment="Likewise for wishart_priors."),
    Column("built_by", String, comment="The version of ggmcat that built the file."),
    comment="One row, which marks the file as a catalogue and describes it.",
)
