"""Reports, from the command line and from Python. tests/browser has what needs a browser."""

import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ggmcat
from drawn_networks import drawn_key

EXAMPLES = Path(__file__).parents[3] / "examples"
PLANTS = EXAMPLES / "plants.csv"
FOUR = ("--columns", "sunlight,water,leaf_area,height")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.pieces = [], [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.mark.parametrize(
    "command",
    [
        ("fit", PLANTS, "--bootstrap", 20),
        ("fit", EXAMPLES / "pilot.csv", "--alpha", 0.2),
        ("fit", PLANTS, "--alpha", 5),
        ("fit", PLANTS, *FOUR, "--graph", "C4"),
        ("posterior", PLANTS, *FOUR),
    ],
)
def test_a_report_says_all_that_the_terminal_does_but_what_to_type(run, tmp_path, command):
    outcome = run(*command, "--report", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = Page(html)
    lines = [line for line in outcome.stdout.splitlines() if re.search(r"\w", line)]
    assert len(lines) > 4
    for line in lines:
        if not line.startswith(("a  ", "The nearest penalty")):
            finding = re.sub(r"; (--|ggmcat |CSV ).*", ".", line.removeprefix("Methods:"))
            assert " ".join(finding.split()) in page.text
    assert "svg" in page.tags and command[1].name in page.text and str(EXAMPLES) not in html
    assert all(address.startswith(("#", "data:")) for address in page.addresses)


@pytest.mark.parametrize("analysis", [ggmcat.fit, ggmcat.posterior])
def test_names_stay_text(catalogue, tmp_path, analysis):
    names = ["<img src=x onerror=f()>", "</script><b>", "{{ 7 * 7 }} & é"]
    values = np.random.default_rng(0).normal(size=(80, 3)).cumsum(axis=1)
    result = analysis(pd.DataFrame(values, columns=names), report=tmp_path / "r.html")
    for html in (tmp_path / "r.html").read_text(encoding="utf-8"), result._repr_html_():
        page = Page(html)
        assert all(name in page.text for name in names)
        assert not {"img", "b"} & set(page.tags) and page.tags.count("script") == 1


@pytest.mark.parametrize(
    ("command", "finding"),
    [
        (("fit",), "An extreme row"),
        (("fit", "--columns", "q*"), "at most 7 distinct values"),
        (("fit", "--select", "bic", "--columns", "walk*"), "like the one before it"),
        (("compare", "--by", "site", "--exclude", "walk*"), "Very skewed"),
    ],
)
def test_a_report_keeps_a_notes_finding_and_drops_its_advice(run, tmp_path, command, finding):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 6, (90, 3)), columns=["q1", "q2", "q3"])
    table[["x1", "x2", "x3", "x4"]] = random.normal(size=(90, 4))
    table.loc[[5, 7], "x1"] = 60, 50
    if command != ("fit",):
        table[["walk1", "walk2", "walk3"]] = random.normal(size=(90, 3)).cumsum(axis=0)
        table["site"] = ["north", "south"] * 45
    table.to_csv(data := tmp_path / "data.csv", index=False)
    outcome = run(command[0], data, *command[1:], "--report", tmp_path / "r.html")
    text = Page((tmp_path / "r.html").read_text("utf-8").partition("<header>")[2]).text
    assert finding in outcome.stderr and " --" in outcome.stderr and finding in text
    assert not re.search(r" --\w|ggmcat [a-z]", text.partition("Made by")[0])


def verdict_of(result):
    """Whether the verdict is marked as a warning, and its text."""
    found = re.search(r'(?s)class="verdict( warning)?">(.*?)</section>', result._repr_html_())
    return bool(found[1]), Page(found[2]).text


def test_the_verdict_warns_of_a_missing_estimate_and_of_chains_that_fall_short(catalogue):
    is_warning, text = verdict_of(ggmcat.fit(PLANTS))
    assert not is_warning and "MLT" not in text
    is_warning, text = verdict_of(ggmcat.fit(PLANTS, graph="sunlight-water"))
    assert is_warning and "speak against this graph" in text
    is_warning, text = verdict_of(ggmcat.fit(EXAMPLES / "pilot.csv", graph="K8"))
    assert is_warning and "does not exist" in text
    is_warning, text = verdict_of(ggmcat.posterior(PLANTS, error=0.002, max_work=0.05))
    assert is_warning and "not converged" in text.lower() and "max_work" not in text
    assert text.index("What was found") < text.index("Do not rely")


def test_each_interval_is_drawn_where_it_lies(catalogue):
    result = ggmcat.fit(PLANTS)
    drawn = re.findall(
        r'd="M(\S+) 0H(\S+)"/><path class="estimate" d="M(\S+) ', result._repr_html_()
    )
    edges = sorted(result.edges, key=lambda edge: -abs(edge.partial_correlation))
    expected = [(edge.ci_low, edge.ci_high, edge.refitted) for edge in edges]
    np.testing.assert_allclose(np.array(drawn, float), expected, atol=1e-3)


def test_a_notebook_gets_a_fragment_and_a_file_gets_every_edge(catalogue, tmp_path):
    values = np.random.default_rng(1).normal(size=(60, 11))
    result = ggmcat.fit(values, graph="K11", report=tmp_path / "r.html")
    whole, fragment = Page((tmp_path / "r.html").read_text("utf-8")), Page(result._repr_html_())
    assert (whole.tags.count("tr"), fragment.tags.count("tr")) == (1 + 55, 1 + 40)
    assert "body" not in fragment.tags and "40 strongest edges" in fragment.text


@pytest.mark.parametrize("command", ["fit", "posterior"])
def test_the_file_is_checked_before_the_data_are_read(run, tmp_path, command):
    data = tmp_path / "data.html"
    data.write_text("not a table")
    for report, cause in [(data, "overwrite"), ("r.pdf", ".html"), ("no/r.html", "no folder")]:
        outcome = run(command, data, "--report", tmp_path / report)
        assert outcome.exit_code == 1 and cause in outcome.stderr
    assert data.read_text() == "not a table"


def test_groups_colour_the_reports_network(run, tmp_path, figures):
    outcome = run("fit", PLANTS, "--groups", "size=height", "--report", tmp_path / "r.html")
    assert outcome.exit_code == 0, outcome.stderr
    assert "size" in drawn_key(figures[-1])
