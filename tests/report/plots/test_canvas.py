from xml.etree import ElementTree

import pytest
from matplotlib import rc_context

from ggmcat.report.plots.canvas import figure, labels


def test_ticks_are_numbers_whatever_the_matplotlibrc_says(tmp_path):
    settings = {"axes.formatter.use_mathtext": True, "text.usetex": True}
    with rc_context(settings), figure(tmp_path / "line.png", 3, 3) as drawing:
        drawing.subplots().plot([0, 1], [0, 1])
    ticks = [float(tick.get_text().replace("−", "-")) for tick in drawing.axes[0].get_xticklabels()]
    assert 1 in ticks


@pytest.mark.parametrize("command", ["fit", "posterior"])
def test_an_svg_is_well_formed_whatever_the_names(command, run, tmp_path):
    table = "a\x01b,c\uffff,<d>--&\n1,2,4\n2,1,3\n4,4,1\n3,7,2\n5,3,9\n"
    assert run(command, "-", "--plot", tmp_path / "plot.svg", stdin=table).exit_code == 0
    ElementTree.parse(tmp_path / "plot.svg")
    assert r"a\x01b" in (tmp_path / "plot.svg").read_text()


def test_an_explanation_is_well_formed_whatever_the_names(run, tmp_path):
    edges = "a\x01,b\nb,c\nc,a\x01\nc,d\n"
    assert run("lookup", "--plot", tmp_path / "plot.svg", stdin=edges).exit_code == 0
    ElementTree.parse(tmp_path / "plot.svg")


def test_long_names_can_be_told_apart_wherever_they_differ():
    start = "How often in the past two weeks were you bothered by"
    assert labels([f"{start} [worry]", f"{start} [low mood]", "age"]) == [
        "…worry]",
        "…low mood]",
        "age",
    ]
    names = [
        f"{start} {trouble} at home, and {how}" for trouble in ("noise", "cold") for how in "xy"
    ]
    assert len(set(labels(names))) == 4


def test_an_installed_font_supplies_the_letters_that_the_default_lacks(
    monkeypatch, capsys, tmp_path
):
    # STIX comes with matplotlib, so it stands in for an East Asian font.
    for fallbacks, is_missing in ({"No Such Font"}, True), ({"STIXGeneral"}, False):
        monkeypatch.setattr("ggmcat.report.plots.canvas._FALLBACKS", fallbacks)
        with figure(tmp_path / "letter.png", 1, 1) as drawing:
            drawing.text(0.5, 0.5, "\N{MATHEMATICAL SCRIPT CAPITAL A}")
        assert ("Some letters" in capsys.readouterr().err) == is_missing
