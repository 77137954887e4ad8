from pathlib import Path

from ggmcat import plan

PLANTS = Path(__file__).parents[2] / "examples" / "plants.csv"
SUPPOSED = ("plan", "--truth", "C5", "--strength", 0.4, "--trials", 30)


def test_every_format_gives_the_same_answer(run):
    answer = run(*SUPPOSED, "--recall", 0.9, "--format", "json").json()
    assert answer == plan(truth="C5", strength=0.4, recall=0.9, trials=30, workers=1).to_dict()
    assert list(answer["curve"][0]) == ["rows", "recall", "false_discovery_rate", "q_exists"]
    words = run(*SUPPOSED, "--recall", 0.9).stdout
    assert f"about {answer['rows']} rows for the default fit to find 90%" in words
    assert "is 4 rows: its maximum likelihood threshold (MLT) is 3" in words
    header, *lines = run(*SUPPOSED, "--recall", 0.9, "--format", "csv").stdout.splitlines()
    assert (header.split(","), len(lines)) == (list(answer["curve"][0]), len(answer["curve"]))


def test_a_pilot_is_read_with_the_flags_of_fit_and_gets_a_warning(run):
    first = PLANTS.read_text().splitlines()[0].split(",")[-1]
    outcome = run("plan", PLANTS, "--exclude", first, "--trials", 20)
    assert (
        outcome.stdout.splitlines()[0]
        == run("fit", PLANTS, "--exclude", first).stdout.splitlines()[0]
    )
    assert "a pilot overstates its edges" in outcome.stdout
    assert "ggmcat plan" in run("fit", PLANTS).stdout


def test_the_plot_does_not_replace_an_input(run, tmp_path):
    (tmp_path / "graph.svg").write_text("a b\nb c\n")
    path = tmp_path / "graph.svg"
    assert (
        "would overwrite" in run("plan", "--truth", path, "--strength", 0.2, "--plot", path).stderr
    )
