"""Square pieces of photographed pages, with the place of every glyph and rule."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels, resize
from inkdigit.models.outputs import Role
from inkdigit.synthesis import camera, surroundings
from inkdigit.synthesis.chance import Chance, Floats
from inkdigit.synthesis.glyphs import Glyph, apply, compose
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.layouts import Layout, lay_out
from inkdigit.synthesis.writing import Writing, draw_lines, placement

SIDE = 192
FINE = 1.5  # tiles are drawn this much larger, and then reduced as a camera would
FARTHEST = 20  # digit heights from the middle to which a tile is filled
WORD_PIECE = 0.7  # a word's letters are not told apart; it is covered by boxes this wide


@dataclass(frozen=True)
class Tile:
    pixels: Pixels
    glyphs: Floats  # (n, 6): centre x and y; width and height along the slope; the digits' height; the role
    rules: Pixels  # (2, SIDE, SIDE): level ones and upright ones
    slope: float
    turns: int  # quarter turns anticlockwise


def draw_tile(bank: Bank, chance: Chance) -> Tile:
    side = round(SIDE * FINE)
    size = FINE * chance.ratio(*chance.among({(9, 42): 65, (6, 70): 15, (60, 260): 11, (1.5, 6): 12}))
    slope = chance.gauss(0, 0.04) if chance.maybe(0.75) else chance.triangular(-math.pi / 4, math.pi / 4, 0)
    turns = chance.choice([0, 0, 0, 0, 0, 1])
    matrix = placement(side / 2, side / 2, size, slope - turns * math.pi / 2)
    reach = min(
        side / size / 2 * (math.cos(slope) + abs(math.sin(slope))), chance.uniform(9, 16) if size < 9 else FARTHEST
    )
    layout = lay_out(bank, chance, reach)
    if chance.maybe(0.25):  # a few entries, or none, on an empty page
        layout.entries = sorted(layout.entries, key=lambda entry: abs(entry[1]) + 3 * abs(entry[2]))[
            : chance.randint(0, 4)
        ]
    darkness = chance.uniform(0.4, 0.95) if chance.maybe(0.75) else chance.uniform(0.18, 0.4)
    ink, glyphs = _write(layout, matrix, side, chance)
    paper, rules = _rule(layout, matrix, side, darkness, turns, chance)
    if chance.maybe(0.12):
        matrix = placement(side / 2, side / 2, small := FINE * chance.ratio(8, 30), slope)
        behind, _ = _write(lay_out(bank, chance, side / small / 2), matrix, side, chance)
        paper *= 1 - cv2.GaussianBlur(behind[:, ::-1], (0, 0), chance.uniform(0.7, 2)) * np.float32(
            chance.uniform(0.02, 0.13) / 255
        )
    if chance.maybe(0.07):
        paper *= 1 - darkness * chance.uniform(0.08, 0.35) * camera.pattern(ink.shape, size, chance)
    elif chance.maybe(0.4):
        paper *= 1 + chance.uniform(0, 0.025) * chance.clouds(ink.shape, chance.ratio(2, 12))
    surroundings.blemish(paper, size, chance)
    picture = camera.inked(paper, ink, darkness, size, chance)
    if chance.maybe(0.04):  # chalk on a board
        picture = 1.15 - picture
    if chance.maybe(0.7 if size < 9 else 0.3):
        picture, shown = surroundings.on_a_desk(picture, slope, chance)
        x, y = glyphs[:, :2].clip(0, side - 1).astype(int).T
        glyphs, rules = glyphs[shown[y, x] > 0.5], rules * (shown > 0.5)
    blur = chance.uniform(0, min(size * 0.045, 2))
    pixels = camera.captured(
        camera.shaded(picture, chance, 0.25), SIDE, blur, darkness * chance.ratio(0.003, 0.04), chance
    )
    if chance.maybe(0.1):  # drawn on a screen, with none of a camera's faults
        pixels = resize(cv2.convertScaleAbs(picture, alpha=chance.uniform(220, 255)).astype(np.uint8), SIDE, SIDE)
    glyphs[:, :5] /= FINE
    if turns % 2:
        glyphs[:, 2:4] = glyphs[:, [3, 2]]
    rules = np.array([resize(mask, SIDE, SIDE) for mask in rules])
    if chance.maybe(0.15):  # the picture ends here
        rows, columns = (chance.randint(SIDE // 3, SIDE) for _ in range(2))
        pixels, glyphs = pixels[:rows, :columns], glyphs[(glyphs[:, :2] < (columns, rows)).all(1)]
        rules[:, rows:], rules[:, :, columns:] = 0, 0
    return Tile(pixels, glyphs, rules, slope, turns)


def _write(layout: Layout, matrix: Floats, side: int, chance: Chance) -> tuple[Pixels, Floats]:
    ink, found = np.zeros((side, side), np.uint8), [np.zeros((0, 6), np.float32)]
    for writing, x, y, size in layout.entries:
        placed = compose(matrix, placement(x, y, size, chance.gauss(0, 0.015)))
        scale = math.hypot(*placed[:, 0])
        boxes = _boxes(writing, scale)
        boxes[:, :2] = apply(placed, boxes[:, :2].copy())
        boxes[:, 2:5] *= scale
        if (near := (np.abs(boxes[:, :2] - side / 2) < side / 2 + scale).all(1)).any():
            writing.draw(ink, placed, 255 if chance.maybe(0.8) else chance.randint(150, 255))
            found.append(boxes[near])
    return ink, np.concatenate(found)


def _boxes(writing: Writing, scale: float) -> Floats:
    boxes, pen = [], max(writing.pen, 1.5 / scale)
    parts = [part for part in writing.parts if part[1] != Role.EXTRA]
    if (half := writing.text.find("½")) >= 0:  # its strokes make one glyph
        parts[half:] = [(Glyph(np.concatenate([glyph.points for glyph, _ in parts[half:]])), Role.DIGIT)]
    for glyph, role in parts:
        left, top, right, bottom = glyph.box
        spans = [(left, right)]
        if role >= Role.WORD and right - left > 1.2:
            middles = np.arange(left + 0.2, right - 0.15, 4 / scale).tolist()
            spans = [(max(x - WORD_PIECE / 2, left), min(x + WORD_PIECE / 2, right)) for x in middles]
        boxes += [((a + b) / 2, (top + bottom) / 2, b - a + pen, bottom - top + pen, 1, role) for a, b in spans]
    return np.array(boxes, np.float32)


def _rule(
    layout: Layout, matrix: Floats, side: int, darkness: float, turns: int, chance: Chance
) -> tuple[Floats, Pixels]:
    """Ruled paper, and masks of the rules."""
    drawn, masks = np.zeros((side, side), np.uint8), np.zeros((2, side, side), np.uint8)
    strength = darkness * chance.uniform(0.12, 0.5) if layout.faint else chance.ratio(0.15, 0.95)
    pen = chance.ratio(1, 2.5 if layout.faint else max(2, 0.14 * math.hypot(*matrix[:, 0])))
    for rule in layout.rules:
        across, down = np.abs(rule[-1] - rule[0])
        line = apply(matrix, rule)
        draw_lines(drawn, [line], pen * chance.choice([1, 1, 1, 1.7]), int(255 * strength * chance.uniform(0.7, 1)))
        draw_lines(masks[(int(down > across) + turns) % 2], [line], 6 * FINE)
    draw_lines(drawn, [apply(matrix, line) for line in layout.diagonals], pen, int(255 * strength))
    cover = drawn * np.float32(1 / 255)
    if chance.maybe(0.35):  # worn or badly copied
        cover *= np.clip(0.8 + chance.uniform(0.1, 0.5) * chance.clouds(cover.shape, chance.ratio(2, 30)), 0, 1)
    return 1 - cover, masks
