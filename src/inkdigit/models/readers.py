"""Runs the reader's networks: the recogniser on strips, and the finder on pages."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike, read_bytes
from inkdigit.images.decoding import Pixels
from inkdigit.models.card import ReaderCard
from inkdigit.models.classifier import Model
from inkdigit.models.sessions import open_model

SHIPPED = {task: Path(__file__).with_name(f"{task}.onnx") for task in ("recogniser", "finder")}


class ReaderModel:
    def __init__(self, content: bytes, name: str = "model") -> None:
        self.content, self.name = content, name
        self._session, card = open_model(content, name)
        if not isinstance(card, ReaderCard):
            raise InkdigitError(f"{name}: a classifier, and not one of the reader's networks")
        self.card = card

    def run(self, pictures: Pixels) -> NDArray[np.float32]:
        """From (n, height, width) to (n, rows, columns, channels); `outputs` says what the channels are."""
        return np.asarray(self._session.run(None, {"inputs": np.ascontiguousarray(pictures)})[0])


@cache
def shipped(task: str) -> ReaderModel:
    return ReaderModel(read_bytes(SHIPPED[task]), f"the shipped {task}")


def load_any(path: PathLike) -> Model | ReaderModel:
    content = read_bytes(path)
    kind = ReaderModel if isinstance(open_model(content, str(path))[1], ReaderCard) else Model
    return kind(content, str(path))
