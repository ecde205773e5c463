"""What a model file says about itself."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkdigit.datasets.dataset import Label
from inkdigit.errors import InkdigitError
from inkdigit.images.fields import HEIGHT
from inkdigit.images.preparation import Preparation
from inkdigit.models.outputs import FINDER_CHANNELS, RECOGNISER_CHANNELS

CARD_KEY, TWIN_KEY = "inkdigit", "inkdigit.int8"
FORMAT_VERSION = 2  # the newest; a classifier needs only version 1


@dataclass(frozen=True)
class Point:
    """Training figures are the head's own loss and the error, averaged over the batches since the point before."""

    step: int
    loss: float
    error: float
    validation_loss: float | None = None  # cross-entropy, whatever the head
    validation_error: float | None = None


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class TrainingData(Record):
    name: str
    labelled: int
    unlabelled: int = 0
    credit: str = ""


class Result(Record):
    data: str
    count: int
    accuracy: float


class Calibration(Record):
    """Probabilities are raised to the power `sharpness` and renormalised."""

    sharpness: float = Field(1, gt=0, le=100)
    accept_from: float = Field(0.99, ge=0, le=1)  # `read` flags what is less probable
    data: str = ""  # what both were fitted on; empty if nothing


class Trust(Record):
    """How far a recogniser's probabilities held on real fields."""

    slope: float = Field(1, gt=0)  # the confidence's log-odds are `slope` times the reading's, plus `shift`
    shift: float = 0
    # Rising shares of accepted values that were wrong, each with the least confidence that was accepted.
    thresholds: tuple[tuple[float, float], ...] = Field(((0, 1), (0.01, 0.95), (0.1, 0.5)), min_length=1)
    data: str = ""  # what all of this was fitted on; empty if nothing


class Provenance(Record):
    recipe: dict[str, Any]
    seed: int
    steps: int  # updates really run, over all rounds and members
    data: tuple[TrainingData, ...] = ()
    results: tuple[Result, ...] = ()
    notes: tuple[str, ...] = ()
    history: tuple[Point, ...] = ()  # of the first member


class Card(Provenance):
    format_version: int = 1
    task: Literal["classifier"] = "classifier"
    classes: tuple[Label, ...] = Field(min_length=2)
    preprocessing: Preparation
    calibration: Calibration = Calibration()

    @property
    def fixed_sides(self) -> list[list[int]]:
        """Of the network's input and output."""
        return [list(self.preprocessing.shape), [len(self.classes)]]


class ReaderCard(Provenance):
    format_version: int = FORMAT_VERSION
    task: Literal["recogniser", "finder"]
    alphabet: str = ""  # a recogniser's
    trust: Trust = Trust()

    @property
    def fixed_sides(self) -> list[list[int]]:
        return [[HEIGHT], [1, RECOGNISER_CHANNELS]] if self.task == "recogniser" else [[], [FINDER_CHANNELS]]


def parse_card(text: str | None, name: str) -> Card | ReaderCard:
    if text is None:
        raise InkdigitError(f"{name}: an ONNX file, but not an inkdigit model: it has no card")
    try:
        stored = json.loads(text)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InkdigitError(f"{name}: model format {version} is newer than this inkdigit reads; upgrade inkdigit")
        return (Card if stored["task"] == "classifier" else ReaderCard).model_validate_json(text)
    except (ValidationError, json.JSONDecodeError, KeyError, TypeError):
        raise InkdigitError(f"{name}: the model's card is damaged") from None
