"""Read the fields of an aligned page, a comb box by box."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from inkdigit.forms.aligning import Aligned
from inkdigit.forms.schema import FormField
from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import UNREADABLE
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.layout import EMPTY_BOX
from inkdigit.reading.recognising import Box, Reading, recognise

BEAM = 24
OVERHANG = 0.04  # of a field's height, shown around it for writing that crosses its lines
FILLER = "the first box is crossed out"


@dataclass(frozen=True)
class Filled:
    reading: Reading  # its box is in the aligned page
    boxes: list[dict[str, float]]  # what each box of a comb may hold
    doubts: list[str] = field(default_factory=list)


def read_filled(page: Aligned, fields: Sequence[FormField], model: ReaderModel) -> list[Filled | None]:
    """None for a field that cannot be seen."""
    windows = [_windows(box, field.boxes) if box else [] for box, field in zip(page.boxes, fields, strict=True)]
    readings = iter(recognise([crop(page.grey, window) for field in windows for window in field], model))
    filled: list[Filled | None] = []
    for box, parts in zip(page.boxes, windows, strict=True):
        texts = [next(readings).texts for _ in parts]
        if box is None:
            filled.append(None)
        elif len(texts) == 1:
            filled.append(Filled(Reading(texts[0], box), []))
        else:
            filled.append(_joined([_one_character(options) for options in texts], box))
    return filled


def _windows(box: Box, count: int) -> list[Box]:
    left, top, right, bottom = box
    edges, extra = np.linspace(left, right, count + 1).tolist(), OVERHANG * (bottom - top)
    return [
        (edges[index] - extra / 2, top - extra, edges[index + 1] + extra / 2, bottom + extra) for index in range(count)
    ]


def crop(grey: Pixels, box: Box) -> Pixels:
    left, top = min(max(int(box[0]), 0), grey.shape[1] - 1), min(max(int(box[1]), 0), len(grey) - 1)
    return grey[top : max(math.ceil(box[3]), top + 1), left : max(math.ceil(box[2]), left + 1)]


def _one_character(texts: dict[str, float]) -> dict[str, float]:
    """A box holds one character, so a longer reading, such as a 1 made of the box's side, counts for little."""
    weights = {text: probability * (1 if len(text) < 2 else 0.05) for text, probability in texts.items()}
    total = sum(weights.values()) + max(1 - sum(texts.values()), 0)
    return {text: weight / total for text, weight in weights.items()}


def _joined(boxes: list[dict[str, float]], box: Box) -> Filled:
    likeliest = [max(options, key=options.__getitem__) for options in boxes]
    # On tally sheets the unused boxes before a number are crossed.
    fillers = next((index for index, text in enumerate(likeliest) if text != UNREADABLE), 0)
    texts = {"": 1.0}
    for options in boxes[fillers:]:
        longer: dict[str, float] = {}
        for text, so_far in texts.items():
            for character, probability in options.items():
                longer[text + character] = longer.get(text + character, 0) + so_far * probability
        texts = dict(sorted(longer.items(), key=lambda item: -item[1])[:BEAM])
    gap = " " in "".join(text or " " for text in likeliest).strip()
    return Filled(Reading(texts, box), boxes[fillers:], [FILLER] * bool(fillers) + [EMPTY_BOX] * gap)
