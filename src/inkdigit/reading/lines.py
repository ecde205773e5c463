"""Put the glyphs of a level page into lines, in reading order."""

from dataclasses import dataclass, replace

import numpy as np

from inkdigit.models.outputs import Role
from inkdigit.reading.finding import Glyphs
from inkdigit.reading.recognising import Box

SAME_LINE = 0.55  # digit heights by which a glyph's middle may be off its line
SMALL = 0.7  # a glyph under this share of the digits' height does not say where its line is
NEAR = (1.5, 0.95)  # digit heights, across and down, within which a small glyph belongs to a full one
COMMA = 0.6  # the most height that a comma has, against the digit beside it
UNLIKE = 2.6  # neighbours whose sizes differ by more than this are not on one line
TOUCHING = 0.04  # digit heights


@dataclass(frozen=True)
class Blot:
    """Glyphs that touch or overlap."""

    box: Box
    size: float  # the digits' height
    roles: tuple[float, ...]  # shares, by Role
    score: float

    @property
    def is_mark(self) -> bool:
        return self.roles[Role.MARK] > 0.6


def around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def in_lines(glyphs: Glyphs) -> list[list[Blot]]:
    """From the top down, each from left to right."""
    glyphs = _with_commas(glyphs)
    lines = _chains(glyphs)
    lines.sort(key=lambda line: float(np.median(glyphs.centres[line, 1])))
    return [blots(glyphs[line]) for line in lines]


def blots(line: Glyphs) -> list[Blot]:
    line = line[np.argsort(line.boxes[:, 0])]
    boxes = line.boxes
    apart = boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2]) > TOUCHING * line.sizes[1:]
    starts = np.flatnonzero([True, *apart])
    weights = line.scores * (line.extents.prod(1) / line.sizes**2)
    sums = np.add.reduceat(np.column_stack([line.sizes, line.roles]) * weights[:, None], starts)
    means = (sums / np.add.reduceat(weights, starts)[:, None]).tolist()
    corners = np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)]).tolist()
    scores = np.maximum.reduceat(line.scores, starts).tolist()
    return [
        Blot(tuple(box), mean[0], tuple(mean[1:]), score)
        for box, mean, score in zip(corners, means, scores, strict=True)
    ]


def _with_commas(glyphs: Glyphs) -> Glyphs:
    """Seen from near, a large comma is a small 1. A glyph that hangs below a much taller one is a mark of its line."""
    sizes, roles, heights = glyphs.sizes.copy(), glyphs.roles.copy(), glyphs.extents[:, 1]
    for index in np.flatnonzero(heights < SMALL * np.percentile(heights, 75)) if len(sizes) else ():
        across, down = ((glyphs.centres[index] - glyphs.centres) / glyphs.sizes[:, None]).T
        beside = (COMMA * heights > heights[index]) & (np.abs(across) < 0.9) & (down > SAME_LINE) & (down < NEAR[1])
        if beside.any():
            sizes[index], roles[index] = glyphs.sizes[beside].min(), np.eye(roles.shape[1])[Role.MARK]
    return replace(glyphs, sizes=sizes, roles=roles)


def _chains(glyphs: Glyphs) -> list[list[int]]:
    """Each line follows its own height from left to right, so that it may curve."""
    full = (glyphs.extents[:, 1] > SMALL * glyphs.sizes) & (glyphs.roles[:, Role.MARK] < 0.5)
    anchors, followers = np.flatnonzero(full), {}
    places = glyphs.centres[anchors]
    for index in np.flatnonzero(~full).tolist() if len(anchors) else ():
        # A point or a comma hangs below its line's middle more often than above it.
        off = np.abs(glyphs.centres[index] - places - (0, 0.15 * glyphs.sizes[index])) / glyphs.sizes[index] / NEAR
        if off[nearest := np.hypot(off[:, 0], 2 * off[:, 1]).argmin()].max() < 1:
            followers[index] = int(anchors[nearest])
    lines: list[list[int]] = []
    line_of: dict[int, list[int]] = {}
    ends = np.zeros((len(glyphs), 3))  # of each line: x, y and size
    for index in np.argsort(glyphs.centres[:, 0]).tolist():
        if index in followers:
            continue
        (x, y), size, known = glyphs.centres[index].tolist(), float(glyphs.sizes[index]), ends[: len(lines)]
        larger = np.maximum(known[:, 2], size)
        off, far = np.abs(known[:, 1] - y) / larger, (x - known[:, 0]) / larger
        fits = (off < SAME_LINE) & (larger < UNLIKE * np.minimum(known[:, 2], size))
        if fits.any():
            number = int(np.where(fits, off + 0.1 * np.minimum(far, 4), np.inf).argmin())
            ends[number] = x, (ends[number, 1] + y) / 2, (ends[number, 2] + size) / 2
        else:
            ends[number := len(lines)] = x, y, size
            lines.append([])
        lines[number].append(index)
        line_of[index] = lines[number]
    for index, anchor in followers.items():
        line_of[anchor].append(index)
    return lines
