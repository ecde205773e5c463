"""The pages of a PDF as a viewer draws them, with their rotation, pen annotations and filled-in form fields."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from inkdigit import limits
from inkdigit.errors import InkdigitError

DPI = 200  # boxes on a PDF's page are in pixels at this resolution
POINTS_PER_INCH = 72

pdfium_lock = threading.RLock()  # it is not thread-safe, even across documents


def page_count(stream: BinaryIO, name: str) -> int:
    with _opened(stream, name) as (_, count):
        return count


def render_pages(
    stream: BinaryIO, name: str, side: int, grey: bool, pages: range | None
) -> Iterator[tuple[NDArray[np.uint8], tuple[int, int]]]:
    """Each page's pixels, no longer than `side`, and its width and height at DPI."""
    import pypdfium2

    with _opened(stream, name) as (document, count):
        for index in pages or range(count):
            try:
                with pdfium_lock:
                    rendered = _render(document[index], f"{name}, page {index + 1}", side, grey)
            except pypdfium2.PdfiumError:
                raise InkdigitError(f"{name}, page {index + 1}: the PDF is damaged or truncated") from None
            yield rendered


def _render(page: Any, name: str, side: int, grey: bool) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    try:
        width, height = (max(1, round(length * DPI / POINTS_PER_INCH)) for length in page.get_size())
        scale = min(_resolution(page, name), side / max(page.get_size()))
        bitmap = page.render(scale * (1 - 1e-6), grayscale=grey, rev_byteorder=True)  # it rounds the size up
        pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width, -1)
        pixels = np.array(pixels[..., 0] if grey else pixels[..., :3])
        bitmap.close()
        return pixels, (width, height)
    finally:
        page.close()


def _resolution(page: Any, name: str) -> float:
    """Pixels to a point. A page that is just one picture gets that picture's own, and so reads as it would alone."""
    import pypdfium2

    finest, area = 0.0, page.get_width() * page.get_height()
    things = list(page.get_objects())
    for image in (thing for thing in things if isinstance(thing, pypdfium2.PdfImage)):
        if (count := math.prod(image.get_px_size())) > limits.PIXELS:
            raise InkdigitError(f"{name}: it holds a picture of over {limits.PIXELS // 10**6} million pixels")
        left, bottom, right, top = image.get_bounds()
        if image.level == 0 and (covered := (right - left) * (top - bottom)) > area / 4:
            finest = max(finest, math.sqrt(count / covered))
    alone = len(things) == 1 and not pypdfium2.raw.FPDFPage_GetAnnotCount(page)
    return finest if finest and alone else max(finest, DPI / POINTS_PER_INCH)


@contextmanager
def _opened(stream: BinaryIO, name: str) -> Iterator[tuple[Any, int]]:
    """The document reads from the stream as it needs to, so a long file is never in memory whole."""
    import pypdfium2

    try:
        with pdfium_lock:
            document = pypdfium2.PdfDocument(stream)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InkdigitError(f"{name}: the PDF is locked; save a copy without the password") from None
        raise InkdigitError(f"{name}: the PDF is damaged, truncated or without pages") from None
    try:
        with pdfium_lock:
            document.init_forms()
            count = len(document)
        if count > limits.PAGES:
            raise InkdigitError(f"{name}: more than {limits.PAGES:,} pages; split the file")
        yield document, count
    finally:
        with pdfium_lock:
            document.close()
