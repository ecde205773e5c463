"""The sets that the shipped models learn from, read from a data folder."""

import gzip
import json
import zlib
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

import numpy as np
from PIL import ImageFont

from inkdigit.datasets.folders import listed_labels, picture_files
from inkdigit.datasets.loading import load_dataset
from inkdigit.datasets.public import PUBLIC
from inkdigit.errors import InkdigitError
from inkdigit.images.decoding import decode
from inkdigit.images.ink import find_ink
from inkdigit.images.pixels import Pixels, to_grey
from inkdigit.models.card import TrainingData
from inkdigit.models.outputs import ALPHABET, LONGEST
from inkdigit.synthesis.fields import Field
from inkdigit.synthesis.glyphs import Glyph, curve, fitted, from_ink, from_strokes
from inkdigit.synthesis.hands import FONT_CHARACTERS, FONT_SIZE, Bank, Hand, font_hand, hands_of
from inkdigit.synthesis.texts import DIGITS

STROKES, FONTS, REAL = "pen_strokes.jsonl.gz", ("fonts/handwriting", "fonts/print"), "real/clinic_cells"
# How often a number is composed from each set.
WEIGHTS = {"mnist": 0.25, "swiss_digits.npz": 0.13, "boxed_digits.npz": 0.14, "nist_digits.npz": 0.05, STROKES: 0.2}
CREDITS = {
    "mnist": PUBLIC["mnist"].credit,
    "swiss_digits.npz": "The kensanata/numbers project on GitHub (CC0)",
    "boxed_digits.npz": "olafkrastovski/handwritten-digits-0-9 on Kaggle (given as CC0)",
    "nist_digits.npz": "The US National Institute of Standards and Technology",
    STROKES: "E. Alpaydin and F. Alimoglu, UCI Machine Learning Repository (given as CC BY 4.0)",
    REAL: "Charitable Analytics International, the Meza OCR challenge",
} | dict.fromkeys(FONTS, "Their designers, through Google Fonts and Fontsource (OFL or Apache 2.0)")
WIDEST = 1.9  # width over height; a wider digit is a faulty scan


def load_bank(folder: Path) -> tuple[Bank, list[TrainingData]]:
    """The glyphs, and what a card says of where they came from."""
    for name in (*WEIGHTS, *FONTS):
        if not (folder / name).exists():
            raise InkdigitError(
                f"{folder}: {name} is missing; the manual's page on data lists what the reader learns from"
            )
    hands = {name: (_stroked if name == STROKES else _scanned)(folder / name) for name in WEIGHTS}
    hands |= {name: _fonts(folder / name) for name in FONTS}
    counts = {name: sum(len(hand[digit]) for hand in hands[name] for digit in DIGITS) for name in hands}
    bank = Bank([(weight, hands[name]) for name, weight in WEIGHTS.items()], *(hands[name] for name in FONTS))
    return bank, [TrainingData(name=name, labelled=count, credit=CREDITS[name]) for name, count in counts.items()]


def load_fields(folder: Path) -> list[Field]:
    """The crops of a folder with a labels.csv."""
    labels = listed_labels(folder / "labels.csv", picture_files(folder))
    for file, text in labels.items():
        if len(text) > LONGEST or not set(text) <= set(ALPHABET):
            raise InkdigitError(f"{folder / file}: its label {text} is not a number of up to {LONGEST} characters")
    return [Field(to_grey(decode(folder / file, file).pixels), text) for file, text in labels.items()]


def held_out(text: str) -> bool:
    """A fixed fifth of the values. One cell may have been photographed twice, so a split by file would leak."""
    return zlib.crc32("".join(filter(str.isdigit, text)).encode()) % 5 == 0


def scanned_hand(images: Iterable[Pixels], digits: Iterable[object]) -> list[Hand]:
    inks = (find_ink(image) for image in images)
    return hands_of((_usable(from_ink(ink.strength)) if ink else None for ink in inks), digits, repeat(0))


def _scanned(path: Path) -> list[Hand]:
    data = load_dataset(path)
    return scanned_hand((np.squeeze(image) for image in data.images), (data.classes[target] for target in data.targets))


def _stroked(path: Path) -> list[Hand]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        rows = [json.loads(line) for line in stream]
    # Every other point, joined by a curve, smooths the tablet's coarse grid.
    paths = ([curve(stroke[:-1:2] + stroke[-1:]) for stroke in row["strokes"] if len(stroke) > 1] for row in rows)
    glyphs = (_usable(fitted(from_strokes([stroke[::2] for stroke in path]))) if path else None for path in paths)
    return hands_of(glyphs, (row["digit"] for row in rows), (row["writer"] for row in rows))


def _fonts(folder: Path) -> list[Hand]:
    hands = [
        font_hand(ImageFont.truetype(path, FONT_SIZE), folder.name == "print") for path in sorted(folder.glob("*.woff"))
    ]
    if not (whole := [hand for hand in hands if set(FONT_CHARACTERS) <= set(hand)]):
        raise InkdigitError(f"{folder}: no .woff font with digits in this folder")
    return whole


def _usable(glyph: Glyph | None) -> Glyph | None:
    return glyph if glyph and glyph.box[2] < WIDEST else None
