"""The explorer's pages, without a browser. tests/browser has what needs one."""

import csv
import html
import io
import math
import random
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat
from urllib.parse import parse_qs, unquote, urlsplit

import duckdb
import networkx as nx
import pytest
from networkx.algorithms.isomorphism import GraphMatcher
from threadpoolctl import threadpool_info, threadpool_limits

from ggmcat import Graph, log_constant
from ggmcat.graphs.subgraphs import Pattern
from ggmcat.invariants.columns import COLUMNS
from ggmcat.web.routes import create_app


@pytest.fixture(scope="module")
def client(catalogue):
    return create_app(catalogue.path).test_client()


@pytest.fixture
def get(client):
    def get(path, status=200, **query):
        response = client.get(path, query_string=query or None, follow_redirects=True)
        assert response.status_code == status, response.text[-600:]
        return response.text

    return get


def text_of(page):
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?a\b[^>]*>", "", page))).split()
    )


def count_on(page):
    return int(re.search(r'id="count">([\d,]+)', page)[1].replace(",", ""))


def cards_on(page):
    return [unquote(code) for code in re.findall(r'<li><a href="/graph\?g=([^"&]*)', page)]


def atlas(order):
    return [graph for graph in nx.graph_atlas_g() if len(graph) == order]


def holds(graph, pattern, induced=False):
    matcher = GraphMatcher(graph, pattern)
    return matcher.subgraph_is_isomorphic() if induced else matcher.subgraph_is_monomorphic()


@pytest.mark.parametrize(
    ("where", "oracle"),
    [
        ("edges >= 9", lambda g: g.size() >= 9),
        ("is_chordal=No", lambda g: not nx.is_chordal(g)),
        ("max_degree > min_degree", lambda g: not nx.is_regular(g)),
        ("girth=null", nx.is_forest),
        ("diameter!=NULL", nx.is_connected),
        ("spectral_radius<2.5", lambda g: max(nx.adjacency_spectrum(g).real) < 2.5),
        ("degree_sequence=1,2,2,1,2,2", lambda g: nx.degree_histogram(g) == [0, 2, 4]),
        ("graph6=a-b-c-d-e-f", lambda g: nx.is_isomorphic(g, nx.path_graph(6))),
        ("name=C6", lambda g: nx.is_isomorphic(g, nx.cycle_graph(6))),
        ("NAME=utility", lambda g: nx.is_isomorphic(g, nx.complete_bipartite_graph(3, 3))),
        ("name!=c6", lambda g: not nx.is_isomorphic(g, nx.cycle_graph(6))),
        ("Max_Degree = MIN_degree", nx.is_regular),
        ("subgraph=C5", lambda g: holds(g, nx.cycle_graph(5))),
        ("subgraph=K7", lambda g: False),
        ("induced_subgraph!=a-b,b-c,c-d", lambda g: not holds(g, nx.path_graph(4), induced=True)),
    ],
)
def test_filters_agree_with_networkx_and_with_the_sql_shown(get, catalogue, where, oracle):
    page = get("/results", where=["vertices=6", where])
    assert count_on(page) == sum(map(oracle, atlas(6)))
    assert all(oracle(nx.from_graph6_bytes(code.encode())) for code in cards_on(page))
    sql = html.unescape(re.search(r'(?s)id="sql">(.*?)</pre>', page)[1])
    listed = catalogue.query(sql).column("graph6")
    assert len(listed) == count_on(page) and listed[:30] == cards_on(page)


def test_the_pages_hold_each_graph_once_and_in_the_order_of_the_downloads(get):
    state = {"where": "vertices=6", "sort": "triangles", "order": "down"}
    listed = [code for page in range(1, 7) for code in cards_on(get("/", **state, page=page))]
    assert len(set(listed)) == len(listed) == 156
    triangles = [sum(nx.triangles(nx.from_graph6_bytes(g.encode())).values()) for g in listed]
    assert triangles == sorted(triangles, reverse=True)
    assert get("/graphs.g6", **state).split() == listed
    assert [r["graph6"] for r in csv.DictReader(io.StringIO(get("/graphs.csv", **state)))] == listed
    assert cards_on(get("/", **state, page=999)) == listed[150:]


@pytest.mark.parametrize("order", ["up", "down"])
def test_late_pages_go_on_where_early_ones_end(get, order):
    state = {"where": "vertices=7", "sort": "diameter", "order": order}  # 1,044, some with nulls
    pages = [get("/", **state, page=page) for page in (34, 35)]
    assert cards_on(pages[0]) + cards_on(pages[1]) == get("/graphs.g6", **state).split()[990:]
    state["where"] = "vertices=8"  # 412 pages, so these two are counted from opposite ends
    pages = [get("/", **state, page=page) for page in (206, 207)]
    assert cards_on(pages[0]) + cards_on(pages[1]) == get("/graphs.g6", **state).split()[6150:6210]


@pytest.mark.parametrize(
    ("x", "y"),
    [("girth", "is_planar"), ("spectral_radius", "mlt"), ("spanning_trees", "automorphisms")],
)
def test_each_dot_leads_to_just_the_graphs_that_it_counts(get, x, y):
    page = get("/", where="vertices=6", x=x, y=y)
    dots = re.findall(r'<a href="([^"]*)"><title>.*?: (\d+) graph', page)
    assert sum(int(count) for _, count in dots) == 156
    for address, count in dots[:: 1 + len(dots) // 8]:
        assert count_on(get(html.unescape(address))) == int(count)


def test_a_form_adds_its_filter_to_the_address(client):
    sent = "/?where=vertices=6&sort=mlt&page=3&column=mlt&test=>=&value=4"
    state = parse_qs(urlsplit(client.get(sent).location).query)
    assert state == {"where": ["vertices=6", "mlt>=4"], "sort": ["mlt"]}


def test_a_graphs_page_marks_the_clique_and_explains_every_column(get, catalogue):
    page = get("/graph", g="a-b-c-a,c-d,d-e")
    assert "has MLT 3" in text_of(page) and "a, b, c form a clique" in text_of(page)
    assert re.search(r'edge marked" d="([^"]*)', page)[1].count("M") == 3
    assert page.count("vertex marked") == 3
    described = "SELECT column_name, comment FROM duckdb_columns() WHERE table_name = 'graphs'"
    for name, comment in catalogue.query(described):
        assert name in page and comment.partition(": ")[2] in text_of(page)


def test_the_parts_that_load_later(get):
    # With two samples the MLE on C4 exists for 2 of the 3 circular orders (Buhl, 1993).
    chances = text_of(get("/graph/chance", g="C4"))
    told = r"1 never proved 2 about \d+% \((\d+)% to (\d+)%\) simulated 3 or more almost surely"
    low, high = re.search(told, chances).groups()
    assert int(low) < 66.7 < int(high)
    assert f"{log_constant('C4').log_constant:.9f}"[:-1] in get("/graph/constant", g="C4")
    for graph, additions in ("C5", 1), ("C12", 5):  # a path, and a chord of each length
        page = get("/graph/neighbours", g=graph)
        assert len(cards_on(page)) == 1 + additions and "MLT 2 ↓ lower" in text_of(page)


@pytest.mark.parametrize("spelling", ["a-b-c-d-e-a,a-c,e-f", "C12"])
def test_each_neighbour_is_the_graph_with_the_edge_that_it_names(get, spelling):
    graph, page = Graph(spelling).to_networkx(), get("/graph/neighbours", g=spelling)
    graph, named = nx.relabel_nodes(graph, str), []
    for query, verb, pairs in re.findall(
        r'href="/graph\?([^"]*)" title="(\w+) any one of ([^"]*)', page
    ):
        shown = nx.from_graph6_bytes(parse_qs(html.unescape(query))["g"][0].encode())
        for pair in pairs.split(", "):
            named.append(ends := tuple(pair.split("–")))
            assert graph.has_edge(*ends) == (verb == "Without")
            changed = graph.copy()
            (changed.remove_edge if verb == "Without" else changed.add_edge)(*ends)
            assert nx.is_isomorphic(changed, shown)
    assert len(set(named)) == len(named) == math.comb(len(graph), 2)


@pytest.mark.parametrize(
    ("graph", "part", "said"),
    [
        ("a-b-c-a,c-d", "", ["any 3 variables satisfy", "regressed on fewer than 3"]),
        ("K3,3", "", ["in the order of the cycle", "With 3 samples, no equation ties"]),
        ("K4,4", "", ["With 3 samples, the correlations", "With 4 samples, no equation"]),
        ("K6,6", "", ["With 4 samples, the correlations", "With 5 samples, the MLE exists"]),
        ("K1,6,6", "", ["uses up one sample", "With 5 samples, the MLE exists"]),
        ("grotzsch", "/weak", ["In any order of these", "some table of 3 samples"]),
    ],
)
def test_the_page_and_the_terminal_say_what_a_reason_means(get, run, graph, part, said):
    page, printed = get(f"/graph{part}", g=graph), run("lookup", graph, "--explain").stdout
    for words in said:
        assert words in text_of(page) and words in " ".join(printed.split())
    methods = set(re.findall(r'"/glossary#(by-[^"]*)', page))
    assert len(methods) > 1 and methods <= set(re.findall(r'id="([^"]*)', get("/glossary")))


def test_the_ml_degree_is_shown_or_said_to_be_out_of_reach(get):
    assert "ML degree is 17 " in text_of(get("/graph/degree", g="C5"))  # Drton and others, 2009
    assert "by a formula" in get("/graph/degree", g="P20")
    assert "limit for an ML degree" in get("/graph/degree", 400, g="petersen")


def test_every_link_to_the_glossary_has_its_entry(get):
    glossary = get("/glossary")
    pages = [glossary, get("/"), *(get("/graph", g=g) for g in ("K3,3", "W5", "double-banana"))]
    anchors = {anchor for page in pages for anchor in re.findall(r'"/glossary#([^"]*)', page)}
    assert len(anchors) > 10 and anchors <= set(re.findall(r'id="([^"]*)', glossary))


@pytest.mark.parametrize(("part", "graph"), [("constant", "grid7x7"), ("chance", "C6")])
def test_work_stops_when_its_reader_hangs_up(client, part, graph):
    hung_up = chain([False], repeat(True))  # only after the work has begun
    hooks = {"waitress.client_disconnected": lambda: next(hung_up)}
    assert client.get(f"/graph/{part}?g={graph}", environ_overrides=hooks).status_code == 408


def test_the_constant_takes_one_blas_thread(get, monkeypatch):
    threads = []

    def counting(graph, **options):
        threads.extend(pool["num_threads"] for pool in threadpool_info())
        return log_constant(graph, **options)

    monkeypatch.setattr("ggmcat.wishart.constant.log_constant", counting)
    with threadpool_limits(2):
        get("/graph/constant", g="C4")
    assert set(threads) == {1}


def test_a_graph_past_the_catalogue_gets_its_columns_later(get):
    page = get("/graph", g="petersen")
    assert "petersen has MLT 3" in text_of(page) and 'data-load="/graph/columns' in page
    assert "automorphisms 120 " in text_of(get("/graph/columns", g="petersen"))


def test_the_smallest_graph_has_every_part(get):
    for part in "", "/chance", "/constant", "/degree", "/example", "/neighbours", "/weak":
        assert text_of(get(f"/graph{part}", g="@"))


@pytest.mark.parametrize(
    "triangle",
    [
        "K3",
        "Bw\n",
        "x-y, y-z, z-x",
        "from,to\r\nx,y\r\ny,z\r\nz,x",
        "[(0, 1), (1, 2), (0, 2)]",
        "[[3,-1,-1],[-1,3,-1],[-1,-1,3]]",
        "0 1 1\n1 0 1\n1 1 0",
        "\n".join(nx.generate_graphml(nx.complete_graph(3))),
    ],
)
def test_draw_takes_any_spelling(client, triangle):
    answer = client.get("/draw/answer", query_string={"g": triangle}).json
    assert answer["edges"] == answer["marked"]["edges"] == [[0, 1], [0, 2], [1, 2]]
    assert "has MLT 3" in text_of(answer["html"])


@pytest.mark.parametrize(
    ("path", "query", "cause"),
    [
        ("/", {"where": "mlt>=four"}, "mlt takes a number"),
        ("/", {"where": "mlt=1 OR true"}, "mlt takes a number"),
        ("/", {"where": "mlt=" + "9" * 5000}, "mlt takes a number"),
        ("/", {"where": "colour=3"}, "no column 'colour'"),
        ("/", {"where": "SELECT 1"}, "not a filter"),
        ("/", {"where": "name<C5"}, "only with = or ≠"),
        ("/", {"where": "subgraph=petersn"}, "Did you mean petersen?"),
        ("/", {"where": ["mlt=3"] * 31}, "up to 30 filters"),
        ("/", {"sort": "mlt; DROP TABLE graphs"}, "no column"),
        ("/", {"order": "sideways"}, "up or down"),
        ("/", {"x": "graph6"}, "needs numbers"),
        ("/", {"page": "-1"}, "no page"),
        ("/results", {"where": [f"subgraph=C{k}" for k in range(3, 7)]}, "would search 288,266"),
        ("/graph", {"g": " "}, "Give a graph"),
        ("/graph", {"g": "Dh"}, "not usable graph6"),
        ("/graph", {"g": "5-wheel"}, "two dashes"),
        ("/", {"where": "subgraph=triple-banana"}, "two dashes"),
        ("/graphs.csv", {"where": "subgraph=triple-banana"}, "two dashes"),
        ("/graph", {"g": "K51"}, "up to 50"),
        ("/graph", {"g": "a-b," * 20_000}, "80,000 characters"),
        ("/graph", {"g": "(" + "," * 50_000}, "not usable graph6"),
        ("/graph", {"g": "\0 edge 2 1\ne \t1 2"}, "zero byte"),
        ("/graph", {"g": "Bw\nBg"}, "several graphs"),
        ("/graph", {"g": "Bw", "name": ["a", "a", "b"]}, "3 distinct labels"),
        ("/graph/chance", {"g": "C17"}, "up to 16"),
    ],
)
def test_a_mistake_gets_its_cause_on_the_page(get, path, query, cause):
    assert cause in text_of(get(path, 400, **query))


def test_a_download_has_a_limit(get, monkeypatch):
    monkeypatch.setattr("ggmcat.web.browsing._MOST_DOWNLOADED", 11)
    assert len(get("/graphs.g6", where="vertices=4").split()) == 11
    assert "there are 18" in get("/graphs.csv", 400, where="vertices<=4")


def test_any_address_gives_a_page_or_the_cause(small):
    client, draws, statuses = create_app(small).test_client(), random.Random(0), []
    columns = [column.name for column in COLUMNS]
    graphs = ["C5", "@", "a-b,b-c,d", ":An", "[[1,0],[0,1]]", "[(0,1),(1,2)]", "a b\nb c", "K2,3"]
    values = ["0", "3", "-1", ".5", "nan", "null", "yes", "9" * 36, "2,1,1", "٣", "{0}", "'", ""]

    def damaged(*kinds):
        text = draws.choice(draws.choice(kinds))
        if draws.random() < 0.3:
            place = draws.randint(0, len(text))
            text = text[:place] + draws.choice("-,:[(<=?%²\0\n ") + text[place + 1 :]
        return text

    def a_filter():
        name = draws.choice([*columns, *["subgraph"] * 5])
        return name + draws.choice(["=", "!=", ">="]) + damaged(values, values, graphs, columns)

    for _ in range(150):
        state = {key: damaged(columns) for key in draws.sample(["sort", "x", "y"], 1)}
        state |= {"where": a_filter(), "page": damaged(["1", "2"]), "order": "down"}
        graph = {"g": damaged(graphs), "name": [damaged(values) for _ in range(draws.randrange(2))]}
        part = draws.choice(["", "/chance", "/columns", "/constant", "/example", "/neighbours"])
        for path, query in [
            (draws.choice(["/", "/results", "/graphs.csv", "/graphs.g6"]), state),
            (draws.choice([f"/graph{part}", "/draw/answer"]), graph),
        ]:
            with client.get(path, query_string=query) as response:
                statuses.append(response.status_code)
                is_explained = 'role="alert"' in response.text and "Error" not in response.text
                assert statuses[-1] == 200 or (statuses[-1] == 400 and is_explained), (path, query)
    assert 0.2 < statuses.count(200) / len(statuses) < 0.8


def test_other_pages_are_served_during_a_search(get, monkeypatch):
    begun, served = threading.Event(), threading.Event()

    def wait_for_the_other_page(*_):
        begun.set()
        return served.wait(5)

    monkeypatch.setattr(Pattern, "is_in", wait_for_the_other_page)
    with ThreadPoolExecutor() as pool:
        search = pool.submit(get, "/results", where=["vertices=1", "subgraph=K9"])
        begun.wait(5)
        get("/results", where=["vertices=2", "edges<7"])
        served.set()
        assert count_on(search.result()) == 1


def test_a_request_never_opens_a_file(get, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "my-model", "graph.g6":
        (tmp_path / name).write_text("C~\n")
    for path in "/graph", "/draw/answer":
        assert "2 vertices, 1 edge" in get(path, g="my-model")
        assert "looks like a file" in get(path, 400, g=str(tmp_path / "graph.g6"))
    assert "looks like a file" in get("/", 400, where="subgraph=graph.g6")


def test_names_stay_text(get):
    name = "x\"'><img src=x>{{7*7}}"
    for page in (
        get("/graph", g=f"{name}-b"),
        get("/", 400, where=f"name={name}"),
        get("/", 400, where=name, sort=name),
    ):
        assert "<img src=x" not in page and name in html.unescape(page)


def test_it_answers_only_this_computers_own_pages(client):
    assert client.get("/", headers={"Host": "127.0.0.1:8642"}).status_code == 200
    for path in "/", "/static/draw.js", "/nothing":
        refusal = client.get(path, headers={"Host": "localhost.example"})
        assert refusal.status_code == 400 and "only at 127.0.0.1" in refusal.text
    from_elsewhere = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}
    assert client.get("/", headers=from_elsewhere).status_code == 403
    page = client.get("/", headers=from_elsewhere | {"Sec-Fetch-Mode": "navigate"})
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("has_log", [False, True])
def test_a_rebuild_finishes_and_the_next_page_shows_it(small, has_log):
    if has_log:  # as a writer that crashed leaves it
        with duckdb.connect(small) as writer:
            writer.execute("PRAGMA disable_checkpoint_on_shutdown; CREATE TABLE notes AS SELECT 1")
        assert small.with_suffix(".duckdb.wal").exists()
    client = create_app(small).test_client()
    assert count_on(client.get("/").text) == 1 + 2 + 4 + 11 + 34 + 156
    assert client.get("/graph/neighbours?g=C5").status_code == 200
    build = ["build", "--db", small, "--force", "--max-vertices", "5", "--wishart-vertices", "4"]
    with subprocess.Popen([sys.executable, "-m", "ggmcat", *build]) as building:
        # Writing a log into the file takes a lock, which a request at that moment would hold.
        while not has_log and building.poll() is None:
            assert count_on(client.get("/").text) in (52, 208)  # one whole catalogue or the other
            time.sleep(0.1)
    assert building.returncode == 0
    assert count_on(client.get("/").text) == 1 + 2 + 4 + 11 + 34
