"""Read pictures that each hold one field."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from inkdigit.images.decoding import Picture
from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import UNREADABLE, Role
from inkdigit.models.readers import ReaderModel, shipped
from inkdigit.reading.grouping import UNCLEAR_SPACING, WIDEST_JOIN, Entry, entries_of, window
from inkdigit.reading.judging import Judge
from inkdigit.reading.lines import around, in_lines
from inkdigit.reading.page import Number
from inkdigit.reading.recognising import Box, Reading, is_small, recognise
from inkdigit.reading.straighten import as_it_lies

LOOSE_FROM = 128  # pixels high; in a larger picture the writing may be too small for the recogniser to see
PAGE_FROM = 256  # pixels high; a picture with less is a crop
TIGHT = 0.28  # share of a tight crop's height that its digits fill
SEVERAL = "the picture holds more than one entry"


def read_fields(
    pictures: Sequence[Picture], model: ReaderModel, judge: Judge, bare: bool = False
) -> list[Number | None]:
    """A number for each picture, or None where it is blank. They are `bare` if the finder has seen nothing in them."""
    numbers = []
    for picture, reading in zip(pictures, recognise([picture.pixels for picture in pictures], model), strict=True):
        number = judge.number(reading, picture.rectangle(_snug(picture.pixels, reading.box)))
        if len(picture.pixels) >= LOOSE_FROM and _may_be_lost(reading, picture, number):
            faint = not reading.text or (UNREADABLE in reading.text and is_small(reading.box, picture.pixels.shape))
            found = None if bare else _search(picture, model, judge)
            if not number or is_small(reading.box, picture.pixels.shape) or not reading.text:
                number = found or (None if faint else number)
            elif found and (found.confidence > number.confidence or SEVERAL in found.reasons):
                number = found
        numbers.append(number)
    return numbers


def as_one_field(entries: Sequence[Entry], rows: int) -> list[str] | None:
    """The doubts that come with taking a picture of these entries as a tight crop, or None if it is a page."""
    if not entries:
        return []
    _, top, _, bottom = around([entry.box for entry in entries])
    if any(entry.place for entry in entries) or len(entries) > 3:
        return None
    size, ordered = max(blot.size for entry in entries for blot in entry.blots), sorted(entry.box for entry in entries)
    widest = max((second[0] - first[2] for first, second in pairwise(ordered)), default=0)
    if size < TIGHT * rows or widest > WIDEST_JOIN * size or bottom - top > 2.2 * size:
        return None
    numbers = sum(entry.share(Role.DIGIT) > 0.5 and entry.blots[0].size > size / 2 for entry in entries)
    return [UNCLEAR_SPACING] * (numbers > 1) or entries[0].doubts


def _snug(grey: Pixels, box: Box) -> Box:
    """The recogniser's box is good to a pixel or two of its strip, which is many in a large picture."""
    if len(grey) < LOOSE_FROM:
        return box
    margin = len(grey) / 12
    left, top = max(int(box[0] - margin), 0), max(int(box[1] - margin), 0)
    near = grey[top : int(box[3] + margin) + 1, left : int(box[2] + margin) + 1]
    away = cv2.absdiff(near, np.full_like(near, np.median(near[::4, ::4])))
    x, y, width, height = cv2.boundingRect((away > away.max() // 2).view(np.uint8))
    return (left + x, top + y, left + x + width, top + y + height) if width else box


def _may_be_lost(reading: Reading, picture: Picture, number: Number | None) -> bool:
    return not number or number.needs_review or is_small(reading.box, picture.pixels.shape)


def _search(picture: Picture, model: ReaderModel, judge: Judge) -> Number | None:
    """The weightiest entry that the finder sees."""
    sheet = as_it_lies(picture.pixels, shipped("finder"))
    lines = [line for line in in_lines(sheet.glyphs) if entries_of(line, WIDEST_JOIN)]
    if not lines:
        return None
    weights = [sum(blot.score * blot.size * (blot.roles[Role.DIGIT] + 0.3) for blot in line) for line in lines]
    line = lines[weights.index(max(weights))]
    several = sum(weight > 0.15 * max(weights) for weight in weights) > 1 or len(entries_of(line, 2 * WIDEST_JOIN)) > 1
    (reading,) = recognise([sheet.crop(window(line, -1e9, 1e9))], model)
    return judge.number(reading, picture.rectangle(around([blot.box for blot in line])), [SEVERAL] * several)
