"""Draft a form's fields from the cells in a picture of it."""

from collections import Counter
from itertools import product

import numpy as np

from inkdigit.forms.schema import FormField
from inkdigit.images.decoding import Picture
from inkdigit.images.tones import dark_on_light
from inkdigit.models.outputs import UNREADABLE, Role
from inkdigit.models.readers import shipped
from inkdigit.reading.finding import Glyphs
from inkdigit.reading.grid import Grid, find_grids
from inkdigit.reading.lines import around
from inkdigit.reading.recognising import Box, Reading, recognise
from inkdigit.reading.straighten import straighten

SMALLEST = 0.008  # of the page's longer side; a thinner cell is the space in a double rule
SOLID = 0.25  # a cell with this share of black is part of a logo or a code
Cell = tuple[int, int, int, int]  # first row and column, and last


def draft_fields(picture: Picture) -> tuple[list[FormField], Picture]:
    """A field for each cell that is empty or holds digits, in reading order; a run of boxes becomes one comb.
    Their boxes are in the picture that comes with them, which is a straightened one if the form lay askew."""
    sheet = straighten(grey := dark_on_light(picture.pixels), shipped("finder"), shipped("recogniser"))
    if sheet.grey is not grey:
        picture = Picture(sheet.grey, (sheet.grey.shape[1], len(sheet.grey)))
    runs = [
        [_box(cell, grid) for cell in run]
        for grid in find_grids(sheet.rules, sheet.glyphs)
        for run in _runs(_cells(grid), grid)
    ]
    runs = [run for run in runs if min(run[0][2] - run[0][0], run[0][3] - run[0][1]) > SMALLEST * max(sheet.grey.shape)]
    paper = float(np.percentile(sheet.grey[::4, ::4], 75))
    runs = [run for run in runs if (sheet.crop(around(run)) < paper / 3).mean() < SOLID]
    readings = recognise([sheet.crop(around(run)) for run in runs], shipped("recogniser"))
    free = [
        run
        for run, reading in zip(runs, readings, strict=True)
        if len(run) > 1 or not _is_heading(run[0], reading, sheet.glyphs)
    ]
    return [
        FormField(name=f"f{n}", box=picture.rectangle(around(run)), boxes=len(run)) for n, run in enumerate(free, 1)
    ], picture


def _cells(grid: Grid) -> list[Cell]:
    """The closed rectangles, merged cells whole."""
    rows, columns = grid.shape
    cells = []
    for row, column in product(range(rows), range(columns)):
        if grid.level[row, column] and grid.upright[row, column]:
            below, beside = (
                np.flatnonzero(grid.level[row + 1 :, column]),
                np.flatnonzero(grid.upright[row, column + 1 :]),
            )
            if len(below) and len(beside):
                cells.append((row, column, row + int(below[0]), column + int(beside[0])))
    return cells


def _box(cell: Cell, grid: Grid) -> Box:
    return around([tuple(grid.boxes[cell[:2]].tolist()), tuple(grid.boxes[cell[2:]].tolist())])


def _runs(cells: list[Cell], grid: Grid) -> list[list[Cell]]:
    """Narrow cells side by side are a comb, unless the rule between them goes on into the row above or below."""
    sides = Counter((row, cell[1]) for cell in cells for row in range(cell[0], cell[2] + 1))
    runs: list[list[Cell]] = []
    for cell in cells:
        top, left, bottom, _ = cell
        last = runs[-1][-1] if runs else None
        if (
            last
            and (last[0], last[2], last[3]) == (top, bottom, left - 1)
            and not (sides[top - 1, left] or sides[bottom + 1, left])
        ):
            (x0, y0, x1, y1), (x2, _, x3, _) = _box(last, grid), _box(cell, grid)
            if x1 - x0 < 1.35 * (y1 - y0) and abs((x3 - x2) / (x1 - x0) - 1) < 0.2:
                runs[-1].append(cell)
                continue
        runs.append([cell])
    return runs


def _is_heading(box: Box, reading: Reading, glyphs: Glyphs) -> bool:
    inside = glyphs[((glyphs.centres > box[:2]) & (glyphs.centres < box[2:])).all(1)]
    if not len(inside):
        return False
    return UNREADABLE in reading.text or reading.texts[reading.text] < 0.3 or inside.roles[:, Role.WORD].mean() > 0.6
