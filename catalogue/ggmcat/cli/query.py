"""`ggmcat query`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ggmcat.cli.options import Db, OutputFormat
from ggmcat.io.files import check_output, read_text
from ggmcat.io.output import (
    GRAPH6_SUFFIXES,
    ROW_SUFFIXES,
    Format,
    note,
    print_rows,
    say,
    write_rows,
)
from ggmcat.runtime.errors import GgmcatError


def query(
    sql: Annotated[
        str | None, Argument(help="A SELECT in DuckDB's SQL, or - to read it.", show_default=False)
    ] = None,
    file: Annotated[
        Path | None, Option("--file", metavar="FILE", help="Read the SQL from a file.")
    ] = None,
    attach: Annotated[
        Path | None,
        Option("--attach", metavar="FILE", help="Also see the tables of a file of stored runs."),
    ] = None,
    graphs: Annotated[
        Path | None,
        Option("--graphs", metavar="FILE", help="See a file of graphs as mine(input, graph6)."),
    ] = None,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="Write .csv, .json, .parquet or .g6.")
    ] = None,
    db: Db = None,
    format: OutputFormat = Format.table,
) -> None:
    """Run read-only SQL on the catalogue. `ggmcat info` lists its tables and columns.

    Functions on graphs: canonical(g), mlt(g), gcr(g), ml_degree(g), complement(g), cone(g),
    graph_join(g, h), has_subgraph(g, h), has_induced_subgraph(g, h), has_minor(g, h),
    edge_deletions(g), edge_additions(g) and vertex_deletions(g).

    Example: ggmcat query "SELECT name, mlt FROM graphs WHERE vertices = 5 AND name IS NOT NULL"
    """
    from ggmcat.store.catalogue import Catalogue
    from ggmcat.store.identity import catalogue_path
    from ggmcat.store.sql.query import files_named

    if (sql is None) == (file is None):
        raise GgmcatError("Give either the SQL or --file, such as: ggmcat query 'FROM graphs'")
    if str(graphs) == "-" and "-" in (sql, str(file)):
        raise GgmcatError("Standard input can hold the SQL or the graphs, but not both.")
    text = read_text(file or "-") if sql in (None, "-") else str(sql)
    if out:
        inputs = catalogue_path(db), file, attach, graphs, *files_named(text)
        check_output(out, *inputs, suffixes=ROW_SUFFIXES + GRAPH6_SUFFIXES)
    rows = Catalogue(db, attach=attach).query(text, graphs=graphs)
    if out is None and format == Format.table and "explain_value" in rows.columns:
        say("\n".join(rows.column("explain_value")))
    elif out is None:
        print_rows(rows, format)
    else:
        write_rows(rows, out)
        note(f"Wrote {out}.")
