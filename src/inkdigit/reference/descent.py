"""Gradient descent: move every weight a little way against its gradient, again and again."""

from collections.abc import Callable

import numpy as np

from inkdigit.reference.outputs import Array

Gradients = Callable[[list[Array], Array, Array], tuple[list[Array], Array, float]]


def descend(
    layers: list[Array], gradients: Gradients, x: Array, y: Array, rate: float, batch: int, random: np.random.Generator
) -> tuple[float, float]:
    """One epoch, which changes `layers` in place. Gives the mean loss and the error, each seen before its update.

    A `batch` of len(x) is plain gradient descent, and of 1 an update after each example, in random order.
    """
    if batch < len(x):
        order = random.permutation(len(x))
        x, y = x[order], y[order]
    total_loss, guesses = 0.0, []
    for start in range(0, len(x), batch):
        changes, probabilities, loss = gradients(layers, x[start : start + batch], y[start : start + batch])
        for layer, change in zip(layers, changes, strict=True):
            layer -= rate * change
        total_loss += loss * len(probabilities)
        guesses.append(probabilities)
    return total_loss / len(x), float(np.mean(np.vstack(guesses).argmax(axis=1) != y.argmax(axis=1)))
