from dataclasses import replace
from pathlib import Path

import pytest

from ggmcat import fit
from ggmcat.report.fit import reading, trust


@pytest.fixture(scope="module")
def result(catalogue):
    return fit(Path(__file__).parents[2] / "examples" / "plants.csv")


def test_the_first_line_says_what_was_held_fixed_and_allowed_for(result):
    changes = {"held_fixed": ("site",), "missing_cells": 3, "tail_factor": 1.25}
    line = reading(replace(result, **changes, settings={"missing": "em"}))
    assert line.endswith(
        " Held fixed: site. The 3 missing cells are allowed for by maximum likelihood (EM)."
        " The rows have heavy tails, so they count as 80% as many."
    )


@pytest.mark.parametrize(("p", "said"), [(0.009, "edges are missing"), (0.011, "no clear sign")])
def test_the_pairs_left_out_hold_evidence_below_one_percent(result, p, said):
    (line,) = (line for line in trust(replace(result, left_out_p_value=p)) if "Together" in line)
    assert said in line
