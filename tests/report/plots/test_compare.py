from pathlib import Path

from drawn_networks import drawn_edges
from ggmcat import compare
from ggmcat.report.plots.canvas import BLUE, RED

GARDENS = Path(__file__).parents[3] / "examples" / "gardens.csv"


def test_a_difference_has_the_sign_that_its_title_says(catalogue, figures, tmp_path):
    result = compare(GARDENS, "soil", permutations=99)
    result.plot(tmp_path / "compare.png")
    last, clearest = figures[0].axes[-1], result.differences[0]
    later, earlier = last.get_title().splitlines()[1].split(" minus ")
    change = clearest.partial_correlations[later] - clearest.partial_correlations[earlier]
    assert drawn_edges(last)[clearest.a, clearest.b].colour == (BLUE if change > 0 else RED)
