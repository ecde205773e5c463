"""Any picture file as 8-bit grey or RGB pixels, the way a viewer shows it."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from inkdigit import limits
from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike, open_bytes
from inkdigit.images import pdf
from inkdigit.images.pixels import WORKING_SIDE, Pixels, as_pixels, flatten, reduce, to_bytes, to_grey
from inkdigit.images.tones import COARSE, FEW_TONES, count_tones, undithered

Source = PathLike | bytes | Image.Image | NDArray[np.generic]

SUFFIXES = {
    ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".webp", ".bmp", ".gif", ".pgm", ".ppm", ".pbm", ".heic", ".heif"
}  # fmt: skip
# Pillow's other decoders are not offered users' files: one of them, EPS, starts an outside program.
FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM")
HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1", b"ftyphevc")
TOO_MANY_PIXELS = f"too many pixels, over {limits.PIXELS // 10**6} million; save the picture at a smaller size"
# What each EXIF orientation asks for. `ImageOps.exif_transpose` also writes the tags back, and fails on odd ones.
TURNS = {
    2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE",
    6: "ROTATE_270", 7: "TRANSVERSE", 8: "ROTATE_90",
}  # fmt: skip
PDF_HEADER = 32  # bytes in which it must start; some scanners put a line before it


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # (height, width) or (height, width, 3), perhaps reduced
    size: tuple[int, int]  # width and height before reduction
    coarse: bool = False  # it has so few tones that faint ink may have been lost

    def rectangle(self, box: Sequence[float]) -> tuple[int, int, int, int]:
        """A left, top, right and bottom in `pixels` as x, y, width and height at the full size, within the picture."""
        scale, (width, height) = self.size[0] / self.pixels.shape[1], self.size
        x, y = min(max(round(box[0] * scale), 0), width - 1), min(max(round(box[1] * scale), 0), height - 1)
        return (
            x,
            y,
            min(max(round(box[2] * scale) - x, 1), width - x),
            min(max(round(box[3] * scale) - y, 1), height - y),
        )


def decode(source: Source, name: str) -> Picture:
    """The picture, or the first page of several."""
    return next(decode_pages(source, name))


def decode_pages(
    source: Source, name: str, side: int = WORKING_SIDE, grey: bool = False, pages: range | None = None
) -> Iterator[Picture]:
    """Each page in turn, or those of `pages`, no longer than `side`."""
    if isinstance(source, np.ndarray):
        pixels = as_pixels(source, name)
        size = pixels.shape[1], len(pixels)
        yield _for_reading(to_grey(pixels), size, side) if grey else Picture(reduce(pixels, side), size)
    elif isinstance(source, Image.Image):
        with _pillow_errors(name):
            yield _picture(source.copy(), name, side, grey)
    else:
        with _opened(source, name) as opened:
            if not isinstance(opened, Image.Image):
                for page in pdf.render_pages(opened, name, side, grey, pages):
                    yield _for_reading(*page, side) if grey else Picture(*page)
                return
            for index in pages or range(_frames(opened, name)):
                opened.seek(index)
                yield _picture(opened, name, side, grey)


def count_pages(source: PathLike | bytes, name: str) -> int:
    with _opened(source, name) as opened:
        return _frames(opened, name) if isinstance(opened, Image.Image) else pdf.page_count(opened, name)


@contextmanager
def _opened(source: PathLike | bytes, name: str) -> Iterator[Image.Image | BinaryIO]:
    """A picture, or the stream of a PDF. The content decides, whatever the name says."""
    with io.BytesIO(source) if isinstance(source, bytes) else open_bytes(source, name) as stream, _pillow_errors(name):
        header = stream.read(PDF_HEADER)
        stream.seek(0)
        yield stream if b"%PDF-" in header else Image.open(stream, formats=_formats(header, name))


def _frames(image: Image.Image, name: str) -> int:
    """Only a TIFF's are pages: a JPEG's second is a thumbnail or a depth map, and a GIF's a moment later."""
    if image.format != "TIFF":
        return 1
    for count in range(1, limits.PAGES + 1):
        try:
            image.seek(count)
        except EOFError:
            return count
        except Exception:  # the pages before it can be read, and this one will give its error in its turn
            return count + 1
    raise InkdigitError(f"{name}: more than {limits.PAGES:,} pages; split the file")


@contextmanager
def _pillow_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InkdigitError:
        raise
    except UnidentifiedImageError:
        raise InkdigitError(
            f"{name}: not a picture, or cut short; use PNG, JPEG, TIFF, WebP, BMP, GIF or PDF"
        ) from None
    except Image.DecompressionBombError:
        raise InkdigitError(f"{name}: {TOO_MANY_PIXELS}") from None
    except MemoryError:
        raise InkdigitError(f"{name}: not enough memory for this picture; save it at a smaller size") from None
    except Exception as error:  # Pillow promises no particular kind for a damaged file
        raise InkdigitError(f"{name}: the picture is damaged or truncated ({error})") from None


def _formats(header: bytes, name: str) -> tuple[str, ...]:
    if header[4:12] not in HEIF_BRANDS:
        return FORMATS
    if not find_spec("pillow_heif"):
        raise InkdigitError(f"{name}: HEIC photos need an extra package: pip install pillow-heif")
    import pillow_heif

    pillow_heif.register_heif_opener()
    return ("HEIF",)


def _picture(image: Image.Image, name: str, side: int, grey: bool) -> Picture:
    width, height = image.size
    if width * height > limits.PIXELS:
        raise InkdigitError(f"{name}: {TOO_MANY_PIXELS}")
    # A JPEG decodes several times faster at a fraction of its size, and without its colours.
    image.draft(
        "L" if grey else None, (max(1, width * side // max(image.size)), max(1, height * side // max(image.size)))
    )
    image.load()  # which turns a TIFF upright, and drops its tag
    if turn := TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1)):
        image = image.transpose(Image.Transpose[turn])
        width, height = (
            (width, height) if turn in ("FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM") else (height, width)
        )
    if image.mode.startswith(("I", "F")):
        pixels = to_bytes(np.asarray(image), name)  # convert("L") would clip 16-bit grey to white
    elif image.has_transparency_data:
        pixels = flatten(image, grey)
    else:
        mode = "L" if grey or image.mode in ("1", "L") else "RGB"
        pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    if grey:
        return _for_reading(pixels, (width, height), side)
    pixels = reduce(pixels, side)
    if pixels.ndim == 3 and (pixels[..., 1:] == pixels[..., :1]).all():
        pixels = pixels[..., 0].copy()
    return Picture(pixels, (width, height))


def _for_reading(grey: Pixels, size: tuple[int, int], side: int) -> Picture:
    tones = count_tones(grey)
    return Picture(reduce(undithered(grey) if tones < FEW_TONES else grey, side), size, tones <= COARSE)
