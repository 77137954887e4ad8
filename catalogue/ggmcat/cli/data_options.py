"""The options of the commands that read a table of data."""

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Literal

from typer import Argument, Option

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A CSV, TSV, xlsx or Parquet file with a column for each variable; - reads stdin.",
        show_default=False,
    ),
]
Missing = Annotated[
    Literal["error", "drop"], Option("--missing", help="Stop at missing cells, or drop their rows.")
]
Standardize = Annotated[
    bool,
    Option("--standardize/--no-standardize", help="Scale each column to variance 1."),
]

_TABLE_FLAGS = {
    "columns": (str, "--columns", "A,B", "Use only these columns."),
    "covariance": (
        bool,
        "--covariance/--no-covariance",
        None,
        "DATA is a covariance or correlation matrix (needs --samples), or is a table even though "
        "it is square and symmetric.",
    ),
    "samples": (int, "--samples", "N", "The number of rows behind a covariance matrix."),
}


def table_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a flag for each of the `TableOptions`, which it takes as `**reading`."""
    *parameters, _ = signature(command, eval_str=True).parameters.values()
    for name, (kind, flag, metavar, help) in _TABLE_FLAGS.items():
        shown = Option(flag, metavar=metavar, help=help, show_default=False)
        annotation = Annotated[kind | None, shown]  # type: ignore[valid-type]
        parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)]
    command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    return command
