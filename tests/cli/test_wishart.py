import pandas as pd
import pytest

import wishart_oracles as oracles
from ggmcat import log_constant
from ggmcat.report.wishart import constant_notes
from ggmcat.wishart import LogConstant

NAMES = ["SL", "SW", "PL", "PW"]
G2 = 111.3222505207  # the cycle SL–PL–SW–PW


def test_each_format_gives_the_constant(run):
    result = run("wishart", "C4", "--delta", 3.9, "--format", "json").json()
    assert list(result) == ["log_constant", "error", "method"]
    assert result["log_constant"] == pytest.approx(11.494699, abs=1e-6)
    assert (
        str(result["log_constant"])
        in run("wishart", "C4", "--delta", 3.9, "--format", "csv").stdout
    )
    assert "11.49469" in run("wishart", "C4", "--delta", 3.9).stdout
    assert run("wishart", "C4", "--method", "corrected", "--format", "json").json()["error"] is None


@pytest.mark.parametrize(("header", "index"), [(False, False), (True, False), (True, True)])
def test_the_scale_file_may_have_a_header_and_row_names(run, tmp_path, header, index):
    path = tmp_path / "scale.csv"
    pd.DataFrame(oracles.iris_scale(), NAMES, NAMES).to_csv(path, header=header, index=index)
    for graph in ["C]", "PW-SL-PL-SW-PW" if header else "3-0-2-1-3"]:
        result = run("wishart", graph, "--delta", 53, "--scale", path, "--format", "json").json()
        assert result["log_constant"] == pytest.approx(G2, abs=1e-8)


def test_names_that_match_nothing_are_noted(run):
    outcome = run("wishart", "b-a", "--scale", "-", stdin="2,1\n1,3\n")
    assert outcome.exit_code == 0
    assert "its rows are b, a" in outcome.stderr


def test_a_rough_value_is_noted():
    (note,) = constant_notes(LogConstant(100.0, 2.5, "monte-carlo"), None)
    assert "rough" in note


def test_an_error_is_reached_or_else_noted(run):
    reached = run("wishart", "C20", "--error", 0.02, "--format", "json")
    assert reached.json()["error"] <= 0.02
    assert not reached.stderr
    assert "past the limit of work" in run("wishart", "C5", "--error", 1e-20).stderr


def test_an_approximation_reports_the_error_of_its_prior_constant(run):
    outcome = run("wishart", "C20", "--method", "roverato", "--error", 0.02, "--format", "json")
    assert outcome.json()["error"] is None
    assert 0 < outcome.json()["prior_error"] <= 0.02
    assert "with the seed" in outcome.stderr


def test_the_graph_may_be_a_file(run, tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\nPW,SL\nSL,PL\nPL,SW\nSW,PW\n")
    scale = pd.DataFrame(oracles.iris_scale(), NAMES, NAMES).to_csv()
    outcome = run("wishart", path, "--delta", 53, "--scale", "-", "--format", "json", stdin=scale)
    assert outcome.json()["log_constant"] == pytest.approx(G2, abs=1e-8)


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["--delta", 0], "", "positive"),
        (["--error", -1], "", "--error must be"),
        (["--scale", "-"], "2,1\n0,2\n", "not symmetric"),
        (["--scale", "-"], "1,2\n2,1\n", "not positive definite"),
        (["--scale", "-"], "1,0,0\n0,1,0\n0,0,1\n", "3 × 3"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, stdin, cause):
    outcome = run("wishart", "K2", *arguments, stdin=stdin)
    assert outcome.exit_code == 1
    assert cause in outcome.stderr
    assert outcome.stderr.count("\n") == 1


def test_the_scale_is_read_with_the_table_flags(run, tmp_path):
    (tmp_path / "plain.csv").write_text("2,0.5\n0.5,1\n")
    (tmp_path / "odd.txt").write_text("2:*\n7:7\n0,5:1\n")
    flags = "--sep", ":", "--decimal", ",", "--na", "*", "--skip-rows", 2, "--header-row", 0
    odd = run("wishart", "K2", "--scale", tmp_path / "odd.txt", *flags, "--format", "json")
    plain = run("wishart", "K2", "--scale", tmp_path / "plain.csv", "--format", "json")
    assert odd.json() == plain.json()


def test_a_doubt_about_the_graph_is_noted_beside_json(run, tmp_path):
    (tmp_path / "edges.csv").write_text("a,b,partial_correlation\nx,y,0.5\n")
    assert "no isolated variables" in run("wishart", tmp_path / "edges.csv", "--format=json").stderr


def test_python_takes_the_file_of_a_scale_as_the_command_does(tmp_path):
    scale = pd.DataFrame([[1, 0.5, 0], [0.5, 2, 0], [0, 0, 3]], columns=list("xyz"))
    scale.to_csv(tmp_path / "scale.csv", index=False)
    assert log_constant("z,y-x", 3, tmp_path / "scale.csv") == log_constant("z,y-x", 3, scale)
