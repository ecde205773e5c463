"""An 8-bit twin of one of the reader's networks, which runs two to three times as fast."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxruntime
from onnxruntime import quantization

from inkdigit.images.pixels import Pixels


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterable[Pixels]) -> None:
        self.feeds = ({"inputs": batch} for batch in batches)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self.feeds, None)


def quantised(content: bytes, batches: Iterable[Pixels]) -> bytes:
    """The batches show the range of each layer's values."""
    with TemporaryDirectory() as folder:
        folded, twin = Path(folder, "folded.onnx"), Path(folder, "twin.onnx")
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        model = onnx.load(folded)
        del model.metadata_props[:]
        for index, node in enumerate(model.graph.node):
            node.name = str(index)
        logging.disable(logging.WARNING)  # it advises the folding that was just done
        try:
            quantization.quantize_static(
                model,
                twin,
                _Samples(batches),
                op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
                # The last layer's channels, logits and lengths, are too unlike to share one scale.
                nodes_to_exclude=[node.name for node in model.graph.node if node.op_type == "Conv"][-1:],
                per_channel=True,
                reduce_range=True,  # processors without VNNI would overflow on weights of 8 full bits
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
        return twin.read_bytes()
