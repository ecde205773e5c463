"""Find a form in a photo, and check that it is that form and that its fields can be seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.images.pixels import Pixels, reduce
from inkdigit.reading.recognising import Box

# Side and count of features, for a first search and for one that finds a smaller form but takes four times as long.
SEARCHES = ((560, 1200), (1100, 2500))
ENOUGH_MATCHES = 40  # for the first search to be believed
DISTINCT = 0.8  # a feature's best match must be this much nearer than its second
FEWEST_MATCHES = 12
CHECKING_SIDE = 1000  # what follows is in pixels at this size
PRINTED, TRACE = 60, 16  # darkness of 255 that is print on the reference, and that shows some of it in a photo
BLOCK, DRIFT = 40, 7  # print is compared in blocks, each of which a curled page may shift this far
FOUND = 0.75  # share of a block's print that must show
SAME_FORM = 0.5  # share of the blocks that must be found
CONFLICTING = 0.09  # share of them that may hold other print
LEAST_PRINT = 12  # pixels; less proves nothing
OUTLINE = 0.6  # share of the print along each side of a field that must show
SHADED = 0.42  # a field darker than this share of the paper around it lies under something
Matrix = NDArray[np.float64]
Search = tuple[int, int]
Features = tuple[NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True)
class Aligned:
    grey: Pixels  # in the reference's frame
    back: Matrix  # (3, 3), from that frame to the photo
    boxes: list[Box | None]  # each field's place, after the page's curl; None where it is covered or cut off

    def in_picture(self, box: Box) -> Box:
        left, top, right, bottom = box
        corners = cv2.perspectiveTransform(
            np.array([[(left, top), (right, top), (right, bottom), (left, bottom)]]), self.back
        )[0]
        left, top, right, bottom = np.hstack([corners.min(0), corners.max(0)]).tolist()
        return left, top, right, bottom


@dataclass(frozen=True)
class Mismatch:
    resembles: bool  # it has some of the form's print, so it is no plain page of a script


class Reference:
    """What is printed on a form. The insides of its fields are left out, so a filled copy serves as well."""

    def __init__(self, grey: Pixels, boxes: Sequence[Box], parts: Sequence[int]) -> None:
        """`parts` counts the boxes of each field's comb."""
        self.shape, self.boxes, self.parts = grey.shape, boxes, parts
        small = reduce(grey, CHECKING_SIDE)
        self.scale, self.darkness = small.shape[1] / grey.shape[1], _darkness(small)
        self.counts = np.full(small.shape, 255, np.uint8)
        for box in boxes:
            self.counts[self._window(box, -3)] = 0
        self.darkness &= self.counts
        self.print = self.darkness > min(PRINTED, 0.4 * self.darkness.max())
        self._grey, self._features = grey, dict[Search, Features]()

    @property
    def has_enough_print(self) -> bool:
        return any(len(self._own_features(search)[0]) >= 2 * FEWEST_MATCHES for search in SEARCHES)

    def align(self, photo: Pixels) -> Aligned | Mismatch:
        found = self._aligned(photo, self._locate(photo, SEARCHES[0], ENOUGH_MATCHES))
        if isinstance(found, Aligned) and all(found.boxes):
            return found
        return self._aligned(photo, self._locate(photo, SEARCHES[1], FEWEST_MATCHES))

    def _own_features(self, search: Search) -> Features:
        if search not in self._features:
            self._features[search] = _features(self._grey, *search)
        return self._features[search]

    def _aligned(self, photo: Pixels, back: Matrix | None) -> Aligned | Mismatch:
        if back is None:
            return Mismatch(False)
        shrink = np.diag([1 / self.scale, 1 / self.scale, 1])
        for last in (False, True):  # the blocks' own shifts refine the features' estimate once
            grey = _warp(photo, back, self.shape)
            small = reduce(grey, CHECKING_SIDE)
            darkness = _darkness(small)
            if not last and (better := self._refined(darkness)) is not None:
                back = back @ shrink @ better @ np.linalg.inv(shrink)
        shown = _warp(np.full(photo.shape, 255, np.uint8), back @ shrink, small.shape, cv2.BORDER_CONSTANT) > 0
        found, conflicting = self._compare(darkness, shown)
        if found < SAME_FORM or conflicting > CONFLICTING:
            return Mismatch(found > SAME_FORM / 2)
        return Aligned(
            grey,
            back,
            [self._place(*field, small, darkness, shown) for field in zip(self.boxes, self.parts, strict=True)],
        )

    def _locate(self, photo: Pixels, search: Search, fewest: int) -> Matrix | None:
        (own_points, own_descriptors), (points, descriptors) = self._own_features(search), _features(photo, *search)
        if min(len(points), len(own_points)) < fewest:
            return None
        likeness = own_descriptors @ descriptors.T
        best, rows = likeness.argmax(1), np.arange(len(likeness))
        first = likeness[rows, best].copy()
        likeness[rows, best] = -1
        distinct = 1 - first < DISTINCT**2 * (1 - likeness.max(1))
        # Many features that all pick one in the photo would agree on a mapping to a point.
        chosen = np.flatnonzero(distinct)[np.unique(best[distinct], return_index=True)[1]]
        if len(chosen) < fewest:
            return None
        back, agreeing = cv2.findHomography(
            own_points[chosen], points[best[chosen]], cv2.USAC_MAGSAC, max(photo.shape) / 250
        )
        return None if back is None or agreeing.sum() < fewest else np.asarray(back, np.float64)

    def _blocks(self, side: int) -> list[tuple[slice, slice]]:
        rows, columns = self.print.shape
        blocks = (np.s_[y : y + side, x : x + side] for y in range(0, rows, side) for x in range(0, columns, side))
        return [block for block in blocks if np.count_nonzero(self.print[block]) > side // 2]

    def _refined(self, darkness: Pixels) -> Matrix | None:
        pairs = []
        for block in self._blocks(2 * BLOCK):
            if self.print[block].any(0).mean() > 0.2 and self.print[block].any(1).mean() > 0.2:  # not one straight line
                across, down, match = self._shift(block, darkness)
                x, y = block[1].start + BLOCK, block[0].start + BLOCK
                pairs += [((x, y), (x + across, y + down))] * (match > 0.5)
        if len(pairs) < FEWEST_MATCHES:
            return None
        sources, targets = np.array(pairs, np.float32).swapaxes(0, 1)
        better = cv2.findHomography(sources, targets, cv2.RANSAC, 3)[0]
        return None if better is None else np.asarray(better, np.float64)

    def _shift(self, window: tuple[slice, slice], darkness: Pixels) -> tuple[int, int, float]:
        """How far this part of the print has moved in the photo, and how well it matches there."""
        wanted = self.darkness[window]
        middle = (window[1].start + (wanted.shape[1] - 1) / 2, window[0].start + (len(wanted) - 1) / 2)
        around = cv2.getRectSubPix(darkness, (wanted.shape[1] + 2 * DRIFT, len(wanted) + 2 * DRIFT), middle)
        steps = np.arange(-DRIFT, DRIFT + 1)
        matches = cv2.matchTemplate(around, wanted, cv2.TM_CCOEFF_NORMED) - 0.001 * (steps**2 + steps[:, None] ** 2)
        _, match, _, (x, y) = cv2.minMaxLoc(matches)
        return x - DRIFT, y - DRIFT, match

    def _showing(self, window: tuple[slice, slice], darkness: Pixels, across: int, down: int) -> float:
        """The share of the window's print that the photo has, within a pixel."""
        ys, xs = np.nonzero(self.print[window])
        ys = (ys + window[0].start + down + [[0], [1], [-1], [1], [-1]]).clip(0, len(darkness) - 1)
        xs = (xs + window[1].start + across + [[0], [1], [-1], [-1], [1]]).clip(0, darkness.shape[1] - 1)
        return float((darkness[ys, xs].max(0) > TRACE).mean()) if ys.shape[1] > LEAST_PRINT else 1

    def _compare(self, darkness: Pixels, shown: NDArray[np.bool_]) -> tuple[float, float]:
        """The shares of the print's blocks that are found, and that hold other print. The rest are covered."""
        blocks = self._blocks(BLOCK)
        found = conflicting = 0
        for block in (block for block in blocks if shown[block].all()):
            if self._showing(block, darkness, *self._shift(block, darkness)[:2]) > FOUND:
                found += 1
            else:
                conflicting += (
                    np.count_nonzero(darkness[block] & self.counts[block] > PRINTED) > 0.4 * self.print[block].sum()
                )
        return found / max(len(blocks), 1), conflicting / max(len(blocks), 1)

    def _place(self, box: Box, parts: int, small: Pixels, darkness: Pixels, shown: NDArray[np.bool_]) -> Box | None:
        """Whatever covers a field also hides a stretch of the lines around it, which a shadow does not."""
        inside, around = self._window(box, -3), self._window(box, DRIFT)
        paper = np.percentile(small[self._window(box, BLOCK)][::3, ::3], 80)
        if not shown[inside].all() or np.percentile(small[inside], 35) < SHADED * paper:
            return None
        across, down, _ = self._shift(around, darkness)
        left, top, right, bottom = box
        edges = np.linspace(left, right, parts + 1).tolist()
        sides = [(x, top, x, bottom) for x in (left, right)] + [
            (a, y, b, y) for a, b in pairwise(edges) for y in (top, bottom)
        ]
        for line in (self._window(side, 3) for side in sides):
            # On a curled page one side may have moved further than the rest.
            shifts = ((across, down), self._shift(line, darkness)[:2])
            if max(self._showing(line, darkness, *shift) for shift in shifts) < OUTLINE:
                return None
        left, top, right, bottom = np.add(box, np.array([across, down] * 2) / self.scale).tolist()
        return left, top, right, bottom

    def _window(self, box: Box, margin: int) -> tuple[slice, slice]:
        left, top, right, bottom = (round(edge * self.scale) for edge in box)
        margin = max(margin, -((min(right - left, bottom - top) - 1) // 2))
        return np.s_[max(top - margin, 0) : bottom + margin + 1, max(left - margin, 0) : right + margin + 1]


def _warp(photo: Pixels, back: Matrix, shape: tuple[int, ...], border: int = cv2.BORDER_REPLICATE) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpPerspective(photo, back, (shape[1], shape[0]), flags=flags, borderMode=border))


def _darkness(grey: Pixels) -> Pixels:
    """Of thin things, against the paper beside them."""
    paper = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    return np.asarray(cv2.divide(cv2.subtract(paper, grey), paper, scale=255))


def _features(grey: Pixels, side: int, count: int) -> Features:
    """Places in the picture's pixels, and descriptions of unit length."""
    small = reduce(grey, side)
    points, descriptors = cv2.SIFT.create(count, contrastThreshold=0.025).detectAndCompute(small, None)
    if not points:
        return np.zeros((0, 2), np.float32), np.zeros((0, 128), np.float32)
    places = np.array([point.pt for point in points], np.float32) * (grey.shape[1] / small.shape[1])
    return places, np.sqrt(descriptors / (descriptors.sum(1, keepdims=True) + 1e-6))
