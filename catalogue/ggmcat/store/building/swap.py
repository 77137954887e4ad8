"""Putting a finished catalogue in place of the old one, with all that a user added to that."""

import shutil
from contextlib import closing
from pathlib import Path

from ggmcat.io.duck import connect, plain_errors
from ggmcat.io.files import move_into_place
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store.building.additions import has_additions, merge
from ggmcat.store.identity import attach, attach_catalogue


def swap_in(new: Path, target: Path) -> None:
    """Rename `new` to `target`. Readers of the old file keep their answers."""
    log = _log_of(target)
    if not target.exists():
        log.unlink(missing_ok=True)  # DuckDB would replay it on the new file
        move_into_place(new, target)
        return
    with plain_errors(), closing(connect()) as connection:
        if log.exists():  # a writer's last changes, which belong in the old file
            attach(connection, target, "old", "READ_WRITE")
            connection.execute("CHECKPOINT old; DETACH old")
        before = _stamp(target)
        attach_catalogue(connection, target, "old")
        if has_additions(connection):
            merged = new.with_name("merged.duckdb")
            _log_of(merged).unlink(missing_ok=True)  # left by a merge that was stopped
            merge(new, target, merged)
            new = merged
            # Copying the file dropped this process's lock on it, so take that again.
            connection.execute("DETACH old")
            attach(connection, target, "old")
        if _stamp(target) != before:
            raise GgmcatError(f"{target} changed while it was being replaced; build again.")
        shutil.copymode(target, new)
        move_into_place(new, target)


def _log_of(path: Path) -> Path:
    return path.with_name(path.name + ".wal")


def _stamp(path: Path) -> tuple[int, int, bool]:
    """What changes when another program writes to the file."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size, _log_of(path).exists()
