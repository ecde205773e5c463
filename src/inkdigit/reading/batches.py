"""Share a batch of files out among workers, and give what they make of the pages in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from os import PathLike

from inkdigit.errors import InkdigitError
from inkdigit.files import read_bytes
from inkdigit.images.decoding import Source
from inkdigit.parallel.workers import Workers, ordered_map
from inkdigit.reading.journal import Journal, Made
from inkdigit.reading.scans import Part, Scan, Upload, listed, parts_of

Job = Callable[[list[Scan]], list[Made]]

# A parcel is what a worker takes at once. Larger ones cost less to hand over, and leave workers idle at the end.
PARCEL_FILES, PARCEL_BYTES, FEWEST_PARCELS = 96, 1_500_000, 20
AT_ONCE = 1_500_000  # pixels that are decoded before they are read: many crops together, or one page


def read_batch(
    job: Job[Made], side: int, sources: Iterable[Source | Upload], workers: Workers, journal: Journal[Made] | None
) -> Iterator[Made | InkdigitError]:
    """`job` makes something of each scan. A source that cannot be read gives its error, and the rest go on."""
    handed_out: deque[list[tuple[Part, list[Made] | None]]] = deque()
    content = lru_cache(1)(read_bytes)

    def portable(part: Part) -> Part:
        try:
            return replace(part, source=content(part.name)) if isinstance(part.source, str | PathLike) else part
        except InkdigitError as error:
            return replace(part, source=error)

    def unread() -> Iterator[list[Part]]:
        for parcel in _parcels(sources):
            handed_out.append([(part, journal.recall(part) if journal else None) for part in parcel])
            yield [portable(part) if workers.scheduler else part for part, known in handed_out[-1] if known is None]

    for answers in ordered_map(partial(_read_parcel, job, side), unread(), workers):
        fresh = iter(answers)
        for part, known in handed_out.popleft():
            made, errors = next(fresh) if known is None else (known, [])
            if journal and known is None and not errors:
                journal.note(part, made)
            yield from made
            yield from errors


def _parcels(sources: Iterable[Source | Upload]) -> Iterator[list[Part]]:
    files = listed(sources)
    first = list(islice(files, PARCEL_FILES * FEWEST_PARCELS))
    most, parcel, size = len(first) // FEWEST_PARCELS, list[Part](), 0
    for part in (part for some in (first, files) for file in some for part in parts_of(file)):
        parcel.append(part)
        size += PARCEL_BYTES if part.pages else part.size
        if len(parcel) >= most or size >= PARCEL_BYTES:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _read_parcel(job: Job[Made], side: int, parcel: list[Part]) -> list[tuple[list[Made], list[InkdigitError]]]:
    made, errors = [list[Made]() for _ in parcel], [list[InkdigitError]() for _ in parcel]
    owners, waiting, pixels = list[int](), list[Scan](), 0

    def read_waiting() -> None:
        for owner, one in zip(owners, job(waiting), strict=True):
            made[owner].append(one)

    for index, part in enumerate(parcel):
        for scan in part.scans(side):
            if isinstance(scan, InkdigitError):
                errors[index].append(scan)
                continue
            owners.append(index)
            waiting.append(scan)
            if (pixels := pixels + scan.picture.pixels.size) > AT_ONCE:
                read_waiting()
                owners, waiting, pixels = [], [], 0
    read_waiting()
    return list(zip(made, errors, strict=True))
