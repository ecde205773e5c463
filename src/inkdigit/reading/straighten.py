"""Turn a page upright and level, and keep the way back to the picture that the user sees."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.finding import SURE, Floats, Glyphs, Rules, find
from inkdigit.reading.orientation import slope, turn_evidence
from inkdigit.reading.recognising import Box

LEVEL = math.radians(1)  # a smaller slope is left as it is
STEEP = math.radians(12)  # past this the page is searched again once it is level
UPRIGHT_BONUS = 2.5  # log-odds that a page is the right way up before its writing is looked at
OPEN = 7  # log-odds behind the likeliest way up within which another is worth reading. Upright always is.
# Leads under which every number of a turned page is flagged; every 6 and 9 of one that is not; and all of its numbers.
DECISIVE, SLIGHT, AGAINST = 4, 1, -1


@dataclass(frozen=True)
class Sheet:
    grey: Pixels
    glyphs: Glyphs
    rules: Rules
    back: Floats  # (2, 3), to the pixels that were given
    given: tuple[int, int]  # their width and height
    lead: float = math.inf  # log-likelihood of this way up over the next likeliest

    @property
    def turned(self) -> bool:
        return bool(self.back[0, 0] < math.cos(STEEP))

    @cached_property
    def main_size(self) -> float:
        """The digits' height where most of the page's ink is."""
        sizes = np.sort(self.glyphs.sizes[self.glyphs.scores > SURE])
        return float(sizes[np.searchsorted(area := np.cumsum(sizes**2), area[-1] / 2)]) if len(sizes) else 0

    def cuts(self, box: Box) -> bool:
        """Whether the picture's edge runs through the box."""
        left, top, right, bottom = box
        middles = [
            ((left + right) / 2, top),
            ((left + right) / 2, bottom),
            (left, (top + bottom) / 2),
            (right, (top + bottom) / 2),
        ]
        points = np.column_stack([middles, np.ones(4)]) @ self.back.T
        return bool(((points < 0) | (points > self.given)).any())

    def may_be_turned(self, text: str) -> bool:
        """Whether this text is in doubt because the page's way up is. Nothing can tell that of a lone digit."""
        if self.back[0, 0] < math.sqrt(0.5):
            return self.lead < DECISIVE
        return self.lead < (SLIGHT if len(self.glyphs) > 1 and {"6", "9"} & set(text) else AGAINST)

    def crop(self, box: Box, rise: float = 0) -> Pixels:
        """With `rise`, the box is sheared about its middle to follow a line that falls so much for each pixel."""
        if rise:
            size = max(round(box[2] - box[0]), 1), max(round(box[3] - box[1]), 1)
            matrix = np.array([[1, 0, box[0]], [rise, 1, box[1] - rise * size[0] / 2]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return np.asarray(cv2.warpAffine(self.grey, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))
        rows, columns = self.grey.shape
        left, top = min(max(round(box[0]), 0), columns - 1), min(max(round(box[1]), 0), rows - 1)
        return self.grey[top : max(round(box[3]), top + 1), left : max(round(box[2]), left + 1)]

    def in_picture(self, box: Box) -> Box:
        left, top, right, bottom = box
        xs, ys = (self.back @ [[left, right, right, left], [top, top, bottom, bottom], [1, 1, 1, 1]]).tolist()
        return min(xs), min(ys), max(xs), max(ys)


def as_it_lies(grey: Pixels, finder: ReaderModel) -> Sheet:
    return Sheet(grey, *find(grey, finder), np.eye(2, 3, dtype=np.float32), (grey.shape[1], len(grey)))


def straighten(grey: Pixels, finder: ReaderModel, recogniser: ReaderModel) -> Sheet:
    return next(ways_up(grey, finder, recogniser))


def ways_up(grey: Pixels, finder: ReaderModel, recogniser: ReaderModel) -> Iterator[Sheet]:
    """The likeliest first, and then any other that the evidence leaves open. Each is made only when asked for."""
    sheet = as_it_lies(grey, finder)
    if abs(angle := slope(sheet.glyphs, sheet.rules)) > STEEP:
        sheet = _turned(sheet, angle, finder)
        angle = slope(sheet.glyphs, sheet.rules)
    evidence = turn_evidence(sheet.grey, sheet.glyphs, recogniser)
    odds = evidence + UPRIGHT_BONUS * np.eye(4)[0]
    for turns in np.argsort(-odds, kind="stable").tolist():
        if turns and (odds[turns] < odds.max() - OPEN or len(sheet.glyphs) < 2) and turns != odds.argmax():
            continue
        if turns:
            level = _turned(sheet, angle - turns * math.pi / 2, finder)
        else:
            level = _turned(sheet, angle) if abs(angle) > LEVEL else sheet
        yield replace(level, lead=float(evidence[turns] - np.delete(evidence, turns).max()))


def _turned(sheet: Sheet, angle: float, finder: ReaderModel | None = None) -> Sheet:
    """Turned anticlockwise, on a canvas that holds all of it. With a finder, it is searched again."""
    rows, columns = sheet.grey.shape
    cos, sin = math.cos(angle), math.sin(angle)
    size = round(columns * abs(cos) + rows * abs(sin)), round(columns * abs(sin) + rows * abs(cos))
    linear = np.array([[cos, sin], [-sin, cos]])
    shift = (size - linear @ (columns, rows)) / 2

    def warp(image: Pixels, cell: float, border: float) -> Pixels:
        matrix = np.column_stack(
            [linear, shift / cell + linear @ (0.5, 0.5) - 0.5]
        )  # OpenCV's pixels are their centres
        return np.asarray(cv2.warpAffine(image, matrix, [math.ceil(side / cell) for side in size], borderValue=border))

    grey = warp(sheet.grey, 1, float(np.median(sheet.grey[::8, ::8])))
    back = (sheet.back @ np.linalg.inv(np.vstack([np.column_stack([linear, shift]), (0, 0, 1)]))).astype(np.float32)
    if finder:
        return Sheet(grey, *find(grey, finder), back, sheet.given)
    glyphs = replace(sheet.glyphs, centres=(sheet.glyphs.centres @ linear.T + shift).astype(np.float32))
    return Sheet(
        grey, glyphs, replace(sheet.rules, strength=warp(sheet.rules.strength, sheet.rules.cell, 0)), back, sheet.given
    )
