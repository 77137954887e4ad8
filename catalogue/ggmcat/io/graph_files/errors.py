"""Errors that say where in a file of graphs they were found."""

from collections.abc import Iterator
from contextlib import contextmanager

from ggmcat.runtime.errors import GgmcatError

ADD_A_HEADER = "put the header from,to or from,to,weight above the edges"


class LineError(GgmcatError):
    """A fault on one line of a file. `in_file` adds the file's name."""

    def __init__(self, number: int, fault: object) -> None:
        super().__init__(f"line {number}: {fault}")


@contextmanager
def in_file(source: str) -> Iterator[None]:
    try:
        yield
    except LineError as fault:
        raise GgmcatError(f"{source}, {fault}") from None
    except GgmcatError as fault:
        raise GgmcatError(f"{source}: {fault}") from None
