"""Runs a NumPy reference method, and puts its weights into a network so that it saves like any other."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from inkdigit.errors import DivergedError
from inkdigit.evaluation.metrics import loss_and_error
from inkdigit.models.card import Point
from inkdigit.progress import track
from inkdigit.recipes.schema import ReferenceRecipe
from inkdigit.reference import backprop, logistic
from inkdigit.reference.descent import Gradients, descend
from inkdigit.reference.outputs import Array, sigmoid_output, softmax_output
from inkdigit.training.loop import CURVE_POINTS, Stage
from inkdigit.training.networks import as_floats, as_tensor
from inkdigit.training.supervised import Fitted, Indices, Problem, new_network

HELD_FLOATS = 2**26  # a larger set stays as bytes, and becomes floats a chunk at a time in every epoch
CHUNK = 2048


@torch.no_grad()
def fit_by_hand(recipe: ReferenceRecipe, problem: Problem, stage: Stage) -> Fitted:
    method, network = recipe.method, new_network(recipe, problem, stage)
    linears = [layer for layer in (*network.body, network.last) if isinstance(layer, torch.nn.Linear)]
    y = np.eye(problem.classes, dtype=np.float32)[problem.targets[problem.labelled]]

    def features(indices: Indices) -> Array:
        return np.asarray(network.projection(as_floats(as_tensor(problem.inputs[indices]))).flatten(1))

    gradients = _gradients(recipe)
    x: NDArray[Any] = problem.labelled
    if len(x) * problem.inputs[0].size <= HELD_FLOATS:
        x = features(x)
    else:
        gradients = partial(_in_chunks, gradients, features)
    layers: list[Array]
    if problem.start:
        layers = [torch.vstack([linear.weight.T, linear.bias]).numpy() for linear in linears]
    elif method.kind == "softmax-regression":
        layers = [np.ones((linears[0].in_features + 1, problem.classes), np.float32)]
    else:
        random = np.random.default_rng(stage.seed)
        layers = [backprop.random_layer(linear.in_features, linear.out_features, random) for linear in linears]
    state = [torch.from_numpy(layer) for layer in layers]  # shares their memory
    first, history = stage.checkpoint.restore(state) if stage.checkpoint else (0, [])

    def copy_to_network() -> None:
        for linear, layer in zip(linears, state, strict=True):
            linear.weight.copy_(layer[:-1].T)
            linear.bias.copy_(layer[-1])

    batch, held = min(method.batch or len(x), len(x)), problem.validation
    per_epoch = math.ceil(len(x) / batch)
    for epoch in track(range(first, method.epochs), stage.title, method.epochs, first, in_worker=stage.speaks):
        validation: tuple[float, ...] = ()
        if len(held) and epoch % math.ceil(method.epochs / CURVE_POINTS) == 0:
            copy_to_network()
            validation = loss_and_error(network.predict(problem.inputs[held]), problem.targets[held])
        before = [layer.clone() for layer in state]
        try:
            with np.errstate(all="ignore"):
                order = np.random.default_rng([stage.seed, epoch])
                loss, error = descend(layers, gradients, x, y, method.rate, batch, order)
        except KeyboardInterrupt:
            if stage.checkpoint:
                stage.checkpoint.save(before, epoch, history)
            raise
        if not (math.isfinite(loss) and all(np.isfinite(layer).all() for layer in layers)):
            raise DivergedError(f"the loss became NaN in epoch {epoch + 1} of {method.epochs}; lower method.rate")
        history.append(Point(epoch * per_epoch, loss, error, *validation))
    copy_to_network()
    unused = len(problem.unlabelled) and not recipe.split.labels_per_class
    cautions = (
        ["a NumPy reference method cannot use unlabelled images; this is the labels-only model"] if unused else []
    )
    return Fitted(network, history, method.epochs * per_epoch, warnings=cautions)


def _gradients(recipe: ReferenceRecipe) -> Gradients:
    method = recipe.method
    sigmoids = method.kind.startswith("sigmoid")
    output = sigmoid_output if sigmoids else softmax_output
    if method.hidden:
        return partial(backprop.gradients, output=output, l2=method.l2, units="sigmoid" if sigmoids else "relu")
    return partial(logistic.gradients, output=output, l2=method.l2)


def _in_chunks(
    gradients: Gradients, features: Callable[[Indices], Array], layers: list[Array], indices: NDArray[Any], y: Array
) -> tuple[list[Array], Array, float]:
    """A batch's gradient and loss are the means of its chunks'."""
    total, probabilities, mean_loss = [np.zeros_like(layer) for layer in layers], [], 0.0
    for start in range(0, len(y), CHUNK):
        changes, guesses, loss = gradients(layers, features(indices[start : start + CHUNK]), y[start : start + CHUNK])
        total = [so_far + change * (len(guesses) / len(y)) for so_far, change in zip(total, changes, strict=True)]
        mean_loss += loss * len(guesses) / len(y)
        probabilities.append(guesses)
    return total, np.vstack(probabilities), mean_loss
