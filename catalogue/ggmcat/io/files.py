"""Reading text, and writing files without ever losing one."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ggmcat.runtime.errors import GgmcatError

PathLike = str | os.PathLike[str]

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")


def read_text(path: PathLike) -> str:
    """A UTF-8 file, or standard input for `-`."""
    if str(path) == "-" and sys.stdin is None:
        raise GgmcatError("Standard input is closed; name a file.")
    raw = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise GgmcatError(f"{source_name(path)} is not UTF-8 text; save it as UTF-8.") from None


def source_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same extension, which replaces `path` if the block succeeds."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.stem}.{os.getpid()}{Path(path).suffix}")
    try:
        yield temporary
        move_into_place(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def move_into_place(temporary: Path, target: Path) -> None:
    """Rename a file once its bytes are on the disk, so that a power cut cannot empty it."""
    with temporary.open("rb") as file:
        os.fsync(file.fileno())
    temporary.replace(target)


def check_output(
    path: PathLike | None, *inputs: PathLike | None, suffixes: Collection[str] = ()
) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    if path is None:
        return
    target = Path(path)
    for source in filter(None, inputs):
        both_exist = target.exists() and Path(source).exists()
        if target.samefile(source) if both_exist else target.resolve() == Path(source).resolve():
            raise GgmcatError(f"Writing {target} would overwrite {source}; choose another name.")
    if suffixes and target.suffix.lower() not in suffixes:
        raise GgmcatError(f"Cannot write {target}: its name must end in {', '.join(suffixes)}.")
    folder = target.resolve().parent
    if target.is_dir():
        raise GgmcatError(f"Cannot write {target}: it is a folder. Name a file.")
    if not folder.is_dir():
        raise GgmcatError(f"Cannot write {target}: there is no folder {target.parent}.")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise GgmcatError(f"Cannot write {target}: permission denied. Choose another place.")
