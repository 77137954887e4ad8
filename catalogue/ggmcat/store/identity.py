"""Where the catalogue is, and whether a file is one that this version can use."""

import os
import zlib
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import duckdb

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import pair_count
from ggmcat.io.duck import Connection, DamagedFile, literal, plain_errors
from ggmcat.io.files import PathLike
from ggmcat.runtime.errors import GgmcatError

FORMAT_VERSION = 3
STORAGE = "STORAGE_VERSION 'v1.2.0'"  # so that any client from DuckDB 1.2 on opens a new file

_IN_CHECKOUT = "db/catalogue.duckdb"


class Info(NamedTuple):
    """The row of the table `ggmcat_info`, and then how far `ggmcat_ml_degrees` goes."""

    format_version: int
    labelling: str
    max_vertices: int
    wishart_vertices: int
    built_by: str
    ml_degree_vertices: int = 0

    def why_outdated(self) -> str | None:
        if self.format_version > FORMAT_VERSION:
            return f"is from a newer ggmcat ({self.built_by})"
        if self.labelling != labelling():
            return "was made with another canonical labelling"
        if self.format_version < FORMAT_VERSION:
            return f"has format version {self.format_version}, not {FORMAT_VERSION}"
        return None


def catalogue_path(given: PathLike | None = None) -> Path:
    """The path given, else GGMCAT_DB, else that of a checkout, else the user's data folder."""
    chosen = os.fspath(given) if given else os.environ.get("GGMCAT_DB")
    return _as_path(chosen or (_IN_CHECKOUT if os.path.exists(_IN_CHECKOUT) else None))


@lru_cache(16)
def _as_path(chosen: str | None) -> Path:
    """Remembered, since it costs more than the rest of a call to `ggmcat.mlt`."""
    if chosen:
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("ggmcat") / "catalogue.duckdb"


def attach(connection: Connection, path: Path, alias: str, options: str = "READ_ONLY") -> None:
    """Attach a DuckDB file. Without the TYPE, DuckDB would also take a CSV or SQLite file."""
    if path.is_dir():
        raise GgmcatError(f"{path} is a folder; name a .duckdb file.")
    try:
        with plain_errors():
            connection.execute(
                f"ATTACH {literal(path.absolute())} AS {alias} (TYPE duckdb, {options})"
            )
    except GgmcatError as error:
        # DuckDB raises one class of error for all of these, so only its words tell them apart.
        if "lock" in str(error).lower().split() or "handle conflict" in str(error):
            raise GgmcatError(f"{path} is open in another program; close it there.") from None
        if isinstance(error, DamagedFile) or "not a valid DuckDB" in str(error):
            raise DamagedFile(
                f"{path} is damaged or is not a DuckDB file. If it was a catalogue, move it "
                "away and run `ggmcat build`."
            ) from None
        raise


def log_of(path: Path) -> Path:
    """Where DuckDB keeps a file's latest changes."""
    return path.with_name(path.name + ".wal")


def attach_catalogue(connection: Connection, path: Path, alias: str) -> Info:
    """Attach a catalogue of any version, read-only."""
    attach(connection, path, alias)
    try:
        with plain_errors():
            fields = ", ".join(Info._fields[:-1])
            (row,) = connection.execute(f"SELECT {fields} FROM {alias}.ggmcat_info").fetchall()
    except ValueError:
        raise GgmcatError(
            f"{path} is not a ggmcat catalogue, or is damaged. Move it away or choose another "
            "--db, then run `ggmcat build`."
        ) from None
    with suppress(duckdb.Error):  # an older or a damaged catalogue lacks this table
        largest = f"SELECT coalesce(max(vertices), 0) FROM {alias}.ggmcat_ml_degrees"
        row += connection.execute(largest).fetchall()[0]
    return Info(*row)


def stored_degrees(connection: Connection, alias: str = "catalogue") -> dict[str, int | None]:
    """The ML degrees that the build counted, by graph6."""
    with plain_errors():
        sql = f"SELECT graph6, ml_degree FROM {alias}.ggmcat_ml_degrees"
        return dict(connection.execute(sql).fetchall())


@cache
def labelling() -> str:
    """A digest of how this nauty labels some arbitrary graphs, and some regular ones."""
    probes = [Graph(order, 3**40 % (1 << pair_count(order))) for order in range(4, 11)]
    for order, step in [(6, 3), (7, 2), (8, 4), (9, 3), (10, 4)]:
        circulant = [(v, (v + jump) % order) for v in range(order) for jump in (1, step)]
        probes.append(Graph.from_edges(order, circulant))
    return f"{zlib.crc32(repr([canonical(probe).code for probe in probes]).encode()):08x}"


def missing_row() -> GgmcatError:
    return GgmcatError(
        "The catalogue lacks a graph that it should have; run `ggmcat build --force`."
    )
