"""A piece of writing with its known answer, and the pen that puts it on a canvas."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import Role
from inkdigit.synthesis.chance import Floats
from inkdigit.synthesis.glyphs import LEVELS, Glyph, compose

SUBPIXEL_BITS = 4
POINT = 0.2  # a narrower mark is a point


@dataclass
class Writing:
    """It runs right from x = 0, with digits between y = 0 and y = 1."""

    text: str
    pen: float  # stroke width; 0 keeps the weight of printed type
    parts: list[tuple[Glyph, Role]] = field(default_factory=list)
    touch: float = 1  # how firmly its points are made, as a share of the digits' ink

    def add(self, glyph: Glyph, role: Role) -> None:
        self.parts.append((glyph, role))

    def box(self, *roles: Role) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of the parts in these roles, or of all."""
        return Glyph(np.concatenate([glyph.points for glyph, role in self.parts if not roles or role in roles])).box

    def mapped(self, matrix: Floats) -> "Writing":
        scale = math.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]))
        return Writing(
            self.text, self.pen * scale, [(glyph.mapped(matrix), role) for glyph, role in self.parts], self.touch
        )

    def draw(self, canvas: Pixels, matrix: Floats, strength: int = 255) -> None:
        """Bright ink on the canvas, where `matrix` takes the writing."""
        pen = self.pen * math.hypot(matrix[0, 0], matrix[1, 0])
        for part, role in self.parts:
            if part.stamp:
                _press(canvas, part, matrix, pen, strength)
            else:
                touch = self.touch if role == Role.MARK and part.box[2] - part.box[0] < POINT else 1
                draw_lines(canvas, part.mapped(matrix).strokes, pen * touch**0.5, int(strength * touch))


def placement(x: float, y: float, size: float, angle: float = 0) -> Floats:
    """Scales by `size`, turns clockwise by `angle` radians, and moves the origin to x, y."""
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    return np.array([[cos, -sin, x], [sin, cos, y]], np.float32)


def draw_lines(canvas: Pixels, lines: list[Floats], pen: float, strength: int = 255) -> None:
    fixed = [(line * (1 << SUBPIXEL_BITS)).astype(np.int32) for line in lines]
    # Smoothing adds most of a pixel to a line's width.
    cv2.polylines(canvas, fixed, False, strength, max(1, round(pen - 0.7)), cv2.LINE_AA, SUBPIXEL_BITS)


def _press(canvas: Pixels, glyph: Glyph, matrix: Floats, pen: float, strength: int) -> None:
    assert glyph.stamp is not None and glyph.placing is not None
    x, y, width, height = cv2.boundingRect(cv2.transform(glyph.points[None], matrix))
    reach = int(pen) + 2
    left, top = max(x - reach, 0), max(y - reach, 0)
    window = canvas[top : max(y + height + reach, 0), left : max(x + width + reach, 0)]
    if not window.size:
        return
    to_window = compose(matrix, glyph.placing)
    to_window[:, 2] -= (left, top)
    zoom = math.sqrt(abs(to_window[0, 0] * to_window[1, 1] - to_window[0, 1] * to_window[1, 0]))
    # Thinning by more than this would break the stamp's finer strokes.
    grow = min(max((pen / zoom - glyph.stamp.pen) / 2, -0.22 * glyph.stamp.pen), 2) if pen else 0
    distance = cv2.warpAffine(glyph.stamp.distance, to_window, window.shape[::-1])
    gain = zoom * 200 / LEVELS
    ink = cv2.addWeighted(distance, gain, distance, 0, 150 - gain * (128 - grow * LEVELS))
    np.maximum(window, ink if strength == 255 else cv2.convertScaleAbs(ink, alpha=strength / 255), out=window)
