import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmcat.thresholds.rigidity.modular import (
    PRIME,
    cancel_rows,
    eliminate,
    invert,
    multiply,
    subtract,
)
from rigidity_oracles import rational_kernel

residues = st.integers(0, PRIME - 1) | st.sampled_from([PRIME - 1, 2**31 - 1, 2**31, 2**60])


@given(residues, residues)
def test_arithmetic_agrees_with_python(a, b):
    assert multiply(a, b) == a * b % PRIME
    assert subtract(a, b) == (a - b) % PRIME


@given(residues.filter(bool))
def test_inverse(a):
    assert invert(a) == pow(a, -1, PRIME)


@pytest.mark.parametrize("seed", range(20))
def test_rank_and_dependencies_of_sparse_matrices(seed):
    rng = np.random.default_rng(seed)
    height, through, width = rng.integers(2, 12, 3)
    matrix = rng.integers(-1, 2, (height, through)) @ rng.integers(-1, 2, (through, width))
    factors, pivot_rows = matrix % PRIME, np.empty(width, np.int64)

    rank = eliminate(factors, width, pivot_rows, 0, 1)
    rank += eliminate(factors, width, pivot_rows, 1, height)
    assert rank == width - len(rational_kernel(matrix))

    weights = np.ones(height, np.int64)
    cancel_rows(factors, pivot_rows, weights, np.zeros(width, np.int64))
    assert not (weights.astype(object) @ matrix % PRIME).any()
    assert weights.any() == (rank < height)
