"""Random draws. Synthesis makes hundreds for each picture, and NumPy's generator is slow at single ones."""

import math
import random
from collections.abc import Mapping
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Option = TypeVar("Option")
NOISE_SIDE = 1024


class Chance(random.Random):
    def maybe(self, probability: float) -> bool:
        return self.random() < probability

    def ratio(self, low: float, high: float) -> float:
        """Uniform on a logarithmic scale."""
        return low * math.pow(high / low, self.random())

    def among(self, weights: Mapping[Option, float]) -> Option:
        return self.choices(list(weights), list(weights.values()))[0]

    def noise(self, rows: int, columns: int) -> Floats:
        """White noise of deviation 1. It may be a view of a shared array: do not write to it."""
        if max(rows, columns) >= NOISE_SIDE:
            return np.random.default_rng(self.getrandbits(32)).standard_normal((rows, columns), np.float32)
        top, left = self.randrange(NOISE_SIDE - rows), self.randrange(NOISE_SIDE - columns)
        return _noise()[top : top + rows, left : left + columns]

    def clouds(self, shape: tuple[int, ...], size: float, stretch: float = 1) -> Floats:
        """Smooth noise whose blobs are `size` pixels high and `stretch` times as wide."""
        coarse = self.noise(int(shape[0] / size) + 2, int(shape[1] / size / stretch) + 2)
        return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC))


@cache
def _noise() -> Floats:
    return np.random.default_rng(0).standard_normal((NOISE_SIDE, NOISE_SIDE), np.float32)
