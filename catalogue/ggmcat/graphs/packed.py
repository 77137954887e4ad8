"""Many graphs of one order at once, as arrays of codes or of neighbour bitmasks."""

from functools import cache, lru_cache

import numpy as np

from ggmcat.graphs.graph6 import pair_count
from ggmcat.runtime.arrays import Bools, Ints

MAX_PACKED_VERTICES = 11
"""A code then fits a 64-bit integer."""


def rows_of(order: int, codes: Ints) -> Ints:
    """Each graph's neighbour bitmasks, on at most `MAX_PACKED_VERTICES` vertices."""
    rows = np.zeros((len(codes), order), np.int64)
    for shift, table in _rows_by_byte(order):
        rows |= table[codes >> shift & 255]
    return rows


def graph6_of(order: int, codes: Ints) -> list[str]:
    """`graph6.encode` for an array, on at most `MAX_PACKED_VERTICES` vertices."""
    length = (pair_count(order) + 5) // 6
    padded = codes << -pair_count(order) % 6
    characters = [np.full(len(codes), order), *(padded >> 6 * k & 63 for k in range(length)[::-1])]
    return (np.stack(characters, 1, dtype="i4") + 63).view(f"U{length + 1}").ravel().tolist()


def adjacency_of(rows: Ints) -> Bools:
    """The adjacency matrix of a graph's neighbour bitmasks, or those of a batch."""
    octets = np.ascontiguousarray(rows, "<i8")[..., None].view(np.uint8)
    return np.unpackbits(octets, -1, rows.shape[-1], "little").view(bool)


def codes_of_adjacency(matrices: Bools) -> list[int]:
    """The code of each matrix in a stack, at any order."""
    count, order, _ = matrices.shape
    packed = np.packbits(matrices[:, _below_diagonal(order)], axis=1)
    raw, width, padding = packed.tobytes(), packed.shape[1], -pair_count(order) % 8
    return [int.from_bytes(raw[k * width : (k + 1) * width]) >> padding for k in range(count)]


@lru_cache(4)
def _below_diagonal(order: int) -> Bools:
    return np.tri(order, k=-1, dtype=bool)


@cache
def _rows_by_byte(order: int) -> list[tuple[int, Ints]]:
    """For each byte of a code, what each of its values adds to the rows."""
    pairs = list(zip(*np.tril_indices(order, -1), strict=True))[::-1]
    tables = np.zeros(((len(pairs) + 7) // 8, 256, order), np.int64)
    for bit, (j, i) in enumerate(pairs):
        present = np.arange(256) >> bit % 8 & 1
        tables[bit // 8, :, i] |= present << j
        tables[bit // 8, :, j] |= present << i
    return [(8 * byte, table) for byte, table in enumerate(tables)]
