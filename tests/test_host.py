"""A library leaves the process that hosts it as it found it."""

import json
import logging
import signal
import socket
import subprocess
import sys

import pytest

from ggmcat import GgmcatError
from ggmcat.runtime import cluster

# The other libraries are imported first, since some of them change settings of their own.
SESSION = """
import gc, json, locale, logging, os, random, signal, sys, warnings
import duckdb, matplotlib.figure, networkx, numba, numpy as np, pandas as pd
import scipy.optimize, scipy.stats, sklearn.covariance
from numba.core import event
from threadpoolctl import threadpool_info, threadpool_limits

numba.njit(lambda: 0)()

def settings():
    loggers = [(name, logging.getLogger(name)) for name in list(logging.root.manager.loggerDict)]
    return {
        "warnings": (list(warnings.filters), warnings.showwarning),
        "environment": dict(os.environ),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "hooks": (sys.excepthook, sys.unraisablehook, sys.stdout, sys.stderr),
        "interpreter": (sys.getrecursionlimit(), gc.isenabled(), os.getcwd(), list(sys.path)),
        "locale": locale.setlocale(locale.LC_ALL),
        "logging": {n: (g.level, list(g.filters)) for n, g in loggers if g.level or g.filters},
        "root logger": (logging.root.level, list(logging.root.handlers)),
        "matplotlib": dict(matplotlib.rcParams.copy()),
        "numba": list(event._registered["numba:compile"]),
        "numpy": (np.geterr(), np.get_printoptions(), np.random.get_state()[1].tolist()),
        "random": random.getstate(),
        "threads": {lib["filepath"]: lib["num_threads"] for lib in threadpool_info()},
    }

table = np.random.default_rng(0).normal(size=(60, 4)).cumsum(axis=1)
pd.DataFrame(table, columns=list("abcd")).to_csv("table.csv", index=False)
threadpool_limits(2)
before = settings()

import ggmcat
ggmcat.fit("table.csv", bootstrap=4, workers=2, report="fit.html").plot("fit.png")
ggmcat.posterior("table.csv", method="mcmc", error=0.3)
ggmcat.simulate(p=3, trials=5, alpha=0.1, out="runs.duckdb")
ggmcat.Catalogue().query("SELECT mlt(graph6) FROM graphs LIMIT 3").to_frame()

after = settings()
print(json.dumps([name for name in before if before[name] != after[name]]))
# The vector types of our kernels extend `min` and `max`, which must still serve other kernels.
print(numba.njit(lambda a, b: max(a, b, 3) + min([a, b]))(1, 2))
"""


def test_a_session_changes_no_setting_of_its_host(catalogue, tmp_path):
    lines = subprocess.check_output([sys.executable, "-c", SESSION], cwd=tmp_path).splitlines()
    assert list(map(json.loads, lines)) == [[], 4]


def test_only_a_query_that_calls_our_functions_borrows_the_signal_handler(catalogue, monkeypatch):
    original, install, installed = signal.getsignal(signal.SIGINT), signal.signal, []
    monkeypatch.setattr(signal, "signal", lambda *given: installed.append(install(*given)))
    catalogue.query("SELECT mlt FROM graphs WHERE name = ?", ["C5"]).to_frame()
    catalogue.lookup("C5")
    assert not installed
    assert catalogue.query("SELECT mlt('C5')").records == [(3,)]
    assert installed and signal.getsignal(signal.SIGINT) is original


def test_dask_logs_again_after_a_job(monkeypatch, caplog):
    pytest.importorskip("distributed")
    logger = logging.getLogger("distributed.client")
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(GgmcatError, match="No Dask"), cluster.cluster_executor(address):
            pass
    logger.error("The host's own client failed.")
    assert "The host's own client failed." in caplog.messages
