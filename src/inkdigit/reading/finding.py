"""Find the glyphs and rules on a page, at any size of writing."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from inkdigit.images.fields import even_light
from inkdigit.images.pixels import Pixels, resize
from inkdigit.models import outputs as channel
from inkdigit.models.outputs import SIZE_UNIT, STRIDE, Role
from inkdigit.models.readers import ReaderModel
from inkdigit.reference.outputs import sigmoid

Floats = NDArray[np.floating[Any]]
FINEST = 1400  # longest side searched: digits 2 mm high on A4 are still found, and time grows with its square
STEP = 2.4  # between the scales searched
COARSEST = 40  # the search ends once the page is no higher or wider than the largest digit that is found well
BEST_SIZE = 22  # pixels; of two scales that see a glyph, the one nearer to this is believed
FOUND = 0.35  # lower finds fainter writing, and more dirt
SURE, LARGER = 0.7, 1.7  # the score of a plain glyph, and how many times its size another must be to hold it
SAME = 0.3  # boxes that overlap by more than this share are one glyph
PADDING = 16  # the finder's sides are multiples of this


@dataclass(frozen=True)
class Glyphs:
    """Arrays with a row for each glyph. Lengths are in the page's pixels."""

    centres: Floats
    extents: Floats  # width and height along the slope
    sizes: Floats  # height of the digits around it
    scores: Floats
    roles: Floats  # probabilities, by Role
    slopes: Floats
    turns: Floats  # log-probabilities of 0 to 3 quarter turns anticlockwise

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, chosen: Any) -> Self:
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    @property
    def boxes(self) -> Floats:
        """Left, top, right, bottom."""
        return np.hstack([self.centres - self.extents / 2, self.centres + self.extents / 2])


@dataclass(frozen=True)
class Rules:
    strength: Pixels  # (rows, columns, 2): how surely a level rule, and an upright one, runs through each cell
    cell: float  # a cell's side in the page's pixels


def find(grey: Pixels, finder: ReaderModel) -> tuple[Glyphs, Rules]:
    """The rules are those of the scale that suits the writing."""
    scale, levels, rules = min(1, FINEST / max(grey.shape)), list[tuple[Glyphs, float]](), []
    image = grey
    while not levels or min(image.shape) > COARSEST:
        image = resize(image, *(max(1, round(side * scale)) for side in grey.shape[::-1]))
        padded = even_light(image, PADDING)
        cells = finder.run(padded[None])[0, : -(-len(image) // STRIDE), : -(-image.shape[1] // STRIDE)]
        glyphs = _glyphs(cells, scale)
        # The sheet's own outline can look a little like a glyph that fills the picture.
        levels.append((glyphs[glyphs.scores > FOUND + (SURE - FOUND) * glyphs.sizes / min(grey.shape)], scale))
        rules.append(Rules((255 * sigmoid(cells[..., channel.RULES])).astype(np.uint8), STRIDE / scale))
        scale /= STEP
    glyphs = _merged(levels, grey.shape)
    size = float(np.median(glyphs.sizes)) if len(glyphs) else 0
    fine_enough = [level for level in rules if size / level.cell * STRIDE > BEST_SIZE / np.sqrt(STEP)]
    return glyphs, (fine_enough or rules[:1])[-1]


def _log_softmax(logits: Floats) -> Floats:
    return np.asarray(logits - np.logaddexp.reduce(logits, 1, keepdims=True))


def _glyphs(cells: Floats, scale: float) -> Glyphs:
    heat = sigmoid(cells[..., channel.GLYPH])
    # A word is a ridge and not a row of peaks, so a cell need only top its neighbours along one axis.
    crest = (heat >= cv2.dilate(heat, np.ones((3, 1)))) | (heat >= cv2.dilate(heat, np.ones((1, 3))))
    rows, columns = np.nonzero(crest & (heat > FOUND))
    said = cells[rows, columns]
    centres = (np.column_stack([columns, rows]).astype(np.float32) + 0.5) * STRIDE + said[:, channel.OFFSET] * SIZE_UNIT
    extents, sizes = (np.exp(said[:, part].clip(-3, 3)) * SIZE_UNIT for part in (channel.EXTENT, channel.SIZE))
    roles, turns = np.exp(_log_softmax(said[:, channel.ROLES])), _log_softmax(said[:, channel.TURNS])
    glyphs = Glyphs(
        centres / scale, extents / scale, sizes / scale, heat[rows, columns], roles, said[:, channel.SLOPE], turns
    )
    if not len(glyphs):
        return glyphs
    bulk = np.maximum(extents, 0.3 * sizes[:, None])
    return glyphs[
        np.asarray(cv2.dnn.NMSBoxes(np.hstack([centres - bulk / 2, bulk]).tolist(), glyphs.scores.tolist(), 0, SAME))
    ]


def _merged(levels: list[tuple[Glyphs, float]], shape: tuple[int, ...]) -> Glyphs:
    """The most believable first, each glyph stays unless it clashes with one that another scale has placed."""
    every = Glyphs(*(np.concatenate([getattr(glyphs, field.name) for glyphs, _ in levels]) for field in fields(Glyphs)))
    level = np.repeat(np.arange(len(levels)), [len(glyphs) for glyphs, _ in levels])
    seen_at = every.sizes * np.array([scale for _, scale in levels])[level]
    belief = every.scores * np.exp(-0.15 * np.log(seen_at / BEST_SIZE) ** 2)
    # From afar, a patch of writing can look like one large glyph; from near, the loop of a 9 looks like a small 0.
    sure = every[(every.scores > SURE) & (every.roles[:, Role.MARK] < 0.5)]
    if len(digits := sure.sizes[sure.roles[:, Role.DIGIT] > 0.5]) > 2:  # and a small table like a large letter
        belief[(every.roles[:, Role.DIGIT] < 0.5) & (every.sizes > STEP * np.median(digits))] = 0
    for index in np.flatnonzero((level > 0) & (every.sizes > LARGER * sure.sizes.min(initial=np.inf))).tolist():
        within = (np.abs(sure.centres - every.centres[index]) < every.extents[index] / 2).all(1)
        if len(smaller := sure.centres[within & (LARGER * sure.sizes < every.sizes[index])]):
            one = np.ptp(smaller, axis=0).max() < 0.1 * every.sizes[index]  # perhaps seen at two scales
            belief[index] *= 1.15 if one else 0.7 if every.scores[index] < 0.9 else 1
    cell = STRIDE / levels[0][1]
    covered, middles = np.zeros(
        (2, int(shape[0] / cell) + 1, int(shape[1] / cell) + 1), np.uint8
    )  # a bit for each scale
    reach = 0.45 * np.maximum(every.extents, 0.3 * every.sizes[:, None])
    places = (np.hstack([every.centres - reach, every.centres + reach, every.centres]) / cell).astype(int)
    places = places.clip(0, np.tile(covered.shape[::-1], 3) - 1).tolist()
    kept = []
    for index in np.argsort(-belief, kind="stable").tolist():
        (left, top, right, bottom, x, y), bit = places[index], 1 << int(level[index])
        box, others = np.s_[top : bottom + 1, left : right + 1], 255 ^ bit
        if belief[index] and not (covered[y, x] & others or (middles[box] & others).any()):
            covered[box] |= bit
            middles[y, x] |= bit * bool(every.roles[index, Role.MARK] < 0.5)
            kept.append(index)
    return every[np.array(sorted(kept), int)]
