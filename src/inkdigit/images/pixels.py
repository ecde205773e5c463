"""Arrays of pixels: their depth, colour, transparency and size."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkdigit.errors import InkdigitError

Pixels = NDArray[np.uint8]

WORKING_SIDE = 640  # longest side that a classifier keeps: enough for a stroke in a loose photo, and quick to clean
LIGHT_INK = 160  # writing on a transparent picture that is nowhere darker than this is meant for a dark ground


def as_pixels(array: NDArray[np.generic], name: str) -> Pixels:
    """One picture's array as uint8 grey or RGB."""
    if array.ndim not in (2, 3) or 0 in array.shape or (array.ndim == 3 and array.shape[2] not in (1, 3, 4)):
        raise InkdigitError(f"{name}: a picture has the shape (height, width) or (height, width, 3), not {array.shape}")
    pixels = to_bytes(array, name)
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        return flatten(Image.fromarray(pixels), grey=False)
    return pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels


def to_bytes(array: NDArray[np.generic], name: str) -> Pixels:
    """Brightness from 0 to 1, or of 8, 12 or 16 bits, as 0 to 255."""
    if array.dtype == np.uint8:
        return array.view(np.uint8)
    if array.dtype.kind not in "biuf":
        raise InkdigitError(f"{name}: pixels must be numbers, not {array.dtype}")
    low, high = float(np.min(array, initial=0)), float(np.max(array, initial=0))
    if not 0 <= low <= high <= 65535:
        raise InkdigitError(f"{name}: pixels must lie from 0 to 1 or from 0 to 255, not from {low:g} to {high:g}")
    scale = np.float32(255 / next(white for white in (1, 255, 4095, 65535) if high <= white))
    pixels, step = np.empty(array.shape, np.uint8), 1 + 2**20 * len(array) // max(array.size, 1)
    for start in range(0, len(array), step):  # so that a large set never exists as floats all at once
        pixels[start : start + step] = np.rint(array[start : start + step].astype(np.float32) * scale)
    return pixels


def reduce(pixels: Pixels, side: int = WORKING_SIDE) -> Pixels:
    height, width = pixels.shape[:2]
    scale = side / max(height, width)
    return pixels if scale >= 1 else resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    shrinking = width * height < pixels.shape[0] * pixels.shape[1]
    return np.asarray(
        cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    )


def to_grey(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels) if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def flatten(image: Image.Image, grey: bool) -> Pixels:
    """Lay a transparent picture on white, or on black if all that it shows is light ink."""
    image = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    alpha, colours = image.getchannel("A"), image.convert("L" if grey else "RGB")
    shown = np.asarray(alpha) > 127
    few = 0 < np.count_nonzero(shown) < shown.size / 2
    backing = Image.new(
        colours.mode, image.size, "black" if few and np.asarray(colours)[shown].min() > LIGHT_INK else "white"
    )
    backing.paste(colours, mask=alpha)
    return np.asarray(backing)
