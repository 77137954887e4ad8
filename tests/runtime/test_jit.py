import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from ggmcat.runtime import jit

CALLER = """from ggmcat.callee import inner
from ggmcat.runtime.jit import jit
@jit
def outer(): return inner()"""
CALLEE = """from ggmcat.runtime.jit import jit
@jit
def inner(): return {}"""
USE = "from ggmcat.caller import outer; print(outer(), len(outer.stats.cache_hits))"
UNTESTED = "import numba; numba.__version__ = '0.680.0'; "
EVERY_OPTION = """import numpy as np
from ggmcat.runtime import lanes
from ggmcat.runtime.jit import jit
@jit(allocates=False, inline=True, arithmetic="reordered", assume_no_nan=True)
def inner(rows, start): return lanes.total(lanes.load(rows, 0, start)) + rows[0, 2 * start - 1]
@jit(brief=True, arithmetic="fused")
def outer(start=1, length=9): return inner(np.arange(1.0 * length).reshape(1, length), start)"""

our_compiler = pytest.mark.skipif(
    not numba.__version__.startswith(jit.TESTED_NUMBA), reason="numba's own compiler is in use"
)
both_compilers = pytest.mark.parametrize("script", [USE, UNTESTED + USE], ids=["here", "untested"])


def scratch_package(folder):
    package = folder / "ggmcat"
    (package / "runtime").mkdir(parents=True)
    for name in ("arrays", "compiler", "errors", "jit", "lanes", "notices"):
        shutil.copy(Path(jit.__file__).with_name(f"{name}.py"), package / "runtime")
    for name, text in [("__init__", ""), ("caller", CALLER), ("callee", CALLEE.format(1))]:
        (package / f"{name}.py").write_text(text)
    return package


def use(folder, script=USE, **settings):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")} | settings
    command = [sys.executable, "-Bc", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    return done.stdout.split() if done.returncode == 0 else done.stderr.decode().splitlines()[-1]


@both_compilers
def test_the_cache_notices_an_edit_to_a_callee_in_another_file(tmp_path, script):
    package = scratch_package(tmp_path)
    assert use(tmp_path, script) == [b"1", b"0"]
    assert use(tmp_path, script) == [b"1", b"1"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert use(tmp_path, script) == [b"2", b"0"]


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


@both_compilers
def test_kernels_run_with_no_writable_cache_folder(tmp_path, script):
    # Files in the folders' places stop even root from writing there.
    blocked = scratch_package(tmp_path) / "__pycache__"
    blocked.touch()
    assert use(tmp_path, script, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == [b"1", b"0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_an_untested_numba_gets_no_private_module_or_option(tmp_path):
    package = scratch_package(tmp_path)
    (package / "runtime" / "compiler.py").write_text("raise AttributeError('renamed')")
    (package / "caller.py").write_text(EVERY_OPTION)
    script = "from ggmcat.caller import *; print(outer(), *inner.targetoptions)"
    answer, *options = use(tmp_path, UNTESTED + script)
    assert float(answer) == sum(range(1, 9)) + 1
    assert set(options) <= set(b"boundscheck error_model fastmath nogil nopython".split())


@our_compiler
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_replaced(tmp_path, pattern):
    scratch_package(tmp_path)
    use(tmp_path)
    [file] = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:40])
    assert use(tmp_path) == [b"1", b"0"]
    assert use(tmp_path) == [b"1", b"1"]


@our_compiler
def test_kernels_run_when_the_cache_has_no_room(tmp_path):
    scratch_package(tmp_path)
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "
    assert use(tmp_path, no_room + USE) == [b"1", b"0"]
    assert not list(tmp_path.rglob("*.nb?*"))


@pytest.mark.parametrize("call", ["outer(2, 9)", "outer(9, 17)"], ids=["lanes", "entry"])
def test_bounds_checks_reach_a_callee_that_counts_no_references(tmp_path, call):
    (scratch_package(tmp_path) / "caller.py").write_text(EVERY_OPTION)
    script = f"from ggmcat.caller import outer; {call}"
    assert use(tmp_path, script, NUMBA_BOUNDSCHECK="1").startswith("IndexError")


def test_turning_the_compiler_off_is_refused_by_name(tmp_path):
    scratch_package(tmp_path)
    assert use(tmp_path, NUMBA_DISABLE_JIT="1").endswith("unset NUMBA_DISABLE_JIT.")
