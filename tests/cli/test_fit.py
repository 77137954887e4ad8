import csv
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PLANTS, PILOT = EXAMPLES / "plants.csv", EXAMPLES / "pilot.csv"


def test_json_has_the_documented_keys(run):
    result = run("fit", PLANTS, "--bootstrap", 20, "--format", "json").json()
    assert result.keys() >= {
        *("variables", "rows", "effective_samples", "alpha", "graph6", "edges", "precision"),
        *("mlt", "mlt_lower", "mlt_upper", "rows_needed", "mle_exists", "certificate", "mle"),
        *("path", "bootstrap", "correlations", "settings", "methods", "left_out"),
    }
    assert result["edges"][0].keys() == {
        *("a", "b", "partial_correlation", "refitted", "se", "ci_low", "ci_high", "doubtful")
    }
    assert result["mle"].keys() >= {"precision", "deviance", "df", "p_value"}
    assert result["path"][0].keys() >= {"alpha", "edges", "mlt", "score"}
    assert result["mlt"] == run("lookup", result["graph6"], "--format", "json").json()[0]["mlt"]


def test_the_table_shows_the_numbers_of_the_csv(run):
    arguments = "fit", PLANTS, "--alpha", 0.3, "--bootstrap", 20
    shown = " ".join(run(*arguments).stdout.split())
    a, b, *numbers = run(*arguments, "--format", "csv").stdout.splitlines()[1].split(",")
    line = "{:+.3f} {:+.3f} {:+.3f} to {:+.3f} {:.0%} {:+.3f} to {:+.3f}"
    assert f"{a} {b} {line.format(*map(float, numbers[:2] + numbers[3:-1]))}" in shown


def test_the_suggested_penalty_works(run):
    report = run("fit", PILOT, "--alpha", 0.2).stdout
    assert "does not exist" in report and "responsible" in report
    alpha = report.partition("--alpha ")[2].partition(",")[0]
    assert "The MLE exists" in run("fit", PILOT, "--alpha", alpha).stdout


def test_names_stay_text(run, tmp_path):
    table = "[bold],$x_1$,=1+1\n1,2,1\n2,3,5\n4,3,2\n7,9,8\n5,5,6\n"
    arguments = ("fit", "-", "--graph", "K3")
    shown = run(*arguments, "--plot", tmp_path / "fit.svg", stdin=table).stdout
    assert "[bold]" in shown and "$x_1$" in (tmp_path / "fit.svg").read_text()
    rows = list(csv.reader(run(*arguments, "--format", "csv", stdin=table).stdout.splitlines()))
    assert rows[2][:2] == ["[bold]", "'=1+1"]


def test_a_plot_of_the_path(run, tmp_path):
    assert run("fit", PILOT, "--select", "ebic", "--plot", tmp_path / "fit.svg").exit_code == 0
    assert "MLT above the samples" in (tmp_path / "fit.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["-"], "a,b\n1,0.5\n0.5,1\n", "--no-covariance"),
        (["-", "--missing", "error"], "a,b\n1,NA\n2,1\n", "--missing drop"),
        (["absent.csv"], "", "absent.csv"),
        ([PLANTS, "--plot", PLANTS], "", "overwrite"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, stdin, message):
    outcome = run("fit", *arguments, stdin=stdin)
    assert outcome.exit_code and message in outcome.stderr and outcome.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "--groups", "a=nothing", "--plot", "fit.png"], "none of the variables"),
        (["fit", "--groups", "a=water;b=w*", "--report", "fit.html"], "in two groups"),
        (["fit", "--graph", "water-wine"], "wine"),
        (["fit", "--out", "fit.xlsx"], "must end in"),
        (["fit", "--report", "absent/fit.html"], "no folder"),
        (["fit", "--bootstrap", 10**6 + 1], "1,000,000"),
        (["plan", "--plot", "plan.jpg"], "must end in"),
        (["plan", "--strength", 0.2], "needs a true graph"),
    ],
)
def test_a_mistake_is_found_before_a_catalogue_is_built(
    run, arguments, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert message in run(*arguments, PLANTS, "--db", "new.duckdb").stderr
    assert not list(tmp_path.iterdir())


def test_the_methods_claim_missing_cells_only_if_there_are_some(run):
    gap = PLANTS.read_text() + "," * 7 + "3\n"
    for table, is_claimed in (PLANTS.read_text(), False), (gap, True):
        result = run("fit", "-", "--missing", "em", "--format", "json", stdin=table).json()
        assert ("incomplete rows" in result["methods"]) == is_claimed


def test_a_plot_never_replaces_the_catalogue_that_the_environment_names(
    run, small, tmp_path, monkeypatch
):
    (link := tmp_path / "plot.png").symlink_to(small)
    (table := tmp_path / "table.csv").write_text("a,b\n1.5,2\n2.5,1\n4.5,7\n")
    monkeypatch.setenv("GGMCAT_DB", str(small))
    before = small.read_bytes()
    assert "would overwrite" in run("fit", table, "--plot", link).stderr
    assert small.read_bytes() == before


def test_the_answer_says_what_was_read_and_what_it_does_not_claim(run):
    rows = PLANTS.read_text().splitlines()
    rows[3] = "," + rows[3].partition(",")[2]
    table = "\n".join(rows)
    dropped = run("fit", "-", "--missing", "drop", stdin=table).stdout
    assert dropped.startswith("Read 119 rows of 8 variables; left out row 4 (missing cells).")
    assert "conditional on the chosen graph" in dropped and "Deviance" not in dropped
    assert "(MLT) is 3, so it takes at least 4 rows" in dropped and "(MLE) exists." in dropped
    estimated = run("fit", "-", "--missing", "em", "--graph", "C8", stdin=table).stdout
    assert "exists for the estimated correlations" in estimated and "RMSEA" in estimated
    assert (
        "conditional" not in estimated
        and ", p < 1e-10" in run("fit", PLANTS, "--graph", "C8").stdout
    )


def test_a_repeated_list_adds_to_the_first(run):
    lists = ("--exclude", "water", "--exclude", "height", "--skip-rows", 2, "--skip-rows", "4-5")
    assert "Read 117 rows of 6 variables" in run("fit", PLANTS, *lists).stdout


@pytest.mark.parametrize("cell", ["*", "#DIV/0!", "no data"])
def test_advice_can_be_pasted_into_a_shell(run, cell):
    table = f"a,b\n1,2\n2,{cell}\n4,3\n7,9\n5,5\n"
    assert f"add --na '{cell}' " in run("fit", "-", stdin=table).stderr
