"""Accuracy, its interval, the confusion matrix and per-class figures."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.datasets.dataset import Dataset, Label
from inkdigit.errors import InkdigitError

Z_95 = 1.959964
MISTAKES_KEPT = 60


@dataclass(frozen=True)
class ClassFigures:
    label: Label
    count: int
    precision: float | None  # None if the class was never predicted
    recall: float | None  # None if the class never occurs
    f1: float | None


@dataclass(frozen=True)
class Mistake:
    index: int
    label: Label
    predicted: Label
    probability: float


@dataclass(frozen=True)
class Evaluation:
    data: str
    count: int  # labelled images
    accuracy: float
    interval: tuple[float, float]  # 95%, Wilson's
    loss: float  # cross-entropy
    classes: list[ClassFigures]
    confusion: list[list[int]]  # rows are true classes and columns predicted ones
    mistakes: list[Mistake]  # the most confident ones first

    def summary(self) -> str:
        wrong, (low, high) = round(self.count * (1 - self.accuracy)), self.interval
        return f"{self.accuracy:.2%} right (95% interval {low:.2%} to {high:.2%}), {wrong:,} wrong of {self.count:,}"


def measure(data: Dataset, probabilities: NDArray[Any], classes: tuple[Label, ...]) -> Evaluation:
    """Figures for the labelled images of `data`, from a probability for each image and class."""
    known = np.flatnonzero(data.targets >= 0)
    if not len(known):
        raise InkdigitError(f"{data.name}: no labels, so it cannot be scored; `inkdigit predict` gives its classes")
    targets, probabilities = data.targets_among(classes)[known], probabilities[known]
    guesses, sure = probabilities.argmax(1), probabilities.max(1)
    confusion = np.bincount(targets * len(classes) + guesses, minlength=len(classes) ** 2).reshape(len(classes), -1)
    tallies = zip(
        classes, *(v.tolist() for v in (confusion.diagonal(), confusion.sum(1), confusion.sum(0))), strict=True
    )
    figures = [
        ClassFigures(label, true, _share(right, said), _share(right, true), _share(2 * right, true + said))
        for label, right, true, said in tallies
    ]
    wrong = np.flatnonzero(guesses != targets)
    worst = wrong[np.argsort(-sure[wrong], kind="stable")[:MISTAKES_KEPT]]
    mistakes = [Mistake(int(known[i]), classes[targets[i]], classes[guesses[i]], float(sure[i])) for i in worst]
    accuracy, (loss, _) = (len(known) - len(wrong)) / len(known), loss_and_error(probabilities, targets)
    interval = wilson_interval(accuracy, len(known))
    return Evaluation(data.name, len(known), accuracy, interval, loss, figures, confusion.tolist(), mistakes)


def loss_and_error(probabilities: NDArray[Any], targets: NDArray[np.intp]) -> tuple[float, float]:
    right = probabilities[np.arange(len(targets)), targets]
    return float(-np.log(np.maximum(right, 1e-12)).mean()), float((probabilities.argmax(1) != targets).mean())


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    pull = Z_95**2 / count
    centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0, (centre - half) / (1 + pull)), min(1, (centre + half) / (1 + pull))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
