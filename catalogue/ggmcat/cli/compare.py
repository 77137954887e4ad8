"""`ggmcat compare`"""

from typing import Annotated, Any

from typer import Context, Option

from ggmcat.cli.data_options import Correlation, Data, Gamma, Missing, Out, table_flags
from ggmcat.cli.options import OutputFormat, Plot, Report, Seed, analysed, check_plot
from ggmcat.io.output import Format


@table_flags
def compare(
    context: Context,
    data: Data,
    by: Annotated[str, Option("--by", metavar="COLUMN", help="The column that names the groups.")],
    permutations: Annotated[
        int, Option(metavar="N", help="More of them allow smaller p-values.")
    ] = 2000,
    gamma: Gamma = 0.5,
    correlation: Correlation = "pearson",
    missing: Missing = "auto",
    seed: Seed = 0,
    out: Out = None,
    plot: Plot = None,
    report: Report = None,
    format: OutputFormat = Format.table,
    **reading: Any,
) -> None:
    """Test whether the networks of some groups differ, and find the edges that do.

    Example: ggmcat compare examples/gardens.csv --by soil --plot gardens.png
    """
    from ggmcat.analyses.compare.pipeline import compare
    from ggmcat.report.compare import print_comparison

    check_plot(plot, None, data)
    print_comparison(analysed(compare, context), format)
