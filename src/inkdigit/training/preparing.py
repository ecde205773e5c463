"""Settle how a data set's images become inputs, and prepare them."""

from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.datasets.dataset import Dataset, Label
from inkdigit.errors import InkdigitError
from inkdigit.images import gsc
from inkdigit.images.digits import MNIST_SIDE, already_normal
from inkdigit.images.ink import find_ink
from inkdigit.images.pixels import Pixels, reduce, to_grey
from inkdigit.images.preparation import Images, Inputs, Preparation, as_pictures, is_rows, take
from inkdigit.models.card import Card
from inkdigit.recipes.sections import Preprocess

SAMPLE = 300  # images looked at to choose
LARGEST_PICTURE = 64  # side; time grows with its square
MIXED_SIZES_SIDE = 32


@dataclass(frozen=True)
class Prepared:
    preparation: Preparation
    inputs: Inputs
    targets: NDArray[np.intp]  # -1: unlabelled
    classes: tuple[Label, ...]
    name: str
    credit: str


def prepare(settings: Preprocess, data: Dataset, pool: Dataset | None = None, card: Card | None = None) -> Prepared:
    """`data` and then `pool`, whose labels are ignored. A `card` fixes the classes and steps, for further training."""
    classes = card.classes if card else data.classes
    if len(classes) < 2:
        found = f"only one class ({classes[0]})" if classes else "no labels"
        raise InkdigitError(f"{data.name}: {found}; training needs labelled images of two classes or more")
    preparation = card.preprocessing if card else choose_preparation(settings, data)
    inputs, targets = data.prepared(preparation), data.targets_among(classes)
    if pool:
        inputs = np.concatenate([inputs, pool.prepared(preparation)])
        targets = np.concatenate([targets, np.full(len(pool), -1)])
    return Prepared(preparation, inputs, targets, classes, data.name, data.credit)


def choose_preparation(settings: Preprocess, data: Dataset) -> Preparation:
    known = np.flatnonzero(data.targets >= 0) if data.classes else np.arange(len(data))
    chosen = np.sort(np.random.default_rng(0).permutation(known)[:SAMPLE])
    sample = take(data.images, chosen)
    row_shape: tuple[int, ...] = ()
    white = 0.0
    if is_rows(data.images):
        rows = np.asarray(data.images)
        if settings.kind == "gsc" and rows.shape[1] == gsc.BITS:
            return Preparation("gsc", (gsc.BITS,))
        row_shape = _folded_shape(rows[chosen]) if rows.min() >= 0 else ()
        if not row_shape:
            return Preparation("rows", rows.shape[1:])
        brightest = float(rows.max())
        white = 1 if brightest <= 1 else 255 if 128 <= brightest <= 255 else brightest
        sample = (rows[chosen] / white).reshape(-1, *row_shape)
    preparation = _for_pictures(settings, as_pictures(sample), data.targets[chosen])
    return replace(preparation, row_shape=row_shape, row_white=white)


def _for_pictures(settings: Preprocess, sample: Images, targets: NDArray[np.intp]) -> Preparation:
    side = settings.size or MNIST_SIDE
    if settings.kind == "gsc":
        return Preparation("gsc", (gsc.BITS,))
    if settings.kind in ("digit", "pad"):
        return Preparation(settings.kind, (side, side, 1))
    digit = Preparation("digit", (side, side, 1))
    alike = isinstance(sample, np.ndarray) and sample.shape[1:] == (side, side)
    if settings.kind == "auto" and alike and already_normal(np.asarray(sample)).mean() > 0.9:
        return digit
    picture = Preparation("picture", _picture_shape(settings, sample))
    if settings.kind == "picture" or np.mean([_is_writing(image) for image in sample[:: len(sample) // 40 + 1]]) < 0.7:
        return picture
    if not (targets >= 0).any():
        return digit
    # Normalisation drops colour, size and place. Keep them if they are what tells the classes apart.
    with_them, without = (_neighbour_errors(way(sample), targets) for way in (picture, digit))
    return picture if with_them < without / 2 and without > 0.2 else digit


def _picture_shape(settings: Preprocess, sample: Images) -> tuple[int, int, int]:
    channels = 3 if any(image.ndim == 3 and (image != image[..., :1]).any() for image in sample) else 1
    if settings.size or len({image.shape[:2] for image in sample}) > 1:
        return settings.size or MIXED_SIZES_SIDE, settings.size or MIXED_SIZES_SIDE, channels
    height, width = reduce(sample[0], LARGEST_PICTURE).shape[:2]
    return height, width, channels


def _is_writing(pixels: Pixels) -> bool:
    """Strokes on paper: nearly all of the picture's edges belong to the ink, and the ink is not one solid lump."""
    grey = to_grey(reduce(pixels, 96))
    if min(grey.shape) < 12 or (ink := find_ink(grey)) is None:
        return False
    x, y, width, height = ink.box
    edges = np.hypot(*np.gradient(grey.astype(np.float32))) ** 2
    inside = edges[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2].sum() / edges.sum()
    paper = (ink.strength < 40).mean()
    return bool(len(ink.pieces) <= 5 and inside > 0.3 and (paper > 0.35 or width < height / 2))


def _neighbour_errors(inputs: Inputs, targets: NDArray[np.intp]) -> float:
    """How often an image's nearest neighbour is of another class."""
    rows = inputs.reshape(len(inputs), -1).astype(np.float32)
    distances = np.square(rows).sum(1) - 2 * rows @ rows.T
    np.fill_diagonal(distances, np.inf)
    return float((targets[distances.argmin(1)] != targets).mean())


def _folded_shape(rows: NDArray[Any]) -> tuple[int, ...]:
    """The square picture that flat rows were, if they were one: each pixel then resembles the one below it."""
    for channels in ((), (3,)):
        side = isqrt(rows.shape[1] // (3 if channels else 1))
        if side >= 8 and side * side * (3 if channels else 1) == rows.shape[1]:
            pictures = rows.reshape(len(rows), side, -1).astype(np.float32)
            pictures -= pictures.mean(0)
            if (pictures[:, 1:] * pictures[:, :-1]).mean() > 0.3 * np.square(pictures).mean():
                return side, side, *channels
    return ()
