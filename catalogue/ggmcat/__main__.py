"""The entry point of `ggmcat` and of `python -m ggmcat`."""

import atexit
import gc
import os
import signal
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def start() -> None:
    # The libraries make half a million lasting objects as they load. To search those for garbage
    # again and again, and to free them at the exit, would take a third of a small command's time.
    global _status
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(_skip_teardown)  # The first to be registered is the last to run.
    # A signal that the caller has chosen to ignore stays ignored.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _interrupt)
    os.environ.pop("MPLBACKEND", None)  # a notebook names one that may not be installed here
    # By default an idle BLAS thread spins for a long while, on a core that our own work could use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    from ggmcat.cli.app import announce_compilation, main

    announce_compilation()
    try:
        main(interrupted=_leave)
    except SystemExit as end:
        _status = end.code
        raise


_status: int | str | None = None
_received = signal.SIGINT


def _skip_teardown() -> None:
    """End a finished command. `gc.freeze` would save as much, but DuckDB then aborts on 3.14."""
    if isinstance(_status, int):
        sys.stdout.flush()
        _exit(_status)


def _interrupt(number: int, _: object) -> None:
    """Unwind as for Ctrl-C, so that a half-written file is removed.

    Inside an import or a callback the interruption comes out as some other error, or is swallowed.
    Python then calls one of the two hooks, which end the process.
    """
    global _received
    _received = signal.Signals(number)
    sys.excepthook = sys.unraisablehook = _leave
    raise KeyboardInterrupt


def _leave(*_: object) -> None:
    _exit(128 + _received)  # files are closed by now, and Python would wait for the workers


def _exit(status: int) -> None:
    try:
        from ggmcat.runtime.spills import remove_spills

        remove_spills()
    finally:
        os._exit(status)


if __name__ == "__main__":
    start()
