"""How often `inkdigit.read` is right, and how often wrong without a flag: python benchmarks/reading.py DATA_FOLDER"""

import sys
from pathlib import Path

import numpy as np
from experiments import RESULTS

from inkdigit import load_dataset
from inkdigit.exports.descriptions import text_table
from inkdigit.reading.reader import read_all
from inkdigit.spreadsheet import csv_text
from inkdigit.synthesis.photos import photograph

PHOTOS = 2000


def row(title, pictures, data):
    """A digit that was missed altogether counts as accepted and wrong."""
    pages, labels = list(read_all(pictures, "number", None)), np.array(data.classes, str)[data.targets]
    right = np.array([[n.text for n in page.numbers] == [label] for page, label in zip(pages, labels, strict=False)])
    accepted = np.array([not any(number.needs_review for number in page.numbers) for page in pages])
    return [
        title,
        f"{len(pages):,}",
        f"{right.mean():.2%}",
        f"{accepted.mean():.2%}",
        f"{1 - right[accepted].mean():.2%}",
    ]


if __name__ == "__main__":
    sets = {name: load_dataset(Path(sys.argv[1], name), "test") for name in ("buffalo/Test", "usps16.npz", "mnist")}
    rows = [["test part of", "images", "right", "accepted", "wrong among accepted"]]
    rows += [row(name, data.images, data) for name, data in sets.items()]
    random = np.random.default_rng(0)
    photos = (photograph(digit, random) for digit in sets["mnist"].images[:PHOTOS])
    rows.append(row("mnist, drawn as shadowed photos", photos, sets["mnist"]))
    (RESULTS / "reading.csv").write_text(csv_text(rows), encoding="utf-8")
    print(text_table(rows))
