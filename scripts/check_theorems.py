"""Check the published lower bounds on the MLT by proving each case again with a witness.

It takes every circuit on at most 9 vertices and, if the catalogue has them, a sample on 10:

    python scripts/check_theorems.py [CATALOGUE]
"""

import sys
from collections import Counter

from ggmcat import Catalogue, Graph
from ggmcat.thresholds.obstructions.witness import find_witness
from harness import arguments, sized

CIRCUITS = """
    SELECT graph6, vertices, gcr FROM graphs
    WHERE is_circuit AND gcr > 2 AND mlt = gcr AND vertices <= ?
    QUALIFY vertices < 10
        OR row_number() OVER (PARTITION BY vertices, gcr ORDER BY md5(graph6)) <= 1000
    ORDER BY vertices, gcr
"""

if __name__ == "__main__":
    proved, unproved = Counter(), []
    circuits = Catalogue(*arguments()).query(CIRCUITS, [sized(10, 6)])
    for graph6, vertices, gcr in circuits.records:
        if find_witness(Graph(graph6).adjacency(), gcr - 2, rounds=5000) is None:
            unproved.append(graph6)
        else:
            proved[vertices] += 1
    for vertices, count in proved.items():
        print(f"{vertices} vertices: witnesses for {count:,} circuits")
    if unproved:
        sys.exit("No witness was found for " + " ".join(unproved))
