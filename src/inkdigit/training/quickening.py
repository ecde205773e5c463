"""Rewrites of a quantised network that keep its outputs and suit ONNX Runtime's kernels."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def quickened(twin: bytes) -> bytes:
    model = onnx.load_model_from_string(twin)
    first, *_, last = (node for node in model.graph.node if node.op_type == "Conv")
    _fold_first(model.graph, first)
    _multiply_last(model.graph, last)
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())


def _fold_first(graph: onnx.GraphProto, convolution: onnx.NodeProto) -> None:
    """5x5 with stride 2 on one channel is 3x3 on the four channels of 2x2 blocks, which has a vector kernel."""
    makers = {node.output[0]: node for node in graph.node}
    weight = _weight(graph, makers[convolution.input[1]].input[0])
    padded = np.pad(numpy_helper.to_array(weight)[:, 0], ((0, 0), (0, 1), (0, 1)))
    blocks = padded.reshape(-1, 3, 2, 3, 2).transpose(0, 2, 4, 1, 3).reshape(-1, 4, 3, 3)
    weight.CopyFrom(numpy_helper.from_array(blocks, weight.name))
    del convolution.attribute[:]
    convolution.attribute.append(helper.make_attribute("pads", [1] * 4))
    quantise = makers[makers[convolution.input[0]].input[0]]
    folding = helper.make_node("SpaceToDepth", [quantise.input[0]], ["blocks"], blocksize=2)
    quantise.input[0] = "blocks"
    graph.node.insert(list(graph.node).index(quantise), folding)


def _multiply_last(graph: onnx.GraphProto, convolution: onnx.NodeProto) -> None:
    """As a product over channels that lie last already, the 1x1 layer needs no copies in other orders."""
    features, name, bias = convolution.input
    weight = _weight(graph, name)
    weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight)[:, :, 0, 0].T, name))
    (transpose,) = (node for node in graph.node if convolution.output[0] in node.input)
    graph.node.remove(convolution)
    transpose.input[0], transpose.output[0] = features, "features"
    graph.node.append(helper.make_node("MatMul", ["features", name], ["products"]))
    graph.node.append(helper.make_node("Add", ["products", bias], [graph.output[0].name]))


def _weight(graph: onnx.GraphProto, name: str) -> onnx.TensorProto:
    weight: onnx.TensorProto = next(weight for weight in graph.initializer if weight.name == name)
    return weight
