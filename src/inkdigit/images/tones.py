"""Undo what saving did to a picture's tones: dithering, and light ink on a dark ground."""

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels

FEW_TONES = 40  # greys; a photo or a grey scan has more, and a palette that is dithered has fewer
COARSE = 16
SPECKLED = 0.035  # share of the pixels that stand out from all around them, from which a picture is dithered
DOTS = 1.2  # pixels over which dots are blurred into a tone
JUDGED_AT, STROKES = 400, 9  # polarity is judged at about this side, from what is thinner than this
LIGHTER = 2  # times the dark detail that light detail must come to, since a desk has both


def count_tones(grey: Pixels) -> int:
    step = max(grey.shape) // 400 + 1
    return cv2.countNonZero(cv2.calcHist([np.ascontiguousarray(grey[::step, ::step])], [0], None, [256], [0, 256]))


def undithered(grey: Pixels) -> Pixels:
    """For a picture of few tones. A pen's line has neighbours like itself, and a dither's dot has none."""
    if min(grey.shape) < 3:
        return grey
    rows = grey[:: len(grey) // 200 + 1].astype(np.int16)
    steps = np.sign(np.diff(rows, axis=1))
    if np.mean(steps[:, 1:] * steps[:, :-1] < 0) < SPECKLED:
        return grey
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), DOTS))


def dark_on_light(grey: Pixels) -> Pixels:
    """A page with its ink darker than its paper."""
    step = max(grey.shape) // JUDGED_AT + 1
    small = np.ascontiguousarray(grey[::step, ::step])
    typical = cv2.medianBlur(small, STROKES)
    light, dark = (cv2.norm(cv2.subtract(*pair), cv2.NORM_L2SQR) for pair in ((small, typical), (typical, small)))
    return 255 - grey if light > LIGHTER * dark else grey
