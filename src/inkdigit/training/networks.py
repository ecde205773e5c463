"""Networks, built from a recipe out of the few layers that the model file can hold."""

from collections.abc import Callable, Mapping
from functools import partial
from math import prod

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inkdigit.errors import UsageError
from inkdigit.images.preparation import Inputs
from inkdigit.recipes import sections
from inkdigit.recipes.schema import Recipe
from inkdigit.training.heads import head_probabilities
from inkdigit.training.projection import Projection, whitening_filters

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": partial(nn.ReLU, inplace=True),
    "silu": nn.SiLU,
    "sigmoid": nn.Sigmoid,
}
NORM_MOMENTUM = 0.2  # higher than torch's 0.1, so that a run of 200 steps ends with fresh statistics


class Network(nn.Module):
    """projection (fixed) > body > last layer > head."""

    def __init__(self, recipe: Recipe, shape: tuple[int, ...], classes: int) -> None:
        super().__init__()
        design, self.head = _design(recipe)
        self.mirror = recipe.kind == "classifier" and recipe.augment.flip and len(shape) == 3
        self.projection = Projection(recipe.preprocess, shape)
        layers, features = _body(design, self.projection.shape)
        self.body = nn.Sequential(*layers)
        self.last = nn.Linear(features, classes, bias=self.head.kind != "svm")
        if recipe.kind == "classifier" and recipe.optimiser.kind == "muon":
            nn.init.zeros_(self.last.weight)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def measure(self, inputs: Tensor) -> None:
        """Set what is taken from the training inputs and not learned: standardisation, PCA and whitening."""
        self.projection.measure(inputs)
        first = self.body[0]
        if isinstance(first, nn.Conv2d) and not first.weight.requires_grad:
            sample = self.projection(as_floats(inputs[:: max(1, len(inputs) // 2000)]))
            first.weight.copy_(whitening_filters(sample))

    def forward(self, floats: Tensor) -> Tensor:
        scores: Tensor = self.last(self.body(self.projection(floats)))
        return scores

    def probabilities(self, floats: Tensor) -> Tensor:
        views = [floats, floats.flip(3)] if self.mirror else [floats]
        return torch.stack([head_probabilities(self.head, self(view).float()) for view in views]).mean(0)

    @torch.inference_mode()
    def predict(self, inputs: Inputs) -> NDArray[np.float32]:
        self.eval()
        device = self.last.weight.device
        batches = (as_floats(batch.to(device)) for batch in as_tensor(inputs).split(256))
        return np.concatenate([self.probabilities(batch).cpu().numpy() for batch in batches])


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    """Those that a model file holds: all but batch norm's counts of batches."""
    return {name: weight for name, weight in network.state_dict().items() if weight.ndim}


def load_weights(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    if {n: w.shape for n, w in weights_of(network).items()} != {n: w.shape for n, w in weights.items()}:
        raise UsageError("the recipe's network is not the model's; keep the model's network, head and preprocess")
    network.load_state_dict(weights, strict=False)


def as_tensor(inputs: Inputs) -> Tensor:
    return torch.from_numpy(np.require(inputs, requirements=["C", "W"]))


def as_floats(inputs: Tensor) -> Tensor:
    """uint8 (n, height, width, channels) as channels-last floats from 0 to 1. Rows stay as they are."""
    return inputs if inputs.ndim == 2 else inputs.permute(0, 3, 1, 2) / 255


def _design(recipe: Recipe) -> tuple[sections.Network, sections.Head]:
    if recipe.kind == "classifier":
        return recipe.network, recipe.head
    sigmoid, units = recipe.method.kind.startswith("sigmoid"), recipe.method.hidden
    hidden = sections.HiddenNetwork(hidden=(units or 1,), activation="sigmoid" if sigmoid else "relu")
    return hidden if units else sections.LinearNetwork(), sections.SigmoidHead() if sigmoid else sections.SoftmaxHead()


def _body(design: sections.Network, shape: tuple[int, ...]) -> tuple[list[nn.Module], int]:
    layers: list[nn.Module] = []
    features = prod(shape)
    if design.kind == "convolutional" and len(shape) == 3:
        layers, features = _convolutions(design, shape)
    layers.append(nn.Flatten())
    if design.kind != "linear":
        hidden = design.hidden
        if design.kind == "convolutional" and len(shape) == 1:  # rows have no neighbours to convolve
            hidden = hidden or (2 * design.convolutions[-1].channels,)
        for units in (max(1, round(units * design.width)) for units in hidden):
            layers.append(nn.Linear(features, units, bias=not design.batch_norm))
            layers += [nn.BatchNorm1d(units, momentum=NORM_MOMENTUM)] * design.batch_norm
            layers.append(ACTIVATIONS[design.activation]())
            features = units
    return layers + [nn.Dropout(design.dropout)] * bool(design.dropout), features


def _convolutions(design: sections.ConvolutionalNetwork, shape: tuple[int, ...]) -> tuple[list[nn.Module], int]:
    sides, channels = np.array(shape[:2]), shape[2]
    layers: list[nn.Module] = []
    if design.whiten and sides.min() > 1:
        layers += [nn.Conv2d(channels, 8 * channels, 2, bias=False).requires_grad_(False), nn.ReLU()]
        sides, channels = sides - 1, 8 * channels
    for layer in design.convolutions:
        width = max(1, round(layer.channels * design.width))
        # A picture smaller than the design expects is padded, so that every network takes every size.
        padding = max(layer.padding, (layer.size - int(sides.min()) + 1) // 2)
        layers.append(nn.Conv2d(channels, width, layer.size, layer.stride, padding, bias=not design.batch_norm))
        sides, channels = (sides + 2 * padding - layer.size) // layer.stride + 1, width
        if 1 < layer.pool <= sides.min():
            layers.append(nn.MaxPool2d(layer.pool, layer.pool_stride or layer.pool))
            sides = (sides - layer.pool) // (layer.pool_stride or layer.pool) + 1
        layers += [nn.BatchNorm2d(width, momentum=NORM_MOMENTUM)] * design.batch_norm
        layers.append(ACTIVATIONS[design.activation]())
    if design.global_pool:
        return [*layers, nn.MaxPool2d((int(sides[0]), int(sides[1])))], channels
    if channels * sides.prod() > 1_000_000:
        raise UsageError("the network's last feature map is too large; lower preprocess.size or add strides")
    return layers, channels * int(sides.prod())
