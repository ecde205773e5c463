"""What the recogniser learns from: fields as strips, batched by width, and their loss."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inkdigit.images.fields import strip
from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import ALPHABET, CHARACTERS, COVERED, EDGES, LONGEST, STRIDE
from inkdigit.synthesis.fields import Field

TYPICAL_WIDTH = 80  # a batch holds as many pixels as `batch` strips of this width
BOX_WEIGHT = 2


@dataclass(frozen=True)
class Shelf:
    """Strips of one width."""

    pixels: Tensor  # (n, height, width)
    texts: Tensor  # (n, LONGEST) places in the alphabet from 1, then zeros
    boxes: Tensor  # (n, 4), NaN where unknown


class Strips:
    def __init__(self, fields: Iterable[Field]) -> None:
        widths: dict[int, list[tuple[Pixels, list[int], tuple[float, ...]]]] = defaultdict(list)
        for field in fields:
            pixels, text = strip(field.pixels), [ALPHABET.index(character) + 1 for character in field.text]
            widths[pixels.shape[1]].append((pixels, text + [0] * (LONGEST - len(text)), field.box or (np.nan,) * 4))
        self.shelves = []
        for width in sorted(widths):
            columns = zip(zip(*widths.pop(width), strict=True), (np.uint8, np.uint8, np.float32), strict=True)
            self.shelves.append(Shelf(*(torch.from_numpy(np.array(column, kind)) for column, kind in columns)))
        self._areas = torch.tensor([float(shelf.pixels.numel()) for shelf in self.shelves])

    def batch(self, size: int) -> tuple[Tensor, ...]:
        shelf = self.shelves[int(torch.multinomial(self._areas, 1))]
        count = min(len(shelf.pixels), max(2, size * TYPICAL_WIDTH // shelf.pixels.shape[2]))
        chosen = torch.randint(len(shelf.pixels), (count,))
        return shelf.pixels[chosen], shelf.texts[chosen].long(), shelf.boxes[chosen]

    @staticmethod
    def loss(outputs: Tensor, texts: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """CTC and the box's loss, with the share of strips whose text is not given even odds."""
        frames = outputs[:, :, 0].cpu()  # MPS has no CTC, and CUDA's is not repeatable
        count, _, length = frames.shape
        log_probabilities = frames[:, CHARACTERS].log_softmax(1).permute(2, 0, 1)
        lengths = torch.full((count,), length), (texts > 0).sum(1)
        surprise = functional.ctc_loss(log_probabilities, texts, *lengths, reduction="none", zero_infinity=True)
        known, boxes = boxes[:, :1].isfinite(), boxes.nan_to_num().clamp(0, 1)
        starts = torch.arange(length)
        covered = ((boxes[:, 2:3] * length - starts).clamp(0, 1) - (boxes[:, :1] * length - starts).clamp(0, 1)).clamp(
            0
        )
        across = functional.binary_cross_entropy_with_logits(frames[:, COVERED], covered, reduction="none") * known
        down = (frames[:, EDGES] + 0.5 - boxes[:, 1::2, None]).abs().sum(1) * covered
        box = (across + 3 * down).mean() * BOX_WEIGHT
        # Per pixel and not per strip, so that a batch of long numbers weighs no more than one of short ones.
        loss = surprise.mean() * TYPICAL_WIDTH / (length * STRIDE) + box / 4
        return loss.to(outputs.device), (surprise > np.log(2)).float().mean().to(outputs.device)
