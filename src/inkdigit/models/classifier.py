"""Runs a model file on ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike, read_bytes
from inkdigit.images.preparation import Images, Inputs
from inkdigit.models.card import CARD_KEY, parse_card

SHIPPED = Path(__file__).parent / "digits.onnx"
BATCH = 128  # small enough that a layer's activations stay in cache


class Model:
    """A trained classifier. It has scikit-learn's `predict`, `predict_proba`, `score` and `classes_`."""

    def __init__(self, content: bytes, name: str = "model") -> None:
        self.content, self.name = content, name
        self._session = _open_session(content, name)
        self.card = parse_card(self._session.get_modelmeta().custom_metadata_map.get(CARD_KEY), name)
        self.classes_: NDArray[Any] = np.array(self.card.classes)
        shapes = [node.shape[1:] for node in (*self._session.get_inputs(), *self._session.get_outputs())]
        if shapes != [list(self.card.preprocessing.shape), [len(self.classes_)]]:
            raise InkdigitError(f"{name}: the model's card does not describe its network")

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
        batches = (np.ascontiguousarray(inputs[start : start + BATCH]) for start in range(0, len(inputs), BATCH))
        raw = np.concatenate([self._session.run(None, {"inputs": batch})[0] for batch in batches])
        return sharpen(raw, self.card.calibration.sharpness)


def load(path: PathLike) -> Model:
    """Open a model file. It needs no torch, and nothing in it is unpickled."""
    return Model(read_bytes(path), str(path))


def sharpen(probabilities: NDArray[np.float32], sharpness: float) -> NDArray[np.float32]:
    powered = (probabilities / probabilities.max(1, keepdims=True)) ** np.float32(sharpness)
    return np.asarray(powered / powered.sum(1, keepdims=True))


def _open_session(content: bytes, name: str) -> onnxruntime.InferenceSession:
    if content.startswith((b"\x80", b"PK")):
        raise InkdigitError(f"{name}: a pickle or zip archive, which inkdigit never opens; a model is an .onnx file")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # leave the cores to decoding between runs
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception:  # ONNX Runtime's errors share no narrower base
        raise InkdigitError(f"{name}: not an ONNX model, or truncated") from None
