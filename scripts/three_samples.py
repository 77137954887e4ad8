"""A proof that three samples never give a graph an MLE, by a SAT solver (`pip install python-sat`).

With three samples each variable is a point in the projective plane. The unknowns are the signs of
the determinants of the triples. The clauses say that those could come from points, and that no line
through two points is covered by triangles: docs/methods/weak-threshold.md has the argument.

Run as a script, it checks the clauses against the existence of the MLE at random data.
"""

from importlib.util import find_spec
from itertools import combinations, permutations, product
from math import prod

import networkx as nx
import numpy as np

from ggmcat.likelihood.existence.stacks import verdicts_of
from harness import sized


class Conditions:
    """What the signs must satisfy if generic data of three samples have an MLE."""

    def __init__(self, graph: nx.Graph) -> None:
        from pysat.formula import IDPool
        from pysat.solvers import Cadical153

        self.graph, self._solver, self._names = graph, Cadical153(), IDPool()
        for centre in graph:  # the lines through each point are in a cyclic order
            for a, b, c, d in combinations(sorted(graph.nodes - {centre}), 4):
                turns = [self._turn(centre, a, *pair) for pair in ((b, c), (c, d), (d, b))]
                self._solver.append_formula([turns, [-turn for turn in turns]])
        for u, v in combinations(graph, 2):
            one_way, other_way = (self._is_covered(u, v, way) for way in (1, -1))
            # An edge covers either arc between its ends.
            is_edge = graph.has_edge(u, v)
            clauses = [[-one_way], [-other_way]] if is_edge else [[-one_way, -other_way]]
            self._solver.append_formula(clauses)

    def can_hold(self) -> bool:
        """False proves that the weak MLT is at least 4."""
        return self._solver.solve()

    def hold_at(self, data: np.ndarray) -> bool:
        triples = list(combinations(range(len(data)), 3))
        signs = np.sign(np.linalg.det(data[np.array(triples)])).astype(int).tolist()
        return self._solver.solve([s * self._sign(*t) for s, t in zip(signs, triples, strict=True)])

    def _is_covered(self, u: int, v: int, way: int) -> int:
        """A literal that is true if triangles cover the line from u to v, in this direction."""
        graph, covered = self.graph, self._names.id(("covered", u, v, way))

        def reached(*edge: int) -> int:
            """The cover reaches the point at which the line meets that of this edge."""
            return self._names.id(("reached", u, v, way, frozenset(edge)))

        def onwards(w: int, a: int, b: int) -> int:
            """From u, the line meets the line wa before the line wb."""
            return way * self._product(self._turn(w, u, a, b), self._sign(w, u, v))

        for w, a in permutations(graph.nodes - {u, v}, 2):
            for b in nx.common_neighbors(graph, w, a) if graph.has_edge(w, a) else ():
                if b == u:
                    self._solver.add_clause([reached(w, a)])
                else:
                    result = covered if b == v else reached(w, b)
                    self._solver.add_clause([-reached(w, a), -onwards(w, a, b), result])
        return covered

    def _sign(self, *triple: int) -> int:
        swaps = sum(a > b for a, b in combinations(triple, 2))
        return self._names.id(frozenset(triple)) * (-1) ** swaps

    def _turn(self, centre: int, a: int, b: int, c: int) -> int:
        """The cyclic order of the lines from the centre to three points."""
        return self._product(*(self._sign(centre, *pair) for pair in ((a, b), (b, c), (c, a))))

    def _product(self, *literals: int) -> int:
        """The product of some signs, where true stands for +1."""
        factors = tuple(sorted(map(abs, literals)))
        is_new, result = factors not in self._names.obj2id, self._names.id(factors)
        for signs in product((1, -1), repeat=len(factors)) if is_new else ():
            others = [-sign * factor for sign, factor in zip(signs, factors, strict=True)]
            self._solver.add_clause([*others, prod(signs) * result])
        return result * prod(1 if literal > 0 else -1 for literal in literals)


def have_solver() -> bool:
    """Whether python-sat is installed. If not, say what is skipped."""
    if not find_spec("pysat"):
        print("Skipped: the proofs that three samples are too few need python-sat.")
    return bool(find_spec("pysat"))


def check_against_existence() -> None:
    """The conditions must hold wherever the MLE is proved to exist."""
    graphs, draws = sized((20, 300), (1, 50))
    rng, counts = np.random.default_rng(0), np.zeros((2, 2), int)
    for _ in range(graphs):
        graph = nx.empty_graph(10)
        for u, v in rng.permutation(list(nx.non_edges(graph)))[:32].tolist():
            if not graph.subgraph(nx.common_neighbors(graph, u, v)).size():  # so there is no K4
                graph.add_edge(u, v)
        data = rng.standard_normal((draws, 10, 3))
        data /= np.linalg.norm(data, axis=2, keepdims=True)
        adjacencies = np.repeat(nx.to_numpy_array(graph, dtype=bool)[None], draws, axis=0)
        exists, _ = verdicts_of(data @ data.mT, np.arange(draws), adjacencies, 3)
        holds = np.array(list(map(Conditions(graph).hold_at, data)))
        np.add.at(counts, (exists.astype(int), holds.astype(int)), 1)
    print(f"The conditions fail at {counts[1, 0]} of {counts[1].sum():,} data sets with an MLE,")
    print(f"and at {counts[0, 0]:,} of {counts[0].sum():,} with none.")
    if counts[1, 0]:
        raise SystemExit("The conditions are wrong.")


if __name__ == "__main__" and have_solver():
    check_against_existence()
