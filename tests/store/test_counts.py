"""Known numbers of graphs, by vertices. `GGMCAT_TEST_DB` checks a 10-vertex catalogue too."""

import pytest

# How many graphs on 1, 2, … vertices meet a condition, with the sequence's OEIS number.
TOTALS = {
    "true": [1, 2, 4, 11, 34, 156, 1044, 12346, 274668, 12005168],  # A000088
    "is_connected": [1, 1, 2, 6, 21, 112, 853, 11117, 261080, 11716571],  # A001349
    "is_chordal": [1, 2, 4, 10, 27, 94, 393, 2119, 14524, 126758],  # A048193
    "is_planar": [1, 2, 4, 11, 33, 142, 822, 6966, 79853, 1140916],  # A005470
    "is_bipartite": [1, 2, 3, 7, 13, 35, 88, 303, 1119, 5479],  # A033995
    "is_forest": [1, 2, 3, 6, 10, 20, 37, 76, 153, 329],  # A005195
    "is_perfect": [1, 2, 4, 11, 33, 148, 906, 8887, 136756, 3269264],  # A052431
    # A003216, but for K1, which it counts as Hamiltonian
    "is_hamiltonian": [0, 0, 1, 3, 8, 48, 383, 6196, 177083, 9305118],
    # A002218, from 3 vertices on
    "is_connected AND cut_vertices = 0": [1, 1, 1, 3, 10, 56, 468, 7123, 194066, 9743542],
    # A227117: minimally rigid in dimension 2, from 3 vertices on
    "rigid_dimension = 2 AND gcr <= 3": [0, 0, 1, 1, 3, 13, 70, 608, 7222, 110132],
    # A328419: minimally rigid in dimension 3, from 4 vertices on
    "rigid_dimension = 3 AND gcr <= 4": [0, 0, 0, 1, 1, 4, 26, 374, 11487, 612884],
}

# How many graphs on so many vertices have the value 1, 2, … (for treewidth 0, 1, …).
DISTRIBUTIONS = {
    # From a separate program, which shares no code with ggmcat
    ("gcr", 4): [1, 5, 4, 1],
    ("gcr", 5): [1, 9, 18, 5, 1],
    ("gcr", 6): [1, 19, 87, 42, 6, 1],
    ("gcr", 7): [1, 36, 484, 443, 72, 7, 1],
    ("gcr", 8): [1, 75, 3557, 7118, 1476, 110, 8, 1],
    ("gcr", 9): [1, 152, 34755, 177276, 58756, 3564, 154, 9, 1],
    ("gcr", 10): [1, 328, 447207, 6833114, 4424593, 292590, 7116, 208, 10, 1],
    # From a separate program, which shares no code with ggmcat
    ("kcore_bound", 6): [1, 19, 85, 43, 7, 1],
    ("kcore_bound", 7): [1, 36, 471, 442, 85, 8, 1],
    ("kcore_bound", 8): [1, 75, 3378, 6979, 1758, 144, 10, 1],
    ("kcore_bound", 9): [1, 152, 31782, 166258, 70811, 5421, 231, 11, 1],
    ("kcore_bound", 10): [1, 328, 385205, 5892753, 5164116, 547170, 15239, 342, 13, 1],
    # OEIS A263341
    ("clique_number", 9): [1, 1896, 101267, 142276, 27107, 1995, 117, 8, 1],
    ("clique_number", 10): [1, 12171, 2882460, 7269487, 1724440, 112225, 4210, 164, 9, 1],
    # OEIS A084268
    ("chromatic_number", 9): [1, 1118, 87381, 155291, 28722, 2028, 118, 8, 1],
    ("chromatic_number", 10): [1, 5478, 2104349, 7855628, 1919895, 115391, 4251, 165, 9, 1],
    # OEIS A263294
    ("treewidth", 9): [1, 152, 9203, 81786, 138923, 42596, 1977, 29, 1],
}


@pytest.mark.parametrize("condition", TOTALS)
def test_totals(condition, catalogue):
    sql = (
        f"SELECT count(*) FILTER ({condition}) AS n FROM graphs GROUP BY vertices ORDER BY vertices"
    )
    assert catalogue.query(sql).column("n") == TOTALS[condition][: catalogue.max_vertices]


def test_distributions(catalogue):
    for (column, vertices), expected in DISTRIBUTIONS.items():
        if vertices <= catalogue.max_vertices:
            sql = f"SELECT {column}, count(*) FROM graphs WHERE vertices = ? GROUP BY 1 ORDER BY 1"
            first = column != "treewidth"
            assert catalogue.query(sql, [vertices]).records == list(enumerate(expected, first))


def test_globally_rigid_graphs_in_the_plane(catalogue):
    """The counts are those of PyRigi's lists."""
    sql = """SELECT count_if(global_rigid_dimension >= 2) AS n FROM graphs
             WHERE vertices BETWEEN 5 AND 8 GROUP BY vertices ORDER BY vertices"""
    assert catalogue.query(sql).column("n") == [3, 15, 132, 2346]


def test_spanning_trees_add_up_by_cayleys_formula(catalogue):
    sql = "SELECT vertices, sum(labelled_count * spanning_trees) FROM graphs GROUP BY ALL"
    for p, total in catalogue.query(sql).records:
        assert total == p ** (p - 2) * 2 ** ((p - 1) * (p - 2) // 2)


def test_only_k55_has_an_mlt_below_its_gcr(catalogue):
    exceptions = catalogue.query("SELECT name FROM graphs WHERE mlt IS DISTINCT FROM gcr")
    assert exceptions.column("name") == ["K5,5"] * (catalogue.max_vertices == 10)
