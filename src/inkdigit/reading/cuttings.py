"""Small pictures of entries, for a person to read."""

from typing import Literal

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels, resize
from inkdigit.reading.page import Number

Pictures = Literal["flagged", "all"] | None
HEIGHT, WIDEST = 80, 640


def wants_picture(number: Number, pictures: Pictures) -> bool:
    return pictures == "all" or (pictures == "flagged" and number.needs_review)


def cutting(crop: Pixels) -> bytes:
    """A PNG, brightened so that the paper is white."""
    scale = min(HEIGHT / len(crop), WIDEST / crop.shape[1])
    small = resize(crop, max(1, round(crop.shape[1] * scale)), max(1, round(len(crop) * scale)))
    bright = cv2.convertScaleAbs(small, alpha=250 / max(float(np.percentile(small, 90)), 100))
    return cv2.imencode(".png", bright)[1].tobytes()
