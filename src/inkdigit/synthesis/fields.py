"""Pictures of one field each: an entry in a cell, on a line or cut tightly from a page."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkdigit.images.fields import framed
from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import Role
from inkdigit.synthesis import camera, entries, texts
from inkdigit.synthesis.chance import Chance, Floats
from inkdigit.synthesis.clutter import draw_comb, draw_intruders, draw_rules
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.numbers import Style, handwritten
from inkdigit.synthesis.writing import Writing, draw_lines, placement

ROWS = 64  # fields are drawn this high, and then reduced as a camera would
KINDS = {
    "number": 56,
    "amount": 18,
    "lone digit": 13,
    "comb": 2.5,
    "printed": 4,
    "non-number": 8.5,
    "doubtful": 4,
    "blank": 3,
}


@dataclass(frozen=True)
class Field:
    pixels: Pixels
    text: str
    box: tuple[float, float, float, float] | None = None  # the entry's left, top, right and bottom, as shares


def draw_field(bank: Bank, chance: Chance, kind: str = "") -> Field:
    kind = kind or chance.among(KINDS)
    style = Style.of_someone(bank, chance)
    if kind == "comb":
        style = replace(style, pitch=chance.uniform(1, 1.8), width=min(style.width, 1))
        writing = entries.number(bank, chance, style, texts.digits(chance, round(chance.ratio(2, 11))))
    elif kind == "amount":  # written fast and large, to fill the space on a cheque
        slant, gap, joins = (
            chance.triangular(-0.15, 0.8, 0.05),
            chance.triangular(-0.15, 0.4, 0.02),
            chance.random() ** 2,
        )
        style = replace(
            style, slant=slant, gap=gap, joins=joins, width=chance.ratio(0.75, 1.55), borrows=chance.random() / 2
        )
        return picture_of(entries.number(bank, chance, style, texts.amount(chance)), bank, chance, style, secure=True)
    elif kind == "lone digit":  # with no neighbour to keep it narrow or upright
        style = replace(style, width=chance.ratio(0.75, 1.5), pen=chance.ratio(0.03, 0.16), unsteady=2)
        writing = handwritten(chance.choice(texts.DIGITS), style, chance)
    elif kind in ("non-number", "doubtful"):
        writing = (entries.doubtful if kind == "doubtful" else entries.non_number)(bank, chance, style)
    else:
        writing = entries.number(bank, chance, None if kind == "printed" else style)
    return picture_of(writing, bank, chance, style, blank=kind == "blank")


def picture_of(
    writing: Writing, bank: Bank, chance: Chance, style: Style, blank: bool = False, secure: bool = False
) -> Field:
    """`secure` paper is patterned, and cut close to the writing."""
    tilt = chance.gauss(0, 0.07 if chance.maybe(0.85) else 0.16) / max(1, len(writing.text) / 3)
    writing = writing.mapped(placement(0, 0, 1, 0 if style.pitch else tilt))
    in_cell = chance.maybe(0.4 if len(writing.text) < 6 and not secure else 0.1) or blank or writing.text == "-"
    matrix, columns = _frame(writing, in_cell, 0.45 if secure or chance.maybe(0.2) else 1, chance)
    size = float(matrix[0, 0])
    corners = np.reshape(writing.box(Role.DIGIT, Role.MARK, Role.WORD, Role.OTHER), (2, 2)) * size + matrix[:, 2]
    left, top, right, bottom = corners.ravel().tolist()
    ink = np.zeros((ROWS, columns), np.uint8)
    if not blank:
        writing.draw(ink, matrix)
    if writing.pen and not style.pitch and chance.maybe(0.5):
        ink = _bent(ink, size * chance.uniform(0.015, 0.045), size * 0.55, chance)
    if in_cell and len(writing.text) < 3 and "-" not in writing.text and chance.maybe(0.03):
        # A stroke runs in from the cell to the left. A sign that touches the rule must remain in doubt.
        y, reach = chance.uniform(top, bottom), min(left - 2, size * chance.uniform(0.3, 0.9))
        draw_lines(ink, [np.array([(-2, y), (reach, y + chance.gauss(-2, 2))], np.float32)], writing.pen * size)
    darkness = chance.uniform(0.45, 0.95) if chance.maybe(0.7) else chance.uniform(0.15 + 0.15 * blank, 0.45)
    clutter = np.zeros_like(ink)
    draw_rules(clutter, (left, top, right, bottom), in_cell, darkness, chance)
    if style.pitch:
        draw_comb(clutter, len(writing.text), style.pitch, matrix, chance)
    draw_intruders(ink, clutter, (left, top, right, bottom), size, darkness, bank, style, chance)
    paper = 1 - clutter * np.float32(1 / 255)
    if chance.maybe(0.8 if secure else 0.08):
        paper *= 1 - darkness * chance.uniform(0.08, 0.45) * camera.pattern(ink.shape, size, chance)
    elif chance.maybe(0.3):
        paper *= 1 + darkness * chance.uniform(0, 0.05) * chance.clouds(
            ink.shape, chance.ratio(2, 12), chance.ratio(1, 8)
        )
    picture = camera.inked(paper, ink, darkness, size, chance)
    if (
        chance.maybe(0.25 if len(writing.text) == 1 else 0.06) and darkness > 0.45 and size > 28
    ):  # a black-and-white scan
        pixels = np.where(cv2.GaussianBlur(picture, (0, 0), 0.8) > 1 - darkness * 0.4, np.uint8(255), np.uint8(0))
    else:
        rows = round(min(ROWS, max(28, chance.ratio(15, 50) * ROWS / size)))
        blur = (
            size
            * (0.6 if writing.pen > 0.13 or style.width < 0.7 else 1)
            * (chance.uniform(0, 0.025) if chance.maybe(0.75) else chance.uniform(0.025, 0.055))
        )
        picture = camera.shaded(picture, chance, 0.12 * (darkness > 0.3))
        pixels = camera.captured(picture, rows, blur, darkness * chance.ratio(0.004, 0.05), chance)
    if blank:
        return Field(pixels, "", (0, 0, 0, 0))
    field = Field(pixels, writing.text, (left / columns, top / ROWS, right / columns, bottom / ROWS))
    return _reframed(field, chance) if chance.maybe(0.3) else field


def varied(field: Field, chance: Chance) -> Field:
    """A real field, framed and lit a little differently."""
    rows, columns = field.pixels.shape
    zoom, across = chance.uniform(0.88, 1.12), chance.ratio(0.8, 1.3)
    width = round(2 * columns * across * chance.uniform(0.98, 1.12))
    lean, tilt = chance.gauss(0, 0.13), chance.gauss(0, 0.04)
    linear = 2 * np.array([[across * min(zoom, 1.02), lean], [tilt, zoom]])
    shift = (width / 2 + chance.gauss(0, 2), rows + chance.gauss(0, 3)) - linear @ (columns / 2, rows / 2)
    inverse = cv2.invertAffineTransform(np.column_stack([linear, shift])).astype(np.float32)
    x, y = np.arange(width, dtype=np.float32), np.arange(2 * rows, dtype=np.float32)[:, None]
    bend = chance.uniform(0, 0.025) * rows
    maps = [a * x + b * y + c + bend * chance.clouds((2 * rows, width), rows / 1.5) for a, b, c in inverse]
    large = cv2.remap(field.pixels, maps[0], maps[1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    picture = (large / np.float32(large.max() + 1.0)) ** np.float32(chance.ratio(0.7, 1.8))
    contrast = float(picture.std())
    pixels = camera.captured(
        picture, round(rows * 1.3), chance.uniform(0, 1), contrast * chance.uniform(0, 0.15), chance
    )
    return Field(pixels, field.text)


def _bent(ink: Pixels, amount: float, span: float, chance: Chance) -> Pixels:
    x, y = np.arange(ink.shape[1], dtype=np.float32), np.arange(len(ink), dtype=np.float32)[:, None]
    across, down = (place + amount * chance.clouds(ink.shape, span) for place in (x, y))
    return np.asarray(cv2.remap(ink, across, down, cv2.INTER_LINEAR))


def _reframed(field: Field, chance: Chance) -> Field:
    """As the reader's second look will frame it, from a box that is a little off."""
    assert field.box is not None
    rows, columns = field.pixels.shape
    box = np.array(field.box).clip(0, 1) * (columns, rows, columns, rows)
    pixels, corner = framed(field.pixels, tuple(box + 0.06 * (box[3] - box[1]) * chance.noise(1, 4)[0]))
    left, top, right, bottom = ((box.reshape(2, 2) - corner) / pixels.shape[::-1]).ravel().tolist()
    return Field(pixels, field.text, (left, top, right, bottom))


def _frame(writing: Writing, in_cell: bool, room: float, chance: Chance) -> tuple[Floats, int]:
    """Where the writing goes, and the picture's width. Outside a cell, `room` scales the margins."""
    left, top, right, bottom = writing.box()
    if writing.text == "-" or bottom - top < 0.6:
        top, bottom = min(top, 0), max(bottom, 1)
    width, height = right - left + writing.pen, bottom - top + writing.pen
    if in_cell:
        tall = height / chance.triangular(0.3, 0.85, 0.6)
        wide = max(width * chance.uniform(1, 1.3), tall * chance.choice([1, chance.ratio(0.75, 2.6)]))
        x = (wide - width) * chance.triangular(-0.03, 1.03, 0.5)
        y = (tall - height) * chance.triangular(-0.12, 1.12, 0.5)
    else:
        x, y, after, below = (chance.uniform(-0.04, room * reach) for reach in (0.5, 0.35, 0.5, 0.35))
        wide, tall = max(x + width + after, 0.3), y + height + below
    size = min(ROWS / tall, 22 * ROWS / wide)
    return placement((x - left + writing.pen / 2) * size, (y - top + writing.pen / 2) * size, size), max(
        8, int(wide * size)
    )
