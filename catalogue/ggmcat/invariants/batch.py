"""A batch of graphs of one order, with the results that several columns share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ggmcat.degrees.batch import ml_degrees
from ggmcat.degrees.product import Stored
from ggmcat.graphs.enumeration import Classes, described
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import adjacency_of, rows_of
from ggmcat.invariants.colouring import colourings
from ggmcat.invariants.distances import distances
from ggmcat.invariants.elimination import eliminations
from ggmcat.invariants.spectra import spectra
from ggmcat.invariants.subsets import Subsets, packed
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.thresholds.many import bounds_of_many
from ggmcat.thresholds.peeling import best_clique
from ggmcat.thresholds.rigidity import columns as rigidity
from ggmcat.thresholds.ten_vertices import MAX_EXACT_VERTICES, exact_thresholds
from ggmcat.thresholds.weak.maximal import are_maximal
from ggmcat.thresholds.weak.samples import Samples, find_samples
from ggmcat.thresholds.weak.search import weak_bounds


class Batch:
    """Graphs given by their canonical codes, with each name in `_SHARED` as an attribute.

    The last axis of each array runs over the graphs, except in `rows`, which has a row of
    neighbour bitmasks for each graph. `neighbours` is its transpose. `stored` has the ML degrees
    that are known.
    """

    def __init__(
        self, order: int, codes: Ints, stored: Stored, classes: Classes | None = None
    ) -> None:
        self.order, self.codes, self.stored = order, codes, stored
        self.edges, self.rows = np.bitwise_count(codes), rows_of(order, codes)
        self.neighbours = np.ascontiguousarray(self.rows.T, np.int16)
        self.degrees = np.bitwise_count(self.neighbours)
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


def _weak_mlt_bounds(batch: Batch) -> tuple[Ints, Ints]:
    """Up to 10 vertices both are the clique number, by the samples of the maximal graphs."""
    lower, upper = batch.clique_number.copy(), batch.clique_number.copy()
    if batch.order > MAX_EXACT_VERTICES:
        in_doubt = batch.chromatic_number > batch.clique_number
        for samples in _samples(batch, in_doubt):
            in_doubt[samples.graphs] = False
        for place in np.flatnonzero(in_doubt):
            graph = Graph(batch.order, int(batch.codes[place]))
            found = weak_bounds(graph, best_clique(graph)[0], int(batch.mlt_bounds[1][place]))
            lower[place], upper[place] = found.lower, found.upper
    return lower, upper


def _needs_sample(batch: Batch) -> Bools:
    """The graphs that are maximal for their clique number, and need more colours than that."""
    needs = batch.chromatic_number > batch.clique_number
    # Most fail a quicker test: the ends of a non-edge must share enough neighbours for a clique.
    rows, fewest = batch.rows[needs], batch.clique_number[needs, None, None] - 1
    share_enough = np.bitwise_count(rows[:, None] & rows[:, :, None]) >= fewest
    needs[needs] = (share_enough | adjacency_of(rows)).all(axis=(1, 2))
    needs[needs] = are_maximal(batch.rows[needs], batch.clique_number[needs])
    return needs


def _samples(batch: Batch, wanted: Bools) -> list[Samples]:
    """Samples as small as the largest cliques, for those of the graphs that the search solves."""
    found = []
    for size in np.unique(batch.clique_number[wanted]):
        (graphs,) = np.nonzero(wanted & (batch.clique_number == size))
        samples = find_samples(adjacency_of(batch.rows[graphs]), size)
        found.append(samples._replace(graphs=graphs[samples.graphs]))
    return found


_SHARED: dict[str, Callable[[Batch], Any]] = {
    "classes": lambda g: described(g.order, g.codes),
    "distances": lambda g: distances(g.neighbours),
    "is_connected": lambda g: g.distances.components == 1,
    "is_forest": lambda g: g.edges + g.distances.components == g.order,
    "eliminations": lambda g: eliminations(g.neighbours),
    "min_fill_in": lambda g: g.eliminations.cover_edges - g.edges,
    "subsets": lambda g: Subsets(g.neighbours),
    "complements": lambda g: Subsets(~g.neighbours),
    "disconnected": lambda g: ~packed(g.eliminations.connected),
    "connectivity": lambda g: g.order - np.maximum(g.subsets.largest(g.disconnected), 1),
    "separators": lambda g: g.complements.independent & g.disconnected[::-1],
    "is_prime": lambda g: ~g.subsets.any(g.separators),
    "clique_number": lambda g: g.subsets.largest(g.complements.independent).astype(np.int64),
    "chromatic_number": lambda g: colourings(g.rows, g.clique_number).max(axis=1) + 1,
    "ml_degree": lambda g: ml_degrees(g.rows, g.separators, g.stored),
    "needs_sample": _needs_sample,
    "weak_samples": lambda g: _samples(g, g.needs_sample),
    "weak_mlt_bounds": _weak_mlt_bounds,
    "spectra": lambda g: spectra(g.neighbours),
    "peelings": lambda g: rigidity.peel_each(g.rows),
    "gcr": lambda g: rigidity.completion_ranks(g.rows, g.peelings),
    "is_circuit": lambda g: rigidity.are_circuits(g.rows, g.gcr),
    "rigid_dimensions": lambda g: rigidity.rigid_dimensions(g.rows, g.connectivity),
    "exact_thresholds": lambda g: exact_thresholds(g.rows, g.gcr, g.is_circuit, g.clique_number),
    "mlt_bounds": _mlt_bounds,
}
