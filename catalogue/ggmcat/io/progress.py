"""Progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bar

from ggmcat.io.output import note
from ggmcat.runtime.workers import Progress

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar with the time left on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Bar(
        *columns, TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False
    ) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if [(task.description, task.total) for task in bar.tasks] != [(stage, total)]:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total, completed=done)
            bar.update(bar.task_ids[0], completed=done, total=total)

        yield show


class _Lines:
    def __init__(self) -> None:
        self._stage = ("", 0)
        self._last_line = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if (stage, total) != self._stage:
            self._stage, self._started, self._done_before = (stage, total), now, done
        if now - self._last_line > _SECONDS_BETWEEN_LINES and done > self._done_before:
            left = (now - self._started) * (total - done) / (done - self._done_before)
            note(f"{stage}: {done:,} of {total:,}, {timedelta(seconds=round(left))} left")
            self._last_line = now


def announced_compilation() -> AbstractContextManager[object]:
    """On a terminal, say so if a kernel is not yet on disk: the wait would look like a hang."""
    if not sys.stderr.isatty():
        return nullcontext()
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: event.Event) -> None:
            if not self.announced:
                note("Compiling, which takes some seconds. Later runs reuse the result.")
            self.announced = True

        def on_end(self, _: event.Event) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())
