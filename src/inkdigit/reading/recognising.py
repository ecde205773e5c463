"""Read crops that hold one entry each. A doubtful or small entry gets further, closer looks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkdigit.images.fields import framed, strip
from inkdigit.images.pixels import Pixels
from inkdigit.models.outputs import CHARACTERS, COVERED, EDGES, UNREADABLE
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.ctc import likeliest
from inkdigit.reference.outputs import sigmoid

Box = tuple[float, float, float, float]  # left, top, right, bottom
COLUMNS = 1536  # of strips run at once: few enough that a layer's activations stay in cache
# Each closer look: its margins, its stretch, and the probability so far from which it is not worth its time.
CLOSER = (((0.55, 0.25), 0.8, 0.99), ((0.45, 0.1), 1, 0.97), ((0.5, 0.15), 0.7, 0.9), ((0.55, 0.3), 1.1, 0.8))
FILLS = 0.45  # writing that fills less of a crop's height is always looked at again
GLANCE = 0.3  # and the first look at it counts only this much
SHORT_RANGE, RANGE_ODDS = re.compile(r"\d\d?-\d\d?"), 0.15  # 7-5 is far more often a hasty, raised point
REPEATED_UNREADABLE = re.compile(f"{re.escape(UNREADABLE)}+")


@dataclass(frozen=True)
class Reading:
    texts: dict[str, float]  # with their probabilities; the empty text is a blank
    box: Box  # in the crop's pixels

    @cached_property
    def text(self) -> str:
        return max(self.texts, key=self.texts.__getitem__)


def recognise(crops: Sequence[Pixels], model: ReaderModel) -> list[Reading]:
    readings = look(crops, model)
    small = [
        bool(reading.text) and is_small(reading.box, crop.shape) for reading, crop in zip(readings, crops, strict=True)
    ]
    heard = [GLANCE if is_glance else 1 for is_glance in small]
    for margins, stretch, sure in CLOSER:
        frames = {
            index: framed(crops[index], reading.box, margins)
            for index, reading in enumerate(readings)
            if reading.texts[reading.text] < sure or heard[index] < 1
        }
        closer = look([pixels for pixels, _ in frames.values()], model, stretch)
        for (index, (_, (left, top))), new in zip(frames.items(), closer, strict=True):
            old, weight, (x0, y0, x1, y1) = readings[index], heard[index], new.box
            texts = {
                t: (weight * old.texts.get(t, 0) + new.texts.get(t, 0)) / (weight + 1) for t in old.texts | new.texts
            }
            readings[index] = Reading(texts, (left + x0, top + y0, left + x1, top + y1) if weight < 1 else old.box)
            heard[index] += 1
    return readings


def look(crops: Sequence[Pixels], model: ReaderModel, stretch: float = 1) -> list[Reading]:
    """One pass of the network over each crop."""
    strips = [strip(crop, stretch) for crop in crops]
    widths: dict[int, list[int]] = defaultdict(list)
    for index, pixels in enumerate(strips):
        widths[pixels.shape[1]].append(index)
    readings: dict[int, Reading] = {}
    for width, indices in widths.items():
        step = max(1, COLUMNS // width)
        batches = (
            np.array([strips[i] for i in indices[start : start + step]]) for start in range(0, len(indices), step)
        )
        frames = np.concatenate([model.run(batch)[:, 0] for batch in batches])
        odds = np.exp(frames[..., CHARACTERS] - frames[..., CHARACTERS].max(2, keepdims=True))
        found = likeliest(odds / odds.sum(2, keepdims=True), model.card.alphabet)
        for index, texts, (left, top, right, bottom) in zip(indices, found, _boxes(frames).tolist(), strict=True):
            rows, columns = crops[index].shape
            readings[index] = Reading(_tidied(texts), (left * columns, top * rows, right * columns, bottom * rows))
    return [readings[index] for index in range(len(crops))]


def _boxes(frames: np.ndarray) -> np.ndarray:
    """(n, 4) as shares of each strip; the whole strip where nothing was seen."""
    covered = sigmoid(frames[..., COVERED])
    length, inside, items = covered.shape[1], covered > 0.3, np.arange(len(frames))
    first, last = inside.argmax(1), length - 1 - inside[:, ::-1].argmax(1)
    left, right = first + 1 - covered[items, first], last + covered[items, last]
    top, bottom = ((frames[..., EDGES] + 0.5) * covered[..., None]).sum(1).T / (covered.sum(1) + 1e-9)
    boxes = np.column_stack(
        [left / length, top, np.maximum(right, left + 0.3) / length, np.maximum(bottom, top + 0.02)]
    )
    return np.where(inside.any(1, keepdims=True), boxes.clip(0, 1), (0, 0, 1, 1))


def is_small(box: Box, shape: tuple[int, ...]) -> bool:
    return box[3] - box[1] < FILLS * shape[0]


def _tidied(texts: dict[str, float]) -> dict[str, float]:
    """One spelling for texts that mean the same: without closing marks, and with 1/2 as ½."""
    tidy: dict[str, float] = defaultdict(float)
    for text, probability in texts.items():
        if not text.isdigit():
            text = REPEATED_UNREADABLE.sub(UNREADABLE, text.rstrip(".,-") or "-" * ("-" in text))
            text = "1" + text[1:] if text.startswith("/") else text  # no number starts with a slash
            text = text[:-3] + "½" if text.endswith("1/2") and text.count("/") == 1 else text
        tidy[text] += probability
    for text in list(filter(SHORT_RANGE.fullmatch, tidy)):
        if (dotted := text.replace("-", ".")) in tidy:
            both, dashed = tidy[text] + tidy[dotted], RANGE_ODDS * tidy[text]
            tidy[text] = both * dashed / (dashed + tidy[dotted])
            tidy[dotted] = both - tidy[text]
    return tidy
