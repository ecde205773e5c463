"""What is where on a level sheet: its lines of entries and its tables, in reading order."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from inkdigit.reading.cells import comb_lines, is_paper, table_entries
from inkdigit.reading.finding import Glyphs
from inkdigit.reading.grid import Grid, find_grids
from inkdigit.reading.grouping import Entry, break_from, entries_of, window
from inkdigit.reading.lines import Blot, in_lines
from inkdigit.reading.straighten import Sheet

EMPTY_BOX = "a box between the digits is empty"


@dataclass(frozen=True)
class Layout:
    lines: list[list[Entry]]  # a table's row is a line
    tables: list[dict[str, int]]


def lay_out(sheet: Sheet, kind: str) -> Layout:
    """Under `kind` page, rules only part numbers. Under table, every grid is a table, squared paper too."""
    glyphs, tables = sheet.glyphs, list[dict[str, int]]()
    blocks: list[tuple[float, list[list[Entry]]]] = []
    combs, walls = list[Entry](), list[Grid]()
    for grid in find_grids(sheet.rules, sheet.glyphs):
        inside = _fit_within(grid, glyphs)
        if kind != "table" and (runs := comb_lines(grid, glyphs[inside])) is not None:
            combs += [
                Entry(run, window(run, -np.inf, np.inf), [EMPTY_BOX] * (len(runs) > 1), boxed=True) for run in runs
            ]
        elif not _is_table(grid, glyphs[inside], kind):
            continue
        elif kind == "page":
            walls.append(grid)
            continue
        else:
            entries, rows = table_entries(grid, glyphs[inside], len(tables))
            tables.append({"rows": rows, "columns": grid.shape[1]})
            top = max([grid.box[1], *(top for top, _ in blocks)])  # tables side by side keep their order
            blocks.append(
                (top, [list(row) for _, row in groupby(entries, lambda entry: entry.place and entry.place[1])])
            )
        glyphs = glyphs[~inside]
    lines = in_lines(glyphs)
    thresholds = break_from(lines)
    loose = [[entry for part in _parted(line, walls) for entry in entries_of(part, *thresholds)] for line in lines]
    loose = [line for line in loose if line]
    for comb in combs:
        level = [line for line in loose if comb.box[1] < _height(line) < comb.box[3]]
        if level:
            level[0][:] = sorted([*level[0], comb], key=lambda entry: entry.box[0])
        else:
            loose.append([comb])
    blocks += [(_height(line), [line]) for line in loose]
    return Layout([line for _, block in sorted(blocks, key=lambda block: block[0]) for line in block], tables)


def _fit_within(grid: Grid, glyphs: Glyphs) -> np.ndarray:
    return np.asarray(grid.locate(glyphs.centres)[:, 0] >= 0)


def _is_table(grid: Grid, glyphs: Glyphs, kind: str) -> bool:
    rows, columns = grid.shape
    if kind == "table":
        return rows * columns > 1
    written = len(set(grid.locate(glyphs.centres)[:, 1].tolist()))
    return (written > 1 or (rows > 1 and columns > 2)) and not is_paper(grid, glyphs)


def _parted(line: list[Blot], walls: list[Grid]) -> list[list[Blot]]:
    middles = np.array([np.reshape(blot.box, (2, 2)).mean(0) for blot in line], np.float32)
    cells = np.array([grid.locate(middles)[:, 1] for grid in walls]).reshape(len(walls), len(line)).T.tolist()
    return [[blot for blot, _ in run] for _, run in groupby(zip(line, cells, strict=True), lambda pair: pair[1])]


def _height(line: list[Entry]) -> float:
    return float(np.median([(entry.box[1] + entry.box[3]) / 2 for entry in line]))
