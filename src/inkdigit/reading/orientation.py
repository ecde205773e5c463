"""Which way up a page lies, and how its lines slope."""

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import Role
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.finding import Floats, Glyphs, Rules
from inkdigit.reading.recognising import look

TRAINED_ODDS = np.log([5, 1, 5, 1])  # how often each turn came up in the finder's training
VOTE = 3  # the most that one glyph can add to the log-odds
IMPRESSION = 6  # the most that the finder can add in all
TRIED_AT_ONCE, MOST_TRIED = 6, 36  # glyphs
PLAIN = 8  # with this lead for one turn, no more are tried
RULED = 25  # length of rules, in digit heights, from which they give the slope


def turn_evidence(grey: Pixels, glyphs: Glyphs, recogniser: ReaderModel) -> Floats:
    """Log-likelihoods that the page has been given 0 to 3 quarter turns anticlockwise. The finder's impression
    covers words too, but the recogniser's trial of some digits each way up is far more telling."""
    if not len(glyphs):
        return np.zeros(4, np.float32)
    weights = glyphs.scores**2 * np.minimum(glyphs.sizes / np.sqrt(np.mean(glyphs.sizes**2)), 1)
    said = glyphs.turns - TRAINED_ODDS
    impression = weights @ np.maximum(said - said.max(1, keepdims=True), -VOTE) / max(1, weights.sum()) ** 0.5
    evidence = IMPRESSION * np.tanh((impression - impression.max()) / IMPRESSION / 2)
    digits = weights * glyphs.roles[:, Role.DIGIT]
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(digits > 0.5 * max(digits.max(), 0.3)))
    for start in range(0, min(len(chosen), MOST_TRIED), TRIED_AT_ONCE):
        evidence = evidence + _legibility(grey, glyphs[chosen[start : start + TRIED_AT_ONCE]], recogniser)
        if np.diff(np.sort(evidence))[-1] > PLAIN:
            break
    return np.asarray(evidence)


def _legibility(grey: Pixels, glyphs: Glyphs, recogniser: ReaderModel) -> Floats:
    """For each turn, the summed log-probability that the glyphs are digits once it is undone."""
    boxes = (glyphs.boxes + glyphs.sizes[:, None] * (-0.15, -0.15, 0.15, 0.15)).clip(0).astype(int).tolist()
    crops = [crop for left, top, right, bottom in boxes if (crop := grey[top : bottom + 1, left : right + 1]).size]
    readings = look([np.rot90(crop, -turns).copy() for crop in crops for turns in range(4)], recogniser)
    best = [
        max((p for text, p in reading.texts.items() if text.strip("½").isdigit()), default=0) for reading in readings
    ]
    return np.asarray(np.log(np.reshape(best, (-1, 4)) + np.exp(-VOTE)).sum(0))


def slope(glyphs: Glyphs, rules: Rules) -> float:
    """In radians clockwise, within 45 degrees."""
    strength = rules.strength.astype(np.float32)
    length = np.count_nonzero(rules.strength > 128) / 1.5 * rules.cell
    if length > RULED * (np.median(glyphs.sizes) if len(glyphs) else 5 * rules.cell):
        smooth = cv2.GaussianBlur(strength, (0, 0), 1)
        gradient = cv2.Scharr(smooth, -1, 1, 0) + 1j * cv2.Scharr(smooth, -1, 0, 1)
        steep = gradient[np.abs(gradient) > 300]
        direction = np.mean((steep / np.abs(steep)) ** 4)  # the fourth power makes level and upright rules agree
        if abs(direction) > 0.4:
            return float(np.angle(direction) / 4)
    return _slope_of_writing(glyphs[np.argsort(-glyphs.scores * (1 - glyphs.roles[:, Role.MARK]))[:150]])


def _slope_of_writing(glyphs: Glyphs) -> float:
    """Near the finder's estimate, the angle at which most glyphs are in line with their neighbours."""
    if len(glyphs) < 3:
        return 0
    rough = float(np.angle(np.exp(4j * glyphs.slopes) @ glyphs.scores) / 4)
    apart = (glyphs.centres[:, None] - glyphs.centres) / glyphs.sizes[:, None, None]
    distances = np.hypot(apart[..., 0], apart[..., 1])
    apart = apart[(distances > 0.4) & (distances < 10)]
    angles = rough + np.linspace(-0.3, 0.3, 61)
    fits = [
        np.exp(-np.square(apart @ np.array(normal, np.float32) / 0.25)).sum(0)
        for normal in ([-np.sin(angles), np.cos(angles)], [np.cos(angles), np.sin(angles)])
    ]
    return float(angles[((np.maximum(*fits) + 4) * np.exp(-np.square((angles - rough) / 0.35))).argmax()])
