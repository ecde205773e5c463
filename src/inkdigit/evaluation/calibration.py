"""Make probabilities mean what they say, and choose how sure a reading must be."""

import numpy as np
from numpy.typing import NDArray

from inkdigit.evaluation.metrics import loss_and_error
from inkdigit.models.card import Calibration
from inkdigit.models.classifier import sharpen

SHARPNESSES = np.geomspace(0.25, 8, 61)
LEAST_ACCEPTED = 0.9  # easy calibration data must not open the door to coin tosses on harder data
SURE = 0.999  # what a fully learned label reads as, once label smoothing is undone


def unsmoothed(smoothing: float, classes: int) -> Calibration:
    """For a model with nothing to be calibrated on. Smoothing of 0.1 would keep every probability under 0.92."""
    if not smoothing:
        return Calibration()
    odds = (1 - smoothing) * classes / smoothing + 1  # of the right class against any one other
    power = np.log((classes - 1) * SURE / (1 - SURE)) / np.log(odds)
    return Calibration(sharpness=round(float(np.clip(power, 1, SHARPNESSES[-1])), 3))


def calibrate(
    probabilities: NDArray[np.float32], targets: NDArray[np.intp], max_error: float, data: str
) -> Calibration:
    """The sharpness with the least cross-entropy, and the lowest threshold that keeps errors within `max_error`."""
    sharpness = float(min(SHARPNESSES, key=lambda power: loss_and_error(sharpen(probabilities, power), targets)[0]))
    sure = sharpen(probabilities, sharpness).max(1)
    order = np.argsort(-sure)
    errors = np.cumsum(probabilities.argmax(1)[order] != targets[order]) / np.arange(1, len(order) + 1)
    within = np.flatnonzero(errors <= max_error)
    threshold = float(sure[order[within[-1]]]) if len(within) else 1
    return Calibration(sharpness=round(sharpness, 3), accept_from=round(max(threshold, LEAST_ACCEPTED), 4), data=data)
