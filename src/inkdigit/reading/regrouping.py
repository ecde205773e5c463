"""Mend the grouping where gaps alone mislead, by asking the recogniser what is written there."""

import re
from itertools import pairwise

import numpy as np

from inkdigit.models.outputs import Role
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.grouping import CROWDED, UNCLEAR_SPACING, Entry, entries_of, gap, loose_entry, window
from inkdigit.reading.lines import Blot
from inkdigit.reading.recognising import look, recognise
from inkdigit.reading.straighten import Sheet

SPACED = 0.55  # digit heights between columns of single digits that leave no doubt
ACROSS_A_POINT = 0.85  # digits further apart than this may as well be two numbers, the first with a full stop
SEPARATED = re.compile(r"\d([.,/])\d")
Lines = list[list[Entry]]


def regrouped(lines: Lines, sheet: Sheet, model: ReaderModel) -> Lines:
    return _split_columns(_join_at_separators(_without_echoes(lines), sheet, model), sheet, model)


def _without_echoes(lines: Lines) -> Lines:
    """A large glyph that the finder imagined over real writing would have that writing read twice."""
    loose = [entry for line in lines for entry in line if not entry.place]
    boxes = np.array([entry.box for entry in loose]).reshape(-1, 4)
    sizes, scores = np.array([(e.blots[0].size, max(b.score for b in e.blots)) for e in loose]).reshape(-1, 2).T
    middles, echoes = (boxes[:, :2] + boxes[:, 2:]) / 2, set()
    for entry, box, size, score in zip(loose, boxes, sizes, scores, strict=True):
        within = ((middles > box[:2]) & (middles < box[2:])).all(1)
        if (within & (sizes < size) & (sizes > size / 4) & (scores >= score)).any():
            echoes.add(id(entry))
    return [[entry for entry in line if id(entry) not in echoes] for line in lines]


def _join_at_separators(lines: Lines, sheet: Sheet, model: ReaderModel) -> Lines:
    """A point takes up room, and the finder may miss it: 36.5 must not come out as 36 and 5."""
    junctions = {}
    for first, second in (pair for line in lines for pair in pairwise(line)):
        if not (first.place or second.place) and min(first.share(Role.DIGIT), second.share(Role.DIGIT)) > 0.3:
            last, next_ = _digits(first)[-1], _digits(second)[0]
            if gap(last, next_) < CROWDED and _ink_between(last, next_, sheet):
                junctions[id(second)] = last, next_
    crops = [
        sheet.crop(window(pair, pair[0].box[0] - pair[0].size / 5, pair[1].box[2] + pair[1].size / 5))
        for pair in junctions.values()
    ]
    found = {name: SEPARATED.search(reading.text) for name, reading in zip(junctions, look(crops, model), strict=True)}
    joined: Lines = []
    for line in lines:
        joined.append(row := list[Entry]())
        for entry in line:
            if separator := found.get(id(entry)):
                unclear = separator[1] == "," or gap(*junctions[id(entry)]) > ACROSS_A_POINT  # a comma may part a list
                first = row.pop()
                doubts = list(dict.fromkeys(first.doubts + entry.doubts + [UNCLEAR_SPACING] * unclear))
                entry = loose_entry(first.blots + entry.blots, first.window[0], entry.window[2], doubts)
            row.append(entry)
    return joined


def _digits(entry: Entry) -> list[Blot]:
    return [blot for blot in entry.blots if not blot.is_mark] or entry.blots


def _ink_between(first: Blot, second: Blot, sheet: Sheet) -> bool:
    margin = first.size / 16
    between = sheet.crop((first.box[2] + margin, first.box[1], second.box[0] - margin, first.box[3] + 4 * margin))
    return bool(between.min() < 0.8 * between.mean())


def _split_columns(lines: Lines, sheet: Sheet, model: ReaderModel) -> Lines:
    """Evenly spaced digits that stand in columns down the page are separate, if they are well apart, or if they
    count up or repeat as on a practice sheet."""
    loose = {n: line for n, line in enumerate(lines) if not any(entry.place or entry.boxed for entry in line)}
    every = {number: [blot for entry in line for blot in entry.blots] for number, line in loose.items()}
    rows = {number: blots for number, blots in every.items() if len(blots) > 3 and _spacing(blots) > 0.15}
    aligned = {
        number: blots for number, blots in rows.items() if sum(_in_columns(blots, other) for other in rows.values()) > 2
    }
    wholes = [loose_entry(blots, -np.inf, np.inf, []) for blots in aligned.values()]
    readings = recognise([sheet.crop(entry.window, entry.rise) for entry in wholes], model)
    separate = {
        number: entries_of(blots, -1) for (number, blots), reading in zip(aligned.items(), readings, strict=True)
        if _spacing(blots) > SPACED or _is_a_series(reading.text)
    }  # fmt: skip
    for number in rows.keys() - separate.keys() if separate else ():  # spaced like the rest, but not in their columns
        for entry in (entry for entry in lines[number] if len(entry.blots) > 1 and UNCLEAR_SPACING not in entry.doubts):
            entry.doubts.append(UNCLEAR_SPACING)
    return [separate.get(number, line) for number, line in enumerate(lines)]


def _spacing(blots: list[Blot]) -> float:
    return float(np.percentile([gap(*pair) for pair in pairwise(blots)], 25))


def _in_columns(blots: list[Blot], others: list[Blot]) -> bool:
    return len(blots) == len(others) and all(
        abs(a.box[0] + a.box[2] - b.box[0] - b.box[2]) < 1.3 * a.size for a, b in zip(blots, others, strict=True)
    )


def _is_a_series(text: str) -> bool:
    steps = [(int(b) - int(a)) % 10 for a, b in pairwise(text)] if text.isdigit() else []
    return len(steps) > 2 and max(steps.count(0), steps.count(1)) > 0.75 * len(steps)
