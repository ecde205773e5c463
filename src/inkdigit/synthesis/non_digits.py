"""What a one-digit reader must refuse: several digits, letters, words, ticks, scribbles and crossed-out digits."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkdigit.images.decoding import Pixels, resize

HEIGHT = 48  # of a digit
LETTERS = "AEFHKMNRVWXkmnvwx#%*+="  # none that handwriting confuses with a digit
MARKS: tuple[list[list[tuple[float, float]]], ...] = (
    [[(0, 0.55), (0.3, 1), (1.1, 0)]],  # a tick
    [[(0, 0), (1, 1)], [(1, 0), (0, 1)]],
    [[(0, 0.5), (1, 0.5)]],
    [[(0, 0.5), (1, 0.5)], [(0.5, 0), (0.5, 1)]],
)


def non_digit(digits: Sequence[Pixels], random: np.random.Generator) -> Pixels:
    """Bright ink on black. `digits` are glyphs to compose from."""
    canvas = np.zeros((3 * HEIGHT, 5 * HEIGHT), np.uint8)
    kind, pen = random.random(), int(random.integers(3, 7))
    if kind < 0.45:
        _write(canvas, digits, int(random.choice([2, 2, 2, 3])), random)
    elif kind < 0.6:
        right = _write(canvas, digits, 1, random)
        corners = np.array(
            [[HEIGHT - 10, HEIGHT], [right + 10, 2 * HEIGHT], [right + 10, HEIGHT], [HEIGHT - 10, 2 * HEIGHT]]
        )
        cross = list(corners.reshape(2, 2, 2) + random.normal(0, 5, (2, 2, 2)))
        _draw(canvas, cross if random.random() < 0.5 else [_zigzag(right - HEIGHT, random)], pen)
    elif kind < 0.72:
        wander = cv2.resize(random.uniform(0, 1, (random.integers(10, 22), 2)), (2, 200), interpolation=cv2.INTER_CUBIC)
        _draw(canvas, [HEIGHT * (1 + wander) if random.random() < 0.6 else _zigzag(HEIGHT, random)], pen)
    elif kind < 0.82:
        strokes = [
            np.array(stroke) + random.normal(0, 0.06, (len(stroke), 2)) for stroke in MARKS[random.integers(len(MARKS))]
        ]
        _draw(canvas, [HEIGHT * (1 + stroke) for stroke in strokes], pen)
    else:
        page = Image.fromarray(canvas)
        text = "".join(random.choice(list(LETTERS), random.choice([1, 1, 1, 2, 3])))
        ImageDraw.Draw(page).text((HEIGHT, HEIGHT), text, 255, ImageFont.load_default(HEIGHT))
        canvas = np.asarray(page)
    return canvas


def _write(canvas: Pixels, digits: Sequence[Pixels], count: int, random: np.random.Generator) -> int:
    """Digits side by side, often touching. Gives the right edge."""
    left = right = HEIGHT
    for index in random.integers(len(digits), size=count):
        x, y, width, height = cv2.boundingRect(digits[index])
        tall = int(HEIGHT * random.uniform(0.8, 1.1))
        wide = int(np.clip(width * tall / height * random.uniform(0.7, 1.05), 3, HEIGHT))
        top = HEIGHT + int(random.integers(-5, 6))
        window = canvas[top : top + tall, left : left + wide]
        np.maximum(window, resize(digits[index][y : y + height, x : x + width], wide, tall), out=window)
        right = left + wide
        left = right + int(random.integers(-wide // 4, 8))
    return right


def _zigzag(width: int, random: np.random.Generator) -> np.ndarray:
    turns = int(random.integers(6, 12))
    x = HEIGHT + width * (np.arange(turns) % 2 * 1.3 - 0.15)
    return np.column_stack([x, np.linspace(HEIGHT, 2 * HEIGHT, turns)]) + random.normal(0, 4, (turns, 2))


def _draw(canvas: Pixels, strokes: Sequence[np.ndarray], pen: int) -> None:
    cv2.polylines(canvas, [stroke.astype(np.int32) for stroke in strokes], False, 255, pen, cv2.LINE_AA)
