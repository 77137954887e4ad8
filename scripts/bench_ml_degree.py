"""The ML degree by monodromy, against a Gröbner basis in Singular (Debian's `singular`).

Both are timed in CPU seconds on one core, and every count that Singular finishes is compared.
Give a number to change how many of the primes on 8 vertices are drawn at random.
"""

import resource
import shutil
import subprocess
import sys
import time

import numpy as np

from ggmcat import Catalogue, Graph
from ggmcat.degrees.monodromy import count_solutions
from harness import arguments, report, sized

MODULUS = 32_003  # Singular is many times slower with a large prime
PATIENCE = 60  # CPU seconds for Singular on one graph
EIGHT_VERTEX_SAMPLE = 12


def singular_program(graph: Graph, rng: np.random.Generator) -> str:
    """It prints the number of solutions of ΣK = I, for random data modulo a prime."""
    order, adjacency = graph.order, graph.adjacency()
    sigma, precision = np.full((2, order, order), "0", object)
    unknowns = []
    for i, j in zip(*np.triu_indices(order), strict=True):
        is_known = i == j or adjacency[i, j]
        unknowns.insert(len(unknowns) if is_known else 0, name := f"x{i}_{j}")  # Σ's come first
        sigma[i, j] = sigma[j, i] = str(rng.integers(1, MODULUS)) if is_known else name
        precision[i, j] = precision[j, i] = name if is_known else "0"
    return f"""ring r = {MODULUS}, ({", ".join(unknowns)}), dp;
        matrix S[{order}][{order}] = {", ".join(sigma.flat)};
        matrix K[{order}][{order}] = {", ".join(precision.flat)};
        vdim(slimgb(ideal(S * K - freemodule({order})))); quit;"""


def by_singular(graph: Graph, rng: np.random.Generator) -> tuple[int | None, float]:
    """The count, or None if Singular ran out of time, and the seconds that it took."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    outcome = subprocess.run(
        ["Singular", "-q"],
        input=singular_program(graph, rng),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE)),
    )
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return None if outcome.returncode else int(outcome.stdout), seconds


def compare(job: str, graphs: list[Graph], target: float | None) -> None:
    start = time.process_time()
    ours = list(map(count_solutions, graphs))
    seconds, rng = time.process_time() - start, np.random.default_rng(0)
    if not shutil.which("Singular"):
        print(f"{job}: {seconds:.3g} s, up to {max(ours):,}. Singular is not installed.")
        return
    theirs, times = zip(*(by_singular(graph, rng) for graph in graphs), strict=True)
    report(job, seconds, sum(times), "Singular", target)
    print(f"  Singular finished {len(graphs) - theirs.count(None)} in {PATIENCE} s each.")
    for graph, count, other in zip(graphs, ours, theirs, strict=True):
        if other not in (None, count):  # modulo a small prime, some data lose a solution
            again, _ = by_singular(graph, rng)
            print(f"  {graph.graph6} has {count}; Singular has {other}, and {again} on new data.")
            if again != count:
                sys.exit(1)


def main(sample: int) -> None:
    count_solutions(Graph("C4"))  # compile
    sql = "SELECT graph6 FROM graphs WHERE is_prime AND NOT is_chordal AND vertices = ?"
    for order, target in sized({4: None, 5: None, 6: None, 7: 5, 8: 20}, {5: None}).items():
        names = Catalogue().query(sql, [order]).column("graph6")
        if order == 8:
            names = np.random.default_rng(0).choice(names, sample, replace=False).tolist()
        compare(f"{len(names)} primes on {order} vertices", list(map(Graph, names)), target)


if __name__ == "__main__":
    main(int(arguments()[0]) if arguments() else EIGHT_VERTEX_SAMPLE)
