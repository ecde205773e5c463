"""The steps from a user's images to a network's input. A model records them, and training runs the same code."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError
from inkdigit.images import gsc
from inkdigit.images.digits import already_normal, centre_ink, normalise_digit, pad_scan
from inkdigit.images.ink import Ink
from inkdigit.images.pixels import Pixels, as_pixels, resize, to_bytes, to_grey
from inkdigit.parallel.workers import chunked_map

# One array of equal pictures, pictures of any sizes, or (n, features) rows.
Images = NDArray[Any] | Sequence[NDArray[Any]]
# uint8 (n, height, width, channels), or float32 (n, features).
Inputs = NDArray[Any]
Kind = Literal["digit", "pad", "picture", "gsc", "rows"]


@dataclass(frozen=True)
class Preparation:
    kind: Kind
    shape: tuple[int, ...]  # of one input: (height, width, channels) or (features,)
    row_shape: tuple[int, ...] = ()  # the picture that a flat row folds into, if training was given such rows
    row_white: float = 0  # and the value that was full brightness in them

    def __call__(self, images: Images, inks: Sequence[Ink | None] | None = None) -> Inputs:
        """A caller that has found each picture's ink already may pass it, which saves finding it twice."""
        if inks and self.kind == "digit":
            side = self.shape[0]
            pairs = zip(images, inks, strict=True)
            digits = [self._one(p) if p.shape[:2] == (side, side) else centre_ink(ink, side) for p, ink in pairs]
            return np.stack(digits)[..., None]
        images = as_images(images)
        if self.kind == "rows" or (self.kind == "gsc" and is_rows(images) and len(images[0]) == gsc.BITS):
            return self._rows(images)
        if is_rows(images):
            images = self._fold(np.asarray(images))
        pictures = as_pictures(images)
        if self.kind != "gsc" and isinstance(pictures, np.ndarray) and prod(pictures.shape[1:]) == prod(self.shape):
            if self.kind == "picture" and pictures.shape[1:3] == self.shape[:2]:
                return pictures.reshape(-1, *self.shape)
            if self.kind == "digit" and pictures.shape[1:] == self.shape[:2]:
                return self._mend(pictures[..., None])
        return self._each(pictures)

    def _each(self, pictures: Images) -> Inputs:
        inputs, done = np.empty((len(pictures), *self.shape), np.float32 if self.kind == "gsc" else np.uint8), 0
        for chunk in chunked_map(self._chunk, pictures):
            inputs[done : (done := done + len(chunk))] = chunk
        return inputs

    def _chunk(self, pictures: Images) -> Pixels:
        if self.kind == "gsc":
            return gsc.gsc_features(np.stack([gsc.gsc_bitmap(picture) for picture in pictures]))
        return np.stack([self._one(picture).reshape(self.shape) for picture in pictures])

    def _one(self, picture: Pixels) -> Pixels:
        height, width, channels = self.shape
        if self.kind == "digit":
            return normalise_digit(picture, height)
        if self.kind == "pad":
            return pad_scan(picture, height)
        small = resize(picture, width, height)
        if channels == 1:
            return to_grey(small)
        return small if small.ndim == 3 else np.asarray(cv2.cvtColor(small, cv2.COLOR_GRAY2RGB))

    def _mend(self, inputs: Pixels) -> Pixels:
        """Digits of the right size: only those that lack MNIST's form need touching."""
        if len(others := np.flatnonzero(~already_normal(inputs[..., 0]))):
            inputs = inputs.copy()
            inputs[others] = self._each(inputs[others, ..., 0])
        return inputs

    def _rows(self, images: Images) -> Inputs:
        if not (isinstance(images, np.ndarray) and images.shape[1:] == self.shape):
            given = f"rows of {len(images[0])}" if is_rows(images) else "pictures"
            raise InkdigitError(f"this model takes rows of {self.shape[0]} numbers, not {given}")
        rows = images.astype(np.float32, copy=False)
        if not np.isfinite(rows).all():
            raise InkdigitError("the rows hold NaN or infinity")
        return rows

    def _fold(self, rows: NDArray[Any]) -> NDArray[Any]:
        shape = self.row_shape or self.shape
        if rows.shape[1] != prod(shape):
            raise InkdigitError(
                f"this model takes pictures, as (n, height, width), not an array of shape {rows.shape}; "
                "put a single picture in a list"
            )
        # Rows are scaled as the training rows were, unless they plainly use another scale.
        if self.row_white not in (0, 1, 255) and 1 < rows.max() <= 2 * self.row_white and rows.min() >= 0:
            rows = np.minimum(rows / self.row_white, 1)
        return rows.reshape(len(rows), *shape)


def as_images(images: Any) -> Images:
    """Whatever holds images, as one array if they are of one shape and otherwise as a list of arrays."""
    if isinstance(images, np.ndarray) and images.dtype != object:
        found: Images = images
    elif isinstance(images, list | tuple | np.ndarray):
        found = [np.asarray(image) for image in images]
        if len({(image.shape, image.dtype) for image in found}) == 1:
            found = np.stack(found)
    else:
        found = np.asarray(images)
    if isinstance(found, np.ndarray) and found.ndim < 2:
        raise InkdigitError(f"expected pictures (n, height, width) or rows (n, features), not the shape {found.shape}")
    if not len(found):
        raise InkdigitError("there are no images")
    if isinstance(found, np.ndarray) and (found.dtype.kind not in "biufO" or not found.size):
        raise InkdigitError(f"expected pictures or rows of numbers, not {found.dtype} of the shape {found.shape}")
    return found


def as_pictures(images: Images) -> Pixels | list[Pixels]:
    if isinstance(images, np.ndarray) and (images.ndim == 3 or images.shape[3:] in ((1,), (3,))):
        as_pixels(images[0], "images")
        pictures = to_bytes(images, "images")
        return pictures[..., 0] if pictures.shape[3:] == (1,) else pictures
    return [as_pixels(image, "images") for image in images]


def is_rows(images: Images) -> bool:
    return isinstance(images, np.ndarray) and images.ndim == 2


def take(images: Images, indices: NDArray[np.intp]) -> Images:
    return images[indices] if isinstance(images, np.ndarray) else [images[index] for index in indices]
