"""What a result records, and the files and objects that it becomes."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr

from ggmcat import GgmcatError, fit, load_graph

pytestmark = pytest.mark.usefixtures("catalogue")

PLANTS = pd.read_csv(Path(__file__).parents[3] / "examples" / "plants.csv")


@pytest.mark.parametrize("suffix", [".csv", ".graphml", ".json"])
def test_each_file_reads_back_as_the_graph(suffix, tmp_path):
    result = fit(PLANTS, out=tmp_path / f"network{suffix}")
    again = fit(PLANTS, graph=tmp_path / f"network{suffix}")
    assert again.graph6 == result.graph6 and len(result.edges) == 8


def test_every_form_carries_all_the_weights(tmp_path):
    result = fit(PLANTS.rename(columns={"height": "a\x01<b>"}), bootstrap=30)
    for name in ("n.csv", "n.graphml", "n.json"):
        result.save(tmp_path / name)
    frame, network = result.to_frame(), result.to_networkx()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "n.csv"), frame)
    row = frame.set_index(["a", "b"]).loc["sunlight", "water"].to_dict()
    assert row.keys() >= {"partial_correlation", "se", "ci_low", "frequency", "bootstrap_high"}
    expected = row | {"weight": -row["partial_correlation"]}
    assert network.edges["sunlight", "water"] == expected
    assert nx.read_graphml(tmp_path / "n.graphml").edges["sunlight", "water"] == expected
    assert json.loads((tmp_path / "n.json").read_text()) == result.to_dict()


def test_out_is_checked_before_the_work_and_spares_the_inputs(tmp_path):
    PLANTS.to_csv(table := tmp_path / "table.csv", index=False)
    with pytest.raises(GgmcatError, match="would overwrite"):
        fit(table, out=table)
    with pytest.raises(GgmcatError, match="must end in"):
        fit(table, out=tmp_path / "network.txt", bootstrap=10**6)


def test_the_settings_and_the_sentence_say_what_was_done():
    holed = PLANTS.mask(np.random.default_rng(0).random(PLANTS.shape) < 0.05)
    result = fit(holed, missing="em", gamma=0.25, exclude=["water"], seed=3)
    assert result.settings.items() >= {"select": "stepwise", "gamma": 0.25, "seed": 3}.items()
    assert (result.settings["missing"], result.settings["exclude"]) == ("em", ["water"])
    for words in ("7 variables", "120 observations", "full-information", "γ = 0.25", "stepwise"):
        assert words in result.methods
    assert result.estimated and not fit(PLANTS, missing="em").estimated


def test_the_correlations_are_those_analysed():
    holed = PLANTS.mask(np.random.default_rng(0).random(PLANTS.shape) < 0.05)
    np.testing.assert_allclose(fit(holed, missing="pairwise").correlations, holed.corr())
    np.testing.assert_allclose(fit(holed, missing="drop").correlations, holed.dropna().corr())


def test_an_indefinite_estimate_is_repaired_and_says_by_how_much():
    x, noise = np.random.default_rng(0).normal(size=(2, 20))
    y, gap = x + 0.3 * noise, np.full(20, np.nan)
    table = np.block([[x, x + 1, gap], [y, gap, x - 1], [gap, -y, y + 2]]).T
    result = fit(table, missing="pairwise", as_is=True)
    change = np.abs(result.correlations - pd.DataFrame(table).corr().to_numpy()).max()
    assert np.linalg.eigvalsh(result.correlations)[0] > 0
    assert any(f"by more than {change:.3g}" in note for note in result.notes)
    with pytest.raises(GgmcatError, match="Nothing is known of the correlation of 'V2' and 'V3'"):
        fit(table[:40], missing="pairwise")


def test_notes_point_to_the_options_that_the_data_call_for():
    def notes(table, **options):
        return " ".join(fit(table, **options).notes)

    scores = (PLANTS - PLANTS.mean()) / PLANTS.std()
    assert notes(PLANTS) == ""
    assert "polychoric" in notes(scores.round().clip(-2, 2))
    assert "nonparanormal" in notes(np.exp(1.5 * scores), as_is=True)
    assert "missing='auto' would keep" in notes(scores.mask(scores > 1.7), missing="drop")
    assert "Copies" in notes(pd.concat([PLANTS, PLANTS]), select="ebic")
    assert "repeat" not in notes((scores > 0) * 1.0)


@pytest.mark.parametrize("name", ["=1+1", "-log p", "'=x", "% fat", "# kids", "400.0", "age "])
def test_the_csv_reads_back_whatever_the_names(name, tmp_path):
    table = PLANTS[["flowers", "seed_mass"]].rename(columns={"flowers": name})
    result = fit(table, out=tmp_path / "edges.csv")
    assert fit(table, graph=tmp_path / "edges.csv").graph6 == result.graph6 == "A_"


def test_an_edge_that_looks_like_a_comment_is_not_lost_in_silence(tmp_path):
    fit(PLANTS.rename(columns={"flowers": "% fat"})[["% fat", "seed_mass"]], out=tmp_path / "e.csv")
    with pytest.raises(GgmcatError, match="or a comment"):
        load_graph(tmp_path / "e.csv")


def test_settings_are_plain_whatever_holds_the_options(tmp_path):
    names = ["sunlight", "water", "height"]
    result = fit(
        PLANTS,
        columns=iter(names),
        exclude={"height"},
        skip_rows=range(3, 5),
        center=np.True_,
        out=tmp_path / "all.json",
        report=tmp_path / "report.html",
    )
    settings = json.loads((tmp_path / "all.json").read_text(encoding="utf-8"))["settings"]
    assert (result.variables, result.rows) == (("sunlight", "water"), 118)
    assert [settings[key] for key in ("columns", "exclude", "skip_rows")] == [
        *(names, ["height"], [3, 4])
    ]


def test_a_table_of_truth_values_is_told_how_to_use_them():
    answers = PLANTS.median() < PLANTS
    with pytest.raises(GgmcatError, match=r"true and false.*`columns`"):
        fit(answers)
    assert fit(answers, columns=answers.columns).graph6 == fit(answers.astype(int)).graph6


def test_two_variables_get_the_usual_test_for_ranks_too():
    rows = np.random.default_rng(0).normal(size=(8, 2))
    assert fit(rows, graph="A?").mle.p_value == pytest.approx(pearsonr(*rows.T).pvalue, rel=0.01)
    ranked = fit(rows, graph="A?", correlation="spearman").mle.p_value
    assert ranked == pytest.approx(spearmanr(*rows.T).pvalue, abs=0.08)


def test_an_interval_counts_only_the_rows_that_have_both_variables():
    rows = np.random.default_rng(0).normal(size=(40, 2))
    rows[15:, 0] = np.nan
    (edge,) = fit(rows, graph="K2", missing="pairwise").edges
    expected = pearsonr(*rows[:15].T).confidence_interval()
    assert (edge.ci_low, edge.ci_high) == pytest.approx(expected, abs=0.03)


def test_a_bootstrap_interval_holds_95_percent():
    rows = np.random.default_rng(0).normal(size=(500, 2))
    (edge,) = fit(rows, graph="K2", bootstrap=2000).bootstrap.edges
    low, high = pearsonr(*rows.T).confidence_interval()
    assert edge.ci_high - edge.ci_low == pytest.approx(high - low, rel=0.07)


def test_a_few_fitted_resamples_give_no_interval():
    result = fit(PLANTS.iloc[:5, :4], graph="K4", bootstrap=200)  # all five rows must be drawn
    assert 0 < result.bootstrap.fitted_share < 0.1
    assert np.isnan(result.to_frame()[["bootstrap_low", "bootstrap_high"]].to_numpy()).all()
