"""What a model file says about itself."""

from dataclasses import dataclass
from math import prod
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from inkdigit.datasets.dataset import Label
from inkdigit.errors import InkdigitError
from inkdigit.images.fields import HEIGHT
from inkdigit.images.gsc import BITS
from inkdigit.images.preparation import Preparation
from inkdigit.models.outputs import ALPHABET, FINDER_CHANNELS, RECOGNISER_CHANNELS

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


Share = Annotated[float, Meta(ge=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    name: str
    labelled: int
    unlabelled: int = 0
    credit: str = ""


@dataclass(frozen=True, kw_only=True)
class Result:
    data: str
    count: int
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Probabilities are raised to the power `sharpness` and renormalised."""

    sharpness: Annotated[float, Meta(gt=0, le=100)] = 1
    accept_from: Share = 0.99  # `read` flags what is less probable
    data: str = ""  # what both were fitted on; empty if nothing


@dataclass(frozen=True, kw_only=True)
class Trust:
    """How far a recogniser's probabilities held on real fields."""

    # The confidence's log-odds are `slope` times the reading's, plus `shift`.
    slope: Annotated[float, Meta(gt=0, le=20)] = 1
    shift: Annotated[float, Meta(ge=-100, le=100)] = 0
    # Rising shares of accepted values that were wrong, each with the least confidence that was accepted.
    thresholds: Annotated[tuple[tuple[Share, Share], ...], Meta(min_length=1)] = ((0, 1), (0.01, 0.95), (0.1, 0.5))
    data: str = ""  # what all of this was fitted on; empty if nothing


@dataclass(frozen=True, kw_only=True)
class Provenance:
    recipe: dict[str, Any]
    seed: int
    steps: int  # updates really run, over all rounds and members
    data: tuple[TrainingData, ...] = ()
    results: tuple[Result, ...] = ()
    notes: tuple[str, ...] = ()
    history: tuple[Point, ...] = ()  # of the first member


@dataclass(frozen=True, kw_only=True)
class Card(Provenance):
    format_version: int = 1
    task: Literal["classifier"] = "classifier"
    classes: Annotated[tuple[Label, ...], Meta(min_length=2)]
    preprocessing: Preparation
    calibration: Calibration = Calibration()

    @property
    def fixed_sides(self) -> list[list[int]]:
        """Of the network's input and output."""
        return [list(self.preprocessing.shape), [len(self.classes)]]


@dataclass(frozen=True, kw_only=True)
class ReaderCard(Provenance):
    format_version: int = FORMAT_VERSION
    task: Literal["recogniser", "finder"]
    alphabet: str = ""  # a recogniser's
    trust: Trust = Trust()

    @property
    def fixed_sides(self) -> list[list[int]]:
        return [[HEIGHT], [1, RECOGNISER_CHANNELS]] if self.task == "recogniser" else [[], [FINDER_CHANNELS]]


def card_text(card: Card | ReaderCard) -> str:
    return msgspec.json.encode(card, enc_hook=lambda number: number.item()).decode()


def parse_card(text: memoryview | None, name: str) -> Card | ReaderCard:
    if text is None:
        raise InkdigitError(f"{name}: an ONNX file, but not an inkdigit model: it has no card")
    try:
        stored = msgspec.json.decode(text)
        if (version := stored["format_version"]) > FORMAT_VERSION:
            raise InkdigitError(f"{name}: model format {version} is newer than this inkdigit reads; upgrade inkdigit")
        card = msgspec.convert(stored, Card) if stored["task"] == "classifier" else msgspec.convert(stored, ReaderCard)
        if _is_possible(card):
            return card
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, KeyError, TypeError):
        pass
    raise InkdigitError(f"{name}: the model's card is damaged")


def _is_possible(card: Card | ReaderCard) -> bool:
    if isinstance(card, ReaderCard):
        return card.task == "finder" or card.alphabet == ALPHABET
    kind, shape, folded = card.preprocessing.kind, card.preprocessing.shape, card.preprocessing.row_shape
    if min(shape + folded, default=0) < 1 or prod(shape) > 2**24 or len(folded) not in (0, 2, 3):
        return False
    if kind in ("digit", "pad"):
        return shape == (shape[0], shape[0], 1)
    return shape[2:] in ((1,), (3,)) if kind == "picture" else len(shape) == 1 and (kind == "rows" or shape[0] == BITS)
