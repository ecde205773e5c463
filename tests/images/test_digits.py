import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkdigit.images.digits import already_normal, normalise_digit, pad_scan
from inkdigit.synthesis.photos import photograph

INDEX = st.integers(0, 399)


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_mnist_passes_untouched(mnist):
    untouched = [np.array_equal(normalise_digit(digit), digit) for digit in mnist.x_test]
    assert np.mean(untouched) > 0.99


@given(INDEX, st.tuples(*[st.integers(0, 120)] * 4), st.booleans())
def test_margins_and_polarity_do_not_matter(mnist, scan, index, margins, inverted):
    page = scan(mnist.x_test[index])
    moved = np.pad(page, (margins[:2], margins[2:]), constant_values=255)
    digit = normalise_digit(255 - moved if inverted else moved)
    assert already_normal(digit[None])[0]
    shifted = (np.roll(digit, (down, across), (0, 1)) for down in (-1, 0, 1) for across in (-1, 0, 1))
    assert max(likeness(view, normalise_digit(page)) for view in shifted) > 0.85


def test_specks_and_the_lines_of_a_box_are_left_out(mnist, scan):
    for digit in mnist.x_test[:30]:
        page = np.pad(scan(digit), 20, constant_values=255)
        dirty = page.copy()
        dirty[14:16, 130:132] = dirty[135:137, 16:18] = 0
        dirty[3:6] = dirty[-6:-3] = dirty[:, 3:6] = dirty[:, -6:-3] = 30
        assert likeness(normalise_digit(dirty), normalise_digit(page)) > 0.9


def test_shadowed_off_centre_photos_are_read_about_as_well_as_clean_crops(mnist, fitted):
    random = np.random.default_rng(0)
    photos = [photograph(digit, random) for digit in mnist.x_test]
    clean = fitted.score(mnist.x_test, mnist.y_test)
    assert clean > 0.93
    assert fitted.score(photos, mnist.y_test) > clean - 0.03


def test_the_published_steps_pad_invert_and_stretch():
    page = np.full((56, 28), 255, np.uint8)
    page[8:48, 12:16] = 100
    expected = np.zeros((28, 28), np.uint8)
    expected[4:24, 13:15] = 255
    assert np.array_equal(pad_scan(page), expected)
