import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

NAMES = ["[bold]", "$x_1$", "=1+1", "a'; --"]
NEW_KEYS = ["bayes_factor", "partial_correlation", "ci_low", "ci_high"]


@pytest.fixture
def flowers(tmp_path):
    path = tmp_path / "flowers.csv"
    pd.DataFrame(load_iris().data[100:], columns=NAMES).to_csv(path, index=False)
    return path


def test_json_in_the_papers_setting(run, flowers):
    options = ["--no-standardize", "--degrees", 50, "--top", 3, "--format", "json"]
    result = run("posterior", flowers, *options).json()
    assert result["variables"] == NAMES
    edge = result["edges"][0]
    assert list(edge) == ["a", "b", "probability", "error", *NEW_KEYS]
    assert (edge["a"], edge["b"]) == (NAMES[0], NAMES[1])
    assert edge["probability"] == pytest.approx(0.821404, abs=1e-6)
    assert (result["method"], result["chains"], result["edge_prior"]) == ("exact", None, 0.5)
    assert sum(result["mlt_distribution"].values()) == pytest.approx(1)
    assert [len(result["edges"]), len(result["graphs"])] == [6, 3]
    assert (result["graphs"][0]["mlt"], len(result["graphs"][0]["edges"])) == (3, 4)
    assert 0 < result["error"] < 1e-6


def test_names_stay_text_in_the_table_the_csv_and_the_plot(run, flowers, tmp_path):
    shown = run(
        "posterior", flowers, "--prior", "standard", "--plot", tmp_path / "edges.svg"
    ).stdout
    assert all(name in shown for name in NAMES)
    assert "0.511067" in shown
    assert "$x_1$" in (tmp_path / "edges.svg").read_text()
    assert "\n'=1+1," in run("posterior", flowers, "--format", "csv").stdout


def test_columns_missing_cells_and_covariances_are_read_as_by_fit(run, flowers):
    frame, wanted = pd.read_csv(flowers), ["--columns", "=1+1,[bold]", "--format", "json"]
    expected = run("posterior", flowers, *wanted).json()["edges"][0]
    holed = flowers.read_text() + ",1,2,3\n"
    matrix = ["--covariance", "--samples", 50]
    for options, text in (["--missing", "drop"], holed), (matrix, frame.cov().to_csv()):
        edge = run("posterior", "-", *options, *wanted, stdin=text).json()["edges"][0]
        assert edge == pytest.approx(expected)


def test_json_has_the_notes(run, flowers):
    holed = flowers.read_text() + ",1,2,3\n"
    result = run("posterior", "-", "--missing", "drop", "--format", "json", stdin=holed).json()
    assert any("Dropped 1 of 51 rows" in note for note in result["notes"])


def test_a_wide_table_says_what_was_read_its_prior_and_its_error(run):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 13))).add_prefix("v")
    table["v1"] -= table["v0"]
    lines = run("posterior", "-", stdin=table.to_csv(index=False)).stdout.splitlines()
    assert lines[0].startswith("Read 200 rows of 13 variables. Variables: ")
    assert lines[1].startswith("The prior is fitted to the table: each edge has prior prob")
    assert lines[-1].startswith("Methods: The posterior over Gaussian graphical models")
    assert lines[2].startswith("16 chains of") and "agree" in lines[2]
    assert lines[6].split()[:3] == ["v0", "v1", "1.000"] and "-0.7" in lines[6]


def test_chains_that_disagree_say_so_in_every_format(run):
    text = load_breast_cancer(as_frame=True).data.to_csv(index=False)
    shown = run("posterior", "-", "--max-work", 0.5, stdin=text)
    assert "NOT CONVERGED" in shown.stdout.splitlines()[2]
    assert "disagree" in shown.stderr
    result = run("posterior", "-", "--max-work", 0.5, "--format", "json", stdin=text).json()
    assert not result["converged"] and "disagree" in result["notes"][-1]
    disputed = [e for e in result["edges"] if [e["a"], e["b"]] in result["chains"]["disputed"]]
    assert disputed and all(edge["error"] >= 0.5 for edge in disputed)
    assert {edge[key] for edge in disputed for key in NEW_KEYS} == {None}
    assert result["median_graph"] is None and not result["graphs"]
    assert "There is no median graph" in shown.stdout and "disputed" in shown.stdout


def test_out_graph_and_groups(run, tmp_path):
    table = pd.DataFrame(load_iris().data[100:], columns=list("abcd")).to_csv(index=False)
    options = ["--graph", "a-b,a-c", "--groups", "sepal=a,b", "--plot", tmp_path / "plot.svg"]
    shown = run("posterior", "-", *options, "--out", tmp_path / "all.json", stdin=table).stdout
    result = json.loads((tmp_path / "all.json").read_text())
    assert "Against it: it lacks b-d" in shown and result["methods"] in shown
    assert result["given_graph"]["against"][0]["a"] == "b" and result["prior"] == "fitted"
    assert "sepal" in (tmp_path / "plot.svg").read_text()
    for name in "edges.csv", "median.graphml":
        run("posterior", "-", "--out", tmp_path / name, stdin=table)
    assert pd.read_csv(tmp_path / "edges.csv").probability.tolist() == pytest.approx(
        [edge["probability"] for edge in result["edges"]]
    )
    network = nx.read_graphml(tmp_path / "median.graphml")
    assert list(map(list, network.edges)) == result["median_graph"]["edges"]
    assert network.edges["a", "c"]["weight"] == result["edges"][1]["partial_correlation"]
    assert "--plot" in run("posterior", "-", "--groups", "sepal=a,b", stdin=table).stderr


def test_the_plot_never_replaces_the_data(run, flowers):
    disguised = flowers.rename(flowers.with_suffix(".svg"))
    assert "overwrite" in run("posterior", disguised, "--plot", disguised).stderr
