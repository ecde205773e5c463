import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from inkdigit import ImageClassifier, load
from inkdigit.images.gsc import gsc_features

MAPS = {"hole": 400, "vertical": 416, "horizontal": 432, "right": 448, "up": 464, "down": 480, "left": 496}


def present(bitmap):
    bits = gsc_features(np.ascontiguousarray(bitmap)[None])[0]
    return {name for name, start in MAPS.items() if bits[start : start + 16].any()}


def test_a_ring_has_a_hole_and_no_opening():
    ring = cv2.circle(np.zeros((32, 32), np.uint8), (16, 16), 12, 1, 3)
    assert present(ring) - {"vertical", "horizontal"} == {"hole"}


@pytest.mark.parametrize(("turns", "side"), list(enumerate(["right", "up", "left", "down"])))
def test_a_bracket_opens_the_way_it_faces(turns, side):
    bracket = np.zeros((32, 32), np.uint8)
    bracket[2:6, 2:30] = bracket[26:30, 2:30] = bracket[2:30, 2:6] = 1
    assert present(np.rot90(bracket, turns)) == {side, "vertical", "horizontal"}


def test_the_edges_of_an_upright_bar_point_across():
    bar = np.zeros((1, 32, 32), np.uint8)
    bar[0, 1:31, 12:20] = 1
    sectors = gsc_features(bar)[0, :192].reshape(4, 4, 12)
    assert [np.flatnonzero(sectors[1, column]).tolist() for column in (0, 3)] == [[0], [6]]


@given(arrays(np.bool_, (3, 32, 32)))
def test_a_batch_gives_each_glyph_the_bits_that_it_gets_alone(bitmaps):
    bitmaps = bitmaps.astype(np.uint8)
    assert np.array_equal(gsc_features(bitmaps), np.vstack([gsc_features(bitmap[None]) for bitmap in bitmaps]))


def test_a_gsc_model_classifies_scans(mnist, scan, tmp_path):
    model = ImageClassifier("gsc", settings={"schedule.steps": 60}, random_state=0)
    model.fit(mnist.x_train, mnist.y_train).save(tmp_path / "gsc.onnx")
    assert load(tmp_path / "gsc.onnx").score([scan(digit) for digit in mnist.x_test], mnist.y_test) > 0.9
