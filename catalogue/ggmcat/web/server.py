"""Running the explorer on this computer."""

import logging
import os
import socket
import webbrowser
from contextlib import suppress
from threading import Thread

from flask import Flask
from waitress import create_server

from ggmcat.io.files import PathLike
from ggmcat.io.output import note
from ggmcat.runtime.arguments import whole_number
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option
from ggmcat.store.identity import catalogue_path
from ggmcat.web.routes import create_app

_HOST = "127.0.0.1"  # so that no other computer can connect
_USUAL_PORT = 8642
_THREADS = 16  # a browser makes six requests at a time, so slow ones leave room for others
_LONGEST_REQUEST = 2**22  # more than a browser sends, so that the page can say what is too long


def serve(port: int | None = None, *, open: bool = True, catalogue: PathLike | None = None) -> None:
    """Serve the explorer on 127.0.0.1, until Ctrl-C.

    Parameters
    ----------
    port : by default 8642, or any free one if that is taken. 0 also means any free one.
    open : whether to open the first page in a browser.
    catalogue : the catalogue's path. By default, the one that the commands use.
    """
    app = create_app(catalogue_path(catalogue).absolute())
    listener = _listener(port)
    server = create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        max_request_header_size=_LONGEST_REQUEST,
        channel_request_lookahead=1,  # so that waitress notices when a browser hangs up
    )
    queue_log = logging.getLogger("waitress.queue")  # it warns whenever a request has to wait
    level = queue_log.level
    queue_log.setLevel(logging.ERROR)
    address = f"http://{_HOST}:{listener.getsockname()[1]}/"
    print(address, flush=True)
    note("The explorer is running at that address. Ctrl-C stops it.")
    Thread(target=_warm_up, args=[app], daemon=True).start()
    if open:  # in a thread, since a browser in the terminal does not return
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    # On the main thread, waitress would catch Ctrl-C and wait for slow requests to finish.
    running = Thread(target=server.run, daemon=True)
    running.start()
    try:
        running.join()
    finally:
        queue_log.setLevel(level)
        server.trigger.pull_trigger(server.close)


def _listener(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_HOST, _USUAL_PORT))
    try:
        return socket.create_server((_HOST, whole_number(port or 0, option("port"), 0, 65535)))
    except OSError as error:
        raise GgmcatError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            f"Choose another {option('port')}."
        ) from None


def _warm_up(app: Flask) -> None:
    """Load or compile the code behind each page while the user reads the first."""
    pages = ["/", "/draw/answer?g=K3,3", "/graph?g=cube"]
    pages += [f"/graph/{part}?g=K3,3" for part in ("neighbours", "weak", "example", "constant")]
    pages += ["/results?where=vertices=4&where=subgraph=C4", "/graph/chance?g=K3,3"]
    for address in [*pages, "/graph/columns?g=grid3x4"]:
        app.test_client().get(address)
