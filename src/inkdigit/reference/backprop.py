"""Back-propagation through one hidden layer: the chain rule, applied from the loss back to the inputs."""

from typing import Literal

import numpy as np

from inkdigit.reference.logistic import forward, layer_gradient
from inkdigit.reference.outputs import Array, Output, sigmoid


def gradients(
    layers: list[Array], x: Array, y: Array, output: Output, l2: float, units: Literal["relu", "sigmoid"]
) -> tuple[list[Array], Array, float]:
    """Both layers' gradients, the probabilities and the mean loss."""
    first, second = layers

    # Forwards. The second layer is logistic regression on features that the first layer learns.
    drive = forward(x, first)
    hidden = np.maximum(drive, 0) if units == "relu" else sigmoid(drive)
    probabilities, loss = output(forward(hidden, second), y)

    # Backwards. A hidden unit shares the blame of the scores that it feeds, as far as it could have changed.
    score_blame = (probabilities - y) / len(x)
    slope = drive > 0 if units == "relu" else hidden * (1 - hidden)
    drive_blame = (score_blame @ second[:-1].T) * slope

    changes = [layer_gradient(x, drive_blame, first, l2), layer_gradient(hidden, score_blame, second, l2)]
    return changes, probabilities, loss


def random_layer(inputs: int, outputs: int, random: np.random.Generator) -> Array:
    """Units must start unlike each other, and small enough that their sums have about the inputs' spread."""
    return random.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32)
