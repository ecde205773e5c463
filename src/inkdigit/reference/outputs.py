"""Two ways to turn scores into probabilities, each with the loss that suits it.

They are paired so that the loss's derivative by the scores is, for both, simply `probabilities - y`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
Output = Callable[[Array, Array], tuple[Array, float]]  # (scores, y) to (probabilities, mean loss)


def sigmoid(scores: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(scores / 2)  # 1 / (1 + exp(-s)), in a form that cannot overflow


def softmax_output(scores: Array, y: Array) -> tuple[Array, float]:
    """The classes compete: probabilities add up to 1, and the loss is -log of the right one."""
    shifted = scores - scores.max(axis=1, keepdims=True)  # changes nothing, and keeps exp finite
    logs = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return np.exp(logs), float(-(y * logs).sum() / len(y))


def sigmoid_output(scores: Array, y: Array) -> tuple[Array, float]:
    """Each class answers yes or no by itself, and the loss adds up -log of every right answer."""
    return sigmoid(scores), float((np.logaddexp(0, scores) - y * scores).sum() / len(y))
