"""Runs a classifier's model file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike, read_bytes
from inkdigit.images.preparation import Images, Inputs
from inkdigit.models.card import Card
from inkdigit.models.sessions import Session, card_of
from inkdigit.parallel.workers import cores

BATCH = 128  # small enough that a layer's activations stay in cache


class Model:
    """A trained classifier. It has scikit-learn's `predict`, `predict_proba`, `score` and `classes_`."""

    def __init__(self, content: bytes, name: str = "model") -> None:
        self.content, self.name = content, name
        if not isinstance(card := card_of(content, name), Card):
            raise InkdigitError(f"{name}: a {card.task} of the reader, and not a classifier; see `inkdigit read`")
        self.card, self._session = card, Session(content, name, card, cores())
        self.classes_: NDArray[Any] = np.array(self.card.classes)

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes, str]]:
        return Model, (self.content, self.name)  # worker processes get the file's bytes; a session cannot travel

    def predict_proba(self, images: Images) -> NDArray[np.float32]:
        """(n, classes) probabilities, in the order of `classes_`."""
        return self.run(self.card.preprocessing(images))

    def predict(self, images: Images) -> NDArray[Any]:
        return np.asarray(self.classes_[self.predict_proba(images).argmax(1)])

    def score(self, images: Images, labels: Any) -> float:
        return float(np.mean(self.predict(images).astype(str) == np.asarray(labels).astype(str)))

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        """Probabilities for inputs that are prepared already."""
        raw = np.concatenate(
            [self._session.run(inputs[start : start + BATCH]) for start in range(0, len(inputs), BATCH)]
        )
        return sharpen(raw, self.card.calibration.sharpness)


def load(path: PathLike) -> Model:
    """Open a model file. It needs no torch, and nothing in it is unpickled."""
    return Model(read_bytes(path), str(path))


def sharpen(probabilities: NDArray[np.float32], sharpness: float) -> NDArray[np.float32]:
    powered = (probabilities / probabilities.max(1, keepdims=True)) ** np.float32(sharpness)
    return np.asarray(powered / powered.sum(1, keepdims=True))
