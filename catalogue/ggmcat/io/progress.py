"""Progress on standard error."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from ggmcat.runtime.progress import watching

# The seconds before the first line, and between two lines:
_ON_A_TERMINAL = 1.0, 0.1
_IN_A_LOG = 4.0, 10.0


class _Display:
    """A thread writes the lines, so that they come during one long step too."""

    def __init__(self) -> None:
        self.stage, self.is_terminal = "Working", sys.stderr.isatty()
        self.lock, self.finished = threading.Lock(), threading.Event()
        self.pauses, self.is_drawn = 0, False

    def remember(self, stage: str, done: int, total: int) -> None:
        self.stage = f"{stage}: {done:,} of {total:,}" if total else stage

    def run(self) -> None:
        started = time.monotonic()
        wait, between = _ON_A_TERMINAL if self.is_terminal else _IN_A_LOG
        while not self.finished.wait(wait):
            elapsed, wait = timedelta(seconds=round(time.monotonic() - started)), between
            line = f"{self.stage}, after {elapsed}"
            with self.lock, suppress(OSError):
                if self.pauses:
                    continue
                if self.is_terminal:  # Erase the row, and write no more than fits in it.
                    line = f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}"
                print(line, end="" if self.is_terminal else "\n", file=sys.stderr, flush=True)
                self.is_drawn = self.is_terminal

    def pause(self, change: int) -> None:
        with self.lock:
            self.pauses += change
            if self.is_drawn:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self.is_drawn = False


_displays: list[_Display] = []  # one at most, since there is one standard error


@contextmanager
def show_progress() -> Iterator[None]:
    """Inside this block, long work says on standard error how far it has come.

    A terminal has one line that changes, and a log gets a line now and then. Neither says how much
    time is left, since a stage's later steps can take far longer.
    """
    if _displays:
        yield
        return
    _displays.append(display := _Display())
    threading.Thread(target=display.run, daemon=True).start()
    try:
        with watching(display.remember):
            yield
    finally:
        _displays.remove(display)
        display.finished.set()
        display.pause(1)


@contextmanager
def progress_hidden() -> Iterator[None]:
    """For whatever prints, so that its lines and those of the progress do not run together."""
    for display in (shown := _displays.copy()):
        display.pause(1)
    try:
        yield
    finally:
        for display in shown:
            display.pause(-1)
