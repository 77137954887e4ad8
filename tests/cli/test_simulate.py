import csv
import json

import pytest

from ggmcat import simulate

SMALL = ("simulate", "--p", "4", "--n", "2,3", "--alpha", "0.1:0.3:0.1", "--trials", "50")


def test_json_has_a_row_for_each_cell(run):
    cells = run(*SMALL, "--seed", 3, "--scale", "scatter", "--format", "json").json()
    assert cells == simulate(4, [2, 3], [0.1, 0.2, 0.3], 50, seed=3, scale="scatter").cells.dicts()
    assert " ".join(cells[0]) == (
        "p n alpha trials successes failures undecided q ci_low ci_high mean_edges mean_mlt"
        " mlt_known"
    )


def test_a_large_grid_is_summed_up_in_the_table_view(run):
    _, header, _, *rows, footer = run("simulate", "--p", 3, "--trials", 10).stdout.splitlines()
    assert header.split()[2::6] == ["α=0.01", "α=1.5"]
    assert rows[2].split() == ["3", "3", *["1.000"] * 7]
    assert "450 cells" in footer


def test_a_covariance_file_sets_p(run, tmp_path):
    file = tmp_path / "sigma.csv"
    file.write_text("a,b\n1,0.99\n0.99,1\n")
    options = "--n", 10**6, "--alpha", "0.9,1.1", "--format", "json"
    cells = run("simulate", "--covariance", file, *options).json()
    assert [(cell["p"], cell["mean_edges"]) for cell in cells] == [(2, 1), (2, 0)]
    assert "would overwrite" in run("simulate", "--covariance", file, "--out", file).stderr


def test_a_stored_run_is_plotted_and_exported_again(run, tmp_path):
    store, plot, export = (tmp_path / name for name in ("runs.duckdb", "q.svg", "q.json"))
    cells = run(*SMALL, "--out", store, "--format", "json").json()
    assert "run 2" in run(*SMALL, "--center", "--out", store).stderr
    assert not run(
        "simulate", "--from", store, "--run", 1, "--plot", plot, "--out", export
    ).exit_code
    assert json.loads(export.read_text()) == cells
    assert "<svg" in plot.read_text()


def test_out_writes_the_cells_as_csv(run, tmp_path):
    cells = run(*SMALL, "--out", tmp_path / "q.csv", "--format", "json").json()
    rows = csv.DictReader((tmp_path / "q.csv").read_text().splitlines())
    assert [{key: float(value) for key, value in row.items()} for row in rows] == cells


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--alpha 0:1:1e-12", "more than 10,000"),
        ("--alpha 0:1:0.1", "above 0"),
        ("--trials 0", "trials"),
        ("--trials 1000000000 --out missing/runs.duckdb", "no folder"),
        ("--trials 1000000000 --out q.txt", "must end in"),
        ("--trials 1000000000 --plot q.jpeg", "must end in"),
        ("--p 10 --classes --out runs.duckdb", "at most 9"),
        ("--from runs.duckdb", "There is no file"),
        ("--from runs.duckdb --p 3", "leave out --p"),
        ("--run 1", "--from"),
    ],
)
def test_a_mistake_is_one_line_before_any_work(run, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run("simulate", *options.split())
    assert (outcome.exit_code, outcome.stdout, outcome.stderr.count("\n")) == (1, "", 1)
    assert message in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_the_new_questions_have_flags_and_a_short_table(run, tmp_path):
    (tmp_path / "truth.csv").write_text("a title\nfrom;to\nx;y\ny;z\nz;w\n")
    options = ["--truth", tmp_path / "truth.csv", "--skip-rows", 1, "--strength", 0.4, "--n", 60]
    options += ["--select", "ebic", "--center", "--standardize", "--existence", "--trials", 20]
    expected = simulate(
        **{"truth": "x-y,y-z,z-w", "strength": 0.4, "n": 60, "select": "ebic", "trials": 20},
        **{"center": True, "standardize": True, "existence": True},
    )
    assert run("simulate", *options, "--format", "json").json() == expected.cells.dicts()
    header = run("simulate", *options).stdout.splitlines()[0]
    assert " ".join(header.split()) == (
        "p n trials mean_edges q q_exists recall false_discovery_rate exact"
    )


def test_a_doubt_about_a_graph_file_is_passed_on(run, tmp_path):
    (tmp_path / "K.csv").write_text("2,-1,1e-12\n-1,2,-1\n1e-12,-1,2\n")
    model = "--truth", tmp_path / "K.csv", "--strength", 0.4, "--trials", 5, "--format", "json"
    assert "The graph was read as" in run("simulate", *model, "--n", 3).stderr
    assert "The graph was read as" in run("plan", *model).json()["notes"][0]
