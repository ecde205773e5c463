"""Whole sheets with known answers, for tests, examples and benchmarks: write on paper, then photograph it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels
from inkdigit.synthesis import camera
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.hands import Hand
from inkdigit.synthesis.numbers import Style, handwritten
from inkdigit.synthesis.writing import Writing, placement

Rectangle = tuple[float, float, float, float]  # x, y, width, height


@dataclass(frozen=True)
class Writer:
    """Somebody with an ordinary hand, who writes on grey paper in place."""

    style: Style
    chance: Chance

    @classmethod
    def with_hand(cls, hand: Hand, chance: Chance) -> "Writer":
        pen, slant, gap = chance.uniform(0.07, 0.1), chance.uniform(0, 0.1), chance.uniform(0.1, 0.2)
        return cls(Style(hand, pen, slant, width=0.95, gap=gap, unsteady=0.5, joins=0, borrows=0, zero_size=1), chance)

    def compose(self, text: str, **habits: float) -> Writing:
        return handwritten(text, replace(self.style, **habits), self.chance)  # type: ignore[arg-type]

    def write(self, paper: Pixels, entry: str | Writing, x: float, y: float, size: float) -> Rectangle:
        """With its top left corner at x, y. Gives the box of its ink."""
        writing = self.compose(entry) if isinstance(entry, str) else entry
        left, top, right, bottom = writing.box()
        reach = round(2 * size)
        x0, y0 = max(int(x) - reach, 0), max(int(y) - reach, 0)
        window = paper[y0 : int(y) + 2 * reach, x0 : int(x + (right - left) * size) + reach]
        ink = np.zeros(window.shape, np.uint8)
        writing.draw(ink, placement(x - x0 - left * size, y - y0, size))
        window[:] = window * (1 - 0.8 / 255 * ink)
        return x, y + top * size, (right - left) * size, (bottom - top) * size

    def fill(self, paper: Pixels, text: str, box: Rectangle, boxes: int = 1) -> None:
        """Near the middle of a cell, or a character in each of a comb's boxes."""
        x, y, width, height = box
        width /= boxes
        for index, part in enumerate(text if boxes > 1 else [text]):
            if part.strip():
                writing = self.compose(part)
                left, _, right, _ = writing.box()
                size = min(height * self.chance.uniform(0.48, 0.6), 0.8 * width / (right - left))
                across, down = self.chance.uniform(0.3, 0.7), self.chance.uniform(0.35, 0.65)
                self.write(
                    paper,
                    writing,
                    x + width * index + (width - (right - left) * size) * across,
                    y + (height - size) * down,
                    size,
                )

    def table(self, paper: Pixels, rows: Sequence[Sequence[str]], x: int, y: int, cell: tuple[int, int]) -> None:
        width, height = cell
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                left, top = x + column * width, y + row * height
                cv2.rectangle(paper, (left, top), (left + width, top + height), 70, 2)
                self.fill(paper, text, (left, top, width, height))


def askew(paper: Pixels, chance: Chance, turn: float = 8, side: int = 1600) -> Pixels:
    """A phone's photo of the sheet on a desk: turned by up to `turn` degrees, in perspective and uneven light."""
    rows, columns = paper.shape
    size = np.array([columns, rows]) * side / max(rows, columns)
    angle = math.radians(chance.uniform(-turn, turn))
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    seen = (corners * size * chance.uniform(0.72, 0.82)) @ placement(0, 0, 1, angle)[:, :2].T
    seen += size / 2 + 0.012 * side * chance.noise(4, 2).clip(-2, 2)
    matrix = cv2.getPerspectiveTransform(
        ((corners + 0.5) * (columns, rows)).astype(np.float32), seen.astype(np.float32)
    )
    width, height = size.round().astype(int).tolist()
    desk = chance.uniform(0.15, 0.6) * (1 + 0.06 * chance.clouds((height, width), 6, 20))
    soft = cv2.GaussianBlur(paper / np.float32(255), (0, 0), 0.5 * max(1, max(rows, columns) / side))
    picture = cv2.warpPerspective(soft, matrix, (width, height), desk, borderMode=cv2.BORDER_TRANSPARENT)
    return camera.captured(
        camera.shaded(np.asarray(picture, np.float32), chance, 0.4), height, chance.uniform(0, 1), 0.01, chance
    )
