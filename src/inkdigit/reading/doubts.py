"""Reasons to distrust a reading that lie in the page around it."""

import re
from collections import defaultdict
from statistics import median

from inkdigit.models.outputs import Role
from inkdigit.reading.finding import SURE
from inkdigit.reading.grouping import Entry
from inkdigit.reading.page import Number
from inkdigit.reading.straighten import Sheet

FAINT = 0.5  # finder's score under which ink may be dirt or show-through; outside a cell it takes SURE
TINY = 0.12  # share of the size of a page's main writing
COARSE = "the picture has too few tones to be sure"
COARSE_LEAST, COARSE_SAFE = 16, 48  # pixels of writing in such a picture; between them it takes this confidence:
COARSE_SURE = 0.993
DECIMAL = re.compile(r"-?(\d*)[.,](\d+)")
USUAL, FEWEST = 0.6, 5  # a column has decimals if this share of at least so many numbers has


def doubts_about(entry: Entry, text: str, whole: str, sheet: Sheet) -> list[str]:
    """`text` is a part of `whole` if a dash parts the entry."""
    score = max((blot.score for blot in entry.blots), default=0)
    marked = any(blot.is_mark and blot.score > FAINT for blot in entry.blots[1:-1])
    loose = not entry.place
    applies = {
        "the page may be turned": sheet.may_be_turned(text),
        "the dash may not be a sign": text.startswith("-") and entry.crowded,
        "it may be a word": entry.share(Role.WORD) > 0.85,
        "more is written than was read": 0 < len(whole) + 2 * whole.count("½") < plain_digits(entry)
        or (marked and whole.isdigit()),
        "the ink is faint": score < (SURE if loose else FAINT)
        or (loose and entry.blots[0].size < TINY * sheet.main_size),
        "it is at the picture's edge": loose and sheet.cuts(entry.box),
    }
    return entry.doubts + [reason for reason, holds in applies.items() if holds]


def plain_digits(entry: Entry) -> int:
    return sum(min(blot.score, blot.roles[Role.DIGIT]) > SURE for blot in entry.blots)


def against_columns(numbers: list[Number]) -> list[Number]:
    """In a column of decimals, as many digits without a point have probably lost a faint one."""
    columns: dict[object, list[str]] = defaultdict(list)
    for number in numbers:
        columns[number.table, number.column].append(number.text)
    lengths = {}
    for place, texts in columns.items():
        decimals = [len(found[1] + found[2]) for found in map(DECIMAL.fullmatch, texts) if found]
        if place != (None, None) and len(decimals) >= max(FEWEST, USUAL * len(texts)):
            lengths[place] = median(decimals)
    return [
        number.flagged("the rest of its column has decimals")
        if number.text.isdigit() and len(number.text) >= lengths.get((number.table, number.column), 99)
        else number
        for number in numbers
    ]


def against_coarseness(number: Number) -> Number:
    """Saving in black and white can wipe out a point, or break a small digit, and leave a reading that looks sure."""
    lone_digit, height = len(number.text) == 1 and number.text != "½", number.box[3]
    doubtful = height < COARSE_LEAST or (height < COARSE_SAFE and not lone_digit and number.confidence < COARSE_SURE)
    return number.flagged(COARSE) if doubtful and not number.needs_review else number
