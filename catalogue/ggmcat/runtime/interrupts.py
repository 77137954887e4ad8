"""Ctrl-C, even where a library swallows it or runs our functions on threads of its own."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from typing import Any
from weakref import WeakSet

calling_python: WeakSet[object] = WeakSet()
"""The connections whose queries call our functions. Only those need `remembered_interrupts`."""

_LONGEST_WAIT = 1  # seconds, for a callback to reach the end of its kernel
_pressed: list[threading.Event] = []  # one for each open block


@contextmanager
def remembered_interrupts() -> Iterator[Callable[[], None]]:
    """Within this block, the function given raises `KeyboardInterrupt` if Ctrl-C has been pressed.

    Python raises it wherever the main thread happens to be. If that is an import by DuckDB, a
    callback from C or a finaliser, it is dropped or becomes another error, and the job would go on.
    Callbacks on DuckDB's own threads are interrupted too, since it waits for them. The block
    borrows the handler of SIGINT, still calls it, and puts it back.
    """
    handler, pressed = signal.getsignal(signal.SIGINT), threading.Event()
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield lambda: None  # signals do not come here, or Python does not handle them
        return

    def remember(*arguments: Any) -> None:
        try:
            handler(*arguments)
        except KeyboardInterrupt:
            pressed.set()
            _interrupt_callbacks()
            raise

    _pressed.append(pressed)
    try:
        signal.signal(signal.SIGINT, remember)
        yield stop_if_interrupted
    finally:
        _pressed.remove(pressed)  # first, or a Ctrl-C during the next call would stop later jobs
        signal.signal(signal.SIGINT, handler)
        if pressed.is_set():
            raise KeyboardInterrupt


def stop_if_interrupted() -> None:
    """Raise `KeyboardInterrupt` if Ctrl-C has been pressed in a `remembered_interrupts` block."""
    if any(pressed.is_set() for pressed in _pressed):
        raise KeyboardInterrupt


def _interrupt_callbacks() -> None:
    """Wait for them too, since Python aborts if it exits while one is running."""
    from ctypes import c_ulong, py_object, pythonapi

    for thread in _callback_threads():
        pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
    deadline = time.monotonic() + _LONGEST_WAIT
    while _callback_threads() and time.monotonic() < deadline:
        time.sleep(0.01)


def _callback_threads() -> list[int]:
    """The other threads whose outermost Python function is one of ggmcat's."""
    return [
        thread
        for thread, frame in sys._current_frames().items()
        if thread != threading.get_ident()
        and list(walk_stack(frame))[-1][0].f_globals.get("__name__", "").startswith("ggmcat.")
    ]
