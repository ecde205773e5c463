"""Cut lines into entries where a person would: at gaps that are wide for that page."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from inkdigit.images.fields import MARGINS
from inkdigit.models.outputs import Role
from inkdigit.reading.lines import Blot, around
from inkdigit.reading.recognising import Box

# Gaps are in digit heights.
NARROWEST_BREAK, WIDEST_JOIN = 0.42, 1.05
CLOSE, FAR = 0.33, 1.3  # digits written as one number are typically closer than this; all gaps past that are alike
UNCLEAR = 0.22  # a gap within this share of the page's threshold might go either way
MARGINAL = 0.3  # how much one gap varies between two scans of a page; a mean of many varies less
AFTER_WORD, BEFORE_SIGN = 0.25, 0.6
CROWDED = 1.15  # between two numbers with a dash between them, under which it may only part them
LETTER = 0.8  # how sure the finder must be of one
THINNEST = 0.35  # a 1 is counted as this wide, since people leave room around it
UNCLEAR_SPACING = "the spacing may mean one number or two"


@dataclass
class Entry:
    """Ink that is to be read as one number."""

    blots: list[Blot]
    window: Box  # what the recogniser is shown
    doubts: list[str] = field(default_factory=list)
    place: tuple[int, int, int] | None = None  # table, row, column
    parts: list["Entry"] = field(default_factory=list)  # the entries that a cell may hold in place of this one
    boxed: bool = False  # it is written in a comb
    crowded: bool = False  # it closely follows another number
    rise: float = 0  # the slope of its own line, along which the window is sheared

    @property
    def box(self) -> Box:
        return around([blot.box for blot in self.blots]) if self.blots else self.window

    def share(self, role: Role) -> float:
        """Of its width that looks like this role."""
        widths = [blot.box[2] - blot.box[0] for blot in self.blots]
        return sum(width * blot.roles[role] for width, blot in zip(widths, self.blots, strict=True)) / (
            sum(widths) or 1
        )


def gap(first: Blot, second: Blot) -> float:
    size = (first.size + second.size) / 2
    spare = sum(max(THINNEST * size - (b.box[2] - b.box[0]), 0) / 2 for b in (first, second) if not b.is_mark)
    return (second.box[0] - first.box[2] - spare) / size


def break_from(lines: Sequence[Sequence[Blot]]) -> tuple[float, float]:
    """The gap that parts numbers on this page, and the one that would if the page were measured a little otherwise.
    Where all gaps are alike, only a wide one does."""
    gaps: list[float] = []
    for line in lines:
        digits = [blot for blot in line if blot.roles[Role.DIGIT] > 0.5]
        gaps += [gap(a, b) for a, b in pairwise(line) if min(a.roles[Role.DIGIT], b.roles[Role.DIGIT]) > 0.5]
        gaps += [0.0 for blot in digits if blot.box[2] - blot.box[0] > 1.15 * blot.size]  # digits that touch
    widths = np.sort(gaps).clip(0, FAR)
    if len(widths) < 3:
        return WIDEST_JOIN, WIDEST_JOIN
    # The split into narrow and wide gaps that leaves the least variance in each.
    counts = np.arange(1, len(widths))
    narrow, wide = np.cumsum(widths)[:-1] / counts, np.cumsum(widths[::-1])[-2::-1] / counts[::-1]
    best = int((counts * counts[::-1] * (wide - narrow) ** 2).argmax())
    between = max(float(narrow[best] + wide[best]) / 2, NARROWEST_BREAK)
    margin = min(CLOSE - narrow[best], wide[best] - NARROWEST_BREAK - CLOSE / 2)
    chosen, other = (between, WIDEST_JOIN) if margin >= 0 else (WIDEST_JOIN, between)
    return chosen, other if abs(margin) < MARGINAL / np.sqrt(len(widths)) else chosen


def entries_of(line: Sequence[Blot], threshold: float, rival: float | None = None) -> list[Entry]:
    """A gap between the threshold and its rival is unclear."""
    gaps = [gap(*pair) for pair in pairwise(line)]
    worded = _in_words(line, gaps)
    groups, unclear = [[0]], set()
    for index, width in enumerate(gaps, 1):
        limit, after = threshold, gaps[index] if index < len(gaps) else np.inf
        if worded[index - 1] != worded[index]:
            limit = AFTER_WORD
        elif (
            line[index].is_mark
            and after <= min(width, WIDEST_JOIN)
            and line[index].box[3] - line[index].box[1] < line[index].box[2] - line[index].box[0]
        ):
            limit = min(threshold, max(BEFORE_SIGN, 2 * after))  # a dash that is nearer to what follows is a sign
        elif line[index - 1].is_mark and len(groups[-1]) == 1:
            limit = WIDEST_JOIN
        disputed = limit == threshold and rival is not None and (width > threshold) != (width > rival)
        if limit != AFTER_WORD and not worded[index] and (disputed or abs(width / limit - 1) < UNCLEAR):
            unclear |= {index - 1, index}
        if width > limit:
            groups.append([])
        groups[-1].append(index)
    entries = []
    for group in groups:
        members = [line[index] for index in group]
        if not all(blot.is_mark for blot in members):
            before = line[group[0] - 1].box[2] if group[0] else -np.inf
            following = line[group[-1] + 1].box[0] if group[-1] + 1 < len(line) else np.inf
            entry = loose_entry(members, before, following, [UNCLEAR_SPACING] * bool(unclear & set(group)))
            if group[0] and not worded[group[0] - 1]:
                first = next(blot for blot in members if not blot.is_mark)
                entry.crowded = first.box[0] - before < CROWDED * first.size
            entries.append(entry)
    return entries


def loose_entry(blots: list[Blot], before: float, after: float, doubts: list[str]) -> Entry:
    """A long number may slope on its own, and a level window would then take in the lines above and below."""
    left, top, right, bottom = window(blots, before, after)
    boxes = np.array([blot.box for blot in blots if not blot.is_mark])
    if len(boxes) > 3:
        xs = boxes[:, ::2].mean(1) - (left + right) / 2
        rise = float(np.polyfit(xs, boxes[:, 1::2].mean(1), 1)[0])
        if abs(rise) * (right - left) > 0.5 * blots[0].size:
            level = [
                replace(b, box=tuple(np.add(b.box, (0, -rise * x, 0, -rise * x))))
                for b, x in zip((b for b in blots if not b.is_mark), xs, strict=True)
            ]
            _, top, _, bottom = window(level, before, after)
            return Entry(blots, (left, top, right, bottom), doubts, rise=rise)
    return Entry(blots, (left, top, right, bottom), doubts)


def window(blots: Sequence[Blot], before: float, after: float) -> Box:
    """The blots with margins, short of the neighbours that end at `before` and start at `after`."""
    left, top, right, bottom = around([blot.box for blot in blots])
    size = max(blot.size for blot in blots)
    across, down = MARGINS[0] * size, MARGINS[1] * size + max(0.8 * size - bottom + top, 0) / 2
    return (
        max(left - across, 0.7 * before + 0.3 * left),
        top - down,
        min(right + across, 0.7 * after + 0.3 * right),
        bottom + down,
    )


def _in_words(line: Sequence[Blot], gaps: list[float]) -> list[bool]:
    """For each blot, whether it is in a run of letters. One letter alone may be a digit that the finder mistook."""
    runs: list[list[Blot]] = []
    for index, blot in enumerate(line):
        letters = index and min(blot.roles[Role.WORD], line[index - 1].roles[Role.WORD]) > LETTER
        if not (letters and gaps[index - 1] < NARROWEST_BREAK):
            runs.append([])
        runs[-1].append(blot)
    return [
        blot.roles[Role.WORD] > LETTER and run[-1].box[2] - run[0].box[0] > 1.2 * blot.size
        for run in runs
        for blot in run
    ]
