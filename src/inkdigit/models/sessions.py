"""Opens a model file on ONNX Runtime."""

from base64 import b64decode

import onnxruntime

from inkdigit.errors import InkdigitError
from inkdigit.models.card import CARD_KEY, TWIN_KEY, Card, ReaderCard, parse_card


def open_model(content: bytes, name: str) -> tuple[onnxruntime.InferenceSession, Card | ReaderCard]:
    """The session is that of the file's 8-bit twin, if it has one."""
    if content.startswith((b"\x80", b"PK")):
        raise InkdigitError(f"{name}: a pickle or zip archive, which inkdigit never opens; a model is an .onnx file")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # leave the cores to decoding
    try:
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        metadata = session.get_modelmeta().custom_metadata_map
        if TWIN_KEY in metadata:
            session = onnxruntime.InferenceSession(
                b64decode(metadata[TWIN_KEY]), options, providers=["CPUExecutionProvider"]
            )
    except Exception:  # ONNX Runtime's errors share no narrower base
        raise InkdigitError(f"{name}: not an ONNX model, or truncated") from None
    card = parse_card(metadata.get(CARD_KEY), name)
    nodes = (*session.get_inputs(), *session.get_outputs())
    if [[side for side in node.shape if isinstance(side, int)] for node in nodes] != card.fixed_sides:
        raise InkdigitError(f"{name}: the model's card does not describe its network")
    return session, card
