"""Logistic regression: one layer from the features to the scores."""

import numpy as np

from inkdigit.reference.outputs import Array, Output


def forward(x: Array, layer: Array) -> Array:
    """The same as giving x a column of ones and multiplying by the whole layer."""
    scores: Array = x @ layer[:-1] + layer[-1]
    return scores


def layer_gradient(x: Array, blame: Array, layer: Array, l2: float) -> Array:
    """`blame` is the loss's derivative by the layer's outputs. A weight gets its input times its output's blame."""
    return np.vstack([(blame.T @ x).T + l2 * layer[:-1], blame.sum(axis=0)])  # the bias is not penalised


def gradients(layers: list[Array], x: Array, y: Array, output: Output, l2: float) -> tuple[list[Array], Array, float]:
    """The gradient of the mean loss plus l2 / 2 times the squared weights; the probabilities; the mean loss."""
    (layer,) = layers
    probabilities, loss = output(forward(x, layer), y)
    return [layer_gradient(x, (probabilities - y) / len(x), layer, l2)], probabilities, loss
