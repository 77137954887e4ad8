"""Small jobs that between them call every kernel, so that numba compiles it and keeps it on disk.

Each job runs in a process of its own, since one process compiles on only one core.
"""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np

import ggmcat
from ggmcat.linalg.cholesky import cholesky
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers


def compile_everything(workers: Workers) -> None:
    """Run every job. They share a catalogue of their own, and leave the user's alone."""
    if cholesky.stats.cache_path is None:  # type: ignore[attr-defined]
        raise GgmcatError("No folder can keep the compiled code; name one in NUMBA_CACHE_DIR.")
    progress("Compiling", 0, len(JOBS))
    with TemporaryDirectory() as folder, workers:
        environment = os.environ | {"GGMCAT_DB": str(Path(folder, "catalogue.duckdb"))}
        for done, _ in enumerate(workers.map(partial(_in_a_process, environment), JOBS), 1):
            progress("Compiling", done, len(JOBS))


def _in_a_process(environment: dict[str, str], job: str) -> None:
    command = [sys.executable, "-P", "-m", __name__, job]
    if (child := subprocess.run(command, env=environment, capture_output=True)).returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GgmcatError(f"Could not compile the code for {job}: {cause}")


def _rows(count: int, size: int) -> Floats:
    """Rows in which each variable depends on its neighbours."""
    noise = np.random.default_rng(0).normal(size=(count, size + 1))
    return noise[:, 1:] + noise[:, :-1]


def _ratings() -> Floats:
    """Ratings beside a measurement, with a gap."""
    table = np.hstack([_rows(60, 3).round(), _rows(60, 1)])
    table[0, 0] = np.nan
    return table


def _graphs() -> None:
    catalogue = ggmcat.Catalogue()
    catalogue.lookup_many(["K5,5", "grotzsch", "K6,6"]).to_frame()
    for graph in "K5,5", "grotzsch", nx.gnm_random_graph(600, 3000, seed=0):
        catalogue.explain_weak(graph, catalogue.explain(graph).upper)
    searches = "has_subgraph('K4', 'C4'), has_subgraph('K12', 'C4')"
    catalogue.query(f"SELECT {searches}, edge_deletions('C5')").to_frame()


def _constants() -> None:
    ggmcat.log_constant("K6,6", error=1)
    ggmcat.log_constant("grid8x8", error=1)
    ggmcat.sample_precision(nx.gnm_random_graph(30, 120, seed=0), 3)


def _small_fits() -> None:
    for correlation in "pearson", "spearman", "polychoric":
        ggmcat.fit(_ratings(), correlation=correlation)
    ggmcat.fit(_rows(20, 4), graph="C4", bootstrap=2, workers=1)


def _large_fits() -> None:
    for size in 45, 600:
        ggmcat.fit(_rows(100, size))


def _existence() -> None:
    ggmcat.simulate(p=8, n=3, trials=20, existence=True, workers=1)
    ggmcat.simulate(p=8, n=3, trials=20, alpha=0.1, workers=1)
    ggmcat.fit(_rows(6, 30), alpha=0.1)


def _posteriors() -> None:
    ggmcat.posterior(_ratings(), correlation="polychoric", prior="standard", workers=1)
    ggmcat.posterior(_rows(60, 8).cumsum(axis=1), prior="standard", workers=1, max_work=1)


JOBS = {
    "graphs": _graphs,
    "constants": _constants,
    "posteriors": _posteriors,
    "small fits": _small_fits,
    "existence": _existence,
    "large fits": _large_fits,
}

if __name__ == "__main__":
    JOBS[sys.argv[1]]()
