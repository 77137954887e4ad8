"""Progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from ggmcat.io.output import note
from ggmcat.runtime.workers import Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line now and then.

    Neither says how much time is left, since a stage's later steps can take far longer.
    """
    if not sys.stderr.isatty():
        yield _Lines()
        return
    columns = TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def show(stage: str, done: int, total: int) -> None:
            task = bar.task_ids[0] if bar.tasks else bar.add_task("")
            bar.tasks[0].total = total or None  # `update` cannot make a total unknown again
            bar.tasks[0].finished_time = None
            bar.update(task, description=_described(stage, done, total), completed=done)

        yield show


class _Lines:
    def __init__(self) -> None:
        self._started = self._last_line = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if (now := time.monotonic()) - self._last_line > _SECONDS_BETWEEN_LINES:
            elapsed = timedelta(seconds=round(now - self._started))
            note(f"{_described(stage, done, total)}, after {elapsed}")
            self._last_line = now


def _described(stage: str, done: int, total: int) -> str:
    return f"{stage}: {done:,} of {total:,}" if total else stage
