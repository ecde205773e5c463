"""The pages of files, folders and pictures in memory: listed first, and decoded only where they are read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from inkdigit.datasets.folders import picture_files
from inkdigit.errors import InkdigitError
from inkdigit.images.decoding import SUFFIXES, Picture, Source, count_pages, decode_pages

SIDE = 2000  # longest side kept: a digit 2 mm high on A4 still has 13 pixels
PAGED = (".pdf", ".tif", ".tiff")
LARGE = 1 << 20  # bytes from which a file's pages are counted, whatever its name says
# Each part opens its file anew, which frees what was parsed but takes a time that grows with the file.
PARTS, LONGEST_PART = 128, 8


class Upload(NamedTuple):
    """A file's content that does not come from a path."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Scan:
    source: str
    page: int
    picture: Picture


@dataclass(frozen=True)
class Part:
    """A file, or some pages of a long one."""

    name: str
    source: Source | InkdigitError
    pages: range | None = None  # from 0; None is all
    size: int = 0  # the file's bytes
    changed: int | None = None  # and when it was last written; None for what is not a file on a disk

    def scans(self, side: int, grey: bool = True) -> Iterator[Scan | InkdigitError]:
        if isinstance(self.source, InkdigitError):
            yield self.source
            return
        page = self.pages.start if self.pages else 0
        try:
            for picture in decode_pages(self.source, self.name, side, grey, self.pages):
                yield Scan(self.name, page := page + 1, picture)
        except InkdigitError as error:
            yield error
            if self.pages and page + 1 < self.pages.stop:  # one bad page must not take the next ones with it
                yield from replace(self, pages=range(page + 1, self.pages.stop)).scans(side, grey)


def readable_files(folder: Path) -> list[str]:
    return picture_files(folder, SUFFIXES | {".pdf"})


def scans(sources: Iterable[Source | Upload], side: int, grey: bool = True) -> Iterator[Scan | InkdigitError]:
    """A source that cannot be read gives its error, and the rest go on."""
    return (scan for source in listed(sources) for part in parts_of(source) for scan in part.scans(side, grey))


def listed(sources: Iterable[Source | Upload]) -> Iterator[Source | Upload | InkdigitError]:
    """With each folder's files in its place."""
    for source in sources:
        if not (isinstance(source, str | os.PathLike) and os.path.isdir(source)):
            yield source
            continue
        try:
            if not (files := readable_files(Path(source))):
                raise InkdigitError(f"{os.fspath(source)}: no pictures in this folder")
            yield from (os.path.join(source, file) for file in files)
        except InkdigitError as error:
            yield error


def parts_of(source: Source | Upload | InkdigitError) -> list[Part]:
    if isinstance(source, Upload):
        whole = Part(source.name, source.content, size=len(source.content))
    elif isinstance(source, str | os.PathLike):
        whole = Part(os.fspath(source), source)
        with suppress(OSError, ValueError):  # reading it will say what is wrong
            status = os.stat(source)
            whole = Part(whole.name, source, None, status.st_size, status.st_mtime_ns if status.st_size else None)
    else:
        whole = Part(f"<{type(source).__name__}>", source, size=len(source) if isinstance(source, bytes) else 0)
    if whole.size > LARGE or (whole.size and whole.name.lower().endswith(PAGED)):
        with suppress(InkdigitError):
            if (
                isinstance(whole.source, str | os.PathLike | bytes)
                and (count := count_pages(whole.source, whole.name)) > 1
            ):
                step = min(count // PARTS + 1, LONGEST_PART)
                return [replace(whole, pages=range(count)[start : start + step]) for start in range(0, count, step)]
    return [whole]
