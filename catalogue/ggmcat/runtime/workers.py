"""The one way to hand out work: threads on this machine, or a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from typing import Any, Self, TypeVar

from ggmcat.runtime import cluster
from ggmcat.runtime.arguments import whole_number

Work = TypeVar("Work")
Result = TypeVar("Result")

MAX_WORKERS = 1024

_blas_lock = threading.Lock()
_blas_limits: list[Any] = []  # the one limit, once for each open pool


class Workers:
    """A pool that runs pieces of work, as a context manager.

    Local workers are threads: kernels release the GIL, and threads start at once, share compiled
    code and cannot outlive the process.
    """

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        count = _usable_cores() if count is None else count
        self.count = whole_number(count, "The number of workers", 1, MAX_WORKERS)
        self.scheduler = scheduler
        self._executor: Executor

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self.scheduler:
                executor = cluster.cluster_executor(self.scheduler)
                self._executor, self.count = stack.enter_context(executor)
            else:
                stack.enter_context(one_blas_thread())
                self._executor = ThreadPoolExecutor(self.count)
                # Not waiting lets Ctrl-C act at once, even while a thread compiles.
                stack.callback(self._executor.shutdown, wait=False, cancel_futures=True)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def map(self, function: Callable[[Work], Result], pieces: Iterable[Work]) -> Iterator[Result]:
        """Each piece's result, in order. Only a few are submitted ahead, which bounds memory."""
        return chain.from_iterable(self.map_bundles(partial(_each, function), pieces))

    def map_bundles(
        self,
        function: Callable[[list[Work]], Result],
        pieces: Iterable[Work],
        seconds: Callable[[Work], float] | None = None,
    ) -> Iterator[Result]:
        """Like `map`, but `function` takes a list of consecutive pieces, and can combine them.

        A thread gets one piece at a time. A cluster gets more, by a guess at each one's `seconds`.
        """
        bundles: Iterable[list[Work]] = ([piece] for piece in pieces)
        if self.scheduler:
            bundles = cluster.bundles(pieces, self.count, seconds)
            function = partial(cluster.run_on_worker, cluster.version(), function)
        in_flight: deque[Future[Result]] = deque()
        for bundle in bundles:
            # Dask would search through every piece of a bundle that came as an argument.
            in_flight.append(self._executor.submit(partial(function, bundle)))
            if len(in_flight) > 3 * self.count:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()


def _each(function: Callable[[Work], Result], bundle: list[Work]) -> list[Result]:
    return list(map(function, bundle))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first pool sets it and the last one lifts it."""
    from threadpoolctl import threadpool_limits

    with _blas_lock:
        _blas_limits.append(_blas_limits[0] if _blas_limits else threadpool_limits(1))
    try:
        yield
    finally:
        with _blas_lock:
            limit = _blas_limits.pop()
            if not _blas_limits:
                limit.restore_original_limits()


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
