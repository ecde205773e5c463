"""Networks to and from the model file.

The graph is written layer by layer, because torch's exporters fold batch norm away and take seconds. Every weight
keeps its name, as `member0.body.3.weight`, so that the file can be trained further.
"""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from inkdigit.images.pixels import Pixels
from inkdigit.models.card import CARD_KEY, TWIN_KEY, Card, ReaderCard, card_text
from inkdigit.training.heads import SVM_SHARPNESS
from inkdigit.training.networks import Network
from inkdigit.training.quantising import quantised
from inkdigit.training.quickening import quickened
from inkdigit.training.reader_networks import GREY, SPREAD, Residual

OPSET, IR_VERSION = 17, 8  # old enough for other programs' runtimes


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: dict[str, onnx.TensorProto] = {}

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant{len(self.weights)}"
        self.weights[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def named(self, module: nn.Module, prefix: str, *names: str) -> list[str]:
        tensors = {name: tensor for name in names if (tensor := getattr(module, name)) is not None}
        return [self.constant(tensor.numpy(force=True), f"{prefix}.{name}") for name, tensor in tensors.items()]


def export(networks: list[Network], card: Card) -> bytes:
    """One graph that averages the probabilities of every member and view."""
    graph, shape = Graph(), card.preprocessing.shape
    floats = "inputs"
    if len(shape) == 3:
        channels_first = graph.add("Transpose", graph.add("Cast", floats, to=TensorProto.FLOAT), perm=[0, 3, 1, 2])
        floats = graph.add("Div", channels_first, graph.constant(np.float32(255)))
    outputs = []
    for index, network in enumerate(networks):
        views = [floats]
        if network.mirror:
            views.append(graph.add("Gather", floats, graph.constant(np.arange(shape[1])[::-1].copy()), axis=3))
        outputs += [_member(graph, network, f"member{index}", view) for view in views]
    graph.nodes.append(helper.make_node("Mean", outputs, ["probabilities"]))
    inputs = helper.make_tensor_value_info(
        "inputs", TensorProto.UINT8 if len(shape) == 3 else TensorProto.FLOAT, ["n", *shape]
    )
    output = helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["n", len(card.classes)])
    return _file(graph, inputs, output, card)


def export_reader(network: nn.Sequential, card: ReaderCard, samples: Iterable[Pixels]) -> bytes:
    """With an 8-bit twin in its metadata, fitted to these batches of inputs."""
    graph = Graph()
    x = graph.add("Unsqueeze", graph.add("Cast", "inputs", to=TensorProto.FLOAT), graph.constant([1]))
    x = graph.add("Div", graph.add("Sub", x, graph.constant(np.float32(GREY))), graph.constant(np.float32(SPREAD)))
    graph.nodes.append(
        helper.make_node("Transpose", [_layer(graph, network, "member0", x)], ["outputs"], perm=[0, 2, 3, 1])
    )
    height, (*rows, channels) = card.fixed_sides
    inputs = helper.make_tensor_value_info(
        "inputs", TensorProto.UINT8, ["n", height[0] if height else "height", "width"]
    )
    output = helper.make_tensor_value_info(
        "outputs", TensorProto.FLOAT, ["n", rows[0] if rows else "rows", "columns", channels]
    )
    content = _file(graph, inputs, output, card)
    return _with_metadata(content, TWIN_KEY, b64encode(quickened(quantised(content, samples))).decode())


def _file(graph: Graph, inputs: onnx.ValueInfoProto, output: onnx.ValueInfoProto, card: Card | ReaderCard) -> bytes:
    model = helper.make_model(
        helper.make_graph(graph.nodes, "inkdigit", [inputs], [output], list(graph.weights.values())),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="inkdigit",
    )
    helper.set_model_props(model, {CARD_KEY: card_text(card)})
    return bytes(model.SerializeToString())


def with_card(content: bytes, card: Card | ReaderCard) -> bytes:
    return _with_metadata(content, CARD_KEY, card_text(card))


def _with_metadata(content: bytes, key: str, text: str) -> bytes:
    model = onnx.load_model_from_string(content)
    helper.set_model_props(model, {entry.key: entry.value for entry in model.metadata_props} | {key: text})
    return bytes(model.SerializeToString())


def stored_weights(content: bytes) -> list[dict[str, Tensor]]:
    """Each member's weights, under the names that its `Network` gives them."""
    members: dict[str, dict[str, Tensor]] = {}
    for weight in onnx.load_model_from_string(content).graph.initializer:
        member, _, name = weight.name.partition(".")
        if name:
            members.setdefault(member, {})[name] = torch.tensor(numpy_helper.to_array(weight))
    return list(members.values())


def _member(graph: Graph, network: Network, prefix: str, x: str) -> str:
    if standardising := graph.named(network.projection, f"{prefix}.projection", "mean", "scale"):
        x = graph.add("Mul", graph.add("Sub", x, standardising[0]), standardising[1])
    if components := graph.named(network.projection, f"{prefix}.projection", "components"):
        x = graph.add("MatMul", graph.add("Flatten", x), *components)
    x = _layer(graph, network.body, f"{prefix}.body", x)
    x = _layer(graph, network.last, f"{prefix}.last", x)
    if network.head.kind == "sigmoid":
        x = graph.add("Neg", graph.add("Softplus", graph.add("Neg", x)))
    if network.head.kind == "svm":
        x = graph.add("Mul", x, graph.constant(np.float32(SVM_SHARPNESS)))
    return graph.add("Softmax", x, axis=1)


def _layer(graph: Graph, layer: nn.Module, name: str, x: str) -> str:
    match layer:
        case nn.Sequential():
            y = x
            for index, inner in enumerate(layer):
                y = _layer(graph, inner, f"{name}.{index}", y)
            return graph.add("Add", x, y) if isinstance(layer, Residual) else y
        case nn.Upsample():
            scales = graph.constant(np.array([1, 1, layer.scale_factor, layer.scale_factor], np.float32))
            return graph.add("Resize", x, "", scales, coordinate_transformation_mode="asymmetric", nearest_mode="floor")
        case nn.Conv2d():
            weights = graph.named(layer, name, "weight", "bias")
            return graph.add(
                "Conv", x, *weights, strides=layer.stride, pads=layer.padding * 2, dilations=layer.dilation
            )
        case nn.Linear():
            return graph.add("Gemm", x, *graph.named(layer, name, "weight", "bias"), transB=1)
        case nn.BatchNorm1d() | nn.BatchNorm2d():
            weights = graph.named(layer, name, "weight", "bias", "running_mean", "running_var")
            return graph.add("BatchNormalization", x, *weights, epsilon=layer.eps)
        case nn.MaxPool2d():
            size, stride = (np.broadcast_to(value, 2).tolist() for value in (layer.kernel_size, layer.stride))
            return graph.add("MaxPool", x, kernel_shape=size, strides=stride)
        case nn.SiLU():
            return graph.add("Mul", x, graph.add("Sigmoid", x))
        case nn.Dropout():
            return x
    return graph.add({nn.ReLU: "Relu", nn.Sigmoid: "Sigmoid", nn.Flatten: "Flatten"}[type(layer)], x)
