"""`ggmcat plan`"""

from typing import Annotated, Any

from typer import Argument, Context, Option

from ggmcat.cli.data_options import Correlation, Missing, table_flags
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Scheduler,
    Seed,
    WorkerCount,
    analysed,
    check_plot,
)
from ggmcat.cli.simulate import Strength, Truth
from ggmcat.io.output import Format


@table_flags
def plan(
    context: Context,
    data: Annotated[
        str | None,
        Argument(metavar="[DATA]", help="A pilot table, as for fit.", show_default=False),
    ] = None,
    truth: Truth = None,
    strength: Strength = None,
    recall: Annotated[
        float, Option("--recall", metavar="SHARE", help="The share of the true edges to find.")
    ] = 0.8,
    trials: Annotated[
        int | None,
        Option(metavar="N", help="Simulated tables of each size.", show_default="30 to 500"),
    ] = None,
    correlation: Correlation = "pearson",
    missing: Missing = "auto",
    seed: Seed = 0,
    plot: Plot = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """How many rows you need for fit to find the edges, from a pilot table or a supposed graph.

    Example: ggmcat plan --truth C5 --strength 0.3 --plot plan.png
    """
    from ggmcat.analyses.simulate.planning import plan
    from ggmcat.report.plan import print_plan

    check_plot(plot, db, data, truth)
    print_plan(analysed(plan, context), format)
