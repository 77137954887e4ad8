"""`ggmcat reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ggmcat.cli.options import Db, OutputFormat, Seed, WorkerCount
from ggmcat.io.output import Format, print_rows
from ggmcat.io.rows import Rows


def reproduce(
    out: Annotated[Path, Option("--out", metavar="DIR", help="The folder to write to.")],
    paper: Annotated[
        Literal["mlt", "wishart"] | None, Argument(help="Which paper.", show_default="both")
    ] = None,
    trials: Annotated[int, Option(metavar="N", help="Trials a cell, for mlt.")] = 1000,
    seed: Seed = 0,
    workers: WorkerCount = None,
    db: Db = None,
    format: OutputFormat = Format.table,
) -> None:
    """Compute every figure and table of a paper, as PNG and CSV.

    Example: ggmcat reproduce mlt --out figures
    """
    from ggmcat.report.reproduction import reproduce_mlt, reproduce_wishart

    written = []
    if paper != "wishart":
        written += reproduce_mlt(out, trials=trials, seed=seed, workers=workers, catalogue=db)
    if paper != "mlt":
        written += reproduce_wishart(out, seed=seed)
    print_rows(Rows(["written"], [(str(path),) for path in written]), format)
