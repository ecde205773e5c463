"""Paper, light and a camera's faults. Pictures here are floats, 1 being white paper in full light."""

import math

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels, resize
from inkdigit.synthesis.chance import Chance, Floats


def inked(paper: Floats, ink: Pixels, darkness: float, size: float, chance: Chance) -> Floats:
    """Ink on the paper, from a pen that presses unevenly or a grainy pencil. `size` is a digit's height in pixels."""
    cover = ink * np.float32(darkness / 255)
    if chance.maybe(0.7):
        cover *= np.clip(
            1 + chance.uniform(0.05, 0.3) * chance.clouds(ink.shape, size * chance.ratio(0.2, 0.8)), 0.3, 1.1
        )
    if chance.maybe(0.2):
        cover *= np.clip(0.9 + 0.25 * chance.noise(*ink.shape), 0.2, 1.1)
    return np.asarray(paper * (1 - cover))


def pattern(shape: tuple[int, ...], size: float, chance: Chance) -> Floats:
    """The wavy lines, mesh or dots of security paper, from 0 to 1."""
    x, y = np.arange(shape[1], dtype=np.float32), np.arange(shape[0], dtype=np.float32)[:, None]

    hairlines = chance.maybe(0.6)

    def waves() -> Floats:
        angle, period = (
            chance.choice([chance.gauss(0, 0.2), chance.uniform(0, math.pi)]),
            size * chance.ratio(0.08, 0.4),
        )
        bend = chance.uniform(0, 0.5) * size * chance.clouds(shape, size * chance.uniform(1.5, 4))
        phase = (x * math.sin(angle) + y * math.cos(angle) + bend) * (2 * math.pi / max(period, 2.5))
        fine = np.square(0.5 + 0.5 * np.sin(phase))
        return np.asarray(np.square(np.square(fine)) if hairlines and period > 5 else fine)

    kind = chance.random()
    return waves() if kind < 0.4 else np.maximum(waves(), waves()) if kind < 0.8 else 1 - waves() * waves()


def shaded(picture: Floats, chance: Chance, shadow: float) -> Floats:
    """Uneven light and, with probability `shadow`, the edge of a shadow."""
    rows, columns = picture.shape
    light = 1 + chance.uniform(0, 0.07) * chance.clouds(picture.shape, rows * chance.uniform(0.4, 1.5))
    if chance.maybe(shadow):
        edge = chance.clouds(picture.shape, max(rows, columns) * chance.uniform(0.5, 2)) * chance.ratio(2, 40)
        light *= 1 - chance.uniform(0.05, 0.28) * (1 + np.tanh(edge))
    return np.asarray(picture * light)


def captured(picture: Floats, rows: int, blur: float, noise: float, chance: Chance) -> Pixels:
    """As a camera gives it, `rows` high. `blur` is in pixels of the picture, `noise` in shares of white."""
    if blur > 0.4:
        picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), blur * chance.ratio(0.8, 1.3), sigmaY=blur))
    white = chance.uniform(150, 250) if chance.maybe(0.85) else chance.uniform(60, 258)
    grey = resize(
        cv2.convertScaleAbs(np.maximum(picture, 0), alpha=white).astype(np.uint8, copy=False), *_size(picture, rows)
    )
    if chance.maybe(0.2):  # phones sharpen, which leaves a halo
        amount = chance.uniform(0.3, 1.3)
        grey = np.asarray(cv2.addWeighted(grey, 1 + amount, cv2.GaussianBlur(grey, (0, 0), 1.3), -amount, 0))
    grey = np.asarray(cv2.add(grey, chance.noise(*grey.shape) * np.float32(noise * white), dtype=cv2.CV_8U))
    if chance.maybe(0.55):
        jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(35, 95)])[1]
        grey = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
    return grey


def _size(picture: Floats, rows: int) -> tuple[int, int]:
    return max(2, round(picture.shape[1] * rows / picture.shape[0])), rows
