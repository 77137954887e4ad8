"""Bounds on the MLT of a graph of any size: see docs/methods/thresholds.md.

numpy and numba are imported only when a rank is needed.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from ggmcat.graphs.decomposition import components, prime_components
from ggmcat.graphs.graph import Graph, mask_of, members
from ggmcat.runtime.progress import progress
from ggmcat.thresholds import bounds
from ggmcat.thresholds.bounds import MAX_CIRCUIT_EDGES, Bounds, Effort, complete_bipartite_mlt
from ggmcat.thresholds.derivation import Argument, Derivation, Finding
from ggmcat.thresholds.peeling import Core, bipartition, large_clique, least_gcr, peel

if TYPE_CHECKING:
    from ggmcat.thresholds.any_size.subgraph_ranks import RankBounds

Known = Callable[[Graph], int | None]
"""The catalogued MLT of a small graph, or None if it is not there."""

MAX_SPLIT_VERTICES = 2000
MAX_SPLIT_EDGES = 50_000
"""A connected core past either size is not searched for clique separators."""

_MAX_DEPTH = 12  # how many reductions may be nested


def mlt_bounds(
    graph: Graph, known: Known | None = None, effort: Effort = Effort.WITNESSES
) -> Bounds:
    """Bounds on the MLT, found with at most this `effort`. `known` saves work on small parts.

    >>> from ggmcat.graphs.convert import as_graph
    >>> mlt_bounds(as_graph("K5,5"))[:3]
    (4, 4, 5)
    """
    lower, upper, gcr = find_bounds(graph, known, effort)
    return Bounds(lower.value, upper.value, gcr)


def find_bounds(
    graph: Graph, known: Known | None = None, effort: Effort = Effort.WITNESSES
) -> Finding:
    """The bounds of `mlt_bounds`, with the evidence for each."""
    depth = _MAX_DEPTH if effort >= Effort.RANKS else 0
    return _SubgraphBounds(graph, known, effort).bound((1 << graph.order) - 1, depth)


class _SubgraphBounds:
    """Bounds on the induced subgraphs of one graph, each given as a bitmask of vertices."""

    def __init__(self, graph: Graph, known: Known | None, effort: Effort) -> None:
        self.graph, self.rows, self.known, self.effort = graph, graph.rows, known, effort

    @cached_property
    def ranks(self) -> "RankBounds":
        from ggmcat.thresholds.any_size.subgraph_ranks import RankBounds

        return RankBounds(self.graph, seek_witnesses=self.effort >= Effort.WITNESSES)

    def bound(self, vertices: int, depth: int) -> Finding:
        peeling = peel(self.rows, vertices)
        cores, clique = peeling.cores, large_clique(self.rows, [c.vertices for c in peeling.cores])
        lower = Derivation(clique.bit_count(), Argument.CLIQUE, clique)
        for target in range(lower.value + 1, min(bounds.GCR_IS_MLT_RANK, peeling.kcore_bound) + 1):
            if (core := cores[target - 1]).has_too_many_edges(target - 2):
                lower = Derivation(target, Argument.EDGE_COUNT, core.vertices)
        found = Finding(lower, Derivation(peeling.kcore_bound, Argument.PEELING, vertices))
        if found.bounds_meet:
            return found._replace(gcr=lower.value)
        if not depth:
            return found
        # Only this core can raise the MLT or the gcr above the lower bound.
        core = cores[lower.value]
        if part := self.from_catalogue(core.vertices) or self.as_cone(core.vertices, depth):
            return _through_core(found, vertices, lower.value, part)

        # A large core is taken apart first, since its rank costs more than the search for parts.
        is_large = core.edges > MAX_CIRCUIT_EDGES
        if is_large:
            progress("Splitting the graph for the MLT")
        if is_large and (part := self.split(core, depth)):
            return _through_core(found, vertices, lower.value, part)
        for side in self.ranks.loosely_joined_parts(core.vertices) if is_large else ():
            found = found.improved(lower=self.bound(side, depth - 1).lower)
        if not found.bounds_meet:
            found = self.with_ranks(found, vertices, cores)
        if not (found.bounds_meet or is_large) and (part := self.split(core, depth)):
            return _through_core(found, vertices, lower.value, part)
        if not found.bounds_meet and self.ranks.was_too_large:
            found = self.with_dense_parts(found, core, depth)
        if found.bounds_meet and found.upper.argument in (Argument.PEELING, Argument.RANK):
            return found._replace(gcr=found.upper.value)
        return found

    def with_ranks(self, found: Finding, vertices: int, cores: list[Core]) -> Finding:
        """The gcr, then the formula for bipartite graphs, then the search for an obstruction."""
        core = cores[found.lower.value]
        by_formula = self.as_bipartite(found, vertices, core)
        if core.edges > MAX_CIRCUIT_EDGES and by_formula != found:
            found = by_formula  # the gcr would be slow to find, and seldom as good
        elif not (with_gcr := self.ranks.with_gcr(found, cores)):
            return by_formula
        elif not (found := with_gcr).bounds_meet:
            found = found.improved(by_formula.lower, by_formula.upper)
        return self.ranks.with_stresses(found, cores, found.upper.value)

    def from_catalogue(self, vertices: int) -> Finding | None:
        if self.known is None or vertices.bit_count() > bounds.GCR_IS_MLT_VERTICES:
            return None
        if (mlt := self.known(self.graph.subgraph(members(vertices)))) is None:
            return None
        evidence = Derivation(mlt, Argument.CATALOGUE, vertices)
        return Finding(evidence, evidence, mlt)

    def as_cone(self, vertices: int, depth: int) -> Finding | None:
        """Each vertex that is joined to all the others adds 1 to the MLT and to the gcr."""
        apexes = mask_of(v for v in members(vertices) if vertices & ~self.rows[v] == 1 << v)
        if apexes in (0, vertices):
            return None
        lower, upper, gcr = self.bound(vertices ^ apexes, depth - 1)
        added = apexes.bit_count()
        return Finding(
            Derivation(lower.value + added, Argument.CONE, apexes, (lower,)),
            Derivation(upper.value + added, Argument.CONE, apexes, (upper,)),
            gcr and gcr + added,
        )

    def as_bipartite(self, found: Finding, vertices: int, core: Core) -> Finding:
        """A bipartite core has at most the MLT of the complete bipartite graph on its sides."""
        if not (sides := bipartition(self.rows, core.vertices)):
            return found
        a, b = map(int.bit_count, sides)
        complete = core.edges == a * b
        argument = Argument.COMPLETE_BIPARTITE if complete else Argument.BIPARTITE
        evidence = Derivation(complete_bipartite_mlt(a, b), argument, core.vertices)
        upper = _extend_from_core(vertices, found.lower.value, evidence)
        return found.improved(evidence if complete else None, upper)

    def with_dense_parts(self, found: Finding, core: Core, depth: int) -> Finding:
        """The MLT grows with subgraphs, so one that is small enough gives a lower bound."""
        if (small := self.ranks.quick_part(core.vertices)) == core.vertices:
            return found
        afresh = _SubgraphBounds(self.graph, self.known, self.effort)  # with its own allowance
        found = found.improved(lower=afresh.bound(small, depth - 1).lower)
        large = self.ranks.largest_part(core.vertices)
        if found.bounds_meet or large == core.vertices:
            return found
        cores = peel(self.rows, large).cores
        ceiling = min(least_gcr(cores, found.lower.value), found.upper.value)
        return found.improved(lower=self.ranks.with_stresses(found, cores, ceiling).lower)

    def split(self, core: Core, depth: int) -> Finding | None:
        """The MLT and the gcr are the largest over components and across clique separators."""
        parts = list(components(self.rows, core.vertices))
        places = members(core.vertices)
        if len(parts) == 1 and len(places) <= MAX_SPLIT_VERTICES and core.edges <= MAX_SPLIT_EDGES:
            primes = prime_components(self.graph.subgraph(places))
            parts = [mask_of(places[index] for index in prime.vertices) for prime in primes]
        if len(parts) == 1:
            return None
        lowers, uppers, gcrs = zip(*(self.bound(part, depth - 1) for part in parts), strict=True)
        lower, upper = (max(each, key=lambda bound: bound.value) for each in (lowers, uppers))
        gcr = None if None in gcrs else max(gcrs)
        return Finding(lower, Derivation(upper.value, Argument.SPLIT, core.vertices, uppers), gcr)


def _through_core(found: Finding, vertices: int, k: int, core: Finding) -> Finding:
    """Add what is known of the k-core, for a k that is at most the MLT."""
    found = found.improved(core.lower, _extend_from_core(vertices, k, core.upper))
    return found._replace(gcr=found.gcr or (core.gcr and max(k, core.gcr)))


def _extend_from_core(vertices: int, k: int, upper: Derivation) -> Derivation:
    """For n ≥ k, the MLT is at most n exactly when that of the k-core is."""
    return Derivation(max(k, upper.value), Argument.CORE, vertices, (upper,))
