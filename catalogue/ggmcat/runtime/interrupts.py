"""Ctrl-C, even where a library swallows it."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def remembered_interrupts() -> Iterator[Callable[[], None]]:
    """Within this block, the function given raises `KeyboardInterrupt` if Ctrl-C has been pressed.

    Python raises it wherever the program happens to be. If that is an import by DuckDB, a callback
    from C or a finaliser, it is dropped or becomes another error, and the job would go on.
    """
    pressed = threading.Event()

    def remember(*_: object) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def stop_if_pressed() -> None:
        if pressed.is_set():
            raise KeyboardInterrupt

    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield stop_if_pressed  # signals do not come here, or the program has its own handler
        return
    signal.signal(signal.SIGINT, remember)
    try:
        yield stop_if_pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop_if_pressed()
