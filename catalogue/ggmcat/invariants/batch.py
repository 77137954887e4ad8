"""A batch of graphs of one order, with the results that several columns share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ggmcat.graphs.enumeration import Classes, described
from ggmcat.graphs.packed import adjacency_of, rows_of
from ggmcat.invariants import subsets
from ggmcat.invariants.colouring import colourings
from ggmcat.invariants.distances import component_counts, distances
from ggmcat.invariants.elimination import best_covers
from ggmcat.invariants.spectra import spectra
from ggmcat.runtime.arrays import Ints
from ggmcat.thresholds.many import bounds_of_many
from ggmcat.thresholds.rigidity import columns as rigidity
from ggmcat.thresholds.ten_vertices import MAX_EXACT_VERTICES, exact_thresholds
from ggmcat.thresholds.weak import Samples, find_samples


class Batch:
    """Graphs given by their canonical codes, with each name in `_SHARED` as an attribute.

    The last axis of each array runs over the graphs, except in `rows`, which has a row of
    neighbour bitmasks for each graph. `neighbours` is its transpose.
    """

    def __init__(self, order: int, codes: Ints, classes: Classes | None = None) -> None:
        self.order, self.codes = order, codes
        self.edges, self.rows = np.bitwise_count(codes), rows_of(order, codes)
        if classes:
            self.classes = classes

    def __getattr__(self, name: str) -> Any:
        """Compute a shared result when it is first needed."""
        if name not in _SHARED:
            raise AttributeError(name)
        return vars(self).setdefault(name, _SHARED[name](self))


def _mlt_bounds(batch: Batch) -> tuple[Ints, Ints]:
    if batch.order > MAX_EXACT_VERTICES:
        return bounds_of_many(batch.rows)[:2]
    mlt, _ = batch.exact_thresholds
    return np.where(mlt, mlt, batch.clique_number), np.where(mlt, mlt, batch.gcr)


def _weak_samples(batch: Batch) -> list[Samples]:
    """For the graphs that no colouring settles, samples as small as their largest cliques."""
    in_doubt, found = batch.chromatic_number > batch.clique_number, []
    for size in np.unique(batch.clique_number[in_doubt]):
        (graphs,) = np.nonzero(in_doubt & (batch.clique_number == size))
        samples = find_samples(adjacency_of(batch.rows[graphs]), size)
        found.append(samples._replace(graphs=graphs[samples.graphs]))
    return found


_SHARED: dict[str, Callable[[Batch], Any]] = {
    "classes": lambda g: described(g.order, g.codes),
    "neighbours": lambda g: np.ascontiguousarray(g.rows.T, np.int16),
    "degrees": lambda g: np.bitwise_count(g.neighbours),
    "distances": lambda g: distances(g.neighbours),
    "components": lambda g: component_counts(g.distances[1]),
    "is_connected": lambda g: g.components == 1,
    "is_forest": lambda g: g.edges + g.components == g.order,
    "covers": lambda g: best_covers(g.neighbours),
    "min_fill_in": lambda g: g.covers[1] - g.edges,
    "subset_edges": lambda g: subsets.edge_table(g.neighbours),
    "subset_gaps": lambda g: subsets.complement_table(g.subset_edges),
    "subset_connected": lambda g: subsets.connected_table(g.subset_edges),
    "clique_number": lambda g: subsets.independence_numbers(g.subset_gaps).astype(np.int64),
    "chromatic_number": lambda g: colourings(g.rows, g.clique_number).max(axis=1) + 1,
    "weak_samples": _weak_samples,
    "spectra": lambda g: spectra(g.neighbours),
    "peelings": lambda g: rigidity.peel_each(g.rows),
    "gcr": lambda g: rigidity.completion_ranks(g.rows, g.peelings),
    "is_circuit": lambda g: rigidity.are_circuits(g.rows, g.gcr),
    "rigid_dimensions": lambda g: rigidity.rigid_dimensions(g.rows),
    "exact_thresholds": lambda g: exact_thresholds(g.rows, g.gcr, g.is_circuit, g.clique_number),
    "mlt_bounds": _mlt_bounds,
}
