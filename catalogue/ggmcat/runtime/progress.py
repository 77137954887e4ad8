"""How long work tells whoever watches it how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def progress(stage: str, done: int = 0, total: int = 0) -> None:
    """Tell this thread's watcher, if it has one. The threads of `Workers` have none."""
    if watcher := _watcher.get():
        watcher(stage, done, total)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    """Inside this block, ggmcat's functions report their progress to `watcher`.

    watcher : called with the stage, how much of it is done, and how much there is (0 if that is
        not known). An error that it raises stops the work. With None, nobody is told.
    """
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
