import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

from drawn_networks import drawn_edges, drawn_fills, drawn_key
from ggmcat import fit
from ggmcat.report.plots.canvas import BLUE, GREY, RED

# The partial correlations are 0.15 for the first edge, −0.5 for the second and 0.3 for the third.
PRECISION = np.array([[1, -0.15, 0, 0], [-0.15, 1, 0.5, 0], [0, 0.5, 1, -0.3], [0, 0, -0.3, 1]])


def fitted(**options):
    return fit(np.linalg.inv(PRECISION), covariance=True, samples=2000, **options)


@pytest.fixture
def result(catalogue):
    return fitted(graph="P4")


def test_colour_and_dashes_show_the_sign_and_width_and_opacity_the_strength(
    result, figures, tmp_path
):
    result.plot(tmp_path / "fit.png")
    edges, (a, b, c, d) = drawn_edges(figures[0].axes[0]), result.variables
    assert list(edges) == [(a, b), (c, d), (b, c)]  # the strongest is drawn last, on top
    weak, middling, strong = edges.values()
    styles = [(edge.colour, edge.is_dashed) for edge in edges.values()]
    assert styles == [(BLUE, False), (BLUE, False), (RED, True)]
    assert weak.width < middling.width < strong.width
    assert weak.opacity < 0.7 < strong.opacity
    samples = drawn_key(figures[0])
    assert samples["−0.5"].get_linewidth() == pytest.approx(strong.width)
    assert samples["+0.3"].get_linewidth() == pytest.approx(middling.width)


def test_without_an_mle_edges_are_grey_and_the_cause_is_ringed(catalogue, figures, tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 4))
    result = fit(values, graph=nx.to_numpy_array(nx.lollipop_graph(3, 1)))
    result.plot(tmp_path / "fit.png")
    axes = figures[0].axes[0]
    assert axes.get_title() == "4 edges, MLT 3: no MLE"
    assert [edge.colour for edge in drawn_edges(axes).values()] == [GREY] * 4
    assert (axes.collections[1].get_edgecolors()[:, 0] > 0.5).tolist() == [True] * 3 + [False]


@pytest.mark.parametrize(
    ("order", "size", "pattern", "suffix"),
    [
        (2, 0, "a_rather_long_name_{}", "png"),
        (5, 10, "variable {}", "svg"),
        (25, 100, "Q{}", "png"),
        (25, 60, "WWW_item_{}", "pdf"),
        (100, 130, "GI_1842697{}-S", "png"),
        (450, 600, "S{}", "png"),
    ],
)
def test_every_name_is_legible_and_clear(order, size, pattern, suffix, result, figures, tmp_path):
    names, rng = tuple(map(pattern.format, range(order))), np.random.default_rng(order)
    edges = tuple(
        replace(result.edges[0], a=names[i], b=names[j], partial_correlation=rng.normal(0, 0.15))
        for i, j in sorted(map(sorted, nx.gnm_random_graph(order, size, seed=0).edges))
    )
    replace(result, variables=names, edges=edges).plot(tmp_path / f"fit.{suffix}")
    axes = figures[0].axes[0]
    drawn = drawn_edges(axes)
    by_strength = sorted(edges, key=lambda edge: abs(edge.partial_correlation))
    assert [(edge.a, edge.b) for edge in by_strength] == sorted(drawn, key=lambda e: drawn[e].width)
    assert tuple(text.get_text() for text in axes.texts if text.get_visible()) == names
    assert axes.texts[0].get_fontsize() >= (5 if order > 100 else 6.5)

    if suffix != "png":  # the boxes are measured in pixels
        figures[0].savefig(tmp_path / "measured.png", dpi="figure")
    boxes = [text.get_window_extent() for text in axes.texts]
    low, high = np.array([box.get_points() for box in boxes]).swapaxes(0, 1)
    overlaps = (low[:, None] <= high).all(axis=2) & (low <= high[:, None]).all(axis=2)
    assert overlaps.sum() == order  # each with itself
    assert all(axes.bbox.contains(*corner) for box in boxes for corner in box.corners())
    discs = axes.collections[1]
    centres = discs.get_offset_transform().transform(discs.get_offsets())
    for vertex, box in enumerate(boxes):
        assert not box.count_contains(np.delete(centres, vertex, axis=0))


def test_the_panels_show_the_path(catalogue, figures, tmp_path):
    result = fitted(select="ebic")
    result.plot(tmp_path / "fit.png")
    panels = {axes.get_ylabel(): axes.lines for axes in figures[0].axes}
    for name, field in ("EBIC", "score"), ("Edges", "edges"), ("MLT", "mlt"):
        curve, *_, chosen = panels[name]
        assert curve.get_xydata().tolist() == [[p.alpha, getattr(p, field)] for p in result.path]
        assert set(chosen.get_xdata()) == {result.alpha}


def test_only_penalties_whose_mlt_is_above_the_samples_are_shaded(catalogue, figures, tmp_path):
    result = fit(np.random.default_rng(0).normal(size=(4, 7)), alpha=0.5)
    result.plot(tmp_path / "fit.png")
    (shade,) = figures[0].axes[-1].collections
    shaded = {alpha for path in shade.get_paths() for alpha in path.vertices[:, 0]}
    assert shaded == {point.alpha for point in result.path if point.mlt > 3} != set()


def test_the_groups_of_a_fit_colour_its_plot_up_to_the_limit(catalogue, figures, tmp_path):
    rows = np.random.default_rng(0).normal(size=(50, 40))
    fit(rows, graph="P40", groups=range(40)).plot(tmp_path / "fit.png")
    assert len(set(drawn_fills(figures[0].axes[0]).values())) == 40


def test_the_network_alone_in_the_colours_of_its_groups(catalogue, figures, tmp_path):
    result = fitted(select="ebic")
    a, b, c, d = result.variables
    result.plot(tmp_path / "fit.png", network_only=True, groups={"_$x$": [a, c], "other": [d]})
    (network,) = figures[0].axes
    assert not network.get_title()
    fills = drawn_fills(network)
    colours = {text: dot.get_markerfacecolor() for text, dot in drawn_key(figures[0]).items()}
    assert (fills[a], fills[c], fills[d]) == (colours["_$x$"], colours["_$x$"], colours["other"])
    assert len({fills[a], fills[b], fills[d]}) == 3


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_the_same_result_gives_the_same_bytes(suffix, result, tmp_path):
    for name in "ab":
        result.plot(tmp_path / f"{name}.{suffix}")
    assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_svg_text_is_one_element(result):
    (text,) = re.findall(r"(?s)<svg style.*?</svg>", result._repr_html_())
    assert f"stroke: {RED}" in text
    assert ElementTree.fromstring(text).tag.endswith("svg")


def test_a_search_is_shown_apart_from_the_path_that_it_left(catalogue, figures, tmp_path):
    result = fitted()
    result.plot(tmp_path / "fit.png")
    panels = {axes.get_ylabel(): axes for axes in figures[0].axes}
    scores = np.array([point.score for point in result.path], float)
    np.testing.assert_array_equal(panels["Score at the MLE"].lines[0].get_ydata(), scores)
    marks = {line.get_label(): line for line in panels["Edges"].lines}
    assert set(marks["the graph that the search chose"].get_ydata()) == {len(result.edges)} == {3}
    assert set(marks[f"the search began at alpha = {result.alpha:.3g}"].get_xdata()) == {
        result.alpha
    }


def test_the_flags(run, figures, tmp_path):
    table, plot = "a,b,c\n1,2,4\n2,1,3\n4,4,1\n3,7,2\n5,3,9\n", tmp_path / "fit.png"
    flags = "--network-only", "--groups", "one=a,c;two=b"
    assert run("fit", "-", "--plot", plot, *flags, stdin=table).exit_code == 0
    (network,) = figures[0].axes
    fills = drawn_fills(network)
    assert fills["a"] == fills["c"] != fills["b"]
    assert "add --plot" in run("fit", "-", *flags, stdin=table).stderr
    assert "no file" in run("fit", "-", "--plot", plot, "--groups", "no.csv", stdin=table).stderr
    (groups := tmp_path / "groups.csv").write_text("a,one\n")
    refused = run("fit", "-", "--plot", plot, "--groups", groups, "--out", groups, stdin=table)
    assert "overwrite" in refused.stderr


IN_PYTHON = """
import os, ggmcat
ggmcat.fit("table.csv").plot("python.png")
assert os.environ["MPLBACKEND"].endswith("backend_inline")
"""


def test_a_notebooks_backend_need_not_be_installed(catalogue, tmp_path):
    (tmp_path / "table.csv").write_text("a,b,c\n1,2,4\n2,1,3\n4,4,1\n3,7,2\n5,3,9\n")
    settings = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    for words in ["-m", "ggmcat", "fit", "table.csv", "--plot", "command.png"], ["-c", IN_PYTHON]:
        subprocess.run([sys.executable, *words], cwd=tmp_path, env=settings, check=True)
    picture = (tmp_path / "command.png").read_bytes()
    assert picture.startswith(b"\x89PNG") and picture == (tmp_path / "python.png").read_bytes()
