import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkdigit.images.fields import HEIGHT, strip
from inkdigit.models.outputs import ALPHABET, LONGEST
from inkdigit.reading.values import well_formed
from inkdigit.synthesis import texts
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.fields import draw_field
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.pages import draw_tile

SEEDS = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def bank(hand):
    return Bank([(1, [hand])])


@given(SEEDS)
def test_every_text_is_one_that_the_reader_may_accept(seed):
    chance = Chance(seed)
    for text in (texts.number(chance) for _ in range(50)):
        assert well_formed(text) and len(text) <= LONGEST and set(text) <= set(ALPHABET)


@given(SEEDS)
def test_a_seed_repeats_its_pictures(bank, seed):
    for draw in (draw_field, draw_tile):
        assert np.array_equal(draw(bank, Chance(seed)).pixels, draw(bank, Chance(seed)).pixels)


@given(SEEDS)
def test_a_strip_is_the_same_for_light_ink_as_for_dark(bank, seed):
    pixels = draw_field(bank, Chance(seed), "number").pixels
    assert len(strip(pixels)) == HEIGHT
    assert np.abs(strip(pixels).astype(int) - strip(255 - pixels)).mean() < 8
