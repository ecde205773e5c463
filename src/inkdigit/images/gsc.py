"""CEDAR's 512 gradient, structural and concavity bits (Favata and Srikantan, 1996), for whole batches.

A glyph is a 32x32 bitmap and each of its rows one uint32, so that a feature map is a few bitwise operations and a
cell's count is a population count. Bit k of a row is column k.
"""

import numpy as np
from numpy.typing import NDArray

from inkdigit.images.digits import fit_ink
from inkdigit.images.ink import find_ink
from inkdigit.images.pixels import Pixels

Bitmap = NDArray[np.uint32]  # (glyphs, 32)

SIDE = 32
BITS = 512
LONG_STROKE = 8  # pixels in a row that make a long stroke
NORTH, SOUTH, EAST, WEST = (-1, 0), (1, 0), (0, 1), (0, -1)
NORTH_EAST, SOUTH_WEST, NORTH_WEST, SOUTH_EAST = (-1, 1), (1, -1), (-1, -1), (1, 1)
# A rule asks two neighbours for gradient sectors within one of a middle sector: four corners, then both sides of
# horizontal, rising, vertical and falling strokes. The order is that which agrees best with CEDAR's training files.
RULES = (
    ((SOUTH, 9), (WEST, 0)),
    ((NORTH, 3), (WEST, 0)),
    ((NORTH, 6), (WEST, 9)),
    ((SOUTH, 6), (WEST, 3)),
    ((EAST, 3), (WEST, 3)),
    ((EAST, 9), (WEST, 9)),
    ((NORTH_EAST, 1), (SOUTH_WEST, 1)),
    ((NORTH_EAST, 7), (SOUTH_WEST, 7)),
    ((NORTH, 11), (SOUTH, 11)),
    ((NORTH, 5), (SOUTH, 5)),
    ((NORTH_WEST, 10), (SOUTH_EAST, 10)),
    ((NORTH_WEST, 4), (SOUTH_EAST, 4)),
)
# The share of a cell that sets its bit, for the 12 sectors, the 12 rules and the 8 concavity maps. CEDAR's are not
# published; these make each bit about as common as in its training files, where the last rule hardly ever fires.
THRESHOLDS = np.array(
    [0.046] * 12 + [0.038] * 4 + [0.067] * 4 + [0.115, 0.115, 0.077, 0.6] + [0.21, 0.06, 0.1, 0.1] + [0.06] * 4
)


def gsc_bitmap(pixels: Pixels) -> Pixels:
    """A scan's glyph as 0 and 1, centred in 32x32 with a margin for its gradients."""
    bitmap = np.zeros((SIDE, SIDE), np.uint8)
    if ink := find_ink(pixels):
        glyph = fit_ink(ink, SIDE - 2)
        top, left = ((SIDE - length) // 2 for length in glyph.shape)
        bitmap[top : top + glyph.shape[0], left : left + glyph.shape[1]] = glyph > 127
    return bitmap


def gsc_features(bitmaps: Pixels) -> Pixels:
    """(n, 32, 32) bitmaps as (n, 512) bits, laid out as in CEDAR's files."""
    bits = cell_shares(bitmaps) >= THRESHOLDS[:, None]  # (n, map, cell)
    by_cell = [bits[:, :12].swapaxes(1, 2), bits[:, 12:24].swapaxes(1, 2)]
    return np.hstack([part.reshape(len(bits), -1) for part in (*by_cell, bits[:, 24:])]).astype(np.uint8)


def cell_shares(bitmaps: Pixels) -> NDArray[np.float32]:
    """(n, 32 maps, 16 cells): what share of each cell has each feature."""
    ink, sectors = _pack(bitmaps), _sectors(bitmaps)
    near = [sectors[k - 1] | sectors[k] | sectors[(k + 1) % 12] for k in range(12)]
    structure = [_neighbour(near[s], first) & _neighbour(near[t], second) for (first, s), (second, t) in RULES]
    maps = np.stack([*sectors, *structure, ink, *_concavities(ink)], 1)  # (n, map, row)
    per_row_ink, per_column_ink = bitmaps.sum(2), bitmaps.sum(1)
    rows, columns = _bands(per_row_ink), _bands(per_column_ink)
    per_row = np.bitwise_count(maps[:, None] & _pack(columns)[:, :, None, None])  # (n, column band, map, row)
    cells = per_row.reshape(len(ink), -1, SIDE).astype(np.float32) @ rows.swapaxes(1, 2).astype(np.float32)
    counts = cells.reshape(len(ink), 4, -1, 4).transpose(0, 2, 3, 1)  # (n, map, row band, column band)
    heights, widths = (rows & (per_row_ink > 0)[:, None]).sum(2), (columns & (per_column_ink > 0)[:, None]).sum(2)
    areas = np.maximum(heights[:, None, :, None] * widths[:, None, None], 1).astype(np.float32)
    return np.asarray((counts / areas).reshape(len(ink), -1, 16))


def _pack(pixels: NDArray[np.uint8] | NDArray[np.bool_]) -> Bitmap:
    return np.packbits(pixels.ravel(), bitorder="little").view("<u4").reshape(pixels.shape[:-1])


def _bands(profile: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """(n, 4, 32): which rows, or columns, fall into each of four bands of equal ink."""
    middle = profile.cumsum(1) - profile / 2
    band = np.minimum(4 * middle // np.maximum(profile.sum(1, keepdims=True), 1), 3)
    return np.asarray(band[:, None] == np.arange(4)[:, None])


def _sectors(bitmaps: Pixels) -> list[Bitmap]:
    """Twelve maps: where the Sobel gradient points into each 30-degree sector."""
    padded = np.pad(bitmaps.astype(np.int8), ((0, 0), (1, 1), (1, 1)))
    down, across = padded[:, 2:] - padded[:, :-2], padded[:, :, 2:] - padded[:, :, :-2]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    rise, run = np.mgrid[-4:5, -4:5]
    table = (np.degrees(np.arctan2(rise, run)).round(3) % 360 // 30).astype(np.uint8)
    table[:, 4] -= 1  # in CEDAR's files, straight up and straight down belong to the sector before
    table[4, 4] = 12  # no gradient
    sector = table.ravel().take(down * 9 + across + 40)
    return [_pack(sector == k) for k in range(12)]


def _neighbour(bitmap: Bitmap, direction: tuple[int, int], distance: int = 1) -> Bitmap:
    """At each pixel, what the map holds `distance` pixels away; 0 beyond the edge."""
    down, across = direction[0] * distance, direction[1] * distance
    moved = np.zeros_like(bitmap)
    moved[:, max(-down, 0) : SIDE - max(down, 0)] = bitmap[:, max(down, 0) : SIDE - max(-down, 0)]
    return np.asarray(moved >> across if across >= 0 else moved << -across, np.uint32)


def _ray(ink: Bitmap, direction: tuple[int, int]) -> Bitmap:
    """Where a ray in this direction meets ink."""
    for distance in (1, 2, 4, 8, 16):
        ink = ink | _neighbour(ink, direction, distance)
    return ink


def _long_runs(ink: Bitmap, direction: tuple[int, int]) -> Bitmap:
    starts = np.bitwise_and.reduce([_neighbour(ink, direction, k) for k in range(LONG_STROKE)])
    return np.asarray(np.bitwise_or.reduce([_neighbour(starts, direction, -k) for k in range(LONG_STROKE)]))


def _concavities(ink: Bitmap) -> list[Bitmap]:
    """Holes; long vertical and horizontal strokes; and paper that is open only to the right, top, bottom or left."""
    north, south, east, west = (_ray(ink, way) & ~ink for way in (NORTH, SOUTH, EAST, WEST))
    slants = np.bitwise_and.reduce([_ray(ink, way) for way in (NORTH_EAST, SOUTH_WEST, NORTH_WEST, SOUTH_EAST)])
    return [
        north & south & east & west & slants,
        _long_runs(ink, SOUTH),
        _long_runs(ink, EAST),
        north & south & west & ~east,
        south & east & west & ~north,
        north & east & west & ~south,
        north & south & east & ~west,
    ]
