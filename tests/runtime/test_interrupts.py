import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from ggmcat import simulate, watching
from ggmcat.runtime.interrupts import remembered_interrupts, stop_if_interrupted

# The first Ctrl-C must be enough: if the import is tried again, this prints again.
INTERRUPTED_IMPORT = """
import signal, sys
from ggmcat.cli.app import main
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "pandas.compat":
        print("interrupted", flush=True)
        signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
main(["simulate", "--p", "3", "--out", sys.argv[1]])
"""


def swallowed_ctrl_c():
    with suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_a_simulation_stops_though_a_library_swallows_ctrl_c(catalogue, tmp_path):
    pieces = []

    def progress(stage, done, total):
        pieces.append(swallowed_ctrl_c())

    with pytest.raises(KeyboardInterrupt), watching(progress):
        simulate(p=4, trials=100, out=tmp_path / "runs.duckdb")
    assert len(pieces) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_that_became_another_error_is_still_ctrl_c():
    with pytest.raises(KeyboardInterrupt), remembered_interrupts():
        swallowed_ctrl_c()
        raise ImportError


def test_ctrl_c_as_a_block_ends_does_not_stop_later_jobs(monkeypatch):
    install, original = signal.signal, signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), remembered_interrupts():
        monkeypatch.setattr(signal, "signal", lambda *_: signal.raise_signal(signal.SIGINT))
    install(signal.SIGINT, original)
    try:
        stop_if_interrupted()
    except KeyboardInterrupt:
        pytest.fail("The press outlived its block.")


def test_ctrl_c_while_a_stored_run_imports_pandas(catalogue, tmp_path):
    command = [sys.executable, "-c", INTERRUPTED_IMPORT, tmp_path / "runs.duckdb"]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (outcome.returncode, outcome.stdout) == (130, "interrupted\n")
