import numpy as np

from ggmcat import plan


def test_the_curve_is_drawn_with_the_answer_and_the_bare_minimum(catalogue, figures, tmp_path):
    result = plan(truth="C5", strength=0.4, trials=30)
    result.plot(tmp_path / "plan.png")
    found, false, needed, minimum, target = figures[0].axes[0].lines
    curve = result.to_frame()
    np.testing.assert_array_equal(found.get_xydata(), curve[["rows", "recall"]])
    np.testing.assert_array_equal(false.get_xydata(), curve[["rows", "false_discovery_rate"]])
    marks = needed.get_xdata()[0], minimum.get_xdata()[0], target.get_ydata()[0]
    assert marks == (result.rows, 4, 0.8)
