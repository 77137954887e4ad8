"""Reading text, and writing files without ever losing one."""

import gzip
import json
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

PathLike = str | os.PathLike[str]

_WESTERN_UNIT = re.compile(rb"\xb5[a-zLMS]|\xb0[CF]|m[\xb2\xb3]")  # such as µg, °C and m²
_SAMPLED_LINES = 1000
# On the web, these names mean Windows' larger code pages. In Python they mean the strict ones.
_WINDOWS_PAGES = {"shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "big5": "cp950"}


@contextmanager
def in_file(path: PathLike) -> Iterator[None]:
    """Name the file in any error of ours, and raise one if it cannot be opened or unpacked."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GgmcatError(f"Cannot read {source_name(path)}: {cause}. Check the path.") from None
    except GgmcatError as fault:
        raise GgmcatError(f"{source_name(path)}: {fault}") from None


@contextmanager
def malformed(kind: str) -> Iterator[None]:
    """The libraries' readers raise errors of every type on a damaged file."""
    try:
        yield
    except GgmcatError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise GgmcatError(f"It is not usable {kind}: {cause[:200]}.") from None


def source_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


def opened(path: PathLike) -> AbstractContextManager[Any]:
    """A file, or standard input for `-`, to read bytes from. A `.gz` file is unpacked."""
    if str(path) != "-":
        return gzip.open(path) if Path(path).suffix.lower() == ".gz" else open(path, "rb")
    if sys.stdin is None:
        raise GgmcatError("It is closed; name a file.")
    return nullcontext(sys.stdin.buffer)


def read_text(path: PathLike) -> str:
    with in_file(path), opened(path) as stream:
        return decode(stream.read())


def decode(raw: bytes, encoding: str | None = None) -> str:
    """Bytes as text with plain newlines, in the encoding that is given or that they show."""
    try:
        text = raw.decode(encoding) if encoding else raw.decode(encoding_of(raw), "replace")
    except (LookupError, UnicodeError) as error:
        raise GgmcatError(f"{error}. Check {option('encoding')}.") from None
    if "\0" in text:
        raise GgmcatError(
            "It has a zero byte, so it is not text. Export it as CSV if it is from SAS or R, or "
            "unpack it if it is an archive."
        )
    return re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))


def encoding_of(raw: bytes) -> str:
    """The encoding that a byte-order mark or zero bytes show, or else that Firefox would choose.

    Detectors that weigh all of a file take a few accented names above many digits for Chinese.
    """
    if (unicode := json.detect_encoding(raw)) != "utf-8" or raw.isascii():
        return unicode
    import chardetng_py  # here, since every command imports this module

    accented = (line for line in raw.splitlines(keepends=True) if not line.isascii())
    sample = b"".join(islice(accented, _SAMPLED_LINES))
    if _WESTERN_UNIT.sub(b"", sample).isascii():  # units alone show no language
        return "windows-1252"
    found = chardetng_py.detect(sample, allow_utf8=True).lower()
    return _WINDOWS_PAGES.get(found, found)


def interruptibly(read: Callable[..., Any], *arguments: Any) -> Any:
    """Call a library's reader on another thread, so that this one can hear Ctrl-C meanwhile."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(read, *arguments).result()
    finally:
        pool.shutdown(wait=False)


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same extension, which replaces `path` if the block succeeds."""
    target = Path(path).resolve()
    # Each writer has a private folder, so nobody reads the file before it has the old one's mode.
    with tempfile.TemporaryDirectory(prefix=".ggmcat-", dir=target.parent) as folder:
        yield (temporary := Path(folder, "new" + Path(path).suffix))
        with suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        move_into_place(temporary, target)


def move_into_place(temporary: Path, target: Path) -> None:
    """Rename a file once its bytes are on the disk, so that a power cut cannot empty it."""
    with temporary.open("rb") as file:
        os.fsync(file.fileno())
    temporary.replace(target)


def check_output(path: PathLike | None, *inputs: object, suffixes: Collection[str] = ()) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    if path is None:
        return
    target = Path(path)
    for source in (each for each in inputs if isinstance(each, str | os.PathLike)):
        # A graph's text may be too long for a path. `os.path` says no to it, where `Path` raises.
        both_exist = target.exists() and os.path.exists(source)
        is_same_name = os.path.realpath(target) == os.path.realpath(source)
        if target.samefile(source) if both_exist else is_same_name:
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
