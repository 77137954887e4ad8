import csv
import io
import json
import os
import resource
import signal
import subprocess
import sys
import time

import duckdb
import pytest

import ggmcat
from ggmcat.cli.app import COMMANDS
from progress_lines import without_progress

GGMCAT = [sys.executable, "-m", "ggmcat"]
AWKWARD = ["[bold]", "$x_1$", "=1+1", "a'; --", r"$\frac$"]


def test_the_answer_comes_first_in_words(run):
    first, second, *_ = run("lookup", "K3,3").stdout.splitlines()
    assert "MLT 3" in first and "4 rows" in first
    assert "a name" in second
    words = " ".join(run("lookup", "K3,3").stdout.split())
    assert "fewer than 2 samples, sometimes exists from 2, and almost surely exists from 3" in words
    assert "Read as graph6" in run("lookup", "Heawood").stdout


def test_formats_agree(run):
    graphs = ["Dhc", "x-y,y-z,z-w,w-v,v-x", "@", "C40"]
    as_json = run("lookup", *graphs, "--format", "json").json()
    as_csv = list(csv.DictReader(io.StringIO(run("lookup", *graphs, "--format", "csv").stdout)))
    for rows in (as_json, as_csv):
        assert [row["input"] for row in rows] == graphs
        assert [int(row["mlt"]) for row in rows] == [3, 3, 1, 3]
        assert rows[0]["graph6"] == rows[1]["graph6"]
        assert rows[2]["graph6"] == "@"
    assert (as_json[2]["girth"], as_csv[2]["girth"]) == (None, "")


def test_standard_input(run):
    for arguments in ([], ["-"], ["--file", "-"]):
        found = run("lookup", *arguments, "--format", "json", stdin="Dhc\nC~\n").json()
        assert [row["name"] for row in found] == ["C5", "K4"]
    assert run("query", "-", "--format", "json", stdin="SELECT 1 AS a").json() == [{"a": 1}]


def test_rounding_in_a_precision_matrix_is_noted(run):
    outcome = run("lookup", "--format", "json", stdin="1,0.5,1e-12\n0.5,1,0\n1e-12,0,1")
    assert outcome.json()[0]["edges"] == 1
    assert "under 1e-08 as zero" in outcome.stderr


def test_names_stay_text(run, tmp_path):
    rows = ["from,to", *(f"{a},{b}" for a in AWKWARD for b in AWKWARD if a > b)]
    edges, plot = "\n".join([rows[0], "=1+1,[bold]", *rows[1:]]), tmp_path / "plot.svg"
    explained = run("lookup", "--explain", "--plot", plot, stdin=edges).stdout
    for name in AWKWARD:
        assert name in " ".join(explained.split())
    assert "<!-- $x_1$ -->" in plot.read_text()
    assert (
        run("lookup", "--format", "csv", stdin=edges).stdout.splitlines()[1].startswith("\"'=1+1")
    )
    assert run("lookup", "--format", "json", stdin=edges).json()[0]["input"].startswith("=1+1")
    sql = "SELECT '[bold]' || chr(27) AS \"=a\", '@' AS b, '@A1' AS c, '-1.5' AS d, -2 AS e"
    assert "[bold]\\x1b" in run("query", sql).stdout
    assert run("query", sql, "--format", "csv").stdout == "'=a,b,c,d,e\n[bold]\x1b,@,'@A1,-1.5,-2\n"


def test_query_writes_by_extension(run, tmp_path):
    sql = "SELECT graph6, 1 / 3 AS third, 'nan'::DOUBLE AS odd FROM graphs WHERE vertices <= 6"
    expected = [row["graph6"] for row in run("query", sql, "--format", "json").json()]
    for suffix in ("csv", "parquet", "json"):
        run("query", sql, "--out", tmp_path / f"it's.{suffix}")
        written = duckdb.sql(f"SELECT graph6, third FROM '{tmp_path}/it''s.{suffix}'")
        assert written.fetchall() == [(text, 1 / 3) for text in expected]
    assert json.loads((tmp_path / "it's.json").read_text())[0]["odd"] is None
    run("query", sql, "--out", tmp_path / "graphs.g6")
    assert (tmp_path / "graphs.g6").read_text().split() == expected
    assert len(list(tmp_path.iterdir())) == 4


def test_a_failed_query_leaves_the_old_output(run, tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    assert run("query", "SELECT graph6::INT FROM graphs", "--out", out).exit_code == 1
    assert out.read_text() == "old"
    assert list(tmp_path.iterdir()) == [out]


def test_no_output_overwrites_an_input_or_the_catalogue(run, small, tmp_path):
    (link := tmp_path / "link.csv").symlink_to(small)
    (graph := tmp_path / "graph.svg").write_text("Dhc")
    (table := tmp_path / "mine.csv").write_text("a\n1\n2\n")
    for arguments in (
        ["query", "SELECT 1", "--db", small, "--out", link],
        ["query", "SELECT 1", "--db", small, "--out", small],
        ["query", f"FROM '{table}' LIMIT 1", "--out", table],
        ["lookup", "--file", graph, "--plot", graph],
    ):
        assert "would overwrite" in run(*arguments).stderr
    assert table.read_text() == "a\n1\n2\n"


def test_only_the_table_view_is_cut(run):
    sql = "SELECT graph6 FROM graphs WHERE vertices = 7"
    assert "The first 100 of 1,044 rows" in run("query", sql).stdout
    assert len(run("query", sql, "--format", "csv").stdout.split()) == 1045


def test_a_long_lookup_is_cut_in_the_table_view(run):
    shown = run("lookup", stdin="Dhc\n" * 60 + "C~\n" * 90).stdout
    assert (shown.count("Dhc"), shown.count("C~")) == (60, 40)
    assert "The first 100 of 150 rows" in shown


def test_output_fits_a_terminal(run, monkeypatch):
    whole = run("query", "FROM graphs WHERE name = 'C5'").stdout
    for module in ("io.output", "report.lookup"):
        monkeypatch.setattr(f"ggmcat.{module}.terminal_width", lambda *_: 60)
    parts = run("query", "FROM graphs WHERE name = 'C5'").stdout
    assert {word for word in whole.split() if "─" not in word} <= set(parts.split())
    assert max(map(len, (parts + run("lookup", "C5", "--explain").stdout).splitlines())) <= 60


def test_info(run):
    facts = run("info", "--format", "json").json()
    assert facts["graphs"] == {table["name"]: table["rows"] for table in facts["tables"]}["graphs"]
    assert f"{facts['graphs']:,} graphs" in run("info").stdout
    assert str(facts["graphs"]) in run("info", "--format", "csv").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["lookup", "Dh"],
        ["lookup", "--file", "missing.g6"],
        ["lookup", "C5", "--plot", "no/folder/plot.png"],
        ["lookup", "C5", "--format", "yaml"],
        ["lookup", "--nonsense"],
        ["lookup", "K2000", "--plot", "plot.png"],
        ["lookup", "C5", "--db", "."],
        ["build", "--db", "/dev/null/catalogue.duckdb"],
        ["query"],
        ["query", "SELEKT 1"],
        ["query", "SELECT 1", "--out", "table.xls"],
        ["query", "SELECT 1", "--attach", "missing.duckdb"],
        ["build", "--workers", "0"],
        ["lookpu"],
    ],
)
def test_a_mistake_is_one_line(arguments, run):
    outcome = run(*arguments)
    assert outcome.exit_code != 0
    assert outcome.stderr.count("\n") == 1 and not outcome.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(command, run):
    assert f"Example: ggmcat {command}" in " ".join(run(command, "--help").stdout.split())


def test_version_and_completion(run):
    assert run("--version").stdout == f"ggmcat {ggmcat.__version__}\n"
    typed = {"_GGMCAT_COMPLETE": "complete_bash", "COMP_WORDS": "ggmcat loo", "COMP_CWORD": "1"}
    assert subprocess.check_output(GGMCAT, env=os.environ | typed).split() == [b"lookup"]


@pytest.mark.parametrize("arguments", [["--help"], ["lookup", "C5"], ["query", "SELECT 1"]])
def test_quick_commands_import_nothing_heavy(arguments, catalogue):
    command = [sys.executable, "-X", "importtime", *GGMCAT[1:], *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "sklearn", "networkx", "matplotlib", "sqlalchemy", "pandas"}


def test_piping_into_head_is_quiet(catalogue):
    command = [*GGMCAT, "query", "SELECT graph6 FROM graphs", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"graph6\n"
        process.stdout.close()
        assert not without_progress(process.stderr.read())


@pytest.mark.parametrize(
    "arguments",
    [["lookup", "K100000"], ["lookup", ":~~?zekg?"], ["simulate", "--alpha", "0:1:1e-12"]],
)
def test_huge_requests_are_refused_under_a_memory_cap(arguments, catalogue):
    outcome = subprocess.run(
        [*GGMCAT, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert outcome.returncode == 1
    assert outcome.stderr.startswith("Error: ") and outcome.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "SELECT max(hash(a.graph6, b.graph6)) FROM graphs a, graphs b"],
        ["simulate", "--trials", "1000000"],
        ["build", "--max-vertices", "10", "--db", "ten.duckdb"],
    ],
)
def test_ctrl_c_stops_quietly(arguments, catalogue, tmp_path):
    with subprocess.Popen(
        [*GGMCAT, *arguments],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            time.sleep(2.5)
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode in (130, -signal.SIGINT)
    assert b"Traceback" not in stderr


@pytest.mark.parametrize("vertices", [3, 7])
def test_build_names_the_range_of_wishart_vertices(vertices, run, small):
    outcome = run("build", "--db", small, "--wishart-vertices", vertices)
    assert outcome.exit_code == 1 and "must be 4 to 6" in outcome.stderr
