"""The lasso's graphs for many small samples at once, which spares each its own call."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggmcat.analyses.fit.selectors.choice import penalties
from ggmcat.data.sample.preparation import Sample
from ggmcat.lasso.stretches import edge_counts, selected_graphs, unpacked
from ggmcat.runtime.arrays import Bools, Floats, Ints

MOST_VARIABLES = 12  # with more, it is better to follow each path only as far as it is wanted


class PathGraphs(NamedTuple):
    """The graphs along one path, each with the largest and the smallest penalty that gave it."""

    graphs: Bools
    edges: Ints
    largest: Floats
    smallest: Floats


def suits_bulk(samples: Sequence[Sample]) -> bool:
    """Whether these samples, which have the same rows and columns, are small and complete."""
    is_complete = all(sample.estimate is None for sample in samples)
    return is_complete and len(samples[0].names) <= MOST_VARIABLES


def graphs_along_paths(samples: Sequence[Sample], stride: int = 1) -> Iterator[PathGraphs]:
    """Each sample's graphs at its `penalties`, of which one in every `stride` is taken."""
    stack = np.array([sample.analysed for sample in samples])
    alphas = penalties(stack)[:, ::stride]
    # A matrix and its penalties may be scaled together, so that all have the same penalties.
    found = selected_graphs(stack / alphas[:, :1, None], alphas[0] / alphas[0, 0])
    rows, start, stop, problem = (part[np.argsort(found.problem, kind="stable")] for part in found)
    graphs, edges = unpacked(rows, stack.shape[1]), edge_counts(rows)
    largest, smallest = alphas[problem, start], alphas[problem, stop - 1]
    ends = np.bincount(problem).cumsum().tolist()
    for own in map(slice, [0, *ends], ends):
        yield PathGraphs(graphs[own], edges[own], largest[own], smallest[own])
