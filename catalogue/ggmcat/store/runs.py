"""A user's file of simulation runs, from which a run resumes, grows and is plotted again."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ggmcat.graphs import graph6
from ggmcat.io.duck import Connection, connect, plain_errors
from ggmcat.io.files import PathLike
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.identity import STORAGE, attach

FORMAT_VERSION = 1
RUNS_SUFFIX = ".duckdb"

_NEW_FILE = f"{STORAGE}, BLOCK_SIZE 16384"  # small blocks keep a small run under 100 kB

_SCHEMA = f"""
CREATE TABLE run_format AS SELECT {FORMAT_VERSION} AS format_version;
CREATE TABLE run_settings (
    run_id INTEGER PRIMARY KEY, trials BIGINT, p INTEGER[], n INTEGER[], alpha DOUBLE[],
    scale VARCHAR, center BOOLEAN, covariance DOUBLE[][], solver VARCHAR, seed BIGINT,
    classes BOOLEAN, versions VARCHAR
);
CREATE TABLE run_pieces (
    run_id INTEGER, p INTEGER, n INTEGER, first_trial BIGINT, alpha DOUBLE,
    trials BIGINT, successes BIGINT, failures BIGINT, undecided BIGINT,
    edge_total BIGINT, exact BIGINT, mlt_total BIGINT
);
CREATE TABLE run_selections (
    run_id INTEGER, p INTEGER, n INTEGER, alpha DOUBLE, graph6 VARCHAR, selected BIGINT
);
CREATE VIEW run_cells AS
SELECT run_id, p, n, alpha,
    sum(trials)::BIGINT AS trials, sum(successes)::BIGINT AS successes,
    sum(failures)::BIGINT AS failures, sum(undecided)::BIGINT AS undecided,
    sum(successes) / nullif(sum(trials - failures - undecided), 0) AS q,
    sum(edge_total) / nullif(sum(trials - failures), 0) AS mean_edges,
    sum(mlt_total) / nullif(sum(exact), 0) AS mean_mlt
FROM run_pieces GROUP BY ALL;
"""

_SETTINGS = (
    "p",
    "n",
    "alpha",
    "scale",
    "center",
    "covariance",
    "solver",
    "seed",
    "classes",
    "versions",
)


class Counts(NamedTuple):
    """Sums over some trials at one p and n, each with an entry for every penalty."""

    trials: Any
    successes: Any
    failures: Any
    undecided: Any
    edge_total: Any  # over the fits that did not fail
    exact: Any  # how many of those have a graph whose MLT is known
    mlt_total: Any  # over those


class ClassCounts(NamedTuple):
    """How often a class, by its canonical code, was selected at a place among the penalties."""

    place: Ints
    code: Ints
    selected: Ints


class StoredRun(NamedTuple):
    run_id: int
    trials: int
    settings: dict[str, Any]


class RunFile:
    """An open file of runs. Each method that writes is one transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def runs(self) -> list[StoredRun]:
        records = self._connection.execute(
            f"SELECT run_id, trials, {', '.join(_SETTINGS)} FROM run_settings ORDER BY run_id"
        ).fetchall()
        return [
            StoredRun(run_id, trials, dict(zip(_SETTINGS, values, strict=True)))
            for run_id, trials, *values in records
        ]

    def start(self, settings: Mapping[str, Any], trials: int) -> StoredRun:
        """The run with these settings that can grow to `trials`, which is new if none can."""
        settings = {**settings, "versions": json.dumps(settings["versions"])}
        runs = self.runs()
        fitting = [run for run in runs if run.settings == settings and run.trials <= trials]
        if fitting:
            run_id = max(fitting, key=lambda run: run.trials).run_id
            self._connection.execute(
                f"UPDATE run_settings SET trials = {trials} WHERE run_id = {run_id}"
            )
        else:
            run_id = runs[-1].run_id + 1 if runs else 1
            self._connection.execute(
                f"INSERT INTO run_settings VALUES (?, ?{', ?' * len(_SETTINGS)})",
                [run_id, trials, *(settings[name] for name in _SETTINGS)],
            )
        return StoredRun(run_id, trials, settings)

    def totals(self, run: StoredRun) -> dict[tuple[int, int], Ints]:
        """For each p and n that has begun, the rows of its `Counts` so far."""
        sums = ", ".join(f"sum({name})::BIGINT" for name in Counts._fields)
        found = self._connection.execute(
            f"SELECT p, n, {sums} FROM run_pieces WHERE run_id = {run.run_id} "
            "GROUP BY p, n, alpha ORDER BY p, n, alpha"
        ).fetchnumpy()
        columns = np.array(list(found.values()), np.int64)
        panels = columns.reshape(len(columns), -1, len(run.settings["alpha"])).swapaxes(0, 1)
        return {(int(panel[0, 0]), int(panel[1, 0])): panel[2:] for panel in panels}

    def save(
        self, run: StoredRun, p: int, n: int, first: int, rows: Ints, classes: Sequence[ClassCounts]
    ) -> None:
        """Add the counts of some trials from trial `first` on."""
        alphas, counts = np.array(run.settings["alpha"]), Counts(*rows)
        key = f"{run.run_id}, {p}, {n}"
        self._connection.begin()
        self._connection.register("fresh", {"alpha": alphas, **counts._asdict()})
        self._connection.execute(f"INSERT INTO run_pieces SELECT {key}, {first}, * FROM fresh")
        if classes:
            place, code, selected = map(np.concatenate, zip(*classes, strict=True))
            self._add_selections(key, p, {"alpha": alphas[place], "selected": selected}, code)
            if first and first + counts.trials[0] == run.trials:
                self._merge_selections(key)
        self._connection.commit()

    def _add_selections(self, key: str, p: int, columns: dict[str, Any], code: Ints) -> None:
        codes, which = np.unique(code, return_inverse=True)
        self._connection.register("fresh", {**columns, "which": which})
        self._connection.execute(
            f"INSERT INTO run_selections SELECT {key}, alpha, graph6, sum(selected) FROM fresh "
            "JOIN (SELECT unnest(names) AS graph6, generate_subscripts(names, 1) - 1 AS which "
            "FROM (SELECT string_split(?, ' ') AS names)) USING (which) GROUP BY alpha, graph6",
            [" ".join(graph6.encode(p, codes.tolist()))],
        )

    def _merge_selections(self, key: str) -> None:
        """Leave one row for each penalty and class, so that the file need not grow with trials."""
        these = f"FROM run_selections WHERE (run_id, p, n) = ({key})"
        self._connection.execute(
            f"CREATE TEMP TABLE merged AS SELECT alpha, graph6, sum(selected) {these} GROUP BY ALL;"
            f"DELETE {these}; INSERT INTO run_selections SELECT {key}, * FROM merged;"
            "DROP TABLE merged"
        )


@contextmanager
def open_runs(path: PathLike, *, write: bool) -> Iterator[RunFile]:
    """A file of runs. A writer creates it if need be, and has it to itself."""
    file = Path(path)
    if write and file.is_file() and not file.stat().st_size:
        file.unlink()  # DuckDB refuses an empty file, such as a kill during creation leaves
    if not (write or file.is_file()):
        raise GgmcatError(f"There is no file {path}; `simulate --out` makes one.")
    options = "READ_WRITE" if file.exists() else _NEW_FILE
    with connect() as connection, plain_errors():
        attach(connection, file, "runs", options if write else "READ_ONLY")
        connection.execute("USE runs; SET memory_limit = '400MB'")
        _check_format(connection, path, write)
        yield RunFile(connection)


def _check_format(connection: Connection, path: PathLike, write: bool) -> None:
    tables = {record[2] for record in connection.execute("SHOW ALL TABLES").fetchall()}
    if write and not tables:
        connection.execute(f"BEGIN; {_SCHEMA} COMMIT")
    elif "run_format" not in tables:
        raise GgmcatError(f"{path} is not a file of simulation runs; choose another name.")
    elif connection.execute("FROM run_format").fetchall() != [(FORMAT_VERSION,)]:
        raise GgmcatError(
            f"{path} is not in format {FORMAT_VERSION}, which this ggmcat reads; "
            "use the version that wrote it, or another file."
        )
