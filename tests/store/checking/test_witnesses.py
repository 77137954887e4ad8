import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from ggmcat.graphs.convert import as_graph
from ggmcat.io.rows import Rows
from ggmcat.store.building.fill import witness_columns
from ggmcat.store.building.schema import witnesses
from ggmcat.store.checking.witnesses import check_witnesses
from ggmcat.thresholds.rigidity.columns import are_circuits, completion_ranks, peel_each
from ggmcat.thresholds.ten_vertices import exact_thresholds
from rigidity_oracles import rows_of_graphs, two_sum

GRAPHS = [
    two_sum(6),
    nx.complete_bipartite_graph(5, 5),
    *(nx.gnm_random_graph(10, 20 + seed, seed) for seed in range(20)),
]
NAMES = [as_graph(graph).graph6 for graph in GRAPHS]


class Slice:
    """A few rows of the 10-vertex catalogue."""

    max_vertices = 10

    def __init__(self):
        rows = rows_of_graphs(GRAPHS)
        cliques = np.array([max(map(len, nx.find_cliques(graph))) for graph in GRAPHS])
        gcr = completion_ranks(rows, peel_each(rows))
        is_circuit = are_circuits(rows, gcr)
        mlt, found = exact_thresholds(rows, gcr, is_circuit, cliques)
        graphs = {"graph6": NAMES, "vertices": 10, "edges": [graph.size() for graph in GRAPHS]}
        graphs |= {"mlt": mlt, "gcr": gcr, "is_circuit": is_circuit, "clique_number": cliques}
        self.connection = duckdb.connect()
        self.connection.from_df(pd.DataFrame(graphs)).create("graphs")
        self.connection.from_df(pd.DataFrame(witness_columns(NAMES, found))).create("witnesses")

    def query(self, sql, parameters=()):
        cursor = self.connection.execute(sql, parameters)
        return Rows([column[0] for column in cursor.description], cursor.fetchall())


def test_the_columns_are_those_of_the_table():
    assert list(witness_columns([], [])) == witnesses.columns.keys()


def test_a_sound_slice_has_no_problem():
    catalogue = Slice()
    assert catalogue.query("SELECT graph6 FROM witnesses").records == [(NAMES[0],)]
    assert check_witnesses(catalogue) == []


@pytest.mark.parametrize(
    ("doctoring", "problem"),
    [
        ("DELETE FROM witnesses", "is missing"),
        (
            "UPDATE witnesses SET data = regexp_replace(data, '[0-9]{2,}', '7', 'g')",
            "does not prove",
        ),
        ("UPDATE witnesses SET data = '[[1, 2], [3]]'", "does not prove"),
        ("UPDATE witnesses SET data = NULL", "does not prove"),
        ("UPDATE witnesses SET circuit = 'I~~~~~~~w'", "does not prove"),
        ("UPDATE witnesses SET circuit = 'Dhc'", "does not prove"),
        (f"UPDATE graphs SET mlt = 5 WHERE graph6 = '{NAMES[0]}'", "does not prove"),
        ("UPDATE graphs SET mlt = gcr", f"The MLT of {NAMES[1]} is 4"),
        (f"UPDATE graphs SET mlt = NULL WHERE graph6 = '{NAMES[2]}'", "not as stored"),
    ],
)
def test_a_doctored_slice_is_noticed(doctoring, problem):
    catalogue = Slice()
    catalogue.query(doctoring)
    (found,) = check_witnesses(catalogue)
    assert problem in found
