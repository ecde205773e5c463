"""A glyph as a phone would see it: off-centre, on shadowed paper, with specks and noise."""

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels, resize


def photograph(glyph: Pixels, random: np.random.Generator, size: tuple[int, int] = (320, 240)) -> Pixels:
    """`glyph` is bright ink on black. The result is RGB, `size` being its width and height."""
    width, height = size
    scale = random.uniform(0.4, 0.9) * min(height / glyph.shape[0], width / glyph.shape[1])
    large = resize(glyph, int(glyph.shape[1] * scale), int(glyph.shape[0] * scale))
    ink = np.zeros((height, width), np.float32)
    top, left = random.integers(height - large.shape[0]), random.integers(width - large.shape[1])
    ink[top : top + large.shape[0], left : left + large.shape[1]] = np.clip(large / 110 - 0.7, 0, 1)
    for _ in range(random.integers(4)):
        cv2.circle(ink, (int(random.integers(width)), int(random.integers(height))), 1, 0.7, -1)
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].astype(np.float32)
    slope, edge = random.uniform(0, 2 * np.pi, 2)
    light = 0.85 + 0.12 * (x * np.cos(slope) + y * np.sin(slope))
    past_edge = (x * np.cos(edge) + y * np.sin(edge) - random.uniform(-0.6, 0.6)) * random.uniform(4, 30)
    light *= 1 - random.uniform(0.1, 0.5) * (0.5 + 0.5 * np.tanh(past_edge))
    paper, pen = random.uniform(225, 255, 3), random.uniform(10, 70) + np.array([0, 0, random.uniform(0, 70)])
    picture = (paper + ink[..., None] * (pen - paper)) * light[..., None] + random.normal(0, 2.5, (height, width, 1))
    return np.asarray(np.clip(picture, 0, 255).astype(np.uint8))
