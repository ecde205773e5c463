"""The pages of a PDF as a viewer draws them, with their rotation, pen annotations and filled-in form fields."""

import threading
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError

DPI = 200  # boxes on a PDF's page are in pixels at this resolution
POINTS_PER_INCH = 72
pdfium_lock = threading.RLock()  # it is not thread-safe, even across documents


def render_pages(
    content: bytes, name: str, side: int, grey: bool
) -> Iterator[tuple[NDArray[np.uint8], tuple[int, int]]]:
    """Each page's pixels, no longer than `side`, and its width and height at DPI."""
    import pypdfium2

    document = None
    try:
        with pdfium_lock:
            document = pypdfium2.PdfDocument(content)
            document.init_forms()
            count = len(document)
        for index in range(count):
            with pdfium_lock:
                page = document[index]
                width, height = (max(1, round(length * DPI / POINTS_PER_INCH)) for length in page.get_size())
                scale = min(DPI / POINTS_PER_INCH, side / max(page.get_size()))
                bitmap = page.render(scale, grayscale=grey, rev_byteorder=True)
                pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width, -1)
                pixels = np.array(pixels[..., 0] if grey else pixels[..., :3])
                bitmap.close()
                page.close()
            yield pixels, (width, height)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InkdigitError(f"{name}: the PDF is locked; save a copy without the password") from None
        raise InkdigitError(f"{name}: the PDF is damaged or truncated") from None
    finally:
        if document is not None:
            with pdfium_lock:
                document.close()
