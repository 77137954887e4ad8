"""`ggmcat serve`"""

from typing import Annotated

from typer import Option

from ggmcat.cli.options import Db


def serve(
    port: Annotated[
        int | None,
        Option(metavar="N", help="Listen on this port.", show_default="8642, or any free one"),
    ] = None,
    open: Annotated[bool, Option("--open/--no-open", help="Open a browser.")] = True,
    db: Db = None,
) -> None:
    """Browse the catalogue and draw graphs, in a site that only this computer can see.

    Example: ggmcat serve
    """
    from ggmcat.web.server import serve

    serve(port, open=open, catalogue=db)
