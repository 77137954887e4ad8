"""A Dask cluster as an executor."""

import hashlib
import logging
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.version import __version__

_SECONDS_A_TASK = 2  # which costs Dask some milliseconds, so one process can feed hundreds
_USUAL_SECONDS = 0.25  # for a piece
_SECONDS_TO_CONNECT = 4
_SECONDS_FOR_A_WORKER = 15
_NAUTY_TRIAL = """import pynauty
ring = pynauty.Graph(10, adjacency_dict={v: [(v + 1) % 10] for v in range(10)})
pynauty.certificate(ring), pynauty.autgrp(ring)"""


def version() -> str:
    """The version, with a digest of the source: two commits may share a version number."""
    return f"{__version__} ({_source_digest()})"


@cache
def _source_digest() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]


@cache
def nauty_crashes() -> bool:
    """Whether nauty meets an illegal instruction. That would kill a worker, so a child tries."""
    trial = subprocess.run([sys.executable, "-c", _NAUTY_TRIAL], capture_output=True)
    return trial.returncode == -signal.SIGILL


def bundles(
    pieces: Iterable[Any], threads: int, seconds: Callable[[Any], float] | None
) -> Iterator[list[Any]]:
    """Group pieces into tasks. The first are small, so that a short job reaches every thread."""
    bundle, duration, sent = [], 0.0, 0
    for piece in pieces:
        bundle.append(piece)
        duration += seconds(piece) if seconds else _USUAL_SECONDS
        if duration >= _SECONDS_A_TASK or len(bundle).bit_length() > sent // threads:
            yield bundle
            bundle, duration, sent = [], 0.0, sent + 1
    if bundle:
        yield bundle


def run_on_worker(wanted: str, function: Callable[[list[Any]], Any], bundle: list[Any]) -> Any:
    """Workers may join at any time, so each task checks the one that it lands on."""
    _check_version("A worker", version(), wanted)
    return function(bundle)


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Hold back the client's log, as we report its failures. Each job has a filter of its own."""

    def is_critical(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.CRITICAL

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_critical)
    try:
        yield
    finally:
        logger.removeFilter(is_critical)


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the scheduler at `address`, and its number of threads."""
    try:
        import distributed
    except ImportError:
        raise GgmcatError("A scheduler needs Dask; install ggmcat with its extra [dask].") from None

    with _quiet_client(), ExitStack() as stack:
        try:
            client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            raise GgmcatError(
                f"No Dask scheduler answers at {address}; start one with `dask scheduler`."
            ) from None
        stack.enter_context(client)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise GgmcatError(f"The cluster has no worker; run `dask worker {address}`.") from None
        for worker, found in client.run(version, on_error="return").items():
            _check_version(f"The worker at {worker}", found, version())
        for worker, crashes in client.run(nauty_crashes).items():
            if crashes:
                raise GgmcatError(
                    f"pynauty crashes on the worker at {worker}, as it was compiled for a newer "
                    "processor. Run there: pip install --force-reinstall --no-cache-dir "
                    "--no-binary pynauty pynauty"
                )
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (CancelledError, distributed.CancelledError, distributed.KilledWorker) as error:
            raise GgmcatError(
                f"The cluster at {address} stopped working ({type(error).__name__}); "
                "restart it and run the same command again."
            ) from None


def _check_version(worker: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = f"ggmcat {found}" if isinstance(found, str) else "no usable ggmcat"
        raise GgmcatError(f"{worker} has {has}, not {wanted}; install the same version there.")
