"""The pages of files, folders and pictures in memory, decoded one at a time."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inkdigit.datasets.folders import picture_files
from inkdigit.errors import InkdigitError
from inkdigit.images.decoding import SUFFIXES, Picture, Source, decode_pages

BATCH, BATCH_PIXELS = 96, 600_000  # a batch ends at whichever comes first


class Upload(NamedTuple):
    """A file's content that does not come from a path."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Scan:
    source: str
    page: int
    picture: Picture


def readable_files(folder: Path) -> list[str]:
    return picture_files(folder, SUFFIXES | {".pdf"})


def scans(sources: Iterable[Source | Upload], side: int, grey: bool = True) -> Iterator[Scan | InkdigitError]:
    """A source that cannot be read gives its error, and the rest go on."""
    for source in sources:
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"<{type(source).__name__}>"
        name, content = source if isinstance(source, Upload) else (name, source)
        try:
            if isinstance(content, str | os.PathLike) and os.path.isdir(content):
                if not (files := readable_files(Path(content))):
                    raise InkdigitError(f"{name}: no pictures in this folder")
                yield from scans((os.path.join(name, file) for file in files), side, grey)
            else:
                for page, picture in enumerate(decode_pages(content, name, side, grey), 1):
                    yield Scan(name, page, picture)
        except InkdigitError as error:
            yield error


def in_batches(items: Iterable[Scan | InkdigitError]) -> Iterator[list[Scan | InkdigitError]]:
    """Many small crops together, or one page."""
    batch, pixels = [], 0
    for item in items:
        batch.append(item)
        pixels += item.picture.pixels.size if isinstance(item, Scan) else 0
        if len(batch) == BATCH or pixels > BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch
