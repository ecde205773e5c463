"""A single glyph, as pen strokes or as a scanned shape, in units of a digit's height with y pointing down."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from inkdigit.images.ink import stroke_width
from inkdigit.images.pixels import Pixels, resize
from inkdigit.synthesis.chance import Chance, Floats

STAMP_HEIGHT, STAMP_MARGIN = 40, 5  # pixels
LEVELS = 16  # of a stamp's distance map, per pixel
VARIANTS = 40  # jittered copies of each path in shapes.toml


@dataclass(frozen=True, slots=True)
class Stamp:
    """A scanned or printed shape as its distance from the outline, which lets any pen width be cut from it."""

    distance: Pixels  # 128 on the outline, more inside
    pen: float  # its own stroke width, in pixels


@dataclass(frozen=True, slots=True)
class Glyph:
    points: Floats  # (n, 2): every stroke in turn, or a stamp's hull
    breaks: tuple[int, ...] = ()  # where in `points` a new stroke starts
    stamp: Stamp | None = None
    placing: Floats | None = None  # (2, 3), from the stamp's pixels

    @property
    def strokes(self) -> list[Floats]:
        starts = (0, *self.breaks, len(self.points))
        return [self.points[start:end] for start, end in pairwise(starts)]

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        xs, ys = self.points.T.tolist()
        return min(xs), min(ys), max(xs), max(ys)

    def mapped(self, matrix: Floats) -> "Glyph":
        placing = None if self.placing is None else compose(matrix, self.placing)
        return Glyph(apply(matrix, self.points), self.breaks, self.stamp, placing)

    def placed(self, x: float, y: float, across: float = 1, down: float = 1, lean: float = 0) -> "Glyph":
        """Scaled, leaning right about its middle, with its corner at x, y."""
        return self.mapped(np.array([[across, -lean * down, x + lean * down / 2], [0, down, y]], np.float32))

    def wobbled(self, chance: Chance, amount: float) -> "Glyph":
        """Strokes bent by a smooth random field, as no hand repeats itself."""
        if self.stamp:
            return self
        draws = chance.noise(4, 2)
        return Glyph(
            self.points + amount * draws[3] * np.sin(self.points @ (3 * draws[:2]) + 3 * draws[2]), self.breaks
        )


def apply(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(cv2.transform(points[None], matrix)[0])


def compose(outer: Floats, inner: Floats) -> Floats:
    both = outer[:, :2] @ inner
    both[:, 2] += outer[:, 2]
    return both


def from_strokes(strokes: Sequence[ArrayLike]) -> Glyph:
    arrays = [np.asarray(stroke, np.float32) for stroke in strokes]
    return Glyph(np.concatenate(arrays), tuple(np.cumsum([len(array) for array in arrays[:-1]], dtype=int).tolist()))


def fitted(glyph: Glyph) -> Glyph:
    """One unit high, with its corner at the origin."""
    left, top, _, bottom = glyph.box
    scale = 1 / max(bottom - top, 1e-3)
    return glyph.placed(-left * scale, -top * scale, scale, scale)


def from_ink(ink: Pixels, unit: float = 0, top: float = 0) -> Glyph | None:
    """From bright ink on black. It is one unit high, unless `unit` and `top` give a line's height and top in pixels."""
    x, y, width, height = cv2.boundingRect((ink > 100).view(np.uint8))
    if not width:
        return None
    unit, top = (unit, top) if unit else (height, y)
    scale = STAMP_HEIGHT / unit
    large = resize(ink[y : y + height, x : x + width], max(1, round(width * scale)), max(1, round(height * scale)))
    mask = (np.pad(large, STAMP_MARGIN) > 100).view(np.uint8)
    if not mask.any():
        return None
    signed = cv2.distanceTransform(mask, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)
    distance = np.clip(cv2.GaussianBlur(signed, (3, 3), 0.6) * LEVELS + 128, 0, 255).astype(np.uint8)
    hull = cv2.convexHull(cv2.findNonZero(mask)).reshape(-1, 2).astype(np.float32)
    in_pixels = Glyph(hull, (), Stamp(distance, stroke_width(mask)), np.eye(2, 3, dtype=np.float32))
    margin, size = STAMP_MARGIN / STAMP_HEIGHT, 1 / STAMP_HEIGHT
    return in_pixels.placed(-margin, (y - top) / unit - margin, size, size)


def curve(points: ArrayLike) -> Floats:
    """A smooth line through the points."""
    through = np.asarray(points, np.float32)
    return _spline(len(through)) @ through


@cache
def shapes() -> dict[str, list[Glyph]]:
    """The paths of shapes.toml by name, each in many slightly different copies."""
    random = np.random.default_rng(0)
    paths = tomllib.loads(Path(__file__).with_name("shapes.toml").read_text("utf-8"))
    return {name: [_jittered(path, random) for path in paths[name] for _ in range(VARIANTS)] for name in paths}


def _jittered(path: str, random: np.random.Generator) -> Glyph:
    strokes = []
    for stroke in path.split("|"):
        words = stroke.split()
        points = np.array([word.rstrip("*").split(",") for word in words], np.float32) / 10
        points += random.normal(0, 0.028, points.shape)
        corners = [0, *(index for index, word in enumerate(words) if word.endswith("*")), len(words) - 1]
        strokes.append(np.concatenate([curve(points[a : b + 1]) for a, b in pairwise(corners)]))
    glyph = from_strokes(strokes)
    return glyph.placed(-glyph.box[0], 0)


@cache
def _spline(count: int) -> Floats:
    """Catmull-Rom weights: each row mixes the given points into one point of the curve."""
    along = np.linspace(0, count - 1, 5 * count - 4)
    segment = np.minimum(along.astype(int), count - 2)
    t = along - segment
    mix = [-(t**3) + 2 * t**2 - t, 3 * t**3 - 5 * t**2 + 2, -3 * t**3 + 4 * t**2 + t, t**3 - t**2]
    weights = np.zeros((len(along), count), np.float32)
    for offset, share in enumerate(mix, -1):
        np.add.at(weights, (np.arange(len(along)), np.clip(segment + offset, 0, count - 1)), share / 2)
    return weights
