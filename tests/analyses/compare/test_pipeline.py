import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection
from scipy.stats import ttest_ind

from bench_compare import NULLS, rejected, two_groups
from ggmcat import GgmcatError, compare, fit
from ggmcat.analyses.compare import permutations

GARDENS = pd.read_csv("examples/gardens.csv")


@pytest.mark.parametrize("null", NULLS)
def test_true_nulls_are_seldom_rejected(null):
    assert rejected(NULLS[null], (60, 160), 0, 30) <= 4 / 30


@pytest.mark.parametrize(
    ("rows", "order", "options"),
    [
        (50, 10, {"time": True}),
        (30, 15, {"adjust": "1?"}),
        (12, 24, {}),
        (60, 10, {"within": "site"}),
    ],
)
def test_few_rows_for_what_is_estimated_keep_the_level(rows, order, options):
    rng, places, p_values = np.random.default_rng(0), np.arange(2 * rows), []
    for _ in range(40):
        table = pd.DataFrame(rng.normal(size=(2 * rows, order)))
        table = table.assign(arm=places // rows, site=np.array([*"abcdefghij"])[places % 10])
        p_values.append(compare(table, "arm", permutations=99, as_is=True, **options).p_value)
    assert np.sum(np.array(p_values) <= 0.05) <= 5


def test_groups_keep_their_names():
    assert [
        g.name for g in compare(GARDENS.assign(soil=GARDENS.soil == "clay"), "soil").groups
    ] == ["False", "True"]


@pytest.mark.parametrize("kinds", [("plain", "gaps"), ("ratings", "ratings"), ("visits", "visits")])
def test_a_changed_edge_is_found(kinds):
    assert rejected(kinds, (600, 600), 0.45, 5) == 1


def test_the_detectable_difference_is_found_about_four_times_in_five():
    table = two_groups(np.random.default_rng(0), ("plain", "plain"), (400, 400))[0]
    assert (
        0.65 < rejected(("plain", "plain"), (400, 400), -compare(table, "group").detectable, 40) < 1
    )


def test_each_group_is_fitted_on_the_common_graph(catalogue):
    result = compare(GARDENS, "soil")
    assert [(d.a, d.b) for d in result.differences if d.p_adjusted < 0.05] == [
        ("water", "root_mass")
    ]
    assert len(result.differences) == 28 and result.p_value <= result.differences[0].p_adjusted
    for group in result.groups:
        alone = fit(GARDENS, where={"soil": group.name}, graph=result.graph)
        assert group.rows == alone.rows
        assert [e.ci_low for e in group.edges] == pytest.approx([e.ci_low for e in alone.edges])


def test_an_edge_whose_signs_cancel_in_the_pool_is_shown_in_three_groups():
    values, signs = np.random.default_rng(0).normal(size=(450, 4)), np.repeat([1, 0, -1], 150)
    values[:, 1] += 0.6 * signs * values[:, 0]
    top = compare(pd.DataFrame(values).assign(kind=signs), "kind").differences[0]
    assert (top.a, top.b, top.p_adjusted < 0.01) == ("0", "1", True)
    assert list(top.partial_correlations.values()) == pytest.approx([-0.51, 0, 0.51], abs=0.15)


def test_the_statistic_of_two_groups_is_welchs():
    values, groups = np.random.default_rng(0).normal(size=(30, 3)), np.repeat([0, 1], [10, 20])
    expected = ttest_ind(values[:10], values[10:], equal_var=False).statistic ** 2
    np.testing.assert_allclose(permutations._welch(values, groups[None])[0], expected, rtol=1e-4)


def test_working_in_pieces_gives_the_same_test(monkeypatch):
    whole = compare(GARDENS, "soil", permutations=99)
    monkeypatch.setattr(permutations, "_NUMBERS_AT_ONCE", 450 * 8)
    pieces = compare(GARDENS, "soil", permutations=99)
    assert [d.p_adjusted for d in pieces.differences] == [d.p_adjusted for d in whole.differences]


@pytest.mark.parametrize("is_paired", [False, True])
def test_people_who_differ_among_themselves_make_no_difference_between_groups(is_paired):
    rng, p_values, rows = np.random.default_rng(0), [], np.arange(600)
    for _ in range(30):
        values = rng.normal(size=(600, 3))
        values[:, 1] += (
            rng.normal(size=30).repeat(20) * values[:, 0]
        )  # each has a slope of their own
        table = pd.DataFrame(values).assign(
            id=rows // 20, arm=rows // (10 if is_paired else 20) % 2
        )
        p_values.append(compare(table, "arm", within="id", permutations=99).p_value)
    assert np.sum(np.array(p_values) <= 0.05) <= 4 and np.mean(p_values) < 0.7


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (GARDENS[:209], "Too small to compare: 'sand'"),
        (GARDENS[:200], "'soil' has 1 group: 'clay'"),
        (GARDENS.assign(soil=np.nan), "'soil' has 0 groups: it is empty"),
        (GARDENS.assign(soil=np.arange(450) % 21), "has 21 groups.*within"),
        (
            GARDENS.assign(x=GARDENS.water.mod(7).where(GARDENS.soil == "clay", 1)),
            "group 'sand'.*in 'x'",
        ),
        (GARDENS.rename(columns={"soil": "Soil"}), "Did you mean 'Soil'"),
    ],
)
def test_a_refusal_names_the_cause(table, message):
    with pytest.raises(GgmcatError, match=message):
        compare(table, "soil")


def test_the_smallest_groups_that_are_allowed():
    assert [group.rows for group in compare(GARDENS[190:210], "soil").groups] == [10, 10]


def test_the_command_writes_every_kind_of_output(run, tmp_path, figures):
    GARDENS.replace("clay", "<b>clay").to_csv(data := tmp_path / "gardens.csv", index=False)
    files = [tmp_path / name for name in ("a.png", "a.html", "a.graphml")]
    flags = "--plot", files[0], "--report", files[1], "--out", files[2], "--format", "json"
    result = run("compare", data, "--by", "soil", *flags).json()
    assert result["differences"] == compare(data, "soil").to_dict()["differences"]
    assert "&lt;b&gt;clay" in files[1].read_text() and "<b>" not in files[1].read_text()
    assert nx.read_graphml(files[2]).edges["water", "root_mass"]["p_adjusted"] < 0.05

    clay, sand, changed = (
        next(c for c in axes.collections if isinstance(c, LineCollection))
        for axes in figures[-1].axes[:3]
    )
    places = [{segment.tobytes() for segment in lines.get_segments()} for lines in (clay, sand)]
    assert places[0] == places[1] and len(changed.get_segments()) == 1
    # On one scale, a stronger edge is thicker in whichever panel it is.
    sizes = [sorted(abs(edge["refitted"]) for edge in group["edges"]) for group in result["groups"]]
    widths = np.concatenate([clay.get_linewidths(), sand.get_linewidths()])
    assert (np.argsort(np.concatenate(sizes)) == np.argsort(widths)).all()
