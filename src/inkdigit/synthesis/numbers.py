"""Write a number the way some person, or some printer, might."""

import math
from dataclasses import dataclass

import numpy as np

from inkdigit.models.outputs import Role
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.glyphs import Glyph, curve, from_strokes, shapes
from inkdigit.synthesis.hands import Bank, Hand
from inkdigit.synthesis.texts import DIGITS
from inkdigit.synthesis.writing import Writing


@dataclass(frozen=True)
class Style:
    """One writer's habits. Lengths are in digit heights."""

    hand: Hand
    pen: float
    slant: float
    width: float
    gap: float  # below zero, digits overlap
    unsteady: float
    joins: float  # chance that the pen stays down between two digits
    borrows: float  # chance of a digit in a regional form
    zero_size: float
    descent: float = 0  # how far 7 and 9 hang below the others, while 0, 1 and 2 are smaller
    careless: bool = False  # with points: they may be faint, or squeezed against a digit
    pitch: float = 0  # if set, each character has a box this wide

    @classmethod
    def of_someone(cls, bank: Bank, chance: Chance) -> "Style":
        return cls(
            hand=bank.hand(chance),
            pen=chance.ratio(0.045, 0.13) if chance.maybe(0.9) else chance.ratio(0.025, 0.2),
            slant=chance.gauss(0.04, 0.13) if chance.maybe(0.82) else chance.uniform(0.2, 0.75),
            width=chance.ratio(0.68, 1.25) if chance.maybe(0.85) else chance.ratio(0.55, 1.7),
            gap=chance.among(
                {chance.uniform(-0.1, 0.06): 3, chance.uniform(0.05, 0.3): 6, chance.uniform(0.3, 0.9): 1}
            ),
            unsteady=chance.uniform(0.3, 1.5),
            joins=chance.choice([0, 0, 0, 0, 0.2, 0.7]),
            borrows=chance.choice([0, 0, 0.15, 0.4]),
            careless=True,
            descent=chance.uniform(0.1, 0.5) * chance.maybe(0.2),
            zero_size=chance.choice([1, 1, chance.uniform(0.5, 1)]),
        )

    def digit(self, character: str, chance: Chance) -> Glyph:
        hand = shapes() if chance.maybe(self.borrows) else self.hand
        return chance.choice(hand[character]).wobbled(chance, 0.035 * self.unsteady)


def handwritten(text: str, style: Style, chance: Chance) -> Writing:
    writing, x, drift, last_width = (
        Writing(text, style.pen, touch=min(chance.uniform(0.45, 1.5), 1) if style.careless else 1),
        0.0,
        0.0,
        0.0,
    )
    fading = chance.uniform(0.9, 1) if chance.maybe(0.2) and len(text) < 7 else 1
    chosen: dict[str, Glyph] = {}
    previous: Glyph | None = None
    for index, character in enumerate(text):
        size = fading**index * math.exp(chance.gauss(0, 0.07 * style.unsteady))
        drift = 0.8 * drift + chance.gauss(0, 0.045 * style.unsteady)
        if character in DIGITS:
            if character not in chosen or chance.maybe(0.6):
                chosen[character] = style.digit(character, chance)
            shrunk = style.zero_size if character == "0" and index else 1
            across, size = size * style.width * math.exp(chance.gauss(0, 0.1)) * shrunk**0.3, size * shrunk
            size *= chance.uniform(1, 1.35) if character in "179" and chance.maybe(0.15) else 1
            size *= 1 - style.descent / 2 * (character in "012")
            top = style.descent * chance.random() * (character in "79") + drift + (1 - size) * chance.uniform(0.4, 1)
            glyph = chosen[character].placed(0, top, across, size, chance.gauss(0, 0.06 * style.unsteady))
        elif character == "½":
            large = chance.uniform(1, 1.5) if chance.maybe(0.3) else 1
            half = [part.placed(0, (1 - large) * 0.35, large, large) for part in fraction("1", "2", style, chance)]
            glyph = Glyph(np.concatenate([part.points for part in half]))
        else:
            glyph = mark(character, style.pen, index == 0, chance).placed(0, drift)
        left, _, right, _ = glyph.box
        gap = style.gap + chance.gauss(0, 0.05 * style.unsteady)
        narrow = min(right - left, last_width)
        gap = max(gap, -0.3 * narrow if narrow > 0.3 else style.pen + 0.02)  # thin glyphs would hide in each other
        if character == "½":
            gap = chance.uniform(0.05 if last_width < 0.3 else -0.08, 0.4)
        elif "." in text[index - 1 : index + 1] and style.careless and chance.maybe(0.35):
            gap = chance.uniform(0, 1.2) * style.pen + 0.02
        elif character == "/" or text[index - 1] == "/":
            gap -= 0.1
        elif len(text) > 4 and len(text) - index == 3 and text.isdigit() and chance.maybe(0.1):
            gap += chance.uniform(0.2, 0.6)  # thousands set off by a space
        shift = (
            (index + 0.5) * style.pitch - (left + right) / 2 + chance.gauss(0, 0.08) if style.pitch else x + gap - left
        )
        if character == "½":
            writing.parts += [(part.placed(shift, 0), Role.DIGIT) for part in half]
        else:
            glyph = glyph.placed(shift, 0)
            writing.add(glyph, Role.DIGIT if character in DIGITS else Role.MARK)
        zeros = text[index - 1 : index + 1] == "00"
        joined = previous and character in DIGITS and not style.pitch and chance.maybe(style.joins + 0.3 * zeros)
        if (
            previous
            and joined
            and (link := _link(previous, glyph, text[index - 1 : index + 1] in ("00", "50"), chance))
        ):
            writing.add(link, Role.EXTRA)
        previous = glyph if character in DIGITS else None
        x, last_width = right + shift, right - left
    slant = style.slant * (0.3 if style.pitch else 1)
    return writing.mapped(np.array([[1, -slant, slant / 2], [0, 1, 0]], np.float32))


def printed(text: str, hand: Hand, chance: Chance) -> Writing:
    writing, x = Writing(text.replace("½", ""), 0), 0.0
    gap, width, lean = chance.uniform(0.06, 0.2), chance.uniform(0.85, 1.1), 0.2 * chance.maybe(0.1)
    for character in text.replace("½", "1/2"):
        small = "½" in text and len(writing.parts) >= len(text) - 1 and character != "/"
        glyph = hand[character][0]
        glyph = glyph.placed(0, 0.45 * (character == "2"), 0.55, 0.55) if small else glyph
        writing.add(glyph.placed(x, 0, width, 1, lean), Role.DIGIT if character in DIGITS else Role.MARK)
        x += glyph.box[2] * width + (gap if "½" not in text else 0.03) + 0.08 * (character == "1" and not small)
    writing.text = text
    return writing


def mark(character: str, pen: float, leading: bool, chance: Chance) -> Glyph:
    if character == ".":
        y = chance.uniform(0.85, 1.05) if chance.maybe(0.6) else chance.uniform(0.4, 0.85)
        if chance.maybe(0.2):  # dabbed on in passing
            return from_strokes([[(0, y), (chance.uniform(0.05, 0.2), y + chance.uniform(-0.06, 0.08))]])
        radius = (chance.uniform(0.1, 0.5) * pen + chance.uniform(0, 0.025)) * chance.choice([0.3, 1, 1])
        turn = np.linspace(0, 6.3, 6) + chance.uniform(0, 6)
        return from_strokes([np.column_stack([np.cos(turn) * chance.uniform(1, 1.8), np.sin(turn)]) * radius + (0, y)])
    if character == ",":
        length, y = chance.uniform(0.2, 0.55), chance.uniform(0.72, 1)
        back = length * chance.uniform(0, 0.7)
        return from_strokes([curve([(0, y), (-back * chance.uniform(-0.2, 0.5), y + length / 2), (-back, y + length)])])
    if character == "-":
        length, y = chance.uniform(0.3, 0.8 if leading else 0.7), chance.uniform(0.38, 0.68)
        return from_strokes([curve([(length * t, y + chance.gauss(0, 0.025)) for t in (0, 0.5, 1)])])
    run, over = chance.uniform(0.35, 0.8), chance.uniform(0.05, 0.35)
    return from_strokes([curve([(run, -over), (run / 2 + chance.gauss(0, 0.03), 0.5), (0, 1 + over)])])


def fraction(above: str, below: str, style: Style, chance: Chance) -> list[Glyph]:
    """Slanted, in line, upright or, for a half, in one flourish."""
    form = chance.among({"slanted": 5, "in line": 1.3, "upright": 2.2, "flourish": 4.3 * (above + below == "12")})
    if form == "flourish":
        size = chance.uniform(0.85, 1.55)
        shape = chance.choice(shapes()["½"]).wobbled(chance, 0.05)
        return [shape.placed(0, (1 - size) * chance.uniform(0.2, 0.7), size * chance.ratio(0.7, 1.25), size)]
    top, bottom = style.digit(above, chance), style.digit(below, chance)
    if above == "1" and chance.maybe(0.8):
        top = from_strokes([curve([(chance.uniform(0, 0.12), y) for y in (0, 0.5, 1)])])
    small, lower = chance.uniform(0.35, 0.75), chance.uniform(0.45, 0.85)
    if form == "upright" and chance.maybe(0.5):
        small, lower = chance.uniform(0.6, 1.05), chance.uniform(0.6, 1.1)
    top_width, bottom_width = top.box[2] * small, bottom.box[2] * lower
    if form == "upright":
        y, reach = chance.uniform(0.35, 0.7), max(top_width, bottom_width) / 2 + chance.uniform(0.03, 0.25)
        bar = from_strokes([[(-reach, y + chance.gauss(0.02, 0.04)), (reach, y + chance.gauss(-0.02, 0.04))]])
        return [
            top.placed(chance.gauss(-top_width / 2, 0.05), y - small - chance.uniform(0, 0.3), small, small),
            bar,
            bottom.placed(chance.gauss(-bottom_width / 2, 0.06), y + chance.uniform(0.03, 0.35), lower, lower),
        ]
    run, start, end = chance.uniform(0.2, 0.85), chance.uniform(-0.35, 0.1), chance.uniform(0.95, 1.45)
    top_y, bottom_y = start + chance.uniform(-0.05, 0.2), end - lower + chance.uniform(-0.15, 0.2)
    if form == "in line":
        small, lower = chance.uniform(0.7, 1), chance.uniform(0.7, 1)
        top_y, bottom_y, top_width = chance.uniform(0, 1 - small), chance.uniform(1, 1.15) - lower, top.box[2] * small

    def slash_at(y: float) -> float:
        return run * (end - y) / (end - start)

    top_x = slash_at(top_y + small) - top_width - chance.uniform(0 if form == "slanted" else 0.12, 0.28)
    return [
        top.placed(top_x, top_y, small, small, chance.gauss(0, 0.15)),
        from_strokes([curve([(run, start), (run / 2 + chance.gauss(0, 0.03), (start + end) / 2), (0, end)])]),
        bottom.placed(slash_at(bottom_y + 0.2 * lower) + chance.uniform(-0.04, 0.22), bottom_y, lower, lower),
    ]


def _link(first: Glyph, second: Glyph, along_top: bool, chance: Chance) -> Glyph | None:
    """The trace of a pen that is not lifted between two digits."""
    if along_top:
        start, end = (glyph.points[np.argmin(glyph.points @ (lean, 1))] for glyph, lean in ((first, -0.2), (second, 0)))
    elif first.stamp or second.stamp:
        return None
    else:
        start, end = first.points[-1], second.points[0]
        if start[0] < (first.box[0] + first.box[2]) / 2 or first.box[2] - first.box[0] < 0.3:
            return None  # from there the trace would turn the digit into another
    return from_strokes([curve([start, (start + end) / 2 + (0.02, chance.uniform(-0.04, 0.12)), end])])
