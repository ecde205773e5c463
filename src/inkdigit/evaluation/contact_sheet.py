"""Many images on one page, each with a caption."""

import io
from collections.abc import Sequence
from math import ceil, isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inkdigit.datasets.dataset import Dataset
from inkdigit.images.pixels import as_pixels

TILE, GAP, CAPTION = 72, 8, 18
COLUMNS, MOST_CLASSES = 12, 60


def data_sheet(data: Dataset) -> bytes:
    """A row for each class, spread evenly over its images, and up to four rows of unlabelled ones."""
    cells: list[tuple[NDArray[Any], str] | None] = []
    for target, caption, rows in [*((i, str(c), 1) for i, c in enumerate(data.classes[:MOST_CLASSES])), (-1, "?", 4)]:
        members = np.flatnonzero(data.targets == target)
        shown = members[np.linspace(0, len(members) - 1, min(len(members), rows * COLUMNS)).astype(int)]
        cells += [(data.images[index], caption) for index in shown]
        cells += [None] * (-len(shown) % COLUMNS)
    return contact_sheet(cells, COLUMNS)


def contact_sheet(cells: Sequence[tuple[NDArray[Any], str] | None], columns: int) -> bytes:
    across, down = TILE + GAP, TILE + GAP + CAPTION
    sheet = Image.new("RGB", (columns * across + GAP, ceil(len(cells) / columns) * down + GAP), "#eef0f3")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for place, cell in enumerate(cells):
        if cell:
            x, y = GAP + place % columns * across, GAP + place // columns * down
            tile = thumbnail(cell[0])
            sheet.paste(tile, (x + (TILE - tile.width) // 2, y + (TILE - tile.height) // 2))
            caption = " ".join(cell[1].split())
            pen.text((x + TILE / 2, y + TILE + 2), caption[:9] + ".." * bool(caption[9:]), "#1d2430", font, anchor="ma")
    return png_bytes(sheet)


def thumbnail(image: NDArray[Any]) -> Image.Image:
    return ImageOps.contain(as_picture(image), (TILE, TILE), Image.Resampling.HAMMING)


def as_picture(image: NDArray[Any]) -> Image.Image:
    """A row of features is drawn as a square of its values."""
    if image.ndim == 1:
        side, values = isqrt(len(image) - 1) + 1, image.astype(np.float32)
        image = np.pad((values - values.min()) / (np.ptp(values) or 1), (0, side * side - len(image))).reshape(side, -1)
    return Image.fromarray(as_pixels(image, "image"))


def png_bytes(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()
