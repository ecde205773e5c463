"""What a field's picture holds besides its entry: rules, boxes, neighbours and dirt."""

from dataclasses import replace

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import Role
from inkdigit.synthesis import entries, texts
from inkdigit.synthesis.chance import Chance, Floats
from inkdigit.synthesis.glyphs import Glyph
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.numbers import Style
from inkdigit.synthesis.writing import Writing, draw_lines, placement


def draw_rules(canvas: Pixels, box: tuple[float, ...], in_cell: bool, darkness: float, chance: Chance) -> None:
    """A cell's borders, a line to write on, or ruled paper."""
    rows, columns = canvas.shape
    left, top, right, bottom = box
    tilt, pen = chance.gauss(0, 0.015), chance.ratio(1, 4)

    def line(at: float, upright: bool, strength: float, width: float = pen) -> None:
        swing = (tilt + chance.gauss(0, 0.006)) * (rows if upright else min(columns, 200)) / 2
        ends = [(at + swing, -2), (at - swing, rows + 2)] if upright else [(-2, at - swing), (columns + 2, at + swing)]
        draw_lines(canvas, [np.array(ends, np.float32)], width, int(255 * min(strength, 0.95)))

    if chance.maybe(0.12):
        step, strength = (bottom - top + 8) * chance.ratio(0.5, 1.7), darkness * chance.uniform(0.1, 0.55)
        for upright, length in ((False, rows), (True, columns))[: 1 + chance.maybe(0.45)]:
            for at in np.arange(chance.uniform(0, step), length, step):
                line(float(at), upright, strength, min(pen, 2))
    if chance.maybe(0.85 if in_cell else 0.3):
        strength, share = chance.choice([darkness, 0.8]) * chance.uniform(0.3, 1.2), 0.6 if in_cell else 0.35
        overlap = 0.12 * (bottom - top)
        level = [(False, top + overlap, 0), (False, rows - bottom + overlap, rows)]
        for upright, room, far in (*level, (True, left, 0), (True, columns - right, columns)):
            if chance.maybe(share):
                inset = min(max(room - 2 * upright, 0), chance.choice([3, 7, 20])) * chance.random()
                line(abs(far - inset), upright, strength * chance.uniform(0.6, 1.1))
    if chance.maybe(0.12):
        y = bottom + chance.uniform(-0.15, 0.12) * (bottom - top)
        if chance.maybe(0.3):
            step = chance.randint(5, 9)
            canvas[max(int(y), 0) : int(y) + 2, (np.arange(columns) % step) < step // 2] = 230 * darkness
        else:
            line(y, False, darkness * chance.uniform(0.4, 1.1))


def draw_comb(canvas: Pixels, count: int, pitch: float, matrix: Floats, chance: Chance) -> None:
    top, bottom = -chance.uniform(0.15, 0.5), chance.uniform(1.1, 1.5)
    teeth = top if chance.maybe(0.75) else bottom - chance.uniform(0.3, 0.6)
    lines = [[(index * pitch, teeth), (index * pitch, bottom)] for index in range(-1, count + 3)]
    lines += [[(-pitch, y), ((count + 2) * pitch, y)] for y in (bottom, top)[: 1 + (teeth == top)]]
    drawn = [Glyph(np.array(line, np.float32)).mapped(matrix).points for line in lines]
    draw_lines(canvas, drawn, chance.ratio(1, 4), chance.randint(70, 240))


def draw_intruders(
    ink: Pixels, clutter: Pixels, box: tuple[float, ...], size: float, darkness: float, bank: Bank, style: Style,
    chance: Chance,
) -> None:  # fmt: skip
    """What is not the entry: the tails of its neighbours, show-through and specks."""
    rows, columns = ink.shape
    left, top, right, bottom = box
    if chance.maybe(0.13):
        neighbour = entries.number(bank, chance, replace(style, pitch=0), texts.digits(chance, chance.randint(1, 4)))
        start, high, end, low = (edge * size for edge in neighbour.box())
        reach, x = size * chance.uniform(0.05, 0.3), chance.uniform(-end / 2, columns - end / 2)
        places = [(x, min(reach, top + 0.05 * size) - low), (x, max(rows - reach, bottom - 0.05 * size) - high)]
        places += [
            (min(reach / 2, left - 0.3 * size) - end, top),
            (max(columns - reach / 2, right + 0.3 * size) - start, top),
        ]
        neighbour.draw(ink, placement(*chance.choice(places + places[:2]), size))
    if chance.maybe(0.08):
        behind = np.zeros_like(ink)
        word = Writing("", 0, [(bank.word(chance, chance.maybe(0.5)), Role.WORD)])
        ghost = word if chance.maybe(0.5) else entries.number(bank, chance, style)
        ghost.draw(
            behind,
            placement(chance.uniform(0, columns / 2), chance.uniform(0, rows / 2), size * chance.uniform(0.5, 1)),
        )
        faint = cv2.GaussianBlur(behind[:, ::-1], (0, 0), chance.uniform(0.8, 2)) * min(
            0.12, darkness * chance.uniform(0.05, 0.25)
        )
        np.maximum(clutter, faint.astype(np.uint8), out=clutter)
    for _ in range(chance.choice([0, 0, 0, 0, 0, 1, 2, 6])):
        x, y = chance.randrange(columns), chance.randrange(rows)
        if not (left - size / 3 < x < right and top + size / 5 < y < bottom + size / 5):  # there it would be a point
            cv2.circle(
                clutter,
                (x, y),
                chance.choice([0, 1, 1, 2]),
                int(255 * darkness * chance.uniform(0.15, 1)),
                -1,
                cv2.LINE_AA,
            )
