"""`ggmcat fit`"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import Correlation, Data, Missing, Standardize, table_flags
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Report,
    Seed,
    WorkerCount,
    keywords,
    progress_bar,
)
from ggmcat.io.output import Format
from ggmcat.runtime.errors import GgmcatError


@table_flags
def fit(
    context: Context,
    data: Data,
    alpha: Annotated[
        float | None, Option("--alpha", metavar="A", help="Take the lasso's graph at this penalty.")
    ] = None,
    select: Annotated[
        Literal["stepwise", "ebic", "bic", "cv"] | None,
        Option(help="Search edge by edge, or take the lasso's graph.", show_default="stepwise"),
    ] = None,
    gamma: Annotated[
        float, Option("--gamma", metavar="G", help="An edge's extra cost: more is sparser.")
    ] = 0.5,
    graph: Annotated[
        str | None,
        Option(
            "--graph", metavar="GRAPH", help="Fit this graph, such as a-b,b-c, or a file of one."
        ),
    ] = None,
    center: Annotated[
        bool, Option("--center/--no-center", help="Estimate the mean, or take it to be zero.")
    ] = True,
    standardize: Standardize = True,
    correlation: Correlation = "pearson",
    missing: Missing = "error",
    bootstrap: Annotated[
        int, Option("--bootstrap", metavar="B", help="Choose again on B resamples of the rows.")
    ] = 0,
    seed: Seed = 0,
    workers: WorkerCount = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .csv, .graphml or .json file.")
    ] = None,
    plot: Plot = None,
    report: Report = None,
    network_only: Annotated[
        bool, Option("--network-only", help="Plot the network with no title and no path.")
    ] = False,
    groups: Annotated[
        str | None,
        Option(
            "--groups",
            metavar="GROUPS",
            help='Colour the plot by groups: "size=height,mass;light=sun*", or a file of them.',
        ),
    ] = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Find which variables of a table depend on each other directly, and how strongly.

    Example: ggmcat fit examples/plants.csv --bootstrap 200 --plot fit.png
    """
    from ggmcat.analyses.fit.pipeline import fit
    from ggmcat.analyses.presentation import PLOT_SUFFIXES
    from ggmcat.io.files import check_output
    from ggmcat.report.fit import print_fit
    from ggmcat.store.identity import catalogue_path

    check_output(plot, data, graph, groups, catalogue_path(db), suffixes=PLOT_SUFFIXES)
    if not plot and (network_only or (groups and not report)):
        raise GgmcatError("--network-only and --groups change the plot; add --plot network.png.")
    with progress_bar() as progress:
        result = fit(**keywords(context, "network_only"), progress=progress)
    if plot:
        result.plot(plot, network_only=network_only)
    print_fit(result, format)
