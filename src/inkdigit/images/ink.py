"""Find one glyph's ink in a scan or photo, whatever its polarity, light, margins and specks."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.images.pixels import Pixels, reduce, to_grey

THUMBNAIL = 48  # polarity is judged at this size
MIN_CONTRAST = 22  # of 255: fainter marks are paper texture or show-through
NOISE_MARGIN = 2  # ink must stand this many times above the paper's own grain
EDGE = 0.3  # share of the darkest ink at which a stroke ends; lower keeps faint tails, and more shadow
STRONG = 0.7  # a piece at the picture's rim that never gets this dark is the corner of a shadow
FRAME_ZONE = 0.2  # a box's lines lie within this share of the picture from its rim
SPECK = 0.02  # share of the main stroke's ink under which a piece is dirt
STRAY = 0.25  # a piece lighter than this, and far from the main stroke, is not part of the glyph


@dataclass(frozen=True)
class Ink:
    strength: Pixels  # cropped to the glyph: 0 is paper, 255 full ink
    box: tuple[int, int, int, int]  # x, y, width, height in the picture
    pieces: NDArray[np.int32]  # (n, 5): the box and area of every separate mark above a speck, largest first


def find_ink(pixels: Pixels) -> Ink | None:
    """The glyph in a picture, or None if the picture is blank."""
    grey = to_grey(reduce(pixels))
    if max(grey.shape) > 160:
        grey = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0))
    darkness = _darkness(grey, ink_is_light(grey))
    # The typical darkness of bare paper, judged from its palest part, since a fat glyph can cover most of a crop.
    sample = darkness[:: len(darkness) // 40 + 1].ravel()
    grain = 1.45 * float(np.partition(sample, len(sample) // 7)[len(sample) // 7])
    _erase_frame(darkness, max(MIN_CONTRAST, 2 * grain))
    peak = cv2.minMaxLoc(darkness)[1] - grain
    if peak < max(MIN_CONTRAST, NOISE_MARGIN * grain):
        return None
    mask = (darkness > max(grain + EDGE * peak, 2 * grain)).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    stats = np.asarray(stats[1:], np.int32)
    strong = np.bincount(labels[darkness > grain + STRONG * peak], minlength=count)[1:] > 0 if count > 2 else True
    marks, glyph = _sort_pieces(stats, strong, grey.shape)
    if not len(glyph):
        return None
    (left, top), (right, bottom) = stats[glyph, :2].min(0), (stats[glyph, :2] + stats[glyph, 2:4]).max(0)
    window = np.s_[top:bottom, left:right]
    kept = np.zeros(count, np.uint8)
    kept[glyph + 1] = 1
    strokes = kept[np.asarray(labels[window], np.int32)]
    inked = darkness[window][strokes > 0]
    full = float(np.partition(inked, len(inked) * 3 // 4)[len(inked) * 3 // 4])
    strength = np.clip((darkness[window] - np.float32(grain)) * (255 / (full - grain)), 0, 255).astype(np.uint8)
    strength *= np.asarray(cv2.dilate(strokes, _square(3)), np.uint8)  # keeps the strokes' soft edges
    return Ink(strength, (int(left), int(top), int(right - left), int(bottom - top)), stats[marks])


def ink_is_light(grey: Pixels) -> bool:
    """Even paper shows in the corners. Under uneven light, or on a desk, ink is whichever tone is thin."""
    small = reduce(grey, THUMBNAIL)
    low, high, _, _ = cv2.minMaxLoc(small)
    corners = int(small[0, 0]) + int(small[0, -1]) + int(small[-1, 0]) + int(small[-1, -1])
    rim = (cv2.sumElems(small)[0] - float(small[1:-1, 1:-1].sum()) + corners) / (2 * sum(small.shape))
    tone = ((rim + corners / 4) / 2 - low) / max(high - low, 1)
    side = max(small.shape)
    if max(grey.shape) <= 32:  # too few pixels for a shadow or a desk, and strokes may fill most of them
        return tone < 0.5
    middle = (low + high) / 2
    light_share = np.count_nonzero(small > middle) / small.size
    if tone > 0.9 and light_share > 0.4 and cv2.dilate(small, _square(side // 2)).min() > middle:
        return False
    if tone < 0.1 and light_share < 0.6 and cv2.erode(small, _square(side // 2)).max() < middle:
        return True
    down, across = (length // 10 for length in small.shape)
    small = small[down : len(small) - down, across : small.shape[1] - across]  # a box's lines would tilt the median
    typical, kernel = cv2.medianBlur(small, side * 2 // 3 | 1), _square(side // 3)
    light = cv2.min(cv2.morphologyEx(small, cv2.MORPH_TOPHAT, kernel), cv2.subtract(small, typical))
    dark = cv2.min(cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, kernel), cv2.subtract(typical, small))
    return cv2.norm(light) > cv2.norm(dark)


def stroke_width(mask: Pixels) -> float:
    """A stroke's area is its length times its width, and its outline twice its length."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outline = sum(cv2.arcLength(line, True) + 4 for line in outlines)
    return 2 * cv2.countNonZero(mask) / max(outline, 1)


def _darkness(grey: Pixels, light: bool) -> Pixels:
    """How far each pixel is from the paper around it."""
    page = 255 - grey if light else grey
    side = max(page.shape)
    clean = page.min() == 0 and np.count_nonzero((page == 0) | (page == 255)) > 0.97 * page.size
    if side <= 32 or clean:  # too small for a shadow, or a black-and-white scan
        return np.asarray(page.max() - page, np.uint8)
    rough = _against_paper(page, side // 2, light)
    # A window of a few strokes' width follows shadows that the wide one took for ink.
    window = round(5 * stroke_width((rough > 0.7 * rough.max()).view(np.uint8))) + side // 16
    return rough if window >= side // 2 else _against_paper(page, window, light)


def _against_paper(page: Pixels, window: int, light: bool) -> Pixels:
    paper = cv2.morphologyEx(page, cv2.MORPH_CLOSE, _square(window))
    difference = cv2.subtract(paper, page)
    if light:
        return np.asarray(difference)
    # Shade dims paper and ink alike, so ink is a ratio. The floor stops a dark desk's noise from growing.
    return np.asarray(cv2.divide(difference, np.maximum(paper, paper.max() // 2), scale=255))


def _erase_frame(darkness: Pixels, threshold: float) -> None:
    """Wipe the lines of a box or cell: they run the whole way along the rim, with paper inside them."""
    if min(darkness.shape) <= 32:
        return
    lines = []
    for view in (darkness, darkness[::-1], darkness.T, darkness.T[::-1]):  # each edge in turn is the top
        zone = view[: round(FRAME_ZONE * len(view))] > threshold
        cover = np.count_nonzero(zone, 1) / zone.shape[1]
        if cover.max() > 0.5 and zone.any(0).mean() > 0.9 and cover[-1] < 0.4:
            lines.append((view, int(np.flatnonzero(cover >= 0.4)[-1]) + 2))
    for view, depth in lines:
        # In a tight crop the bar of a 7 also runs along the rim, but then the digit reaches the far side.
        if len(lines) > 2 or (view[-2:] > threshold).any(0).mean() > 0.4 or not (view[-2:, 5:-5] > threshold).any():
            view[:depth] = 0


def _sort_pieces(
    stats: NDArray[np.int32], strong: NDArray[np.bool_] | bool, shape: tuple[int, ...]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Indices of the pieces that are marks at all, and of those that make up the glyph."""
    x, y, width, height, area = stats.T
    if len(stats) == 1 and max(width[0], height[0]) > max(shape) / 25:
        return np.zeros(1, int), np.zeros(1, int)
    rows, columns = shape
    written = np.ones(len(stats), bool)
    if min(shape) > 32:
        inner = (x > 0) & (y > 0) & (x + width < columns) & (y + height < rows)
        upright = (height > 4 * width) & ((x + width < 0.12 * columns) | (x > 0.88 * columns))  # bits of a box
        level = (width > 4 * height) & ((y + height < 0.12 * rows) | (y > 0.88 * rows))
        written = (inner | strong) & ~((upright | level) & ((height > 0.7 * rows) | (width > 0.7 * columns) | ~inner))
    marks = np.flatnonzero(written)[np.argsort(-area[written], kind="stable")]
    if not len(marks) or max(width[marks].max(), height[marks].max()) <= max(shape) / 25:
        return marks[:0], marks[:0]
    main = marks[0]
    marks = marks[area[marks] >= SPECK * area[main]]
    gap_x = np.maximum(x - x[main] - width[main], x[main] - x - width)
    gap_y = np.maximum(y - y[main] - height[main], y[main] - y - height)
    gap = np.maximum(gap_x, gap_y) / max(width[main], height[main])
    # The larger a piece, the farther away it may lie: the bar of a 5 does, a blot does not.
    return marks, marks[(area[marks] >= STRAY * area[main]) | (gap[marks] <= 2 * area[marks] / area[main] - 0.05)]


def _square(side: int) -> Pixels:
    return np.ones((side | 1, side | 1), np.uint8)
