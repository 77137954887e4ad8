import os
import shutil
import subprocess
import sys

import pytest

from ggmcat.runtime import compiler, jit, notices

CALLER = """from ggmcat.callee import inner
from ggmcat.runtime.jit import jit
@jit
def outer(): return inner()"""
CALLEE = """from ggmcat.runtime.jit import jit
@jit
def inner(): return {}"""
USE = "from ggmcat.caller import outer; print(outer(), len(outer.stats.cache_hits))"


def scratch_package(folder):
    package = folder / "ggmcat"
    (package / "runtime").mkdir(parents=True)
    for module in (compiler, jit, notices):
        shutil.copy(module.__file__, package / "runtime")
    for name, text in [("__init__", ""), ("caller", CALLER), ("callee", CALLEE.format(1))]:
        (package / f"{name}.py").write_text(text)
    return package


def use(folder, **settings):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | settings
    return subprocess.check_output(
        [sys.executable, "-Bc", USE], cwd=folder, env=environment
    ).split()


def test_the_cache_notices_an_edit_to_a_callee_in_another_file(tmp_path):
    package = scratch_package(tmp_path)
    assert use(tmp_path) == [b"1", b"0"]
    assert use(tmp_path) == [b"1", b"1"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert use(tmp_path) == [b"2", b"0"]


@pytest.mark.parametrize(
    "statement",
    [
        "from ggmcat.family import inner",
        "from ggmcat import family; inner = family.inner",
        "import ggmcat.family; inner = ggmcat.family.inner",
    ],
)
def test_the_cache_notices_an_edit_behind_a_package(tmp_path, statement):
    package = scratch_package(tmp_path)
    (package / "family").mkdir()
    (package / "family" / "__init__.py").write_text("from ggmcat.callee import inner")
    (package / "caller.py").write_text(CALLER.replace("from ggmcat.callee import inner", statement))
    assert use(tmp_path) == [b"1", b"0"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert use(tmp_path) == [b"2", b"0"]


def test_kernels_run_with_no_writable_cache_folder(tmp_path):
    # Files in the folders' places stop even root from writing there.
    blocked = scratch_package(tmp_path) / "__pycache__"
    blocked.touch()
    assert use(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == [b"1", b"0"]
    assert not list(tmp_path.rglob("*.nbi"))
