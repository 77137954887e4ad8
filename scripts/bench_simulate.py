"""The simulation beside the paper's loop and R's Fortran routine; its other questions; memory."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
from sklearn.covariance import GraphicalLasso
from threadpoolctl import threadpool_limits

from fortran_glasso import FortranGlasso
from ggmcat import Catalogue, Graph, fit, plan, simulate
from ggmcat.lasso.stretches import selected_graphs
from harness import GGMCAT, algorithm_1, have_r, report, shell, sized, timed

SIZES = [(p, n) for p in range(3, 10) for n in range(1, p + 1)]
ALPHAS = np.arange(150, 0, -1) / 100
TRIALS = sized(1000, 2)
FITS = len(SIZES) * len(ALPHAS) * TRIALS

# A run that waits for its cue, so that loading is not timed and two of them start together.
CHILD = """
import sys, time, zlib
from ggmcat import simulate
simulate(trials=1)
print(flush=True), input()
start = time.perf_counter()
cells = simulate(trials=int(sys.argv[1]), workers=int(sys.argv[2])).cells
seconds, digest = time.perf_counter() - start, zlib.crc32(repr(cells.records).encode())
print(seconds, digest)
"""


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this thread and those that it starts, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def paper_loop(trials: int) -> float:
    """Seconds for a trial as the paper ran it, over random cells with n ≥ 2."""
    rng = np.random.default_rng(0)
    sizes = [size for size in SIZES if size[1] > 1]
    start = time.perf_counter()
    for _ in range(trials):
        p, n = sizes[rng.integers(len(sizes))]
        with suppress(FloatingPointError), warnings.catch_warnings(action="ignore"):
            model = GraphicalLasso(alpha=rng.choice(ALPHAS), assume_centered=True)
            algorithm_1(model.fit(rng.normal(size=(n, p))).precision_ != 0, rng)
    return (time.perf_counter() - start) / trials


def whole_simulation() -> None:
    simulate(trials=1)
    start = time.perf_counter()  # the new catalogue has yet to load its thresholds
    cells = simulate(trials=TRIALS, workers=1, catalogue=Catalogue()).cells
    ours = (time.perf_counter() - start) / FITS
    report(
        "simulate, a trial",
        ours * 1e6,
        paper_loop(2 * TRIALS) * 1e6,
        "the paper's loop",
        5000,
        "µs",
    )
    print(f"  {FITS:,} fits in {ours * FITS:.2f} s, {sum(cells.column('failures'))} unconverged")


def solver_alone(trials: int) -> None:
    peer, rng = FortranGlasso(), np.random.default_rng(1)
    ours = cold = warm = 0.0
    different = 0
    for p, n in SIZES:
        data = rng.normal(size=(trials, p, n))
        samples = data @ data.mT / n
        start = time.perf_counter()
        found = selected_graphs(samples, ALPHAS)
        ours += time.perf_counter() - start
        warm += peer.paths(samples, ALPHAS, 1e-8, warm=True)[1]
        precisions, seconds = peer.paths(samples, ALPHAS, 1e-8, warm=False)
        cold += seconds
        bits = 1 << np.arange(p)
        theirs = ((precisions != 0) @ bits & ~bits).reshape(-1, p)
        different += (np.repeat(found.rows, found.stop - found.start, 0) != theirs).any(1).sum()
    fits = len(SIZES) * len(ALPHAS) * trials
    for name, seconds, target in ("Fortran", cold, 20), ("Fortran, warm started,", warm, None):
        report("solver, a fit", ours / fits * 1e6, seconds / fits * 1e6, name, target, "µs")
    print(f"  {different} of {fits:,} graphs differ")


def side_by_side(copies: int, trials: int, workers: int) -> list[float]:
    """Seconds, and a digest of the cells: the largest over some processes."""
    command = [sys.executable, "-c", CHILD, str(trials), str(workers)]
    children = [
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        for _ in range(copies)
    ]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
    return np.array([child.communicate()[0].split() for child in children], float).max(0).tolist()


def two_workers_and_memory() -> None:
    apart, digest = side_by_side(sized(2, 1), 3 * TRIALS, 1)
    together, same_digest = side_by_side(1, 3 * TRIALS, 2)
    report("simulate, two workers", together, apart / 2, "two runs side by side, each", 0.9)
    print(f"  the output is {'identical' if digest == same_digest else 'DIFFERENT'}")
    for trials in 3 * TRIALS, 15 * TRIALS:
        _, peak = shell(GGMCAT, "simulate", "--trials", trials)
        print(f"simulate, peak memory at {trials:,} trials: {peak:.0f} MB")


def other_settings() -> None:
    chain = 0.7 ** np.abs(np.subtract.outer(range(9), range(9)))
    jobs = {
        "p = 9": {"p": 9},
        "one alpha": {"p": 9, "alpha": 0.2, "trials": 5000},
        "a correlated covariance": {"covariance": chain},
        "centred": {"p": 9, "center": True},
        "scatter": {"p": 9, "scale": "scatter"},
        "n = 1,000": {"p": 9, "n": 1000, "trials": 9000},
        "p = 15": {"p": 15, "trials": 10},
        "p = 30": {"p": 30, "n": [5, 15, 30], "trials": 10},
        "p = 100": {"p": 100, "n": 50, "alpha": "0.1:1.5:0.01", "trials": 3},
    }
    for name, settings in jobs.items():
        settings |= sized({}, {"trials": 1, "alpha": 0.5})
        fits = sum(simulate(**settings).cells.column("trials"))  # this run also compiles
        seconds = timed(partial(simulate, **settings, workers=1))
        print(f"simulate, {name}: {seconds / fits * 1e6:.3g} µs a trial")


def existence() -> None:
    """Beside the plain run, and beside a loop over `fit`, which gives the same verdicts."""
    simulate(trials=sized(300, 1), existence=True)
    grid = partial(simulate, trials=TRIALS, workers=1)
    plain, full = (timed(partial(grid, existence=flag)) for flag in (False, True))
    report("the paper's grid with existence", full, plain, "without", 1 / 15)
    for p, n, alpha, trials in sized([(9, 4, 0.1, 5000), (30, 10, 0.08, 200)], [(5, 3, 0.1, 10)]):
        tables = np.random.default_rng(0).normal(size=(sized(20, 1), n, p))
        loop = per_table(tables, alpha=alpha, center=False, standardize=False)
        job = partial(simulate, p, n, alpha, existence=True, workers=1)
        job(trials=10)
        ours = timed(partial(job, trials=trials)) / trials
        report(f"existence at p = {p}, a trial", ours * 1e6, loop * 1e6, "fit", None, "µs")
    for graph in sized(["C5", "petersen", "K5,5"], ["C5"]):
        seconds = timed(partial(simulate, graph=graph, trials=300, workers=1), repeats=3)
        print(f"simulate --graph {graph}, 300 trials at each n: {seconds * 1e3:.0f} ms")


def selectors() -> None:
    covariance = np.linalg.inv(np.eye(9) - 0.3 * Graph("C9").adjacency())
    for n in sized([20, 100, 1000], [20]):
        tables = np.random.default_rng(0).multivariate_normal(
            np.zeros(9), covariance, (sized(60, 1), n)
        )
        for select, trials in ("stepwise", TRIALS), ("ebic", TRIALS), ("cv", sized(100, 1)):
            model = {"truth": "C9", "strength": 0.3, "center": True, "standardize": True}
            job = partial(simulate, n=n, select=select, **model, workers=1)
            job(trials=1)
            ours, loop = (
                timed(partial(job, trials=trials)) / trials,
                per_table(tables, select=select),
            )
            report(f"--select {select}, n = {n}", ours * 1e3, loop * 1e3, "fit", 10, "ms")
    models = ("C10", 0.3), ("petersen", 0.2), ("K10", 0.05), ("grid5x5", 0.2)
    for truth, strength in sized(models, [("P3", 0.5)]):
        seconds = timed(
            partial(plan, truth=truth, strength=strength, trials=sized(None, 5), workers=1)
        )
        print(f"plan --truth {truth} --strength {strength}: {seconds:.1f} s")


def per_table(tables: np.ndarray, **settings: object) -> float:
    """Seconds for a `fit`, in a loop over the tables."""
    fit(tables[0], **settings)
    return timed(lambda: [fit(table, **settings) for table in tables]) / len(tables)


if __name__ == "__main__":
    with threadpool_limits(1), one_core():
        whole_simulation()
        if have_r("glasso"):
            solver_alone(sized(100, 1))
        other_settings()
        existence()
        selectors()
    two_workers_and_memory()
