"""`ggmcat build`."""

from typing import Annotated

from typer import Option

from ggmcat.cli.options import Db, OutputFormat, Scheduler, WorkerCount
from ggmcat.io.output import Format, print_rows, say

_COUNTS = "SELECT vertices, count(*) AS graphs FROM graphs GROUP BY ALL ORDER BY ALL"
_NEXT = """
Try:
  {0} lookup C5 --explain
  {0} query "SELECT mlt, count(*) AS graphs FROM graphs GROUP BY ALL ORDER BY mlt"
  {0} simulate --plot figure1.png

A command compiles its code on its first run. To compile them all now: {0} compile"""


def build(
    max_vertices: Annotated[
        int | None,
        Option(metavar="N", help="Up to 10, which takes minutes.", show_default="9, or as it is"),
    ] = None,
    wishart_vertices: Annotated[
        int | None,
        Option(metavar="N", help="Up to 9, for prior constants.", show_default="6, or as it is"),
    ] = None,
    ml_degree_vertices: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Up to 8, which takes minutes, for the primes whose ML degrees are counted.",
            show_default="7, or as it is",
        ),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Rebuild a current catalogue, or swap it for a smaller one.")
    ] = False,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    db: Db = None,
    format: OutputFormat = Format.table,
) -> None:
    """Build the catalogue, or bring it up to date. Tables that you added to it are kept.

    Example: ggmcat build --max-vertices 10
    """
    import shutil
    import sys

    from ggmcat.runtime.workers import Workers
    from ggmcat.store.building.build import build
    from ggmcat.store.catalogue import Catalogue
    from ggmcat.store.identity import catalogue_path

    path, pool = catalogue_path(db), Workers(workers, scheduler)
    sizes = max_vertices, wishart_vertices, ml_degree_vertices
    built = build(path, *sizes, force=force, workers=pool)
    with Catalogue(path) as catalogue:
        counts = catalogue.query(_COUNTS)
        if format != Format.table:
            print_rows(counts, format)
        elif built:
            print_rows(counts, format)
            say(f"\nBuilt {path}, with {sum(counts.column('graphs')):,} graphs.")
            is_script = sys.argv[0].endswith("ggmcat") and not shutil.which("ggmcat")
            say(_NEXT.format(sys.argv[0] if is_script else "ggmcat"))
        else:
            say(f"{path} is up to date.")
