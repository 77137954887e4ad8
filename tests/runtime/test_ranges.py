from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ggmcat import GgmcatError
from ggmcat.runtime.ranges import MAX_VALUES, parse_decimals, parse_integers


def test_the_penalties_of_the_paper_are_the_floats_that_one_would_type():
    assert parse_decimals("0.01:1.5:0.01", "alpha") == [k / 100 for k in range(1, 151)]


def test_a_range_stops_before_it_passes_its_end():
    assert parse_decimals("1:2:.4, 1e-3", "alpha") == [1, 1.4, 1.8, 0.001]


@given(st.lists(st.tuples(st.integers(0, 10**9), st.integers(0, 50)), min_size=1, max_size=5))
def test_ranges_of_integers_include_both_ends(spans):
    text = ",".join(f"{first}-{first + length}" for first, length in spans)
    expected = [first + k for first, length in spans for k in range(length + 1)]
    assert parse_integers(text, "n") == expected


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_is_read_back(value):
    assert parse_decimals(repr(value), "alpha") == [value]


@pytest.mark.parametrize("parse", [parse_integers, parse_decimals])
@given(st.text() | st.text("0123456789-:,.eE+ ") | st.from_regex(r"\A(-?\d+(e-?\d+)?:?){3}\Z"))
def test_any_text_gives_numbers_or_our_error(parse, text):
    with suppress(GgmcatError):
        assert 1 <= len(parse(text, "it")) <= MAX_VALUES


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_decimals, "0:1:1e-12", "more than 10,000"),
        (parse_decimals, "0:1e999:1e-999", "more than 10,000"),
        (parse_decimals, "1:2:0", "must go up"),
        (parse_decimals, "2:1:0.1", "must go up"),
        (parse_decimals, "1:2", "first:last:step"),
        (parse_decimals, "nan", "Cannot read"),
        (parse_integers, "1-999999999999", "more than 10,000"),
        (parse_integers, "9-3", "must go up"),
        (parse_integers, "", "Cannot read"),
    ],
)
def test_nonsense_is_refused_with_the_reason(parse, text, message):
    with pytest.raises(GgmcatError, match=message):
        parse(text, "it")
