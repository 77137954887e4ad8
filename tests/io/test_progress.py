import io
import sys
import threading

import pytest

from ggmcat import show_progress
from ggmcat.io import progress as display
from ggmcat.io.output import note
from ggmcat.runtime.progress import progress


class Stream(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty, self.told = lambda: is_terminal, threading.Event()

    def write(self, text):
        written = super().write(text)
        if "3 of 1,000" in text:
            self.told.set()
        return written


@pytest.mark.parametrize("is_terminal", [False, True])
def test_one_long_step_is_shown_and_then_cleared_away(is_terminal, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := Stream(is_terminal))
    monkeypatch.setattr(display, "_ON_A_TERMINAL" if is_terminal else "_IN_A_LOG", (0, 0.01))
    with show_progress(), show_progress():
        progress("Resampling", 3, 1000)
        assert stream.told.wait(60)
        note("A remark.")
    text = stream.getvalue()
    assert "Resampling: 3 of 1,000, after 0:00:" in text
    # What stays on the screen of each row is what was written after it was last erased.
    rows = [row.rpartition("\r\x1b[K")[2] for row in text.split("\n")]
    if is_terminal:
        assert rows == ["A remark.", ""]
    else:
        assert "A remark." in rows and "\x1b" not in text


def test_a_long_query_is_shown_too(run, monkeypatch):
    monkeypatch.setattr(display, "_IN_A_LOG", (0, 0.001))
    outcome = run("query", "SELECT sum(hash(range)) FROM range(30000000)", "--format", "csv")
    assert outcome.stderr.startswith("Working, after ") and "after" not in outcome.stdout
