"""Calibrate a recogniser on real fields."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from inkdigit.models.card import Trust
from inkdigit.reference.outputs import sigmoid

ERRORS = (0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.05, 0.1)
LEAST = 0.5  # a reading that is more likely wrong than right is never accepted
Floats = NDArray[np.float64]
Outcomes = tuple[Floats, NDArray[np.bool_]]  # each reading's log-odds, and whether it was right


def spelling(text: str, digits_only: bool = False) -> str:
    """The form in which a reading is compared with a label: 6½, 6 1/2, 6,5 and 6.5 are the same."""
    if digits_only:
        return "".join(filter(str.isdigit, text))
    plain = re.sub(r" ?(½|1/2$)", ".5", text).replace(",", ".").rstrip(".-") or text
    return "0" * plain.startswith(".") + plain


def fit_trust(sets: Mapping[str, Outcomes]) -> Trust:
    """Every set counts the same for the confidence, and a threshold must hold on the hardest."""
    odds, right = (np.concatenate(column) for column in zip(*sets.values(), strict=True))
    slope, shift = _logistic(odds, right, np.concatenate([np.full(len(one), 1 / len(one)) for one, _ in sets.values()]))
    least = np.max([_least_odds(*outcomes) for outcomes in sets.values()], 0)
    confidences = sigmoid(slope * least + shift).clip(LEAST).round(4).tolist()
    thresholds = ((0.0, 1.0), *zip(ERRORS, confidences, strict=True))
    return Trust(slope=slope, shift=shift, thresholds=thresholds, data=", ".join(sets))


def shifted(trust: Trust, odds: Floats, accuracy: float) -> Trust:
    """Moved so that the mean confidence in these readings is the accuracy. Few readings can tell no more."""
    shifts = trust.shift + np.linspace(-4, 1, 101)
    means = sigmoid(trust.slope * odds + shifts[:, None]).mean(1)
    shift = round(float(np.interp(accuracy, means, shifts)), 4)
    return replace(trust, shift=shift, data=f"{trust.data}, then a user's own")


def _logistic(odds: Floats, right: NDArray[np.bool_], weights: Floats) -> tuple[float, float]:
    """Slope and shift, by Newton's method."""
    features, line = np.column_stack([odds, np.ones_like(odds)]), np.zeros(2)
    for _ in range(25):
        fitted = sigmoid(features @ line)
        curvature = features.T @ (features * (weights * fitted * (1 - fitted))[:, None]) + 1e-6 * np.eye(2)
        line += np.linalg.solve(curvature, features.T @ (weights * (right - fitted)))
    return round(float(line[0]), 4), round(float(line[1]), 4)


def _least_odds(odds: Floats, right: NDArray[np.bool_]) -> Floats:
    """For each of ERRORS. It goes by a curve fitted to the set, since a count would hang on a handful of labels."""
    slope, shift = _logistic(odds, right, np.full(len(odds), 1 / len(odds)))
    ranked = np.sort(odds)[::-1]
    expected = np.cumsum(1 - sigmoid(slope * ranked + shift)) / np.arange(1, len(odds) + 1)
    return np.asarray(np.interp(ERRORS, expected, ranked))
