"""What the scripts share: sizes, timing, reporting, R, and the paper's Algorithm 1.

With `--tiny`, a script runs all of its parts at sizes that take a second or two. The figures then
mean nothing, but they show that the script works. tests/test_scripts.py runs each script that way.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ggmcat.thresholds.rigidity.floating_rank import algorithm_1 as algorithm_1

GGMCAT = Path(sys.executable).with_name("ggmcat")
PEERS = Path(__file__).parent / "peers"

Size = TypeVar("Size")

# From a small process, since a child's peak memory starts at its parent's.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def sized(full: Size, tiny: Size) -> Size:
    """The first value, or the second under `--tiny`: a count, a shape, or a list of cases."""
    return tiny if "--tiny" in sys.argv else full


def arguments() -> list[str]:
    """The script's own arguments."""
    return [word for word in sys.argv[1:] if word != "--tiny"]


def timed(job: Callable[[], object], repeats: int = 1) -> float:
    """The least of some runs, in seconds of wall time."""
    times = []
    for _ in range(sized(repeats, 1)):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def shell(*command: object, **environment: str) -> tuple[float, float]:
    """Run a command quietly, and give its seconds and its peak memory in MB."""
    words = [sys.executable, "-c", _MEASURE, *map(str, command)]
    seconds, peak = map(float, subprocess.check_output(words, env=os.environ | environment).split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def own_cache(folder: object) -> dict[str, str]:
    """The environment for `shell` in which a first run compiles, as for a new user."""
    return sized({"NUMBA_CACHE_DIR": str(folder)}, {})


def report(
    job: str, ours: float, peer: float | None, peer_name: str, target: float | None, unit: str = "s"
) -> None:
    """One line: two costs, where less is better, their ratio and the ratio aimed at.

    The peer's cost is None if it is not installed.
    """
    if peer is None:
        print(f"{job}: {ours:.3g} {unit}", flush=True)
        return
    ratio = peer / ours if ours else float("inf")
    verdict = (
        "" if target is None else f"  (aim {target:g}×: {'met' if ratio >= target else 'MISSED'})"
    )
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
    print(f"{job}: {ours:.3g} {unit}; {peer_name} {peer:.3g} {unit}; {shown}×{verdict}", flush=True)


def have_r(package: str) -> bool:
    """Whether R has this package. If not, say that its peer is skipped."""
    command = ["Rscript", "-e", f"library({package})"]
    found = shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode
    if not found:
        print(f"Skipped: R's {package} is not installed.")
    return bool(found)


def run_r(script: str, *words: object) -> str:
    """What a script in peers/ prints."""
    command = ["Rscript", str(PEERS / script), *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
