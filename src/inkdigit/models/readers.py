"""Runs the reader's networks: the recogniser on strips, and the finder on pages."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import PathLike, read_bytes
from inkdigit.images.pixels import Pixels
from inkdigit.models.card import ReaderCard
from inkdigit.models.classifier import Model
from inkdigit.models.sessions import Session, card_of

SHIPPED = {task: Path(__file__).with_name(f"{task}.onnx") for task in ("recogniser", "finder")}


class ReaderModel:
    def __init__(self, content: bytes, name: str = "model") -> None:
        self.content, self.name = content, name
        if not isinstance(card := card_of(content, name), ReaderCard):
            raise InkdigitError(f"{name}: a classifier, and not one of the reader's networks")
        self.card, self._session = card, Session(content, name, card, threads=1)  # pages share out the cores

    def __reduce__(self) -> tuple[type["ReaderModel"], tuple[bytes, str]]:
        return ReaderModel, (self.content, self.name)

    def run(self, pictures: Pixels) -> NDArray[np.float32]:
        """From (n, height, width) to (n, rows, columns, channels); `outputs` says what the channels are."""
        return self._session.run(pictures)


@cache
def shipped(task: str) -> ReaderModel:
    return ReaderModel(read_bytes(SHIPPED[task]), f"the shipped {task}")


def load_any(path: PathLike) -> Model | ReaderModel:
    content = read_bytes(path)
    kind = ReaderModel if isinstance(card_of(content, str(path)), ReaderCard) else Model
    return kind(content, str(path))


def load_recogniser(path: PathLike | None) -> ReaderModel:
    """The shipped one if there is no path."""
    model = load_any(path) if path else shipped("recogniser")
    if not isinstance(model, ReaderModel) or model.card.task != "recogniser":
        raise UsageError(f"{path}: a {model.card.task}, and not a recogniser of numbers")
    return model
