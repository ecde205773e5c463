"""Read a picture as one digit with a user's own classifier, and say why the reading may not be trusted."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkdigit.datasets.dataset import label_text
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.images.decoding import Picture
from inkdigit.images.ink import Ink, find_ink
from inkdigit.models.classifier import Model
from inkdigit.reading.page import Number

DIGITS = frozenset("0123456789")
NOT_A_DIGIT = "other"  # a class of this name is for letters, scribbles and several digits
WIDEST = 1.5  # width over height; fewer than 1 real digit in 100 is wider


def check_model(model: Model, layout: str) -> None:
    if layout not in ("auto", "number"):
        raise UsageError(
            f"{model.name}: a classifier reads one digit in each picture, so layout {layout} does not apply"
        )
    if not {label_text(label) for label in model.card.classes} <= DIGITS | {NOT_A_DIGIT}:
        raise InkdigitError(f"{model.name}: its classes are not digits; use `inkdigit predict` with this model")


def read_digits(pictures: Sequence[Picture], model: Model) -> list[Number | None]:
    """A number for each picture, or None where it is blank."""
    inks = [find_ink(picture.pixels) for picture in pictures]
    inputs = model.card.preprocessing([picture.pixels for picture in pictures], inks)
    return [
        _number(picture, ink, probabilities, model) if ink else None
        for picture, ink, probabilities in zip(pictures, inks, model.run(inputs), strict=True)
    ]


def _number(picture: Picture, ink: Ink, probabilities: NDArray[np.float32], model: Model) -> Number:
    text, confidence = label_text(model.card.classes[probabilities.argmax()]), float(probabilities.max())
    reasons = []
    if text == NOT_A_DIGIT or _several_glyphs(ink):
        text, confidence, reasons = "", 0.0, ["not a single digit"]
    else:
        if confidence < model.card.calibration.accept_from:
            reasons.append("low confidence")
        if ink.box[2] > WIDEST * ink.box[3]:
            reasons.append("too wide for one digit")
        if _mark_beside(ink):
            reasons.append("a mark beside the digit may be a sign or a point")
    x, y, width, height = ink.box
    box = picture.rectangle((x, y, x + width, y + height))
    return Number(text, int(text) if text else None, round(confidence, 4), bool(reasons), reasons, box)


def _several_glyphs(ink: Ink) -> bool:
    """Another tall mark stands clear of the main one."""
    x, _, width, height, _ = ink.pieces.T
    overlap = np.minimum(x + width, x[0] + width[0]) - np.maximum(x, x[0])
    return bool(((height > 0.6 * height[0]) & (overlap < 0.15 * np.minimum(width, width[0]))).any())


def _mark_beside(ink: Ink) -> bool:
    """A small mark left or right of the main one, and too low to be the bar of a 5."""
    x, y, width, height, _ = ink.pieces.T
    middle, centre = y + height / 2 - y[0], x + width / 2 - x[0]
    level = (middle > 0.25 * height[0]) & (middle < 1.3 * height[0])
    return bool((level & ((centre < 0) | (centre > width[0])) & (np.abs(centre) < 2 * height[0] + width[0])).any())
