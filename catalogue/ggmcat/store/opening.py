"""Attaching the catalogue, after building it if it is missing or upgrading it if it is old."""

import os
from pathlib import Path

import duckdb

from ggmcat.io.duck import Connection
from ggmcat.io.output import note
from ggmcat.runtime.errors import GgmcatError
from ggmcat.store import identity
from ggmcat.store.identity import FORMAT_VERSION, Info

_WHAT_COMMANDS_NEED = """SELECT g.graph6, g.vertices, mlt, gcr, weak_mlt, clique_number, g.ml_degree
    FROM catalogue.graphs g, catalogue.wishart_priors, catalogue.witnesses,
        catalogue.ggmcat_ml_degrees LIMIT 0"""


def attach_current(connection: Connection, path: Path) -> Info:
    """Attach the file as `catalogue`, read-only. If it cannot be used, nothing stays attached."""
    if not path.exists():
        _build(path, f"There is no catalogue yet, so it is being built at {path}.")
    info = identity.attach_catalogue(connection, path, "catalogue")
    # Under another labelling the keys would change, and the user's tables might no longer join.
    if info.format_version < FORMAT_VERSION and info.labelling == identity.labelling():
        connection.execute("DETACH catalogue")
        if not all(os.access(place, os.W_OK) for place in (path, path.resolve().parent)):
            raise GgmcatError(
                f"{path} is from an older ggmcat and has to be upgraded, but it or its folder is "
                "read-only. Allow writing, or copy it and name the copy with --db or GGMCAT_DB."
            )
        is_slow = info.max_vertices > 9 or info.wishart_vertices > 8
        _build(
            path,
            f"{path} is from an older ggmcat, so it is being upgraded, which takes "
            f"{'some minutes' if is_slow else 'some seconds'}. Tables that you added are kept.",
        )
        info = identity.attach_catalogue(connection, path, "catalogue")
    reason = info.why_outdated()
    try:
        connection.execute(_WHAT_COMMANDS_NEED)
    except duckdb.Error:
        reason = reason or "is damaged, or has lost a table or a column"
    if reason:
        connection.execute("DETACH catalogue")
        raise GgmcatError(f"{path} {reason}; run `ggmcat build` to make it fit this version.")
    return info


def _build(path: Path, reason: str) -> None:
    from ggmcat.io.progress import show_progress
    from ggmcat.store.building.build import build

    note(f"{reason} This happens once.")
    with show_progress():
        build(path)
