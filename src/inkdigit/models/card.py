"""What a model file says about itself."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inkdigit.datasets.dataset import Label
from inkdigit.errors import InkdigitError
from inkdigit.images.preparation import Preparation

CARD_KEY = "inkdigit"
FORMAT_VERSION = 1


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


class Card(Record):
    format_version: int = FORMAT_VERSION
    task: Literal["classifier"] = "classifier"
    classes: tuple[Label, ...] = Field(min_length=2)
    preprocessing: Preparation
    recipe: dict[str, Any]
    seed: int
    steps: int  # updates really run, over all rounds and members
    data: tuple[TrainingData, ...] = ()
    results: tuple[Result, ...] = ()
    calibration: Calibration = Calibration()
    notes: tuple[str, ...] = ()
    history: tuple[Point, ...] = ()  # of the first member


def parse_card(text: str | None, name: str) -> Card:
    if text is None:
        raise InkdigitError(f"{name}: an ONNX file, but not an inkdigit model: it has no card")
    try:
        if (version := json.loads(text)["format_version"]) > FORMAT_VERSION:
            raise InkdigitError(f"{name}: model format {version} is newer than this inkdigit reads; upgrade inkdigit")
        return Card.model_validate_json(text)
    except (ValidationError, json.JSONDecodeError, KeyError, TypeError):
        raise InkdigitError(f"{name}: the model's card is damaged") from None
