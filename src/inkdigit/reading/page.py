"""What reading gives. The fields are those of the JSON output."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    text: str  # as written; empty for ink that could not be read
    value: int | float | None
    confidence: float
    needs_review: bool
    reasons: list[str]
    box: tuple[int, int, int, int]  # x, y, width, height in the picture as a viewer shows it
    line: int = 0
    table: int | None = None
    row: int | None = None
    column: int | None = None
    field: str | None = None


@dataclass(frozen=True)
class Page:
    source: str
    page: int  # from 1
    tables: list[dict[str, int]]
    numbers: list[Number]
