import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkdigit.reading.ctc import likeliest
from inkdigit.reading.values import covers, value_of, well_formed


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("007", 7), ("-3", -3), ("6½", 6.5), ("-½", -0.5), ("12,5", 12.5), (".55", 0.55), ("0,586", 0.586),
        ("1234.567", 1234.567), ("1.234.567", 1234567), ("1.234,56", 1234.56), ("1,234.5", 1234.5),
        ("1,00,000", 100000),
        ("7,300", None), ("7.300", None), ("7/10", None), ("4.1.2027", None), ("555-1234", None),
    ],
)  # fmt: skip
def test_values(text, value):
    assert value_of(text) == value
    assert well_formed(text)


@pytest.mark.parametrize("text", ["", "-", "1..2", "½3", "/5", "1,23,4", "--4", "1.5½"])
def test_malformed_texts_have_no_value(text):
    assert (value_of(text), well_formed(text)) == (None, False)


@pytest.mark.parametrize(
    ("text", "other", "decimal", "same"),
    [
        ("6.5", "6,5", None, True), ("6.5", "65", None, False), ("7,300", "7300", None, True),
        ("7300", "7,300", None, False), ("7,300", "7.300", None, True), ("7,300", "7.300", "point", False),
        ("7,300", "7300", "comma", False), ("1.5/2", "15/2", None, False),
    ],
)  # fmt: skip
def test_a_text_covers_another_only_if_no_meaning_is_lost(text, other, decimal, same):
    assert covers(text, other, decimal) == same


@given(st.integers(-(10**12), 10**12), st.sampled_from(["point", "comma"]))
def test_a_grouped_number_keeps_its_value(number, decimal):
    assert value_of(f"{number:,}".replace(",", "," if decimal == "point" else "."), decimal) == number


@given(st.integers(0, 10**6))
def test_the_search_agrees_with_summing_every_path(seed):
    frames = np.random.default_rng(seed).dirichlet([1, 1, 1], 3).astype(np.float32)
    exact = {}
    for path in itertools.product(range(3), repeat=3):
        text = "".join(" ab"[index] for index, _ in itertools.groupby(path)).replace(" ", "")
        exact[text] = exact.get(text, 0) + frames[range(3), path].prod()
    (found,) = likeliest(frames[None], "ab")
    assert {text: found.get(text, 0) for text in exact} == pytest.approx(exact, abs=0.005)
