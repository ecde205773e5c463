"""From traces of rules to grids: the lines that cross each other, their corners, and which edges are drawn."""

from dataclasses import dataclass
from itertools import compress

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.models.outputs import Role
from inkdigit.reading.finding import Floats, Glyphs, Rules
from inkdigit.reading.recognising import Box

# Lengths are in the cells of the rule map, which are about a fifth of a digit's height.
TRACED = 100  # of 255: lower follows fainter rules, and more creases
SHORTEST = 4
SAME_LINE = 1.8
DOUBLE = 0.5  # share of the usual spacing under which two rules with nothing between them are one
DRAWN = 0.55  # share of an edge that must show
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Grid:
    corners: Floats  # (rows + 1, columns + 1, 2), in the sheet's pixels
    level: Flags  # (rows + 1, columns): the edge along the top of each cell is drawn
    upright: Flags  # (rows, columns + 1): the edge along its left

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.upright), self.level.shape[1]

    @property
    def boxes(self) -> Floats:
        """(rows, columns, 4): left, top, right and bottom, through the middles of the edges."""
        x = (self.corners[:-1, :, 0] + self.corners[1:, :, 0]) / 2
        y = (self.corners[:, :-1, 1] + self.corners[:, 1:, 1]) / 2
        return np.stack([x[:, :-1], y[:-1], x[:, 1:], y[1:]], 2)

    @property
    def box(self) -> Box:
        left, top, right, bottom = np.hstack([self.corners.min((0, 1)), self.corners.max((0, 1))]).tolist()
        return left, top, right, bottom

    def locate(self, points: Floats) -> NDArray[np.intp]:
        """Each point's row and column; -1 for both outside the grid."""
        x, y = points.T
        rows = sum((np.interp(x, *line.T) < y for line in self.corners), np.full(len(x), -1))
        columns = sum((np.interp(y, *line.T[::-1]) < x for line in self.corners.swapaxes(0, 1)), np.full(len(x), -1))
        places = np.column_stack([rows, columns])
        return np.where(((places >= 0) & (places < self.shape)).all(1, keepdims=True), places, -1)


@dataclass
class _Line:
    course: Floats  # its position at each step along the grid's whole length, guessed where it is not seen
    seen: Flags


def find_grids(rules: Rules, glyphs: Glyphs) -> list[Grid]:
    """From the top down, and from left to right where they stand side by side."""
    traced = rules.strength > TRACED
    # Each is lengthened a little, to close the gaps of a worn rule.
    level, upright = traced[..., 0].astype(np.uint8), traced[..., 1].astype(np.uint8)
    joined = cv2.max(cv2.dilate(level, np.ones((1, 5))), cv2.dilate(upright, np.ones((5, 1))))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    grids = []
    for label, (x, y, width, height, _) in enumerate(stats.tolist()):
        if label and min(width, height) > SHORTEST + 2:
            part = np.s_[y : y + height, x : x + width]
            strength = rules.strength[part] * (labels[part] == label)[..., None]
            writing = glyphs.centres[glyphs.roles[:, Role.MARK] < 0.5] / rules.cell - (x + 0.5, y + 0.5)
            if grid := _grid(_lines(strength[..., 0]), _lines(strength[..., 1].T), writing):
                grids.append(Grid((grid.corners + np.array([x + 0.5, y + 0.5])) * rules.cell, grid.level, grid.upright))
    tops = {
        id(grid): min(other.box[1] for other in grids if other.box[3] > (grid.box[1] + grid.box[3]) / 2)
        for grid in grids
    }
    return sorted(grids, key=lambda grid: (tops[id(grid)], grid.box[0]))


def _lines(strength: NDArray[np.uint8]) -> list[_Line]:
    """The lines that run along the rows. Pieces join the longer line that they continue, and a short line follows
    the course of its nearest longer neighbour."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((strength > TRACED).astype(np.uint8))
    steps = np.arange(strength.shape[1])
    lines: list[_Line] = []
    for label in np.argsort(-stats[1:, cv2.CC_STAT_WIDTH], kind="stable") + 1:
        x, y, width, height, _ = stats[label].tolist()
        if width < SHORTEST:
            break
        span = slice(x, x + width)
        weights = strength[y : y + height, span] * (labels[y : y + height, span] == label).astype(np.float32)
        trace = y + np.arange(height) @ weights / weights.sum(0)
        if not lines:
            guide: Floats = np.polyval(np.polyfit(steps[span], trace, 1), steps.astype(float))
        else:
            distances = np.abs(np.array([line.course[span] for line in lines]) - trace)
            nearest = lines[int(distances.mean(1).argmin())]
            guide = nearest.course
            if min(distances.mean(1).min(), 1.5 * np.abs(guide[span] - trace)[[0, -1]].min()) < SAME_LINE:
                if not nearest.seen[span].all():
                    guide[span], before = np.where(nearest.seen[span], guide[span], trace), guide.copy()
                    nearest.seen[span] = True
                    guide[:] = before + np.interp(steps, steps[nearest.seen], (guide - before)[nearest.seen])
                continue
        smooth = cv2.blur((trace - guide[span])[None], (9, 1), borderType=cv2.BORDER_REFLECT)[0]
        lines.append(_Line(guide + np.interp(steps, steps[span], smooth), (steps >= x) & (steps < x + width)))
    return sorted(lines, key=lambda line: float(line.course.mean()))


def _grid(level: list[_Line], upright: list[_Line], writing: Floats) -> Grid | None:
    """Lines that bound too few cells are dropped, until all that remain belong."""
    while len(level) > 1 and len(upright) > 1:
        grid = _crossed(level, upright)
        keep = _belongs(grid.level, grid.corners[..., 0]), _belongs(grid.upright.T, grid.corners[..., 1].T)
        if keep[0].all() and keep[1].all():
            level, upright = _single(level, writing), _single(upright, writing[:, ::-1])
            return _crossed(_closed(level, upright, writing), _closed(upright, level, writing[:, ::-1]))
        level, upright = list(compress(level, keep[0])), list(compress(upright, keep[1]))
    return None


def _crossed(level: list[_Line], upright: list[_Line]) -> Grid:
    ys, xs = np.array([line.course for line in level]), np.array([line.course for line in upright])
    x = np.tile(xs.mean(1), (len(ys), 1))
    for _ in range(3):
        y = np.take_along_axis(ys, x.round().astype(int).clip(0, ys.shape[1] - 1), 1)
        x = np.take_along_axis(xs, y.T.round().astype(int).clip(0, xs.shape[1] - 1), 1).T
    return Grid(np.stack([x, y], 2).astype(np.float32), _drawn(level, x), _drawn(upright, y.T).T)


def _written_between(first: _Line, second: _Line, writing: Floats) -> bool:
    along, across = writing[(writing[:, 0] >= 0) & (writing[:, 0] < len(first.course))].T
    steps = along.astype(int)
    return bool(((first.course[steps] + 1 < across) & (across < second.course[steps] - 1)).any())


def _single(lines: list[_Line], writing: Floats) -> list[_Line]:
    """A double rule is one rule."""
    spacing, kept = np.median(np.diff([line.course.mean() for line in lines])), lines[:1]
    for line in lines[1:]:
        if (line.course - kept[-1].course).mean() < DOUBLE * spacing and not _written_between(kept[-1], line, writing):
            kept[-1] = _Line((kept[-1].course + line.course) / 2, kept[-1].seen | line.seen)
        else:
            kept.append(line)
    return kept


def _closed(lines: list[_Line], crossing: list[_Line], writing: Floats) -> list[_Line]:
    """With the borders that an open table lacks: where the crossing rules run on, past some writing."""
    if len(lines) < 3:
        return lines
    spacing = np.diff([line.course.mean() for line in lines]).max()
    places = np.array([line.course.mean() for line in crossing]).astype(int).clip(0, len(lines[0].course) - 1)
    ends = np.array([np.flatnonzero(line.seen)[[0, -1]] for line in crossing])
    closed = list(lines)
    for side, edge in ((0, lines[0]), (-1, lines[-1])):
        overhang = float(np.median(ends[:, side] - edge.course[places]))
        border = _Line(edge.course + overhang, np.zeros_like(edge.seen))
        outer = (edge, border) if side else (border, edge)
        if SHORTEST < abs(overhang) < 3 * spacing and _written_between(*outer, writing):
            closed.insert(len(closed) if side else 0, border)
    return closed


def _drawn(lines: list[_Line], crossings: Floats) -> Flags:
    seen = np.array([np.concatenate([[0], line.seen.cumsum()]) for line in lines])
    ends = crossings.round().astype(int).clip(0, seen.shape[1] - 1)
    return np.asarray(np.diff(np.take_along_axis(seen, ends, 1)) > DRAWN * np.maximum(np.diff(ends), 1))


def _belongs(drawn: Flags, crossings: Floats) -> Flags:
    """A rule bounds several cells, or a good share of the grid; an underline or a tall 1 does neither."""
    lengths = np.diff(crossings).clip(0)
    return np.asarray((drawn.sum(1) >= 3) | ((lengths * drawn).sum(1) > 0.3 * lengths.sum(1)))
