import subprocess
import sys

import pytest

from ggmcat import GgmcatError
from ggmcat.cli import rehearsal
from ggmcat.runtime.workers import Workers

# In a new process, so that no other test has loaded a kernel.
UNREHEARSED = """
import ast, importlib, inspect, pkgutil
import ggmcat
from ggmcat.cli.rehearsal import JOBS
for job in JOBS.values():
    job()
for found in pkgutil.walk_packages(ggmcat.__path__, "ggmcat."):
    if found.name.split(".")[1] in ("cli", "web", "report") or "compiler" in found.name:
        continue
    module = importlib.import_module(found.name)
    for node in ast.parse(inspect.getsource(module)).body:
        if not hasattr(getattr(module, getattr(node, "name", ""), None), "py_func"):
            for call in ast.walk(node):
                if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
                    kernel = getattr(module, call.func.id, None)
                    if hasattr(kernel, "py_func"):
                        print(bool(kernel.signatures), found.name, call.func.id)
"""


def test_the_jobs_reach_every_kernel_that_python_calls(monkeypatch, tmp_path):
    monkeypatch.setenv("GGMCAT_DB", str(tmp_path / "catalogue.duckdb"))
    child = subprocess.run([sys.executable, "-c", UNREHEARSED], capture_output=True, text=True)
    kernels = child.stdout.splitlines()
    assert len(kernels) > 30, child.stderr
    assert not "\n".join(line for line in kernels if not line.startswith("True"))


def test_the_command_runs_the_jobs_and_leaves_the_catalogue_alone(run, monkeypatch, tmp_path):
    monkeypatch.setenv("GGMCAT_DB", str(tmp_path / "catalogue.duckdb"))
    monkeypatch.setattr(rehearsal, "JOBS", ["small fits"])
    outcome = run("compile")
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (0, [])
    assert "is compiled" in outcome.stdout


def test_a_job_that_fails_is_named(monkeypatch):
    monkeypatch.setattr(rehearsal, "JOBS", ["nothing"])
    with pytest.raises(GgmcatError, match="for nothing: KeyError"):
        rehearsal.compile_everything(Workers(1))
