"""The options of the commands that read a table of data."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ggmcat.io.tables.file_options import names_in
from ggmcat.runtime.ranges import parse_integers

Data = Annotated[
    str,
    Argument(
        metavar="DATA",
        help="A table in a CSV, Excel, SPSS, Stata or Parquet file; - reads standard input.",
        show_default=False,
    ),
]
Out = Annotated[Path | None, Option(metavar="FILE", help="Write a .csv, .graphml or .json file.")]
Groups = Annotated[
    str | None,
    Option(
        "--groups",
        metavar="GROUPS",
        help='Colour the plot by groups: "size=height,mass;light=sun*", or a file of them.',
    ),
]
Missing = Annotated[
    Literal["auto", "error", "drop", "em", "pairwise"],
    Option(help="Use every cell in the best way, stop, drop rows, or use every cell in that way."),
]
Correlation = Annotated[
    Literal["pearson", "spearman", "polychoric", "nonparanormal"],
    Option(help="polychoric suits ratings, and nonparanormal skewed measurements."),
]
Gamma = Annotated[
    float, Option("--gamma", metavar="G", help="An edge's extra cost: more is sparser.")
]
Standardize = Annotated[
    bool,
    Option("--standardize/--no-standardize", help="Scale each column to variance 1."),
]

Command = Callable[..., None]


def _flag(kind: Any, flag: str, metavar: str | None, help: str, **more: Any) -> Any:
    more |= {"show_default": False, "rich_help_panel": "Reading"}
    return Annotated[kind | None, Option(flag, metavar=metavar, help=help, **more)]


def _list_flag(flag: str, metavar: str, help: str, parse: Callable[[str], list[Any]]) -> Any:
    """A flag that adds to its list when it is given again, as a message may advise."""

    def joined(texts: list[str] | None) -> list[Any] | None:
        return parse(",".join(texts)) if texts else None

    return _flag(list[str], flag, metavar, help, callback=joined)


def _rows_in(text: str) -> list[int]:
    return parse_integers(text, "--skip-rows")


_FILE_FLAGS = {
    "exclude": _list_flag("--exclude", "A,B", "Leave out these columns.", names_in),
    "skip_rows": _list_flag("--skip-rows", "4,31", "Leave out these rows of the file.", _rows_in),
    "header_row": _flag(int, "--header-row", "N", "The row with the names, or 0 for none."),
    "na": _flag(
        list[str], "--na", "TEXT", "Take TEXT for a missing cell; 'Q*=9' only in those columns."
    ),
    "sep": _flag(str, "--sep", "CHAR", "The character between cells, or tab or space."),
    "decimal": _flag(str, "--decimal", "MARK", "The decimal mark: . or ,"),
    "encoding": _flag(str, "--encoding", "NAME", "The text's encoding, such as cp1251."),
    "sheet": _flag(str, "--sheet", "NAME", "The workbook's sheet, by name or by number from 1."),
}
_TABLE_FLAGS = {
    "columns": _list_flag("--columns", "A,B", "Use only these columns, such as 'Q*'.", names_in),
    "where": _flag(list[str], "--where", "COLUMN=VALUE", "Use only these rows; may be repeated."),
    "transpose": _flag(bool, "--transpose", None, "The variables are the file's rows."),
    **_FILE_FLAGS,
    "adjust": _list_flag("--adjust", "A,B", "Hold these columns fixed, such as age.", names_in),
    "within": _list_flag("--within", "A", "Hold its groups fixed: sites, or people.", names_in),
    "time": _flag(bool, "--time", None, "The rows are a time series; hold the last one fixed."),
    "gaussian": _flag(bool, "--gaussian", None, "Make no allowance for heavy tails."),
    "as_is": _flag(bool, "--as-is", None, "Guess nothing, and take the rows for independent."),
    "covariance": _flag(
        bool,
        "--covariance/--no-covariance",
        None,
        "DATA is a covariance or correlation matrix (needs --samples), or is a table even though "
        "it is square and symmetric.",
    ),
    "samples": _flag(int, "--samples", "N", "The number of rows behind a covariance matrix."),
}


def table_flags(command: Command) -> Command:
    """Give a command a flag for each of the `TableOptions`, which it takes as `**reading`."""
    return _with_flags(command, _TABLE_FLAGS)


def file_flags(command: Command) -> Command:
    """Give a command a flag for each of the `FileOptions`, which it takes as `**reading`."""
    return _with_flags(command, _FILE_FLAGS)


def _with_flags(command: Command, flags: dict[str, Any]) -> Command:
    *parameters, _ = signature(command, eval_str=True).parameters.values()
    for name, annotation in flags.items():
        parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)]
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return command
