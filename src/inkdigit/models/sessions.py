"""Opens a model file on ONNX Runtime."""

from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from inkdigit.errors import InkdigitError
from inkdigit.models.card import CARD_KEY, TWIN_KEY, Card, ReaderCard, parse_card
from inkdigit.models.envelope import is_self_contained, metadata

onnxruntime.disable_telemetry_events()  # for a program that loaded it before inkdigit, and for Windows' own tracing


def card_of(content: bytes, name: str) -> Card | ReaderCard:
    if content.startswith((b"\x80", b"PK")):
        raise InkdigitError(f"{name}: a pickle or zip archive, which inkdigit never opens; a model is an .onnx file")
    with _as_onnx(name):
        return parse_card(metadata(content).get(CARD_KEY.encode()), name)


class Session:
    """Runs the file's 8-bit twin, if it has one."""

    def __init__(self, content: bytes, name: str, card: Card | ReaderCard, threads: int) -> None:
        self.name, options = name, onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads  # left to itself it would pin a thread to each core of the machine
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.load_model_format", "ONNX")  # the only one that was looked into
        with _as_onnx(name):
            twin = metadata(content).get(TWIN_KEY.encode())
            network = b64decode(twin) if twin else content
            if not is_self_contained(content) or (twin and not is_self_contained(network)):
                raise InkdigitError(f"{name}: it names other files or unusual operators, as no inkdigit model does")
            self._session = onnxruntime.InferenceSession(
                network, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
            nodes = (*self._session.get_inputs(), *self._session.get_outputs())
            if [[side for side in node.shape if isinstance(side, int)] for node in nodes] != card.fixed_sides:
                raise InkdigitError(f"{name}: the model's card does not describe its network")
        self._sides = card.fixed_sides[1]

    def run(self, inputs: NDArray[Any]) -> NDArray[np.float32]:
        try:
            (outputs,) = self._session.run(None, {"inputs": np.ascontiguousarray(inputs)})
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            if isinstance(error, MemoryError) or any(word in str(error) for word in ("alloc", "memory")):
                raise MemoryError from None
            raise InkdigitError(f"{self.name}: its network cannot be run; the file is damaged") from None
        if len(outputs) != len(inputs) or outputs.shape[-1] != self._sides[-1] or not np.isfinite(outputs.sum()):
            raise InkdigitError(f"{self.name}: its network gives no usable numbers; the file may be damaged")
        return np.asarray(outputs, np.float32)


@contextmanager
def _as_onnx(name: str) -> Iterator[None]:
    try:
        yield
    except (InkdigitError, MemoryError):
        raise
    except Exception:
        raise InkdigitError(f"{name}: not an ONNX model, or truncated") from None
