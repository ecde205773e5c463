"""What a field may hold: a number with the marks that people put around one, or something that is no number."""

import math
from dataclasses import replace

import numpy as np

from inkdigit.models.outputs import UNREADABLE, Role
from inkdigit.synthesis import texts
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.glyphs import Glyph, curve, from_strokes, shapes
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.numbers import Style, fraction, handwritten, mark, printed
from inkdigit.synthesis.writing import Writing, placement

NON_NUMBERS = {"word": 5, "crossed out": 4, "scribble": 1.2, "tick": 1.2, "dash": 0.8}


def number(bank: Bank, chance: Chance, style: Style | None, text: str = "") -> Writing:
    """Without a style it is printed."""
    text = text or texts.number(chance)
    if style is None:
        return printed(text, chance.choice(bank.prints), chance)
    writing = handwritten(text, style, chance)
    left, _, right, bottom = writing.box()
    draw = chance.random()
    if style.pitch:
        return writing
    if draw < (0.33 if len(text) > 3 else 0.07) and text[-1] != "½":
        if dotted := chance.maybe(0.55 if len(text) > 2 else 0.85):
            writing.add(
                mark(".", style.pen, False, chance).placed(right + chance.uniform(-0.05, 0.4), chance.uniform(0, 0.15)),
                Role.EXTRA,
            )
        if not dotted or chance.maybe(0.55 if len(text) > 2 else 0.1):
            x = writing.box()[2] + chance.ratio(0.04, 0.9)
            writing.add(_shape("closing", chance).placed(x, chance.gauss(0, 0.1), chance.ratio(0.7, 1.4)), Role.EXTRA)
    elif draw > 0.965 and len(text) < 6:
        writing.add(_ring(writing, chance), Role.EXTRA)
    elif draw > 0.945 and len(text) < 3:
        size = chance.uniform(0.9, 1.7)
        tick = _shape("tick", chance).placed(0, chance.uniform(0.8, 1.3) - size, size, size)
        x = right + chance.uniform(0.15, 0.6) if chance.maybe(0.5) else left - tick.box[2] - chance.uniform(0, 0.4)
        writing.add(tick.placed(x, 0), Role.EXTRA)
    elif 0.945 > draw > 0.925:
        for _ in range(chance.choice([1, 1, 2])):
            bottom += chance.uniform(0.08, 0.25)
            writing.add(_line(left - 0.2, bottom, right + 0.2, bottom, 0.06, chance), Role.EXTRA)
    elif 0.925 > draw > 0.918 and len(text) > 1:
        sign = chance.choice(bank.scripts or bank.prints)[chance.choice("$$£")][0]
        writing.add(sign.placed(left - sign.box[2] - chance.uniform(0.1, 0.5), 0), Role.EXTRA)
    elif 0.918 > draw > 0.89 and (retraced := [glyph for glyph, role in writing.parts if role == Role.DIGIT]):
        writing.add(chance.choice(retraced).placed(chance.gauss(0, 0.04), chance.gauss(0, 0.04)), Role.EXTRA)
    return writing


def non_number(bank: Bank, chance: Chance, style: Style, kind: str = "") -> Writing:
    kind = kind or chance.among(NON_NUMBERS)
    writing = Writing(UNREADABLE, style.pen)
    if kind == "word":
        in_print = chance.maybe(0.25)
        writing.pen = 0 if in_print else min(style.pen, 0.11)
        word = bank.word(chance, in_print)
        writing.add(word if in_print else word.placed(0, 0, chance.ratio(0.75, 1.3), 1, style.slant / 2), Role.WORD)
    elif kind == "crossed out":
        text = texts.digits(chance, chance.choice([1, 1, 2, 2, 3, 4]))
        struck = handwritten(text, replace(style, pitch=0), chance)
        writing.parts = [(glyph, Role.OTHER) for glyph, _ in struck.parts]
        writing.add(_strike(struck, chance), Role.EXTRA)
    elif kind == "scribble":
        points = [(chance.uniform(0, 1), chance.uniform(0, 1)) for _ in range(chance.randint(9, 22))]
        scribble = from_strokes([curve(points)]) if chance.maybe(0.6) else _zigzag(0, 1, chance)
        writing.add(scribble.placed(0, 0, chance.ratio(0.7, 3)), Role.OTHER)
    elif kind == "tick":
        writing.add(_shape(chance.choice(["tick", "tick", "tick", "cross", "cross", "query"]), chance), Role.OTHER)
    else:
        writing.text = "-"
        writing.add(_line(0, 0.5, chance.ratio(0.5, 2.5), 0.5, 0.05, chance), Role.MARK)
    return writing


def doubtful(bank: Bank, chance: Chance, style: Style) -> Writing:
    """Digits that must not be taken at face value: beside a word or a correction, in a fraction, or upside down."""
    kind = chance.among({"word": 3, "correction": 2.5, "fraction": 1.5, "stacked": 0.7, "turned": 1.8})
    style = replace(style, pitch=0)
    writing = handwritten(texts.digits(chance, chance.choice([1, 1, 2, 2, 3])), style, chance)
    left, _, right, _ = writing.box()
    if kind == "turned":
        writing = handwritten(
            chance.choice("347") + texts.digits(chance, chance.choice([0, 0, 1, 2, 3])), style, chance
        )
        turned = writing.mapped(placement(0, 1, 1, math.pi))
        return Writing(UNREADABLE, style.pen, [(glyph, Role.OTHER) for glyph, _ in turned.parts])
    if kind == "stacked":
        below = handwritten(chance.choice(["5", "10", "20", "100", texts.digits(chance, 2)]), style, chance)
        writing.parts += below.mapped(placement((right - below.box()[2]) / 2, 1.4, 1)).parts
        writing.add(_line(left - 0.3, 1.2, right + 0.3, 1.2, 0.04, chance), Role.EXTRA)
        return Writing(UNREADABLE, style.pen, writing.parts).mapped(placement(0, -0.2, 0.6))
    if kind == "fraction":
        writing = handwritten(chance.choice(texts.DIGITS[1:]), style, chance)
        parts = fraction(*chance.choice([("1", "4"), ("1", "4"), ("3", "4"), ("1", "3")]), style, chance)
        other, after = Writing(UNREADABLE, style.pen, [(part, Role.DIGIT) for part in parts]), True
    else:
        other, after = non_number(bank, chance, style, "word" if kind == "word" else "crossed out"), chance.maybe(0.55)
    gap = chance.uniform(0.1, 0.6)
    shift = writing.box()[2] + gap - other.box()[0] if after else left - gap - other.box()[2]
    writing.parts += other.mapped(placement(shift, chance.gauss(0, 0.1), 1)).parts
    writing.text = writing.text + UNREADABLE if after else UNREADABLE + writing.text
    return writing


def _shape(name: str, chance: Chance) -> Glyph:
    return chance.choice(shapes()[name]).wobbled(chance, 0.03)


def _line(x0: float, y0: float, x1: float, y1: float, stray: float, chance: Chance) -> Glyph:
    points = np.linspace((x0, y0), (x1, y1), 3) + stray * chance.noise(3, 2) * [[1], [0.4], [1]]
    return from_strokes([curve(points)])


def _ring(writing: Writing, chance: Chance) -> Glyph:
    left, top, right, bottom = writing.box()
    radii = np.array([right - left, bottom - top]) * 0.62 + (chance.uniform(0.25, 0.55), chance.uniform(0.12, 0.4))
    turn = np.linspace(0, chance.uniform(5.7, 7.2), 11) + chance.uniform(0, 6.3)
    points = np.column_stack([np.cos(turn), np.sin(turn)]) * radii * (1 + 0.04 * chance.noise(11, 1))
    return from_strokes([curve(points + np.array([left + right, top + bottom]) / 2)])


def _zigzag(left: float, right: float, chance: Chance) -> Glyph:
    count = chance.randint(5, 13)
    swing, along = np.arange(count) % 2, np.linspace(0, 1, count)
    x, y = (swing, 0.15 + 0.7 * along) if chance.maybe(0.5) else (along + 0.2 * swing - 0.1, 1 - swing)
    points = np.column_stack([left + x * (right - left), y]) + 0.07 * chance.noise(count, 2)
    return from_strokes([curve(points) if chance.maybe(0.5) else points])


def _strike(writing: Writing, chance: Chance) -> Glyph:
    left, _, right, _ = writing.box()
    left, right = left - chance.uniform(0.15, 0.45), right + chance.uniform(0.15, 0.45)
    level = [(left, y, right, y + chance.gauss(-0.04, 0.1)) for y in (chance.uniform(0.4, 0.65), 0.32, 0.72)]
    rising, falling = (left, chance.uniform(0.8, 1.1), right, chance.uniform(-0.1, 0.2)), (left, 0, right, 1)
    # One level line through a lone 7, or a digit like it, is just a barred 7.
    lines = chance.choice(
        [
            level[:1] if len(writing.text) > 1 or writing.text not in "1479" else level,
            level[1:],
            [rising],
            [rising, falling],
            [],
        ]
    )
    if not lines:
        return _zigzag(left, right, chance)
    return from_strokes([_line(*line, 0.04, chance).points for line in lines])
