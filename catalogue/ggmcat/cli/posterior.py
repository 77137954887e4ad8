"""ggmcat posterior"""

from typing import Annotated, Any, Literal

from typer import Context, Option

from ggmcat.cli.data_options import Data, Groups, Out, Standardize, table_flags
from ggmcat.cli.options import (
    Db,
    OutputFormat,
    Plot,
    Report,
    Scheduler,
    Seed,
    WorkerCount,
    analysed,
    check_plot,
)
from ggmcat.io.output import Format
from ggmcat.runtime.errors import GgmcatError


@table_flags
def posterior(
    context: Context,
    data: Data,
    method: Annotated[
        Literal["auto", "exact", "mcmc"],
        Option(help="Sum over every graph, as auto does up to 6 variables, or run Markov chains."),
    ] = "auto",
    error: Annotated[
        float, Option(metavar="E", help="Run the chains until every edge is known to within this.")
    ] = 0.02,
    max_work: Annotated[
        float, Option(metavar="W", help="Or until this much work is done: about W core-seconds.")
    ] = 60,
    prior: Annotated[
        Literal["fitted", "standard"] | None,
        Option(help="Fit the prior to the table, or take the literature's.", show_default="fitted"),
    ] = None,
    delta: Annotated[
        float | None,
        Option(help="Fix the shape δ of the G-Wishart prior: more means weaker edges."),
    ] = None,
    edge_prior: Annotated[
        float | None, Option(help="Fix the prior probability of each edge.")
    ] = None,
    beta_binomial: Annotated[
        str | None,
        Option(
            metavar="A,B", help="Learn that probability from the data, from a Beta(A, B) prior."
        ),
    ] = None,
    standardize: Standardize = True,
    degrees: Annotated[
        float | None, Option(metavar="N", help="What the data add to δ.", show_default="rows − 1")
    ] = None,
    missing: Annotated[
        str,
        Option(
            metavar="[auto|error|drop|em]",
            help="Impute missing cells inside the chains (auto or em), stop, or drop their rows.",
        ),
    ] = "auto",
    correlation: Annotated[
        str,
        Option(
            metavar="KIND",
            help="pearson; nonparanormal for skewed columns; polychoric for ratings.",
        ),
    ] = "pearson",
    graph: Annotated[
        str | None,
        Option("--graph", metavar="GRAPH", help="Give this graph's probability, such as a-b,b-c."),
    ] = None,
    top: Annotated[int, Option(metavar="N", help="How many graphs to list.")] = 10,
    out: Out = None,
    plot: Plot = None,
    report: Report = None,
    groups: Groups = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    format: OutputFormat = Format.table,
    db: Db = None,
    **reading: Any,
) -> None:
    """Each edge's posterior probability, over all graphs on 2 to 300 variables.

    Example: ggmcat posterior data.csv --plot edges.png
    """
    from ggmcat.analyses.posterior.pipeline import posterior
    from ggmcat.report.posterior import print_posterior

    check_plot(plot, db, data, graph, groups)
    if groups and not (plot or report):
        raise GgmcatError("--groups changes the plot; add --plot network.png.")
    print_posterior(analysed(posterior, context), format)
