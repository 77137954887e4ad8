"""Checking that each graph that is maximal for its clique number has a sample of that size.

Every other graph is one of those less some edges, and the same sample serves it.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ggmcat.graphs.graph6 import decode
from ggmcat.graphs.packed import adjacency_of, rows_of
from ggmcat.invariants.colouring import colourings
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.store.catalogue import Catalogue
from ggmcat.thresholds.weak.maximal import are_maximal
from ggmcat.thresholds.weak.samples import are_completions, zero_completions

_BATCH = 2**12
_ROWS = """SELECT graph6, data, completion
    FROM graphs LEFT JOIN ggmcat_weak_samples USING (graph6)
    WHERE vertices = {} AND weak_mlt = {} AND data IS {} NULL"""


def check_weak_samples(catalogue: Catalogue) -> Iterator[str]:
    """The graphs with an unsound sample, and the maximal ones with no sample and no colouring."""
    sizes = "SELECT DISTINCT vertices, weak_mlt FROM graphs WHERE weak_mlt BETWEEN 1 AND vertices"
    for order, size in catalogue.query(sizes + " ORDER BY ALL").records:
        for stored, check in (("", _need_no_sample), ("NOT", _have_samples)):
            for records in catalogue.query(_ROWS.format(order, size, stored)).batches(_BATCH):
                names = [record[0] for record in records]
                rows = rows_of(order, np.array(decode(names)[1]))
                yield from compress(names, ~check(rows, size, records))


def _need_no_sample(rows: Ints, size: int, _: Sequence[Any]) -> Bools:
    """With each colour on an axis of its own, the identity completes a sample's matrix."""
    colours = colourings(rows, np.full(len(rows), size))
    clashes = adjacency_of(rows) & (colours[:, :, None] == colours[:, None])
    is_fine = ~clashes.any(axis=(1, 2)) & (colours.max(axis=1) < size)
    is_fine[~is_fine] = ~are_maximal(rows[~is_fine], np.array(size))
    return is_fine


def _have_samples(rows: Ints, size: int, records: Sequence[Any]) -> Bools:
    order, adjacency = rows.shape[1], adjacency_of(rows)
    data = np.array([_matrix(text, (order, size)) for _, text, _ in records])
    completions = zero_completions(adjacency, data)
    for graph, (_, _, text) in enumerate(records):
        if text is not None:
            completions[graph] = _matrix(text, (order, order))
    return are_completions(adjacency, data, completions)


def _matrix(text: str, shape: tuple[int, int]) -> Ints:
    """The matrix in some JSON. If that is malformed, zeros, which prove nothing."""
    try:
        matrix = np.array(json.loads(text))
    except ValueError:
        return np.zeros(shape, int)
    return matrix if matrix.shape == shape and matrix.dtype == int else np.zeros(shape, int)
