"""`ggmcat fit`"""

from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import Data, Missing, Standardize, table_flags
from ggmcat.cli.options import Db, OutputFormat, Plot, Seed, WorkerCount, keywords, progress_bar
from ggmcat.io.output import Format


@table_flags
def fit(
    context: Context,
    data: Data,
    alpha: Annotated[float | None, Option("--alpha", metavar="A", help="Use this penalty.")] = None,
    select: Annotated[
        Literal["ebic", "bic", "cv"] | None,
        Option("--select", help="How to choose the penalty.", show_default="ebic"),
    ] = None,
    gamma: Annotated[
        float, Option("--gamma", metavar="G", help="EBIC's extra cost for an edge.")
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
    correlation: Annotated[
        Literal["pearson", "spearman"],
        Option(help="Correlate the values, or their ranks."),
    ] = "pearson",
    missing: Missing = "error",
    bootstrap: Annotated[
        int, Option("--bootstrap", metavar="B", help="Choose again on B resamples of the rows.")
    ] = 0,
    seed: Seed = 0,
    workers: WorkerCount = None,
    plot: Plot = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Choose a graph for a table by graphical lasso, and say whether its MLE exists.

    Example: ggmcat fit examples/plants.csv --bootstrap 200 --plot fit.png
    """
    from ggmcat.analyses.fit.pipeline import fit
    from ggmcat.io.files import check_output
    from ggmcat.report.fit import print_fit
    from ggmcat.report.plots.canvas import PLOT_SUFFIXES
    from ggmcat.store.identity import catalogue_path

    check_output(plot, data, catalogue_path(db), suffixes=PLOT_SUFFIXES)
    with progress_bar() as progress:
        result = fit(**keywords(context), progress=progress)
    if plot:
        result.plot(plot)
    print_fit(result, format)
