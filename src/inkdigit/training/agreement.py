"""The loss on unlabelled examples, and the signs that it has gone wrong. They need only class probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

PRIOR_DRIFT = 0.01  # per step; the class shares may move, but too slowly for one class to swallow another at once
PRIOR_FLOOR = 0.75  # of a class's first share; without it, a class that is easily confused is slowly merged away
MOST_SKEW = 15  # a pool has collapsed if one class is this many times as common as the others are on average
SHRUNK = 0.2  # or if a class keeps under this share of what the labels alone gave it


class Agreement:
    """Two views of an example should get one confident class, while the classes keep their shares of the pool.

    This is the mutual information of Ji, Henriques and Vedaldi's invariant information clustering. Their loss also
    rewards equal shares; here that term is measured against the pool's own shares, estimated as training goes.
    """

    def __init__(self, shares: Tensor) -> None:
        self.shares, self.floor = shares, PRIOR_FLOOR * shares

    def __call__(self, first: Tensor, second: Tensor) -> Tensor:
        together = first.T @ second / len(first)
        together = (together + together.T) / 2 + 1e-8
        shares = together.sum(0)
        information = (together * (together / shares.outer(shares)).log()).sum()
        expected = -(shares * self.shares.clamp(min=1e-4).log()).sum()
        self.shares.lerp_(shares.detach(), PRIOR_DRIFT).clamp_(min=self.floor)
        return expected - information


def collapse(before: NDArray[Any], after: NDArray[Any]) -> str:
    """What is wrong with the guesses per class, set against those of the labels alone; empty if nothing."""
    if not after.sum():
        return "no guess reached unlabelled.threshold"
    if after.max() > MOST_SKEW * (after.sum() - after.max()) / (len(after) - 1):
        return f"{after.max() / after.sum():.0%} of the guesses fell into one class"
    shares = before / before.sum()
    if np.any((after / after.sum() < SHRUNK * shares) & (shares > 0.5 / len(shares))):
        return "a class nearly vanished from the guesses"
    return ""
