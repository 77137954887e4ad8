"""The explorer's pages, over HTTP, against the times within which they should arrive.

No other tool does this job. Each address is asked for once, so no answer is a remembered one.
The parts that load later have no aim.
Give the path of a 10-vertex catalogue as the argument to time that in place of the default one.
"""

import statistics
import subprocess
import sys
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import networkx as nx

from ggmcat import Catalogue, Graph
from harness import arguments, report, sized, timed

COLUMNS = ["treewidth", "triangles", "spectral_radius", "automorphisms", "girth", "spanning_trees"]
SEARCHED_VERTICES = sized(9, 5)


def random_graphs(order: int, density: float = 0.5) -> list[str]:
    graphs = (nx.gnp_random_graph(order, density, seed=seed) for seed in range(sized(8, 2)))
    return [quote(Graph(graph).graph6) for graph in graphs]


def main() -> None:
    catalogue = Catalogue(*arguments())
    order, pages = catalogue.max_vertices, len(catalogue.query("FROM graphs")) // 30
    page, edit = (1000 if order > 9 else 100), 50
    graphs = random_graphs(sized(order, 5))
    search = f"/results?where=vertices<={SEARCHED_VERTICES}"
    jobs = {
        "Browse, with a new filter": (page, [f"/?where=edges>={k}" for k in range(3, 11)]),
        "Browse, in a new order": (page, [f"/?sort={name}&order=down" for name in COLUMNS]),
        "Browse, with a new chart": (page, [f"/?x={name}&y=edges" for name in COLUMNS]),
        "Browse, the last pages": (page, [f"/?page={pages - k}" for k in range(4)]),
        "Later, a middle page": (
            None,
            [f"/results?sort={name}&page={pages // 2}" for name in COLUMNS],
        ),
        "A graph": (page, [f"/graph?g={g}" for g in graphs]),
        "A graph on 30 vertices": (page, [f"/graph?g={g}" for g in random_graphs(30, 0.3)]),
        "Later, its neighbours": (None, [f"/graph/neighbours?g={g}" for g in graphs]),
        "Later, its constant": (None, [f"/graph/constant?g={g}" for g in graphs]),
        "Later, its chances": (None, [f"/graph/chance?g={g}" for g in graphs]),
        "An edit in Draw": (edit, [f"/draw/answer?g={g}" for g in graphs]),
        "An edit on 30 vertices": (edit, [f"/draw/answer?g={g}" for g in random_graphs(30, 0.3)]),
        f"Later, a subgraph search of all graphs up to {SEARCHED_VERTICES} vertices": (
            None,
            [f"{search}&where=subgraph={h}" for h in ("C5", "K4", "K3,3")],
        ),
    }
    command = [sys.executable, "-m", "ggmcat", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen([*command, "--db", catalogue.path], stdout=subprocess.PIPE) as server:
        site = server.stdout.readline().decode().strip("/\n")
        browser = build_opener(ProxyHandler({}))

        def milliseconds(address: str) -> float:
            return 1000 * timed(lambda: browser.open(site + address).read())

        try:
            for address in "/graph/chance?g=K3,3", "/graph/columns?g=grid3x4":  # its warm-up
                milliseconds(address)
            for _, addresses in jobs.values():  # the first of each kind may compile
                milliseconds(addresses.pop())
            for job, (limit, addresses) in jobs.items():
                times = [milliseconds(address) for address in sized(addresses, addresses[:1])]
                job += f" (median {statistics.median(times):.0f} ms), the slowest"
                report(job, max(times), limit or page, "a wait of", limit and 1, "ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
