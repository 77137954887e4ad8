"""`ggmcat info`."""

from textwrap import fill

from ggmcat.cli.options import Db, OutputFormat
from ggmcat.io.output import Format, print_json, print_rows, say
from ggmcat.io.rows import Rows


def info(db: Db = None, format: OutputFormat = Format.table) -> None:
    """Describe the catalogue: where it is, how large, and its tables.

    Example: ggmcat info --format json
    """
    from ggmcat.store.catalogue import Catalogue

    catalogue = Catalogue(db)
    tables = catalogue.tables()
    facts = {"path": str(catalogue.path), "bytes": catalogue.path.stat().st_size}
    facts |= catalogue.info._asdict()
    facts["graphs"] = len(catalogue.query("FROM graphs"))
    if format == Format.json:
        print_json(facts | {"tables": tables.dicts()})
    elif format == Format.csv:
        print_rows(Rows.from_dicts([facts]), format)
    else:
        say(
            "{path}\nAll {graphs:,} graphs on 1 to {max_vertices} vertices, G-Wishart constants "
            "up to {wishart_vertices}, and ML degrees of primes up to {ml_degree_vertices}.\n"
            "{bytes:,} bytes, format {format_version}, labelling {labelling}, built by ggmcat "
            "{built_by}.\n".format_map(facts)
        )
        listed = [(name, rows, fill(", ".join(columns), 64)) for name, rows, columns, _ in tables]
        print_rows(Rows(["table", "rows", "columns"], listed), format)
