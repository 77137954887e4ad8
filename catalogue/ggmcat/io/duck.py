"""Connections to DuckDB, SQL literals, and DuckDB's errors in one line."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib import import_module

import duckdb

from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.interrupts import calling_python, remembered_interrupts
from ggmcat.runtime.spills import spill_folder

Connection = duckdb.DuckDBPyConnection

_DAMAGE = re.compile(r"orrupt|checksum|Could not read|Serialization Error|INTERNAL Error")
_OUR_ERROR_IN_A_FUNCTION = re.compile(r"executing the UDF: GgmcatError:? ?(.*)")
_INTERRUPTED = re.compile(r"^Query interrupted$|executing the UDF: KeyboardInterrupt")
_NEWER_FILE = "created with a newer version of DuckDB"


class DamagedFile(GgmcatError):
    """DuckDB could not make sense of a database file."""


def connect() -> Connection:
    """An empty database in memory, to which files are attached.

    `duckdb.connect(path)` would reuse an open file, even one that a build has since replaced.
    """
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill_folder(),
        }
    )


def import_before_duckdb(module: str) -> None:
    """Load a module that DuckDB is about to import. It would ignore a Ctrl-C that came then."""
    import_module(module)


def infer_types_exactly(connection: Connection) -> None:
    """Type a column of Python objects from all of them: a guess from a sample may not fit the rest.

    It is not the default because it slows the loading of text.
    """
    connection.execute(f"SET pandas_analyze_sample = {2**31}")


def literal(text: object) -> str:
    """Text as a SQL string. Binding a parameter would import pandas, which slows a lookup."""
    return "'" + str(text).encode(errors="replace").decode().replace("'", "''") + "'"


def text_list(texts: Sequence[str | None]) -> str:
    """Any number of texts as a SQL list, which DuckDB parses far faster as JSON."""
    return f"""from_json({literal(json.dumps(texts, ensure_ascii=False))}, '["VARCHAR"]')"""


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def is_interruption(error: BaseException) -> bool:
    """Whether this is one of the forms in which Ctrl-C comes out of DuckDB."""
    kinds = KeyboardInterrupt, duckdb.InterruptException
    return isinstance(error, kinds) or bool(_INTERRUPTED.search(str(error)))


@contextmanager
def plain_errors(running: Connection | None = None) -> Iterator[None]:
    """Raise DuckDB's errors as ours, and its interruption as Python's.

    Give the connection if its query may be long. At Ctrl-C DuckDB returns to Python, but its other
    threads go on with the query until they are told to stop.
    """
    try:
        with remembered_interrupts() if running in calling_python else nullcontext():
            yield
    except (duckdb.Error, RuntimeError, KeyboardInterrupt) as error:
        if is_interruption(error):
            if running is not None:
                running.interrupt()
            raise KeyboardInterrupt from None
        if raised := _OUR_ERROR_IN_A_FUNCTION.search(str(error)):
            raise GgmcatError(raised[1]) from None
        if not isinstance(error, duckdb.Error):
            raise
        message = " ".join(re.split(r"\n\s*LINE \d|\nStack Trace", str(error))[0].split())
        if _NEWER_FILE in message:
            raise GgmcatError(
                f"The file was made by a newer DuckDB than ggmcat's ({duckdb.__version__}). "
                "Copy it to the older format there: ATTACH 'FILE' AS a; ATTACH 'copy.duckdb' AS b "
                "(STORAGE_VERSION 'v1.2.0'); COPY FROM DATABASE a TO b;"
            ) from None
        if _DAMAGE.search(message) and "No space" not in message:
            raise DamagedFile(
                f"The database is damaged ({message[:160]}). If it is the catalogue, "
                "run `ggmcat build`."
            ) from None
        raise GgmcatError(message.replace("Candidate bindings:", "Did you mean")) from None
