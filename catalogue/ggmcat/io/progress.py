"""Progress on standard error."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from ggmcat.io.output import note
from ggmcat.runtime.progress import watching

_SECONDS_BEFORE_A_LINE = 4.0
_SECONDS_BETWEEN_LINES = 10.0


def show_progress() -> AbstractContextManager[None]:
    """Inside this block, long work shows a bar on a terminal, and in a log a line now and then.

    Neither says how much time is left, since a stage's later steps can take far longer.
    """
    return _bar() if sys.stderr.isatty() else _lines()


@contextmanager
def _bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Working", total=None)

    def show(stage: str, done: int, total: int) -> None:
        bar.tasks[0].total = total or None  # `update` cannot make a total unknown again
        bar.tasks[0].finished_time = None
        bar.update(task, description=_described(stage, done, total), completed=done)

    with bar, watching(show):
        yield


@contextmanager
def _lines() -> Iterator[None]:
    """A thread writes the lines, so that they come during one long step too."""
    started, finished = time.monotonic(), threading.Event()
    latest = ("Working", 0, 0)

    def remember(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = stage, done, total

    def write() -> None:
        pause = _SECONDS_BEFORE_A_LINE
        while not finished.wait(pause):
            elapsed = timedelta(seconds=round(time.monotonic() - started))
            note(f"{_described(*latest)}, after {elapsed}")
            pause = _SECONDS_BETWEEN_LINES

    threading.Thread(target=write, daemon=True).start()
    try:
        with watching(remember):
            yield
    finally:
        finished.set()


def _described(stage: str, done: int, total: int) -> str:
    return f"{stage}: {done:,} of {total:,}" if total else stage
