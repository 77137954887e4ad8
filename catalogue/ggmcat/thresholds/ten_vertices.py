"""The exact MLT of a batch of graphs on at most 10 vertices: see docs/methods/ten-vertices.md."""

from typing import NamedTuple

import numpy as np

from ggmcat.graphs.packed import adjacency_of
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.bounds import GCR_IS_MLT_RANK, GCR_IS_MLT_VERTICES, complete_bipartite_mlt
from ggmcat.thresholds.derivation import Argument
from ggmcat.thresholds.obstructions.search import Miss, find_obstruction
from ggmcat.thresholds.peeling import bipartition
from ggmcat.thresholds.rigidity.batch import ranks
from ggmcat.thresholds.rigidity.framework import Framework

MAX_EXACT_VERTICES = 10


class Witness(NamedTuple):
    """Integer data at which a circuit inside one graph of a batch has no MLE."""

    graph: int
    """The graph's place in the batch."""
    circuit: Bools
    """An adjacency matrix, on the graph's vertices."""
    data: Ints
    """A row for each vertex, and a column for each of gcr − 1 samples."""


def exact_thresholds(
    rows: Ints, gcr: Ints, is_circuit: Bools, clique_number: Ints
) -> tuple[Ints, list[Witness]]:
    """Each graph's MLT, or 0 if neither a theorem nor a witness gives it, and the witnesses."""
    order = rows.shape[1]
    mlt = gcr.copy()
    witnesses: list[Witness] = []
    if order <= GCR_IS_MLT_VERTICES:
        return mlt, witnesses
    for rank in range(GCR_IS_MLT_RANK + 1, order):
        in_doubt = (gcr == rank) & (clique_number < rank)
        (others,) = np.nonzero(in_doubt & ~is_circuit)
        in_doubt[others] = _need_every_vertex(rows[others], rank - 2)
        in_doubt[in_doubt] = ~ranks(rows[in_doubt], rank - 2, with_stress=True).is_globally_rigid
        for graph in np.flatnonzero(in_doubt):
            adjacency = adjacency_of(rows[graph])
            a, b = bipartition(rows[graph].tolist(), 2**order - 1) or (0, 0)
            if adjacency.sum() == 2 * a.bit_count() * b.bit_count():
                mlt[graph] = complete_bipartite_mlt(a.bit_count(), b.bit_count())
                continue
            framework = Framework(adjacency, rank - 2)
            found = find_obstruction(framework, np.arange(order), [Argument.WITNESS])
            if isinstance(found, Miss):
                mlt[graph] = 0
            elif found.adjacency is not None and found.data is not None:
                witnesses.append(Witness(int(graph), found.adjacency, found.data))
    return mlt, sorted(witnesses, key=lambda witness: witness.graph)


def _need_every_vertex(rows: Ints, dimension: int) -> Bools:
    """Which graphs become independent whichever vertex is deleted.

    Each of the others has a subgraph on 9 vertices with the same gcr, and so with that MLT.
    """
    needs, everything = np.ones(len(rows), bool), 2 ** rows.shape[1] - 1
    for vertex in range(rows.shape[1]):
        needs[needs] = ranks(rows[needs], dimension, everything ^ 1 << vertex).stress_count == 0
    return needs
