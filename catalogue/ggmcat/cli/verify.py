"""`ggmcat verify`."""

from typing import Annotated

from typer import Option

from ggmcat.cli.options import Db, OutputFormat, Seed
from ggmcat.io.output import Format, print_rows
from ggmcat.io.rows import Rows
from ggmcat.runtime.errors import GgmcatError


def verify(
    everything: Annotated[
        bool, Option("--all", help="Compare every graph, not a sample: a few milliseconds each.")
    ] = False,
    seed: Seed = 0,
    db: Db = None,
    format: OutputFormat = Format.table,
) -> None:
    """Check the catalogue against theory, networkx and ranks taken in floating point.

    Example: ggmcat verify --all
    """
    from ggmcat.store.catalogue import Catalogue
    from ggmcat.store.checking.verify import Check, verify

    catalogue = Catalogue(db)
    try:
        checks = verify(catalogue, everything=everything, seed=seed)
    except GgmcatError as error:  # such as a column that has been dropped
        raise GgmcatError(f"{error} Run `ggmcat build --force`.") from None
    print_rows(Rows(Check._fields, checks), format)
    if not all(check.passed for check in checks):
        raise GgmcatError(f"{catalogue.path} is wrong; run `ggmcat build --force`.")
