"""Digit normalisation: make any scan or photo of a digit look like one of MNIST's."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.images.ink import Ink, find_ink, ink_is_light, stroke_width
from inkdigit.images.pixels import Pixels, resize, to_grey

MNIST_SIDE = 28
GLYPH_SHARE = 20 / 28  # MNIST fits each digit into 20 pixels of its 28
MIN_STROKE = 0.1  # of the glyph's longer side; thinner pens are widened to it, since they would fade when shrunk


def normalise_digit(pixels: Pixels, side: int = MNIST_SIDE) -> Pixels:
    if pixels.shape[:2] == (side, side) and already_normal(grey := to_grey(pixels)[None])[0]:
        return np.asarray(grey[0])
    return centre_ink(find_ink(pixels), side)


def centre_ink(ink: Ink | None, side: int = MNIST_SIDE) -> Pixels:
    """Bright ink on black, fitted into 20 pixels of 28 and centred by mass."""
    if ink is None:
        return np.zeros((side, side), np.uint8)
    glyph = fit_ink(ink, round(side * GLYPH_SHARE))
    moments = cv2.moments(glyph)
    x, y = (round(side / 2 - moments[axis] / max(moments["m00"], 1)) for axis in ("m10", "m01"))
    x, y = min(max(x, 0), side - glyph.shape[1]), min(max(y, 0), side - glyph.shape[0])
    canvas = np.zeros((side, side), np.uint8)
    canvas[y : y + glyph.shape[0], x : x + glyph.shape[1]] = glyph
    return canvas


def fit_ink(ink: Ink, longest: int) -> Pixels:
    """The glyph with a pen of usual width, scaled so that its longer side is `longest`."""
    glyph = ink.strength
    grow = round(MIN_STROKE * max(glyph.shape) - stroke_width((glyph > 127).view(np.uint8)))
    if grow >= 1:
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE if grow > 1 else cv2.MORPH_RECT, (grow + 1, grow + 1))
        before, after = (grow + 1) // 2 - grow % 2, (grow + 1) // 2
        glyph = np.asarray(cv2.dilate(cv2.copyMakeBorder(glyph, before, after, before, after, 0), pen))
    height, width = (max(1, round(length * longest / max(glyph.shape))) for length in glyph.shape)
    glyph = resize(glyph, width, height)
    return np.asarray(cv2.convertScaleAbs(glyph, alpha=255 / max(int(glyph.max()), 1)))


def already_normal(images: Pixels) -> NDArray[np.bool_]:
    """Which of (n, side, side) images have MNIST's form. They pass untouched, so MNIST costs no work per image."""
    count, side = images.shape[:2]
    span = round(side * GLYPH_SHARE)
    normal = np.empty(count, bool)
    place = np.arange(side, dtype=np.float32)
    for start in range(0, count, 1024):
        chunk = images[start : start + 1024]
        columns = chunk.sum(1, np.uint16)
        rows = cv2.reduce(chunk.reshape(-1, side), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(-1, side)
        profiles = np.stack([rows, columns], 1, dtype=np.float32)
        inked = profiles > 0
        extent = (side - inked.argmax(2) - inked[..., ::-1].argmax(2)).max(1)
        centre = profiles @ place / np.maximum(profiles.sum(2), 1)
        centred = (np.abs(centre - side / 2) <= 0.75).all(1)
        normal[start : start + 1024] = centred & (extent <= span) & (extent >= span - 2) & (chunk.max((1, 2)) >= 240)
    return normal


def pad_scan(pixels: Pixels, side: int = MNIST_SIDE) -> Pixels:
    """The published steps: pad to a square, make grey, invert, resize, stretch from darkest to lightest."""
    grey = to_grey(pixels)
    light = grey if ink_is_light(grey) else 255 - grey
    down, across = (max(light.shape) - length for length in light.shape)
    square = np.asarray(
        cv2.copyMakeBorder(light, down // 2, down - down // 2, across // 2, across - across // 2, 0), np.uint8
    )
    small = resize(square, side, side)
    return np.asarray(cv2.normalize(small, small, 0, 255, cv2.NORM_MINMAX))
