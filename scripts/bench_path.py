"""The graphical lasso's 100-penalty path beside R's glasso and scikit-learn, at equal accuracy.

A peer's tolerance is tightened until it meets the optimality conditions to 1e-9, or as well as we
do if that is worse. It is timed at evenly spaced penalties of the path.
"""

import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from sklearn.covariance import graphical_lasso
from threadpoolctl import threadpool_limits

from fortran_glasso import FortranGlasso
from ggmcat.lasso.path import path_segments
from harness import have_r, report, timed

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
    start = time.perf_counter()
    K = np.eye(len(S))  # what a refusal counts as
    with warnings.catch_warnings(action="ignore"), suppress(FloatingPointError):
        _, K = graphical_lasso(S, alpha, tol=tolerance, enet_tol=tolerance / 100, max_iter=500)
    return K, time.perf_counter() - start


def fortran(peer: FortranGlasso, S: np.ndarray, alpha: float, tolerance: float):
    precisions, seconds = peer.paths(S[None], np.array([alpha]), tolerance, warm=False)
    return precisions[0, 0], seconds


def peer_path(peer: Peer, S: np.ndarray, alphas: np.ndarray, accuracy: float) -> float:
    """Seconds for the path. Only the last attempt at a penalty is charged, accurate or not."""
    stride = 25 if len(S) > 30 else 5
    total, digits = 0.0, LOOSEST
    for alpha in alphas[stride // 2 :: stride]:
        first = max(LOOSEST, digits - 1)
        for digits in range(first, TIGHTEST + 1):
            K, seconds = peer(S, alpha, 10.0**-digits)
            if violation(S, alpha, K) <= accuracy:
                break
        total += seconds
    return total * stride


def whole_path(S: np.ndarray, alphas: np.ndarray) -> None:
    list(path_segments(S, alphas))


def main() -> None:
    glasso = FortranGlasso() if have_r("glasso") else None
    for p in 5, 9, 30, 100, 200:
        for n in 3 * p, (p + 2) // 2:
            S = correlations(p, n)
            alphas = np.geomspace(1, 0.01, 100) * np.abs(np.triu(S, 1)).max()
            fits = [(f.precisions.copy(), f.converged.all()) for f in path_segments(S, alphas)]
            precisions = np.concatenate([K for K, _ in fits])
            accuracy = max(1e-9, *map(partial(violation, S), alphas, precisions))
            assert all(converged for _, converged in fits) and accuracy <= 1e-8
            ours = timed(partial(whole_path, S, alphas), 5 if p <= 30 else 1) * 1000
            job = f"lasso path, p = {p}, n = {n}"
            seconds = peer_path(scikit_learn, S, alphas, accuracy)
            report(job, ours, seconds * 1000, "scikit-learn", 20, "ms")
            if glasso:
                seconds = peer_path(partial(fortran, glasso), S, alphas, accuracy)
                if p <= 30:
                    seconds = min(seconds, glasso.paths(S[None], alphas, 1e-8, warm=True)[1])
                report(job, ours, seconds * 1000, "R's glasso", 2, "ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
