"""Calibrate a recogniser on real fields, and write that and its results into its card.

    python scripts/calibrate_reader.py DATA_FOLDER MODEL.onnx

docs/development.md gives the commands that come before this one.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkdigit import load_dataset
from inkdigit.evaluation.trust import fit_trust, spelling
from inkdigit.images.pixels import to_grey
from inkdigit.models.card import Result, Trust
from inkdigit.models.readers import load_any
from inkdigit.reading.judging import LOW_CONFIDENCE, Judge, log_odds
from inkdigit.reading.recognising import recognise
from inkdigit.saving import replace_file
from inkdigit.synthesis.fields import Field
from inkdigit.synthesis.sources import REAL, held_out, load_fields
from inkdigit.training.exporting import with_card

SETS = (REAL, "real/exam_marks", "real/half_marks", "real/cheque_amounts")
DIGITS_ONLY = "real/cheque_amounts"
SCANS, EVERY = "buffalo/Numerals", 5
WEAKNESSES = (
    "The results are on the data that it is calibrated on, and that guided its synthetic data.",
    "A faint point or sign can be missed, a 1 on a cell's rule taken for the rule, and a scrawled ½ for a digit.",
    "Letters that look like digits, such as O, l and S, are read as digits. It knows only Western Arabic numerals.",
)


def calibrate(folder: Path, path: Path) -> None:
    model, judge, scans = load_any(path), Judge(Trust()), load_dataset(folder / SCANS)
    sets = {name: [f for f in load_fields(folder / name) if name != REAL or held_out(f.text)] for name in SETS}
    sets[SCANS] = [
        Field(to_grey(scans.images[i]), str(scans.classes[scans.targets[i]])) for i in range(0, len(scans), EVERY)
    ]
    outcomes, results = {}, []
    for name, fields in sets.items():
        odds, right, open_to_judge = [], [], []
        for field, reading in zip(fields, recognise([field.pixels for field in fields], model), strict=True):
            text, probability = judge.choice(reading)
            number = judge.number(reading, (0, 0, 1, 1))
            odds.append(log_odds(text, probability))
            right.append(spelling(text, name == DIGITS_ONLY) == spelling(field.text, name == DIGITS_ONLY))
            open_to_judge.append(bool(number) and set(number.reasons) <= {LOW_CONFIDENCE})
        outcomes[Path(name).name] = np.array(odds)[open_to_judge], np.array(right)[open_to_judge]
        results.append(Result(data=Path(name).name, count=len(fields), accuracy=float(np.mean(right))))
    changes = {"trust": fit_trust(outcomes), "results": tuple(results), "notes": WEAKNESSES}
    replace_file(path, with_card(model.content, replace(model.card, **changes)))
    print(changes["trust"], *results, sep="\n")


if __name__ == "__main__":
    calibrate(*map(Path, sys.argv[1:]))
