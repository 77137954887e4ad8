"""A batch of graphs of one order, with the results that several columns share."""

import numpy as np

from ggmcat.graphs.enumeration import Classes
from ggmcat.graphs.packed import rows_of
from ggmcat.invariants import subsets
from ggmcat.invariants.distances import distances
from ggmcat.invariants.elimination import best_covers
from ggmcat.thresholds.rigidity import kcore_bounds, rigidity_columns
from ggmcat.thresholds.ten_vertices import exact_thresholds

MAX_BATCH_VERTICES = 10


class Batch:
    """The last axis of each array runs over the graphs, except in `rows`.

    `rows` has a row of neighbour bitmasks for each graph, and `neighbours` is its transpose.
    """

    def __init__(self, order: int, classes: Classes) -> None:
        self.order = order
        self.classes = classes
        self.edges = np.bitwise_count(classes.codes)
        self.rows = rows_of(order, classes.codes)
        neighbours = np.ascontiguousarray(self.rows.T, np.int16)
        self.degrees = np.bitwise_count(neighbours)

        self.eccentricities, self.components = distances(neighbours)
        self.is_connected = self.components == 1
        self.is_forest = self.edges + self.components == order
        self.treewidth, self.cover_edges = best_covers(neighbours)

        self.subset_edges = subsets.edge_table(neighbours)
        self.subset_gaps = subsets.complement_table(self.subset_edges)
        self.subset_connected = subsets.connected_table(self.subset_edges)
        self.clique_number = subsets.independence_numbers(self.subset_gaps).astype(np.int64)

        self.kcore_bound = kcore_bounds(self.rows)
        self.gcr, self.is_circuit, self.rigid_dimension = rigidity_columns(
            self.rows, self.kcore_bound, self.clique_number
        )
        self.mlt, self.witnesses = exact_thresholds(
            self.rows, self.gcr, self.is_circuit, self.clique_number
        )
