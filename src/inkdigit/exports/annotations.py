"""A picture with its readings drawn on it."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from inkdigit.errors import UsageError
from inkdigit.images.decoding import Picture
from inkdigit.reading.page import Page, Rectangle
from inkdigit.reading.scans import Scan
from inkdigit.saving import check_output, replace_file

LEAST_SIDE = 480  # a smaller picture is enlarged, so that its labels can be read
ACCEPTED, FLAGGED = (0, 125, 70), (215, 55, 0)
Label = tuple[Rectangle, str, tuple[int, int, int]]


def check_folder(folder: Path, inputs: Iterable[str]) -> None:
    check_output(folder / "page.jpg", (".jpg",))
    for source in inputs:
        if folder.resolve().is_relative_to(Path(source).resolve()):
            raise UsageError(
                f"{folder}: its pictures would be read as part of {source} next time; choose another folder"
            )


def annotating(
    pages: Iterable[Page], originals: Iterable[object], folder: Path, inputs: Sequence[str]
) -> Iterator[Page]:
    """Passes the pages on, and writes a picture for each. `originals` holds their scans in the same order."""
    scans = (scan for scan in originals if isinstance(scan, Scan))
    taken = {str(Path(source).resolve()).casefold() for source in inputs}
    for page in pages:
        picture = next(scan.picture for scan in scans if (scan.source, scan.page) == (page.source, page.page))
        stem = ("input" if page.source == "-" else Path(page.source).stem) + f"-page{page.page}" * (page.page > 1)
        target, copy = folder.resolve() / f"{stem}.read.jpg", 1
        while str(target).casefold() in taken:
            target = target.with_name(f"{stem}-{(copy := copy + 1)}.read.jpg")
        taken.add(str(target).casefold())
        labels = [(n.box, n.text + "?" * n.needs_review, FLAGGED if n.needs_review else ACCEPTED) for n in page.numbers]
        replace_file(target, labelled(picture, labels))
        yield page


def labelled(picture: Picture, labels: Iterable[Label], inside: bool = False) -> bytes:
    """As a JPEG. A label stands on its box, or `inside` it."""
    image = Image.fromarray(picture.pixels).convert("RGB")
    if (zoom := LEAST_SIDE / max(image.size)) > 1:
        image = image.resize((round(image.width * zoom), round(image.height * zoom)), Image.Resampling.BICUBIC)
    scale, draw = image.width / picture.size[0], ImageDraw.Draw(image)
    for box, text, colour in labels:
        x, y, width, height = (length * scale for length in box)
        size = int(min(max(0.45 * min(height, 2 * width), 11), 40))
        shown = text.replace("½", " 1/2").strip()  # the built-in font has no ½
        draw.rectangle((x - 2, y - 2, x + width + 2, y + height + 2), outline=colour, width=1 + size // 14)
        top = y if inside else max(y - 2 - 1.15 * size, 0)
        draw.rectangle((x - 2, top, x + 2 + _font(size).getlength(shown), top + 1.15 * size), colour)
        draw.text((x, top), shown, "white", _font(size))
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=88)
    return stream.getvalue()


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
