"""LIBSVM's sparse text, `label index:value ...`, in which the 16x16 USPS digits are handed out."""

import bz2
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkdigit import limits
from inkdigit.datasets.dataset import Dataset, labelled
from inkdigit.errors import InkdigitError
from inkdigit.files import naming, text_lines

USPS_SIDE = 16
LINE = re.compile(r"[^\s:]++(?:\s++\d++:[^\s:]++)*+")
EXPECTED = "expected `label index:value ...`, with indices from 1"
LARGEST_FLOAT = float(np.finfo(np.float32).max)

Row = tuple[NDArray[np.int32], NDArray[np.float32]]  # places from 0, and their values


def load_libsvm(path: Path) -> Dataset:
    labels, rows, width = list[float](), list[Row](), 0
    opener = bz2.open if path.suffix.lower() == ".bz2" else open
    try:
        with naming(path), opener(path, "rt", encoding="utf-8-sig") as stream:
            for number, line in enumerate(text_lines(stream, path), 1):
                if text := line.partition("#")[0].strip():
                    label, row = _row(text, f"{path}, line {number}")
                    labels.append(label)
                    rows.append(row)
                    if (width := max(width, int(row[0].max(initial=-1)) + 1)) * len(rows) * 4 > limits.ARRAY_BYTES:
                        raise InkdigitError(
                            f"{path}: as dense rows it is past the limit of {limits.spelt(limits.ARRAY_BYTES)}"
                        )
    except EOFError:
        raise InkdigitError(f"{path}: the file is truncated; fetch it again") from None
    if not width:
        raise InkdigitError(f"{path}: {EXPECTED}")
    usps = path.name.lower().startswith("usps") and width <= USPS_SIDE**2
    features = np.zeros((len(rows), USPS_SIDE**2 if usps else width), np.float32)
    for dense, (places, values) in zip(features, rows, strict=True):
        dense[places] = values
    if not usps:
        # Here -1 is a class like any other, so labels are kept as text.
        return labelled(str(path), features, [f"{label:.12g}" for label in labels])
    if not set(labels) <= set(range(1, 11)):
        raise InkdigitError(f"{path}: USPS labels run from 1 to 10 for the digits 0 to 9, but these do not")
    pixels = np.rint((features.clip(-1, 1) + 1) * 127.5).astype(np.uint8).reshape(-1, USPS_SIDE, USPS_SIDE)
    return labelled(str(path), pixels, np.array(labels, int) - 1)


def _row(text: str, where: str) -> tuple[float, Row]:
    try:
        numbers = np.array(text.replace(":", " ").split(), np.float64)
    except ValueError:
        raise InkdigitError(f"{where}: {EXPECTED}") from None
    if not (LINE.fullmatch(text) and np.abs(numbers).max() < LARGEST_FLOAT and numbers[1::2].min(initial=1) >= 1):
        raise InkdigitError(f"{where}: {EXPECTED}")
    if numbers[1::2].max(initial=0) > limits.FEATURES:
        raise InkdigitError(f"{where}: an index is past the limit of {limits.FEATURES:,} features")
    return float(numbers[0]), (numbers[1::2].astype(np.int32) - 1, numbers[2::2].astype(np.float32))
