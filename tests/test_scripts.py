"""Every script runs at a tiny size, with none of its peers, and prints its results.

They run in this process, so that they share its imports and its compiled code.
"""

import filecmp
import re
import runpy
import shutil
import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path

import pytest

import harness

ROOT = Path(__file__).parents[1]
SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in ROOT.glob("scripts/*.py")}
SCRIPTS = sorted(name for name, source in SOURCES.items() if '__name__ == "__main__"' in source)

# What a script must print, where a tiny run has a known result. The others must print figures.
RESULTS = {
    "bench_bounds": r"bounds meet on 10 of 10 random[\s\S]*lattice, 27 vertices: 4 ≤ MLT ≤ 4",
    "bench_calibration": r"tight chain +\d[\s\S]*among true edges",
    "bench_catalogue": r"Build, compiled code cached: [\d.]+ s; networkx",
    "bench_compare": r"four visits: [\d.]+% rejected[\s\S]*One edge added.*by refitting",
    "bench_correlations": r"nonparanormal, 100 × 5.*\n  largest difference: \d\.\de(-1\d|\+00)",
    "bench_explorer": r"An edit in Draw \(median \d+ ms\)",
    "bench_figures": r"10 variables, \d+ edges: [\d.]+ s",
    "bench_fit": r"10 resamples of 8 × 9[\s\S]*fit 1,000 × 20: [\d.]+ s; pandas",
    "bench_growth": r"\| `reproduce mlt` \| 10 trials \| \d[\s\S]*\| `log_constant` \| 4 vertices",
    "bench_lookup": r"mlt in a loop, networkx: \d[\s\S]*Every edge deletion",
    "bench_ml_degree": r"4 primes on 5 vertices: [\d.]+ s, up to 17\.",
    "bench_path": r"last fit's error is \de-\d\d[\s\S]*p = 5, n = 3: [\d.]+ ms; scikit-learn",
    "bench_posterior": r"Iris virginica, 50 × 4 .*e-\d\d error\nchains.* RMSE",
    "bench_recovery": r"45 problems[\s\S]*random, 500 × 8: [\d.]+% covered",
    "bench_simulate": r"12,600 fits in [\d.]+ s, 0 unconverged[\s\S]*the output is identical",
    "bench_studies": r"ratings, true graph.*intervals cover \d[\s\S]*Stopped: 0 of 5",
    "bench_tables": r"labels and a total: [\d.]+ s; pandas[\s\S]*5,000 edges: \d",
    "bench_wishart": r"Iris cycles .*e-\d\d error; plain Monte Carlo[\s\S]*draws on C5: \d",
    "check_theorems": r"6 vertices: witnesses for \d+ circuits",
    "three_samples": r"fail at 0 of [1-9]\d* data sets with an MLE",
    "weak_eleven": r"\d+ maximal graphs[\s\S]*as small as their clique number: 0\n",
}


def files_of_the_clone():
    folders = (ROOT / name for name in ("docs", "examples", "scripts", "db/queries"))
    files = [*ROOT.iterdir(), *(file for folder in folders for file in folder.rglob("*"))]
    own = (file for file in files if file.is_file() and "__pycache__" not in file.parts)
    return {file: file.stat().st_mtime_ns for file in own}


@pytest.fixture
def run_script(run, tmp_path, monkeypatch, capsys):
    """Run a script in an empty folder, with no other program on PATH, and give what it prints."""
    printed, in_a_process = [], harness.shell

    def in_this_process(program, *words, **environment):
        if program != harness.GGMCAT:
            return in_a_process(program, *words, **environment)
        printed.append(capsys.readouterr().out)
        start = time.perf_counter()
        outcome = run(*words)
        assert outcome.exit_code == 0, outcome.stderr
        return time.perf_counter() - start, 1.0

    def run_script(name):
        monkeypatch.setattr(sys, "argv", [name, "--tiny"])
        before = files_of_the_clone()
        with warnings.catch_warnings():
            runpy.run_path(str(ROOT / "scripts" / f"{name}.py"), run_name="__main__")
        assert files_of_the_clone() == before
        return "".join(printed) + capsys.readouterr().out

    (tmp_path / "docs").mkdir()
    shutil.copy(ROOT / "docs" / "schema.md", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("GGMCAT_RSCRIPTS", raising=False)
    monkeypatch.setattr(harness, "shell", in_this_process)
    return run_script


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_prints_its_results(name, run_script):
    output = run_script(name)
    if name == "three_samples" and not find_spec("pysat"):
        assert "need python-sat" in output
        return
    results = re.sub(r"(?m)^Skipped: .*\n", "", output)
    assert re.search(RESULTS.get(name, r"\d"), results)
    assert not re.search(r"\b(nan|inf|None)\b", results)


def test_every_other_module_serves_a_script():
    for name in SOURCES.keys() - SCRIPTS:
        assert any(f"from {name} import" in SOURCES[script] for script in SCRIPTS), name
    for peer in ROOT.glob("scripts/peers/*"):
        assert any(f'"{peer.name}"' in source for source in SOURCES.values()), peer.name


def test_the_examples_are_those_that_their_script_writes(run_script, tmp_path):
    run_script("make_example")
    names = sorted(file.name for file in (ROOT / "examples").glob("*.csv"))
    assert filecmp.cmpfiles(ROOT / "examples", tmp_path / "examples", names, False)[0] == names


def test_a_command_is_measured_in_a_process_of_its_own():
    allocate = "import os; b'x' * int(os.environ['MB']) * 2**20"
    seconds, peak = harness.shell(sys.executable, "-c", allocate, MB="60")
    assert seconds > 0 and 60 < peak < 120
