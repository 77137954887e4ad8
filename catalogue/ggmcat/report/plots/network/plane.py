"""Points as x + iy, and upright boxes as a centre and a size, which is width + i height."""

import numpy as np
from numpy.typing import NDArray

from ggmcat.runtime.arrays import Bools, Floats

Complexes = NDArray[np.complex128]


def as_xy(points: Complexes) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def overlap(between: Complexes, summed_sizes: Complexes) -> Bools:
    """Whether two boxes overlap, from the step between their centres and the sum of their sizes."""
    return (2 * abs(between.real) < summed_sizes.real) & (2 * abs(between.imag) < summed_sizes.imag)


def frame(centres: Complexes, sizes: Complexes) -> tuple[complex, complex]:
    """The centre and the size of the least box around some boxes."""
    low = complex(*as_xy(np.ravel(centres - sizes / 2)).min(axis=0))
    high = complex(*as_xy(np.ravel(centres + sizes / 2)).max(axis=0))
    return (low + high) / 2, high - low


def classical_scaling(distances: Floats) -> Complexes:
    """Points, with a mean square radius of 1, whose distances are roughly in these proportions."""
    squares = distances**2 - (distances**2).mean(axis=0)
    values, vectors = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    points = vectors[:, -2:] * np.sqrt(abs(values[-2:]) + 0.05 * values[-1]) @ [1j, 1]
    return points / points.std()
