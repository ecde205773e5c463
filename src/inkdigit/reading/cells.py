"""Which grids are tables or combs, and the entries in their cells."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from inkdigit.models.outputs import Role
from inkdigit.reading.finding import SURE, Glyphs
from inkdigit.reading.grid import Flags, Grid
from inkdigit.reading.grouping import NARROWEST_BREAK, WIDEST_JOIN, Entry, entries_of, gap
from inkdigit.reading.lines import Blot, around, in_lines
from inkdigit.reading.recognising import Box

STRADDLING = 0.3  # share of digits that lie across a rule, from which the rules are only the paper's
SQUARES = 150  # this many equal small squares are squared paper
AROUND = 1.4  # digit heights of a cell shown above and below its writing, in case the finder missed some
TWO_ROWS = 1.6  # times the height of the table's lower rows, from which the space between two rules may hold two
SEVERAL = "the cell holds more than one entry"
Line = list[Blot]


def is_paper(grid: Grid, glyphs: Glyphs) -> bool:
    """Squared paper, or a margin crossing ruled lines: rules that the writing pays no heed to."""
    digits = glyphs[glyphs.roles[:, Role.DIGIT] > 0.5]
    if not len(digits):
        return False
    reach = 0.25 * np.minimum(digits.extents, digits.sizes[:, None])
    straddling = (grid.locate(digits.centres - reach) != grid.locate(digits.centres + reach)).any(1).mean()
    sides = (grid.boxes[..., 2:] - grid.boxes[..., :2]).reshape(-1, 2)
    square = np.abs(sides / np.median(sides) - 1).max(1) < 0.2
    small = np.median(sides) < 1.7 * np.median(digits.sizes)
    return bool(straddling > STRADDLING or (square.sum() > SQUARES and square.mean() > 0.85 and small))


def comb_lines(grid: Grid, glyphs: Glyphs) -> list[Line] | None:
    """One row of narrow boxes with a character in each holds one number, or several with empty boxes between."""
    widths, heights = (grid.boxes[0, :, 2:] - grid.boxes[0, :, :2]).T
    if grid.shape[0] > 1 or grid.shape[1] < 2 or (widths > 1.35 * heights).any():
        return None
    cells = _contents(grid, glyphs)[0]
    runs: list[Line] = []
    for column, lines in sorted(cells.items()):
        left, _, right, _ = around([blot.box for line in lines for blot in line])
        if (
            right - left > 1.5 * lines[0][0].size
            or sum(blot.score > SURE and not blot.is_mark for blot in lines[0]) > 1
        ):
            return None
        if column - 1 not in cells:
            runs.append([])
        runs[-1] += [blot for line in lines for blot in line]
    return runs


def table_entries(grid: Grid, glyphs: Glyphs, table: int) -> tuple[list[Entry], int]:
    """An entry for every cell, with no blots where none were found; and the count of rows, unruled ones included."""
    entries, row = [], 0
    heights = (grid.boxes[..., 3] - grid.boxes[..., 1]).mean(1)
    tall = heights > TWO_ROWS * np.percentile(heights, 25, method="lower")
    for band, (cells, boxes) in enumerate(zip(_contents(grid, glyphs), grid.boxes.tolist(), strict=True)):
        rows = _rows_within(cells, boxes, 2 if tall[band] else 3)
        for filled in rows:
            _join_across_missing_rules(filled, grid.upright[band])
            for column, box in enumerate(boxes):
                if len(rows) == 1:
                    parts = _several(cells.get(column, []), (table, row, column))
                    entries.append(
                        Entry(
                            filled.get(column, []),
                            _window(filled, column, box, AROUND),
                            [],
                            (table, row, column),
                            parts,
                        )
                    )
                elif column in filled:
                    entries.append(Entry(filled[column], _window(filled, column, box, 0.2), [], (table, row, column)))
            row += 1
    return entries, row


def _contents(grid: Grid, glyphs: Glyphs) -> list[dict[int, list[Line]]]:
    """For each row, the lines of each cell that has any."""
    members: list[dict[int, list[int]]] = [{} for _ in range(grid.shape[0])]
    for index, (row, column) in enumerate(grid.locate(glyphs.centres).tolist()):
        members[row].setdefault(column, []).append(index)
    return [{column: in_lines(glyphs[chosen]) for column, chosen in row.items()} for row in members]


def _rows_within(cells: dict[int, list[Line]], boxes: list[list[float]], least: int) -> list[dict[int, Line]]:
    """The space between two rules holds several rows if at least `least` numbers stand above one another in it."""

    def depth(line: Line, column: int) -> float:
        _, top, _, bottom = around([blot.box for blot in line])
        return (top + bottom) / 2 - boxes[column][1]

    numbers = {
        column: [line for line in lines if max(blot.roles[Role.DIGIT] for blot in line) > 0.6]
        for column, lines in cells.items()
    }
    counts = sorted(map(len, numbers.values()))
    depths = [0.0]
    # Two in one cell alone are a correction, or a mark above its maximum.
    if counts and counts[-1] >= least and (counts[-1] > 2 or counts[-2:] == [2, 2]):
        size = float(np.median([line[0].size for lines in numbers.values() for line in lines]))
        every = np.array([depth(line, column) for column, lines in numbers.items() for line in lines])
        depths = _common_depths(every, size)
        # A label that stands midway between two lines of numbers makes them one row.
        labels = [
            depth(lines[0], column) for column, lines in cells.items() if len(lines) == 1 and column == min(cells)
        ]
        if len(depths) == 2 and labels and abs(labels[0] - np.mean(depths)) < (depths[1] - depths[0]) / 4:
            depths = [0]
    rows: list[dict[int, Line]] = [{} for _ in depths]
    for column, lines in cells.items():
        for line in lines:
            rows[int(np.abs(np.array(depths) - depth(line, column)).argmin())].setdefault(column, []).extend(line)
    return [{column: sorted(line, key=lambda blot: blot.box[0]) for column, line in row.items()} for row in rows]


def _common_depths(depths: np.ndarray, size: float) -> list[float]:
    """The depth that most lines share is a row, and takes the lines near it; and so on, while enough share one."""
    found, most = list[float](), 0
    while len(depths):
        shared = np.abs(depths[:, None] - depths) < 0.4 * size
        members = depths[shared[shared.sum(1).argmax()]]
        if len(members) < (most := max(most, len(members))) / 5:
            break
        found.append(float(members.mean()))
        depths = depths[np.abs(depths - found[-1]) > 1.05 * size]
    return sorted(found)


def _several(lines: list[Line], place: tuple[int, int, int]) -> list[Entry]:
    """The entries of a cell that plainly holds more than one number."""
    entries = [entry for line in lines for entry in entries_of(line, 1.3 * WIDEST_JOIN)]
    numbers = [entry for entry in entries if entry.share(Role.WORD) < 0.4 and max(b.score for b in entry.blots) > 0.6]
    apart = not any(_overlap(a.box, b.box) for a, b in combinations(numbers, 2))
    return [replace(entry, doubts=[SEVERAL], place=place) for entry in numbers] if len(numbers) > 1 and apart else []


def _overlap(first: Box, second: Box) -> bool:
    """The middle of one lies within the other."""
    return any(
        a[0] < (b[0] + b[2]) / 2 < a[2] and a[1] < (b[1] + b[3]) / 2 < a[3]
        for a, b in ((first, second), (second, first))
    )


def _join_across_missing_rules(filled: dict[int, Line], drawn: Flags) -> None:
    """In a merged cell, writing runs on over the place of a rule. It belongs to the column where it starts."""
    for column in sorted(filled, reverse=True):
        if (
            column - 1 in filled
            and not drawn[column]
            and gap(filled[column - 1][-1], filled[column][0]) < NARROWEST_BREAK
        ):
            filled[column - 1] += filled.pop(column)


def _window(filled: dict[int, Line], column: int, cell: list[float], margin: float) -> Box:
    """The cell and whatever of its writing crosses the rules, without what crosses in from its neighbours."""
    before = filled[column - 1][-1].box[2] if column - 1 in filled else -np.inf
    after = filled[column + 1][0].box[0] if column + 1 in filled else np.inf
    left, top, right, bottom = cell
    inside = (min(max(left, before), right - 1), top, max(min(right, after), left + 1), bottom)
    if not (blots := filled.get(column)):
        return inside
    size, ink = max(blot.size for blot in blots), around([blot.box for blot in blots])
    across, down = max(margin, 1) * size, margin * size
    near = (
        max(ink[0] - 2 * across, inside[0]),
        max(ink[1] - down, top),
        min(ink[2] + 2 * across, inside[2]),
        min(ink[3] + down, bottom),
    )
    return around([near, (ink[0] - size / 12, ink[1] - size / 5, ink[2] + size / 12, ink[3] + size / 5)])
