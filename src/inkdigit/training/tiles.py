"""What the finder learns from: pieces of pages with an answer for each cell, and their loss."""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from inkdigit.images.fields import even_light
from inkdigit.images.pixels import resize
from inkdigit.models import outputs as channel
from inkdigit.models.outputs import LARGEST, SIZE_UNIT, SMALLEST, STRIDE
from inkdigit.synthesis.chance import Floats
from inkdigit.synthesis.pages import SIDE, Tile

CELLS = SIDE // STRIDE
CENTRES = (np.arange(CELLS, dtype=np.float32) + 0.5) * STRIDE
SPREAD, LEAST_SPREAD = 0.2, 2.2  # of a glyph's peak: as a share of its extent, and in pixels
DESCRIBES = 0.3  # cells above this share of a peak learn to describe its glyph


class Tiles:
    def __init__(self, tiles: Iterable[Tile]) -> None:
        pixels, maps, self.glyphs = [], [], list[Floats]()
        for tile in tiles:
            glyphs = tile.glyphs[(tile.glyphs[:, 4] >= SMALLEST) & (tile.glyphs[:, 4] <= LARGEST)]
            glyphs = glyphs if len(glyphs) else np.array([[-SIDE, -SIDE, 1, 1, 1, 0]], np.float32)
            pixels.append(even_light(tile.pixels, SIDE))
            maps.append([*_peaks(glyphs), *(resize(mask, CELLS, CELLS) for mask in tile.rules)])
            self.glyphs.append(
                np.column_stack([glyphs, np.full((len(glyphs), 2), (tile.slope, tile.turns), np.float32)])
            )
        self.pixels = torch.from_numpy(np.array(pixels))
        self.maps = torch.from_numpy(np.array(maps, np.int16))  # (n, 4, cells, cells): glyph's index, peak, two rules

    def batch(self, size: int) -> tuple[Tensor, ...]:
        chosen = torch.randint(len(self.pixels), (size,))
        maps = self.maps[chosen]
        glyphs = [self.glyphs[index][owners] for index, owners in zip(chosen.tolist(), maps[:, 0].numpy(), strict=True)]
        answers = [self.pixels[chosen], maps[:, 1:].permute(0, 2, 3, 1) / 255, torch.from_numpy(np.array(glyphs))]
        half = size // 2
        for answer in answers:  # half of them upside down
            answer[:half] = answer[:half].flip(1, 2)
        turned = answers[2][:half]
        turned[..., :2], turned[..., 7] = SIDE - turned[..., :2], (turned[..., 7] + 2) % 4
        return tuple(answers)

    @staticmethod
    def loss(outputs: Tensor, maps: Tensor, glyphs: Tensor) -> tuple[Tensor, Tensor]:
        """With the share of glyph cells whose role is mistaken."""
        cells, maps, glyphs = outputs.permute(0, 2, 3, 1), maps.to(outputs.device), glyphs.to(outputs.device)
        found = functional.binary_cross_entropy_with_logits(cells[..., channel.GLYPH], maps[..., 0])
        ruled = functional.binary_cross_entropy_with_logits(cells[..., channel.RULES], maps[..., 1:])
        where = (maps[..., 0] > DESCRIBES).nonzero(as_tuple=True)
        said, true = cells[where], glyphs[where]
        offset = true[:, :2] - (torch.stack([where[2], where[1]], 1) + 0.5) * STRIDE
        size = true[:, 4:5]
        role = true[:, 5].long()
        described = (
            3 * ((said[:, channel.OFFSET] * SIZE_UNIT - offset).abs() / size).sum(1)
            + (said[:, channel.EXTENT] - (true[:, 2:4] / SIZE_UNIT).log()).abs().sum(1)
            + (said[:, channel.SIZE] - (size[:, 0] / SIZE_UNIT).log()).abs()
            + 3 * (said[:, channel.SLOPE] - true[:, 6]).abs()
            + functional.cross_entropy(said[:, channel.ROLES], role, reduction="none")
            + 1.2 * functional.cross_entropy(said[:, channel.TURNS], true[:, 7].long(), reduction="none")
        )
        weight = maps[..., 0][where] / size[:, 0]  # large glyphs have more cells, and must not outweigh small ones
        total = weight.sum() + 1e-3
        wrong = ((said[:, channel.ROLES].argmax(1) != role) * weight).sum() / total
        return 45 * found + 8 * ruled + (described * weight).sum() / total, wrong


def _peaks(glyphs: Floats) -> tuple[NDArray[np.intp], Floats]:
    """For each cell the nearest glyph, and how near its middle the cell is, from 0 to 255."""
    spread = np.maximum(SPREAD * glyphs[:, 2:4], LEAST_SPREAD)
    across, down = (np.square((CENTRES - glyphs[:, axis, None]) / spread[:, axis, None]) for axis in (0, 1))
    # The cell nearest to a middle gets the full peak, wherever in the cell the middle lies.
    across, down = (far - np.minimum(far.min(1, keepdims=True), 1) for far in (across, down))
    distance = down[:, :, None] + across[:, None, :]
    return distance.argmin(0), 255 * np.exp(-distance.min(0) / 2)
