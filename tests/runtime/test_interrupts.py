import signal
from contextlib import suppress

import pytest

from ggmcat import simulate
from ggmcat.runtime.interrupts import remembered_interrupts


def swallowed_ctrl_c():
    with suppress(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_a_simulation_stops_though_a_library_swallows_ctrl_c(catalogue, tmp_path):
    pieces = []

    def progress(stage, done, total):
        pieces.append(swallowed_ctrl_c())

    with pytest.raises(KeyboardInterrupt):
        simulate(p=4, trials=100, out=tmp_path / "runs.duckdb", progress=progress)
    assert len(pieces) == 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_ctrl_c_that_became_another_error_is_still_ctrl_c():
    with pytest.raises(KeyboardInterrupt), remembered_interrupts():
        swallowed_ctrl_c()
        raise ImportError
