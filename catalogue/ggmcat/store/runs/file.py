"""Opening a file of runs, and reading and adding its runs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from ggmcat.graphs import graph6
from ggmcat.io.duck import Connection, connect, import_before_duckdb, plain_errors
from ggmcat.io.files import PathLike
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.identity import STORAGE, attach, log_of
from ggmcat.store.runs.counts import ClassCounts, Counts
from ggmcat.store.runs.labelling import renamed_classes
from ggmcat.store.runs.migrations import checked_format, column_in

RUNS_SUFFIX = ".duckdb"

_NEW_FILE = f"{STORAGE}, BLOCK_SIZE 16384"  # small blocks keep a small run under 100 kB

_SETTINGS = (
    *("p", "n", "alpha", "scale", "center", "covariance", "solver", "seed", "classes"),
    *("standardize", "existence", "select", "graph", "truth", "strength"),
)
_COLUMNS = [name.replace("select", "selector") for name in _SETTINGS]  # SQL reserves the word
# The counts that are null unless a run has this setting.
_OPTIONAL_COUNTS = {
    "existence": ("mle_exists", "mle_undecided"),
    "truth": ("true_edge_total", "false_share_total", "recovered"),
}


class StoredRun(NamedTuple):
    run_id: int
    trials: int
    versions: dict[str, str]
    """Of some packages, when the run began."""
    settings: dict[str, Any]


class RunFile:
    """An open file of runs. Each method that writes is one transaction."""

    def __init__(self, connection: Connection, format_version: int) -> None:
        self._connection, self._format = connection, format_version

    def runs(self) -> list[StoredRun]:
        columns = ", ".join(column_in(self._format, name) for name in _COLUMNS)
        records = self._connection.execute(
            f"SELECT run_id, trials, versions, {columns} FROM run_settings ORDER BY run_id"
        ).fetchall()
        return [
            StoredRun(run_id, trials, json.loads(versions), dict(zip(_SETTINGS, rest, strict=True)))
            for run_id, trials, versions, *rest in records
        ]

    def start(
        self,
        settings: Mapping[str, Any],
        trials: int,
        versions: dict[str, str],
        deciding: Sequence[str],
    ) -> StoredRun:
        """The run with these settings that can grow to `trials`, which is new if none can.

        It must have begun under the same versions of the `deciding` packages.
        """
        runs = self.runs()
        fitting = [
            run
            for run in runs
            if run.settings == settings
            and run.trials <= trials
            and all(run.versions.get(package) == versions[package] for package in deciding)
        ]
        if not fitting:
            run = StoredRun(runs[-1].run_id + 1 if runs else 1, trials, versions, dict(settings))
            self._connection.execute(
                f"INSERT INTO run_settings (run_id, trials, versions, {', '.join(_COLUMNS)}) "
                f"VALUES (?, ?, ?{', ?' * len(_COLUMNS)})",
                [run.run_id, trials, json.dumps(versions), *(settings[name] for name in _SETTINGS)],
            )
            return run
        run = max(fitting, key=lambda run: run.trials)
        this = f"run_id = {run.run_id}"
        self._connection.begin()
        self._connection.execute(f"UPDATE run_settings SET trials = {trials} WHERE {this}")
        if renamed := renamed_classes(self._connection, f"run_selections WHERE {this}"):
            self._connection.execute(
                f"UPDATE run_selections SET graph6 = labels.current FROM {renamed} labels "
                f"WHERE {this} AND graph6 = labels.stored"
            )
        self._connection.commit()
        return run._replace(trials=trials)

    def totals(self, run: StoredRun) -> dict[tuple[int, int], Ints]:
        """For each p and n that has begun, the rows of its `Counts` so far."""
        sums = ", ".join(
            f"coalesce(sum({column_in(self._format, name)}), 0)::BIGINT AS sum_{name}"
            for name in Counts._fields
        )
        found = self._connection.execute(
            f"SELECT p, n, {sums} FROM run_pieces WHERE run_id = {run.run_id} "
            "GROUP BY p, n, alpha ORDER BY p, n, alpha"
        ).fetchnumpy()
        columns = np.array(list(found.values()), np.int64)
        panels = columns.reshape(len(columns), -1, len(run.settings["alpha"]) or 1).swapaxes(0, 1)
        return {(int(panel[0, 0]), int(panel[1, 0])): panel[2:] for panel in panels}

    def save(
        self, run: StoredRun, p: int, n: int, first: int, rows: Ints, classes: Sequence[ClassCounts]
    ) -> None:
        """Add the counts of some trials from trial `first` on."""
        alphas = np.array(run.settings["alpha"] or [np.nan])  # DuckDB reads NaN as null
        counts = Counts(*rows)._asdict()
        for setting, names in _OPTIONAL_COUNTS.items():
            for name in () if run.settings[setting] else names:
                del counts[name]
        key = f"{run.run_id} AS run_id, {p} AS p, {n} AS n"
        self._connection.begin()
        self._connection.register("fresh", {"alpha": alphas, **counts})
        self._connection.execute(
            f"INSERT INTO run_pieces BY NAME SELECT {key}, {first} AS first_trial, * FROM fresh"
        )
        if classes:
            place, code, selected = map(np.concatenate, zip(*classes, strict=True))
            self._add_selections(key, p, {"alpha": alphas[place], "selected": selected}, code)
            if first and first + counts["trials"][0] == run.trials:
                self._merge_selections(run.run_id, p, n)
        self._connection.commit()

    def _add_selections(self, key: str, p: int, columns: dict[str, Any], code: Ints) -> None:
        codes, which = np.unique(code, return_inverse=True)
        self._connection.register("fresh", {**columns, "which": which})
        self._connection.execute(
            f"INSERT INTO run_selections BY NAME SELECT {key}, alpha, graph6, "
            "sum(selected) AS selected FROM fresh "
            "JOIN (SELECT unnest(names) AS graph6, generate_subscripts(names, 1) - 1 AS which "
            "FROM (SELECT string_split(?, ' ') AS names)) USING (which) GROUP BY alpha, graph6",
            [" ".join(graph6.encode(p, codes.tolist()))],
        )

    def _merge_selections(self, run_id: int, p: int, n: int) -> None:
        """Leave one row for each penalty and class, so that the file need not grow with trials."""
        these = f"FROM run_selections WHERE (run_id, p, n) = ({run_id}, {p}, {n})"
        self._connection.execute(
            "CREATE TEMP TABLE merged AS "
            f"SELECT * REPLACE (sum(selected) AS selected) {these} GROUP BY ALL;"
            f"DELETE {these}; INSERT INTO run_selections FROM temp.merged; DROP TABLE temp.merged"
        )


@contextmanager
def open_runs(path: PathLike, *, write: bool) -> Iterator[RunFile]:
    """A file of runs. A writer creates or upgrades it if need be, and has it to itself."""
    file = Path(path)
    if not (write or file.is_file()):
        raise GgmcatError(f"There is no file {path}; `simulate --out` makes one.")
    if write:
        import_before_duckdb("pandas")  # it needs that to read any parameter
        if file.is_file() and not file.stat().st_size:
            file.unlink()  # DuckDB refuses an empty file, such as `mktemp` leaves
        if not file.exists():
            _create(file.resolve())
    with connect() as connection, plain_errors(connection):
        attach(connection, file, "runs", "READ_WRITE" if write else "READ_ONLY")
        connection.execute("USE runs; SET memory_limit = '400MB'")
        yield RunFile(connection, checked_format(connection, path, write))


def _create(file: Path) -> None:
    """Make a file with no runs beside its place, so that it is there whole or not at all."""
    try:
        with TemporaryDirectory(prefix=".ggmcat-", dir=file.parent) as folder:
            with connect() as connection, plain_errors():
                attach(connection, new := Path(folder, "new.duckdb"), "runs", _NEW_FILE)
                connection.execute("USE runs")
                checked_format(connection, file, write=True)
                connection.execute("CHECKPOINT")
            if not file.exists():
                log_of(file).unlink(missing_ok=True)  # DuckDB would replay it on the new file
            with suppress(OSError):  # unlike a move, a link cannot replace another writer's file
                file.hardlink_to(new)
            if not file.exists():  # some file systems have no links
                new.rename(file)
    except (GgmcatError, OSError) as error:
        raise GgmcatError(f"Could not create {file}: {error}") from None
