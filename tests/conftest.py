import io
import json
import os
import shutil
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from ggmcat import Catalogue
from ggmcat.cli.app import main
from ggmcat.io import progress

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell ignores Ctrl-C in a background job, and the tests of Ctrl-C would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def no_progress(monkeypatch):
    """What a test finds on standard error must not depend on how busy the machine is."""
    monkeypatch.setattr(progress, "_IN_A_LOG", (3600, 3600))


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of pytest's processes."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def catalogue(shared_folder):
    """A default catalogue that this run builds, or GGMCAT_TEST_DB. GGMCAT_DB points to it."""
    os.environ["GGMCAT_DB"] = os.environ.get("GGMCAT_TEST_DB", f"{shared_folder}/catalogue.duckdb")
    return Catalogue()


@pytest.fixture
def small(shared_folder, tmp_path):
    """The path of a catalogue on 6 vertices, alone in its folder, to do anything with."""
    from ggmcat.store.building.build import build

    if not (original := shared_folder / "small.duckdb").exists():
        build(original, 6)
    (tmp_path / "small").mkdir()
    return Path(shutil.copy(original, tmp_path / "small"))


@dataclass
class Outcome:
    exit_code: int
    stdout: str
    stderr: str

    def json(self):
        assert self.exit_code == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def run(catalogue, capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def figures(monkeypatch):
    """A list that gains each matplotlib figure as it is saved, to test what was drawn."""
    from matplotlib.figure import Figure

    saved, save = [], Figure.savefig

    def keep(figure, *arguments, **options):
        save(figure, *arguments, **options)
        saved.append(figure)

    monkeypatch.setattr(Figure, "savefig", keep)
    return saved
