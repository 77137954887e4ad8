"""The graphical lasso's path beside its peers.

First 20 penalties on wide tables, beside R's glassoFast and huge at their default tolerances, which
are looser than ours. Each is sought in the Rscript programs that GGMCAT_RSCRIPTS lists (separated
as in PATH), and then in the one on PATH.

Then 100 penalties, beside R's glasso and scikit-learn. Their tolerances are tightened until they
meet the optimality conditions to 1e-9, or as well as we do if that is worse. They are timed at
evenly spaced penalties of the path.
"""

import os
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.covariance import graphical_lasso
from threadpoolctl import threadpool_limits

from fortran_glasso import FortranGlasso
from ggmcat import graphical_lasso_path
from ggmcat.lasso.path import path_segments
from harness import PEERS, have_r, report, sized

LOOSEST, TIGHTEST = 7, 12  # tolerances, in decimal digits

Peer = Callable[[np.ndarray, float, float], tuple[np.ndarray, float]]
"""From S, a penalty and a tolerance to K and the seconds that it took."""


def correlations(p: int, n: int) -> np.ndarray:
    """Of a table from a sparse random graph."""
    rng = np.random.default_rng([p, n])
    links = np.triu(rng.uniform(-1, 1, (p, p)) * (rng.random((p, p)) < 3 / p), 1)
    S = np.corrcoef(np.linalg.solve(np.eye(p) - links, rng.normal(size=(p, n))))
    return (S + S.T) / 2


def violation(S: np.ndarray, alpha: float, K: np.ndarray) -> float:
    gradient = np.linalg.inv((K + K.T) / 2) - S
    error = np.where(K != 0, np.abs(gradient - alpha * np.sign(K)), np.abs(gradient) - alpha)
    np.fill_diagonal(error, np.abs(gradient.diagonal()))
    return error.max()


def scikit_learn(S: np.ndarray, alpha: float, tolerance: float) -> tuple[np.ndarray, float]:
    start = time.process_time()
    K = np.eye(len(S))  # what a refusal counts as
    with warnings.catch_warnings(action="ignore"), suppress(FloatingPointError):
        _, K = graphical_lasso(S, alpha, tol=tolerance, enet_tol=tolerance / 100, max_iter=500)
    return K, time.process_time() - start


def fortran(peer: FortranGlasso, S: np.ndarray, alpha: float, tolerance: float):
    precisions, seconds = peer.paths(S[None], np.array([alpha]), tolerance, warm=False)
    return precisions[0, 0], seconds


def peer_path(peer: Peer, S: np.ndarray, alphas: np.ndarray, accuracy: float) -> float:
    """Seconds for the path. Only the last attempt at a penalty is charged, accurate or not."""
    stride = sized(25 if len(S) > 30 else 5, 50)
    total, digits = 0.0, LOOSEST
    for alpha in alphas[stride // 2 :: stride]:
        first = max(LOOSEST, digits - 1)
        for digits in range(first, TIGHTEST + 1):
            K, seconds = peer(S, alpha, 10.0**-digits)
            if violation(S, alpha, K) <= accuracy:
                break
        total += seconds
    return total * stride


def whole_path(S: np.ndarray, alphas: np.ndarray) -> float:
    start = time.process_time()
    list(path_segments(S, alphas))
    return time.process_time() - start


@cache
def rscript_with(package: str) -> str | None:
    for name in [*os.environ.get("GGMCAT_RSCRIPTS", "").split(os.pathsep), "Rscript"]:
        command = [name, "-e", f"library({package})"]
        if shutil.which(name) and not subprocess.run(command, capture_output=True).returncode:
            return name
    print(f"Skipped: R's {package} is not installed.")
    return None


def tree_correlations(n: int, p: int) -> np.ndarray:
    """Of a table from a random tree, whose edges have correlations of 0.3 to 0.7 in size."""
    rng = np.random.default_rng(0)
    data = rng.normal(size=(p, n))
    for v in range(1, p):
        link = rng.uniform(0.3, 0.7) * rng.choice([-1, 1])
        data[v] = link * data[rng.integers(v)] + np.sqrt(1 - link**2) * data[v]
    return np.corrcoef(data)


def wide_problems(file: Path) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each one's name, its S, and its least penalty as a share of the largest."""
    public = [("huge", "stocks, 1,257 × 452", 0.1), ("BDgraph", "genes, 60 × 100", 0.05)]
    for package, name, least in sized(public, public[1:]):
        if rscript := rscript_with(package):
            subprocess.run([rscript, PEERS / "lasso_data.R", package, file], check=True)
            yield name, np.corrcoef(np.loadtxt(file, delimiter=",", skiprows=1).T), least
    variables = sized(1000, 30)
    yield f"a tree, 300 × {variables:,}", tree_correlations(300, variables), 0.25


def twenty_penalties(S: np.ndarray, least: float) -> np.ndarray:
    return np.geomspace(1, least, 20) * np.abs(np.triu(S, 1)).max()


def public_path(S: np.ndarray, alphas: np.ndarray) -> float:
    """CPU seconds, with the check of S and a dense K for each fit, as the peers give."""
    start = time.process_time()
    for fit in graphical_lasso_path(S, alphas):
        assert fit.converged and fit.precision.shape == S.shape
    return time.process_time() - start


def wide_tables(file: Path) -> None:
    for name, S, least in wide_problems(file):
        S, peers = (S + S.T) / 2, {}
        alphas = twenty_penalties(S, least)
        S.tofile(file)
        for package in filter(rscript_with, ("glassoFast", "huge")):
            words = rscript_with(package), PEERS / "lasso_path.R", package, file, *alphas
            version, seconds = subprocess.check_output(list(map(str, words)), text=True).split()
            peers[f"{package} {version}"] = float(seconds)
        ours = min(public_path(S, alphas) for _ in range(20 if len(S) <= 100 else 4))
        for rank, peer in enumerate(sorted(peers, key=peers.get)):
            report(f"lasso path, {name}", ours, peers[peer], peer, None if rank else 3)
        if not peers:
            report(f"lasso path, {name}", ours, None, "", None)
        *_, last = graphical_lasso_path(S, alphas)
        print(f"  the last fit's error is {violation(S, last.alpha, last.precision):.1g}")
    S = tree_correlations(300, sized(5000, 50))
    seconds = public_path(S, twenty_penalties(S, 0.35))
    print(f"lasso path, a tree, 300 × {len(S):,}: {seconds:.3g} s")


def long_paths() -> None:
    glasso = FortranGlasso() if have_r("glasso") else None
    for p in sized((5, 9, 30, 100, 200), [5]):
        for n in 3 * p, (p + 2) // 2:
            S = correlations(p, n)
            alphas = np.geomspace(1, 0.01, 100) * np.abs(np.triu(S, 1)).max()
            segments = list(path_segments(S, alphas))
            precisions = [K.dense() for fits in segments for K in fits.sparse_precisions()]
            accuracy = max(1e-9, *map(partial(violation, S), alphas, precisions))
            assert all(fits.converged.all() for fits in segments) and accuracy <= 1e-8
            ours = min(whole_path(S, alphas) for _ in range(5 if p <= 30 else 1)) * 1000
            job = f"lasso path, p = {p}, n = {n}"
            seconds = peer_path(scikit_learn, S, alphas, accuracy)
            report(job, ours, seconds * 1000, "scikit-learn", 20, "ms")
            if glasso:
                seconds = peer_path(partial(fortran, glasso), S, alphas, accuracy)
                if p <= 30:
                    seconds = min(seconds, glasso.paths(S[None], alphas, 1e-8, warm=True)[1])
                report(job, ours, seconds * 1000, "R's glasso", 2, "ms")


if __name__ == "__main__":
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        wide_tables(Path(folder, "S.bin"))
        long_paths()
