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
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.wording import option

PathLike = str | os.PathLike[str]
_Result = TypeVar("_Result")

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv")
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive, and Excel 97's container
_WESTERN_UNIT = re.compile(rb"\xb5[a-zLMS]|\xb0[CF]|m[\xb2\xb3]")  # such as µg, °C and m²
_SAMPLED_LINES = 1000
# On the web, these names mean Windows' larger code pages. In Python they mean the strict ones.
_WINDOWS_PAGES = {"shift_jis": "cp932", "euc-kr": "cp949", "gbk": "gb18030", "big5": "cp950"}


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The text in a file, or in standard input for `-`."""
    return decode(read_bytes(path), encoding, source_name(path))


def read_bytes(path: PathLike) -> bytes:
    with opened(path) as stream:
        return bytes(stream.read())


@contextmanager
def opened(path: PathLike) -> Iterator[Any]:
    """A file, or standard input for `-`, to read bytes from. A `.gz` file is unpacked."""
    if str(path) != "-":
        with gzip.open(path) if is_packed(path) else open(path, "rb") as file:
            yield file
    elif sys.stdin is None:
        raise GgmcatError("Standard input is closed; name a file.")
    else:
        yield sys.stdin.buffer


@contextmanager
def read_errors(source: str) -> Iterator[None]:
    """Turn a failure to open or unpack a file into our own error."""
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise GgmcatError(f"Cannot read {source}: {cause}. Check the path.") from None


def interruptibly(read: Callable[..., _Result], *arguments: Any, **options: Any) -> _Result:
    """Call a library's reader on another thread, so that this one can hear Ctrl-C meanwhile."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(read, *arguments, **options).result()
    finally:
        pool.shutdown(wait=False)


def is_packed(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def is_workbook(path: PathLike) -> bool:
    """Its first bytes decide, since instruments save text as `.xls`, and people rename files."""
    if Path(path).suffix.lower() not in _WORKBOOK_SUFFIXES or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) in _WORKBOOK_STARTS


def decode(raw: bytes, encoding: str | None = None, source: str = "the input") -> str:
    """Bytes as text, in the encoding that is given or else in the one that they show."""
    try:
        text = raw.decode(encoding) if encoding else raw.decode(encoding_of(raw), "replace")
    except (LookupError, UnicodeError) as error:
        raise GgmcatError(f"Cannot read {source}: {error}. Check {option('encoding')}.") from None
    if "\0" in text:
        raise GgmcatError(
            f"Cannot read {source}: it has a zero byte, so it is not text. Export it as CSV if it "
            "is from SAS or R, or unpack it if it is an archive."
        )
    return text.removeprefix("\ufeff")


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


def source_name(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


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
