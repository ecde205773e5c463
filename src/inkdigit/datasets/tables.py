"""CSV files as people save them: any common separator, any letter case, empty rows, a title above the header."""

import csv
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from inkdigit.errors import InkdigitError
from inkdigit.files import naming, text_lines

SEPARATORS = ",;\t|"
PREAMBLE = 20  # lines in which the header must appear
Row = tuple[int, list[str]]  # a line number and its cells


@dataclass(frozen=True)
class Table:
    path: Path
    headings: list[str]  # as typed
    separator: str
    rows: Iterator[Row]

    @cached_property
    def header(self) -> list[str]:
        return [heading.lower() for heading in self.headings]

    def column(self, *names: str) -> int | None:
        """The place of the first of `names` that the header has."""
        for name in names:
            if self.header.count(name) > 1:
                raise InkdigitError(f"{self.path}: two columns are called {name}; keep one")
            if name in self.header:
                return self.header.index(name)
        return None


def read_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Table:
    with naming(path), path.open(encoding="utf-8-sig", newline="") as stream:
        top = list(islice(text_lines(stream, path), PREAMBLE))
    if not any(line.strip() for line in top):
        raise InkdigitError(f"{path}: the file is empty")
    for number, line in enumerate(top, 1):
        for separator in SEPARATORS:
            with suppress(csv.Error):
                headings = [
                    cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                ]
                if is_header([heading.lower() for heading in headings]):
                    return Table(path, headings, separator, _rows(path, separator, number))
    raise InkdigitError(f"{path}: no header found; expected {expected}")


def _rows(path: Path, separator: str, skip: int) -> Iterator[Row]:
    with naming(path), path.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(
            islice(text_lines(stream, path), skip, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield skip + reader.line_num, cells
        except csv.Error as error:
            raise InkdigitError(f"{path}, line {skip + reader.line_num}: not valid CSV ({error})") from None
