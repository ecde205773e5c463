"""The glyphs that numbers and words are composed from, grouped by who or what wrote them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inkdigit.images.pixels import Pixels
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.glyphs import Glyph, from_ink, shapes
from inkdigit.synthesis.texts import DIGITS, word

Hand = Mapping[str, Sequence[Glyph]]  # ways to write each character; a font also has WORDS
WORDS = "words"
FONT_SIZE, WORDS_PER_FONT = 56, 110
FONT_CHARACTERS = DIGITS + ".,-/$£%"


@dataclass(frozen=True)
class Bank:
    scanned: Sequence[tuple[float, Sequence[Hand]]] = ()  # each source's weight, and its writers
    scripts: Sequence[Hand] = ()  # fonts that imitate handwriting
    prints: Sequence[Hand] = field(default_factory=lambda: [font_hand(ImageFont.load_default(FONT_SIZE))])

    def hand(self, chance: Chance) -> Hand:
        """Somebody's handwriting."""
        sources = [*self.scanned, (0.2, [shapes()]), (0.07 * bool(self.scripts), self.scripts)]
        return chance.choice(chance.choices(sources, [weight for weight, _ in sources])[0][1])

    def word(self, chance: Chance, printed: bool) -> Glyph:
        return chance.choice(chance.choice(self.prints if printed else self.scripts or self.prints)[WORDS])


def hands_of(glyphs: Iterable[Glyph | None], digits: Iterable[object], writers: Iterable[object]) -> list[Hand]:
    """The writers who wrote all ten digits."""
    hands: dict[object, dict[str, list[Glyph]]] = defaultdict(lambda: defaultdict(list))
    for glyph, digit, writer in zip(glyphs, digits, writers, strict=False):
        if glyph:
            hands[writer][str(digit)].append(glyph)
    return [dict(hand) for hand in hands.values() if len(hand) == len(DIGITS)]


def font_hand(font: ImageFont.FreeTypeFont | ImageFont.ImageFont, printed: bool = True) -> Hand:
    _, top, _, bottom = font.getbbox("8")
    chance = Chance(bottom)

    def set_type(text: str) -> Glyph | None:
        return from_ink(_typeset(font, text), bottom - top, top + FONT_SIZE // 2)

    hand = {character: [glyph] for character in FONT_CHARACTERS if (glyph := set_type(character))}
    chance.seed(_typeset(font, "8").tobytes())  # each font gets its own words
    return hand | {WORDS: [glyph for _ in range(WORDS_PER_FONT) if (glyph := set_type(word(chance, printed)))]}


def _typeset(font: ImageFont.FreeTypeFont | ImageFont.ImageFont, text: str) -> Pixels:
    page = Image.new("L", (int(font.getlength(text)) + 2 * FONT_SIZE, 3 * FONT_SIZE))
    ImageDraw.Draw(page).text((FONT_SIZE, FONT_SIZE // 2), text, 255, font)
    return np.asarray(page)
