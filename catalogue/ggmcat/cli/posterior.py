"""ggmcat posterior"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from ggmcat.cli.data_options import Data, Missing, Standardize, table_flags
from ggmcat.cli.options import Db, OutputFormat, Plot, Seed, WorkerCount, keywords, progress_bar
from ggmcat.io.files import check_output
from ggmcat.io.output import Format, note, print_json, print_rows, say
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import PLOT_SUFFIXES

if TYPE_CHECKING:
    from ggmcat.analyses.posterior.pipeline import Posterior


@table_flags
def posterior(
    context: Context,
    data: Data,
    delta: Annotated[float, Option("--delta", help="The shape δ of the G-Wishart prior.")] = 3,
    edge_prior: Annotated[
        float, Option("--edge-prior", help="The prior probability of each edge.")
    ] = 0.5,
    standardize: Standardize = True,
    degrees: Annotated[
        float | None,
        Option("--degrees", metavar="N", help="What the data add to δ.", show_default="rows − 1"),
    ] = None,
    missing: Missing = "error",
    top: Annotated[int, Option("--top", metavar="N", help="How many graphs to list.")] = 10,
    plot: Plot = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Each edge's posterior probability, summed over all graphs on 2 to 7 variables.

    Example: ggmcat posterior data.csv --columns a,b,c,d --plot edges.png
    """
    from ggmcat.analyses.posterior.pipeline import posterior as run
    from ggmcat.store.identity import catalogue_path

    check_output(plot, data, catalogue_path(db), suffixes=PLOT_SUFFIXES)
    with progress_bar() as progress:
        result = run(**keywords(context), progress=progress)
    for remark in result.notes:
        note(remark)
    if plot:
        result.plot(plot)
    if format == Format.json:
        print_json(result.to_dict())
    elif format == Format.csv:
        print_rows(Rows(("a", "b", "probability"), result.edges), format)
    else:
        _print_tables(result)


def _print_tables(result: Posterior) -> None:
    count = 2 ** len(result.edges)
    say(f"{len(result.variables)} variables, {result.rows:,} rows, N = {result.degrees:g}.")
    say(f"Summed over all {count:,} graphs; each probability is within {result.error:.1e}.\n")
    edges = sorted(result.edges, key=lambda edge: -edge.probability)
    records = [(a, b, f"{probability:.6f}") for a, b, probability in edges]
    print_rows(Rows(("a", "b", "probability"), records), Format.table)
    if result.graphs:
        best = result.graphs[0].edges
        say(f"\nThe most probable graph: {', '.join(map('-'.join, best)) or 'no edges'}\n")
        graphs = [(f"{g.probability:.6f}", g.mlt, _changes(best, g.edges)) for g in result.graphs]
        print_rows(Rows(("probability", "mlt", "graph"), graphs), Format.table, limit=None)


def _changes(best: list[tuple[str, str]], edges: list[tuple[str, str]]) -> str:
    added = [f"+ {a}-{b}" for a, b in edges if (a, b) not in best]
    removed = [f"− {a}-{b}" for a, b in best if (a, b) not in edges]
    return "  ".join(added + removed) or "the most probable"
