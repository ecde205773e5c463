"""Where entries and rules go on a sheet. Lengths are in digit heights, from the sheet's middle."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from inkdigit.models.outputs import Role
from inkdigit.synthesis import entries, texts
from inkdigit.synthesis.chance import Chance, Floats
from inkdigit.synthesis.glyphs import curve, from_strokes
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.numbers import Style
from inkdigit.synthesis.writing import Writing


@dataclass
class Layout:
    entries: list[tuple[Writing, float, float, float]] = field(default_factory=list)  # with x, y and size
    rules: list[Floats] = field(default_factory=list)
    diagonals: list[Floats] = field(default_factory=list)  # across cells that are not to be filled
    faint: bool = False  # the rules are the paper's own


def lay_out(bank: Bank, chance: Chance, reach: float) -> Layout:
    """Fills the square from -reach to reach."""
    style, layout = Style.of_someone(bank, chance), Layout()
    if chance.maybe(0.25):  # a hasty hand, which must not be taken for words
        style = replace(style, gap=chance.uniform(-0.15, 0.08), joins=chance.random())
    supply = _supply(bank, chance, style)
    kind = chance.among({"lines": 5, "table": 4, "comb": 1})
    if kind == "table":
        _table(layout, supply, chance, reach)
    else:
        pitch = chance.ratio(1.3, 3.5)
        rows = _marks(reach, pitch, chance)
        if kind == "comb":
            _combs(layout, bank, style, rows[::2], reach, chance)
        _lines(layout, supply, rows[1::2] if kind == "comb" else rows, reach, chance)
        if kind == "lines" and chance.maybe(0.45):
            step, sag = pitch / chance.choice([1, 1, 1, 2]), chance.uniform(1, 1.3)
            layout.faint = chance.maybe(0.8)
            layout.rules += [_rule(-reach, y + sag, reach, y + sag) for y in np.arange(rows[0] - pitch, reach, step)]
            uprights = _marks(reach, step if chance.maybe(0.4) else 3 * reach, chance)
            layout.rules += [_rule(x, -reach, x, reach) for x in uprights]
    return layout


def _supply(bank: Bank, chance: Chance, style: Style) -> Iterator[Writing]:
    words, in_print, short = (
        chance.choice([0.03, 0.1, 0.3, 0.9]),
        chance.choice([0, 0, 0.3, 1]),
        chance.choice([0, 0.5, 1]),
    )
    halves = chance.choice([0, 0, 0, 0.9])
    while True:
        if chance.maybe(words):
            printed = chance.maybe(in_print)
            yield Writing("", 0 if printed else min(style.pen, 0.11), [(bank.word(chance, printed), Role.WORD)])
        elif chance.maybe(0.05 * short):  # a 1 that is no more than a stroke
            lean = chance.gauss(0.05, 0.12)
            yield Writing("1", style.pen * chance.uniform(0.5, 1), [(from_strokes([[(lean, 0), (0, 1)]]), Role.DIGIT)])
        elif chance.maybe(0.06):
            yield entries.non_number(bank, chance, style)
        else:
            text = texts.digits(chance, chance.choice([1, 1, 2])) if chance.maybe(short) else ""
            text = text or chance.among(
                {"": 8, texts.amount(chance): 1, f"{texts.amount(chance)}-{texts.digits(chance, 3)}": 0.5}
            )
            text = text[1:] + "½" if 0 < len(text) < 3 and chance.maybe(halves) else text
            yield entries.number(bank, chance, None if chance.maybe(in_print * 0.7) else style, text)


def _marks(reach: float, step: float, chance: Chance) -> list[float]:
    start = -reach - 1 + step * (chance.random() - 0.5)
    return [start + step * index for index in range(int((2 * reach + 1) / step) + 2)]


def _rule(x0: float, y0: float, x1: float, y1: float) -> Floats:
    return np.array([[x0, y0], [x1, y1]], np.float32)


def _lines(layout: Layout, supply: Iterator[Writing], rows: list[float], reach: float, chance: Chance) -> None:
    gap, scatter, filled = chance.ratio(0.4, 4), chance.choice([0.04, 0.1, 0.25]), chance.choice([0.4, 1, 1])
    for y in (row for row in rows if chance.maybe(filled)):
        x = -reach - chance.uniform(-1, 2)
        while x < reach:
            writing, size = next(supply), chance.ratio(0.85, 1.15) if chance.maybe(0.9) else chance.ratio(0.5, 1.4)
            left, _, right, _ = writing.box()
            layout.entries.append((writing, x - left * size, y + chance.gauss(0, scatter), size))
            x += (right - left) * size + gap * chance.uniform(0.7, 1.4)


def _table(layout: Layout, supply: Iterator[Writing], chance: Chance, reach: float) -> None:
    ys, wide, xs = _marks(reach, chance.ratio(1.15, 3.5), chance), chance.ratio(1.2, 5), [-reach - chance.uniform(0, 2)]
    while xs[-1] < reach:
        xs.append(xs[-1] + wide * chance.choice([1, 1, chance.ratio(0.9, 2.5)]))
    xs, ys = (_trimmed(lines, chance) for lines in (xs, ys))
    stray, filled = chance.choice([0, 0, 0, 0.04, 0.09]), chance.choice([0.15, 0.6, 1, 1])
    for lines, across, upright in ((ys, xs, False), (xs, ys, True)):
        for at in lines:
            span = across[chance.randrange(len(across) - 1) :] if chance.maybe(0.1) else across
            along = np.linspace(span[0], span[-1], 2 + int((span[-1] - span[0]) / 3))
            line = curve(np.column_stack([along, at + stray * chance.noise(len(along), 1)]))
            layout.rules.append(np.ascontiguousarray(line[:, ::-1]) if upright else line)
    for y0, y1 in pairwise(ys):
        if chance.maybe(0.05):
            layout.diagonals += [
                _rule(x0, y0, x1, y1) if wide > 2 else _rule(x0, y1, x1, y0) for x0, x1 in pairwise(xs)
            ]
            continue
        for x0, x1 in (cell for cell in pairwise(xs) if chance.maybe(filled)):
            for _ in range(3):
                writing = next(supply)
                left, _, right, _ = writing.box()
                size = min(chance.ratio(0.85, 1.15), 1.05 * (x1 - x0) / max(right - left, 0.1))
                if size > 0.65:
                    x = x0 + (x1 - x0 - (right - left) * size) * chance.uniform(0, 1) - left * size
                    layout.entries.append((writing, x, y0 + (y1 - y0 - size) * chance.uniform(0.1, 1.1), size))
                    break


def _trimmed(lines: list[float], chance: Chance) -> list[float]:
    """A table may end within the picture."""
    keep = chance.randint(2, len(lines))
    return chance.choice([lines, lines, lines[:keep], lines[-keep:]])


def _combs(layout: Layout, bank: Bank, style: Style, rows: list[float], reach: float, chance: Chance) -> None:
    style = replace(style, pitch=chance.uniform(1, 1.8), width=min(style.width, 1))
    top, bottom = -chance.uniform(0.15, 0.5), chance.uniform(1.1, 1.5)
    teeth = top if chance.maybe(0.75) else bottom - chance.uniform(0.4, 0.7)
    for y in rows:
        count, x = chance.randint(3, 12), chance.uniform(-reach - 2, 0)
        writing = entries.number(bank, chance, style, texts.digits(chance, chance.randint(2, count)))
        layout.entries.append((writing, x, y, 1))
        xs = [x + index * style.pitch for index in range(count + 1)]
        layout.rules += [_rule(at, y + teeth, at, y + bottom) for at in xs]
        layout.rules += [_rule(x, y + edge, xs[-1], y + edge) for edge in (bottom, top)[: 1 + (teeth == top)]]
