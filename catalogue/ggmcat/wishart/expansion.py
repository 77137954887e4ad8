"""Roverato's formula and the term after it, from Laplace's method on the integral over K.

Both give log C_G(δ, D) − log C_G(δ, I) from the PD-completion W = LLᵀ of D. They depend on W
through the space {LᵀKL : K symmetric and supported on G}; docs/methods/wishart.md derives them.

Roverato (2002), Hyper inverse Wishart distribution for non-decomposable graphs and its application
to Bayesian inference for Gaussian graphical models.
"""

import math

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.linalg.dense import log_dets, lower_factors
from ggmcat.runtime.arrays import Floats


def free_entries(graph: Graph) -> tuple[list[int], list[int]]:
    """The rows and the columns of the diagonal entries, then of the edges."""
    rows, columns = zip(*((v, v) for v in range(graph.order)), *graph.edges, strict=True)
    return list(rows), list(columns)


def roverato_term(graph: Graph, delta: float, completion: Floats) -> float:
    """log of 2^(n/2) det(Iss_G(W))^(−1/2) det(W)^(−(δ−2)/2), with Iss_G the Isserlis matrix.

    Iss_G(W) is a Gram matrix, and QR of its vectors loses half as many digits as forming it.
    """
    factor = lower_factors(completion)
    i, j = np.tril_indices(graph.order)
    vectors = _spanning_matrices(graph, factor)[:, i, j] * np.where(i == j, 1, math.sqrt(2))
    log_isserlis = log_dets(np.abs(np.linalg.qr(vectors.T, mode="r")))
    return (graph.order * math.log(2) - float(log_isserlis + (delta - 2) * log_dets(factor))) / 2


def correction_term(graph: Graph, delta: float, completion: Floats) -> float:
    """The term of order 1/δ that Roverato's formula lacks."""
    change = _next_coefficient(graph, completion) - _next_coefficient(graph, np.eye(graph.order))
    return 2 * change / (delta + 2)


def _next_coefficient(graph: Graph, completion: Floats) -> float:
    """a(W), from T_abc = tr(E_a E_b E_c) and the fourth moments of an orthonormal basis E."""
    spanning = _spanning_matrices(graph, lower_factors(completion))
    flat = np.linalg.qr(spanning.reshape(len(spanning), -1).T)[0].T.copy()
    basis = flat.reshape(spanning.shape)
    squares = (basis @ basis).sum(axis=0)  # Σ_a E_a²
    triples = alternating = 0.0
    for matrix in basis:
        products = basis @ matrix
        triples += np.sum((products.reshape(flat.shape) @ flat.T) ** 2)  # Σ_bc T_abc²
        alternating += np.sum(products * products.mT)  # Σ_b tr(E_a E_b E_a E_b)
    contracted = np.sum((flat @ squares.ravel()) ** 2)  # Σ_c (Σ_a T_aac)²
    return float(triples / 3 + contracted / 2 - (2 * np.sum(squares**2) + alternating) / 4)


def _spanning_matrices(graph: Graph, factor: Floats) -> Floats:
    """Lᵀ(e_i e_jᵀ + e_j e_iᵀ)L/√2 for each free entry: their inner products are Iss_G(LLᵀ)."""
    rows, columns = free_entries(graph)
    outer = factor[rows, :, None] * factor[columns, None, :]
    return (outer + outer.mT) / math.sqrt(2)
