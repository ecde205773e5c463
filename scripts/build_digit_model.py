"""Rebuild the shipped model: python scripts/build_digit_model.py DATA_FOLDER

docs/data.md says what DATA_FOLDER holds and where each set comes from.
"""

import sys
from pathlib import Path

import numpy as np

from inkdigit import load_dataset
from inkdigit.datasets.dataset import labelled
from inkdigit.datasets.public import PUBLIC
from inkdigit.evaluation.calibration import calibrate
from inkdigit.evaluation.metrics import measure
from inkdigit.files import replace_file
from inkdigit.images.preparation import Preparation
from inkdigit.models.card import Result, TrainingData
from inkdigit.models.classifier import SHIPPED
from inkdigit.reading.digit import NOT_A_DIGIT
from inkdigit.recipes.loading import load_recipe
from inkdigit.synthesis.non_digits import non_digit
from inkdigit.training.fitting import fit
from inkdigit.training.preparing import Prepared

CREDITS = {
    "mnist": PUBLIC["mnist"].credit,
    "swiss_digits.npz": "The kensanata/numbers project on GitHub (CC0)",
    "boxed_digits.npz": "olafkrastovski/handwritten-digits-0-9 on Kaggle (given as CC0)",
    "nist_digits.npz": "The US National Institute of Standards and Technology",
}
NON_DIGITS = 16_000
CALIBRATION, MEASURED = "buffalo/Numerals", ("mnist", "buffalo/Test", "usps16.npz")
MAX_ERROR = 0.002
WEAKNESS = "Reads one digit in a picture. Several digits, signs and fractions are flagged, not read."


def build(folder: Path) -> None:
    normalise, random = Preparation("digit", (28, 28, 1)), np.random.default_rng(0)
    inputs, labels, seen = [], [], []
    for name, credit in CREDITS.items():
        data = load_dataset(folder / name)
        digits = data.prepared(normalise)
        inked = digits.any((1, 2, 3))
        inputs.append(digits[inked])
        labels += [str(data.classes[target]) for target in data.targets[inked]]
        seen.append(TrainingData(name=name, labelled=int(inked.sum()), credit=credit))
    glyphs = np.concatenate(inputs)[..., 0]
    inputs.append(np.concatenate([normalise([non_digit(glyphs, random)]) for _ in range(NON_DIGITS)]))
    seen.append(TrainingData(name="drawn non-digits", labelled=NON_DIGITS))
    everything = labelled("digits", np.concatenate(inputs), labels + [NOT_A_DIGIT] * NON_DIGITS)
    prepared = Prepared(normalise, everything.images, everything.targets, everything.classes, everything.name, "")
    trained = fit(load_recipe("digits", {"schedule.epochs": 5}), prepared, seed=0)

    real = load_dataset(folder / CALIBRATION)
    calibration = calibrate(
        trained.run(real.prepared(normalise)), real.targets_among(prepared.classes), MAX_ERROR, CALIBRATION
    )
    trained = trained.with_card(data=tuple(seen), calibration=calibration, notes=(WEAKNESS,))
    for name in MEASURED:
        test = load_dataset(folder / name, "test")
        figures = measure(test, trained.run(test.prepared(normalise)), prepared.classes)
        trained = trained.with_result(Result(data=name, count=figures.count, accuracy=figures.accuracy))
        print(f"{name}: {figures.summary()}")
    replace_file(SHIPPED, trained.to_bytes())


if __name__ == "__main__":
    build(Path(sys.argv[1]))
