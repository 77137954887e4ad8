"""`ggmcat fit`"""

from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import (
    Correlation,
    Data,
    Gamma,
    Groups,
    Missing,
    Out,
    Standardize,
    table_flags,
)
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Report,
    Seed,
    WorkerCount,
    analysed,
    check_plot,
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
    gamma: Gamma = 0.5,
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
    missing: Missing = "auto",
    bootstrap: Annotated[
        int, Option("--bootstrap", metavar="B", help="Choose again on B resamples of the rows.")
    ] = 0,
    seed: Seed = 0,
    workers: WorkerCount = None,
    out: Out = None,
    plot: Plot = None,
    report: Report = None,
    network_only: Annotated[
        bool, Option("--network-only", help="Plot the network with no title and no path.")
    ] = False,
    groups: Groups = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Find which variables of a table depend on each other directly, and how strongly.

    Example: ggmcat fit examples/plants.csv --bootstrap 200 --plot fit.png
    """
    from ggmcat.analyses.fit.pipeline import fit
    from ggmcat.report.fit import print_fit

    check_plot(plot, db, data, graph, groups)
    if not plot and (network_only or (groups and not report)):
        raise GgmcatError("--network-only and --groups change the plot; add --plot network.png.")
    print_fit(analysed(fit, context, network_only=network_only), format)
