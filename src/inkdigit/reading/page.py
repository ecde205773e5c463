"""What reading gives. The fields are those of the JSON output, pictures aside."""

import dataclasses
from dataclasses import dataclass, replace
from typing import Self

Rectangle = tuple[int, int, int, int]  # x, y, width, height in the picture as a viewer shows it
Place = tuple[int, int, int]  # table, row, column


@dataclass(frozen=True)
class Number:
    text: str  # as written; empty for ink that could not be read
    value: int | float | None
    confidence: float
    needs_review: bool
    reasons: list[str]
    box: Rectangle
    line: int = 0
    table: int | None = None
    row: int | None = None
    column: int | None = None
    field: str | None = None
    suggestion: str | None = None  # the likeliest text that would satisfy a form's broken rule
    note: str | None = None  # how a form's rule settled a doubt
    picture: bytes | None = dataclasses.field(default=None, repr=False, compare=False)  # a PNG

    def flagged(self, *reasons: str) -> Self:
        return replace(self, needs_review=bool(self.reasons or reasons), reasons=[*self.reasons, *reasons])

    def without(self, reason: str, note: str | None = None) -> Self:
        reasons = [other for other in self.reasons if other != reason]
        return replace(self, needs_review=bool(reasons), reasons=reasons, note=note)


@dataclass(frozen=True)
class Page:
    source: str
    page: int  # from 1
    tables: list[dict[str, int]]
    numbers: list[Number]
    roster: dict[str, str] | None = None  # the other columns of the page's id
    # For a workbook or a review: PNGs of the cells that hold words, and where every cell is.
    words: list[tuple[Place, bytes]] = dataclasses.field(default_factory=list, repr=False, compare=False)
    cells: list[tuple[Place, Rectangle]] = dataclasses.field(default_factory=list, repr=False, compare=False)
