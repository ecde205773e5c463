"""LIBSVM's sparse text, `label index:value ...`, in which the 16x16 USPS digits are handed out."""

import bz2
from pathlib import Path

import numpy as np

from inkdigit.datasets.dataset import Dataset, labelled
from inkdigit.errors import InkdigitError
from inkdigit.files import naming

USPS_SIDE = 16
LARGEST = 1 << 30  # numbers in the dense array


def load_libsvm(path: Path) -> Dataset:
    labels, rows = [], []
    opener = bz2.open if path.suffix.lower() == ".bz2" else open
    try:
        with naming(path), opener(path, "rt", encoding="utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                if fields := line.partition("#")[0].split():
                    pairs = (field.split(":") for field in fields[1:])
                    try:
                        labels.append(float(fields[0]))
                        rows.append(np.array([(int(index), float(value)) for index, value in pairs]).reshape(-1, 2))
                    except (ValueError, OverflowError):
                        raise InkdigitError(f"{path}, line {number}: expected `label index:value ...`") from None
    except EOFError:
        raise InkdigitError(f"{path}: the file is truncated; fetch it again") from None
    entries = np.concatenate([np.empty((0, 2)), *rows])
    if not len(entries) or entries[:, 0].min() < 1 or not np.isfinite(entries).all() or not np.isfinite(labels).all():
        raise InkdigitError(f"{path}: expected rows of `label index:value ...`, with indices from 1")
    usps = path.name.lower().startswith("usps") and entries[:, 0].max() <= USPS_SIDE**2
    width = USPS_SIDE**2 if usps else int(entries[:, 0].max())
    if width * len(rows) > LARGEST:
        raise InkdigitError(
            f"{path}: {len(rows):,} rows of {width:,} features are past the limit of {LARGEST:,} numbers"
        )
    features = np.zeros((len(rows), width), np.float32)
    features[np.repeat(np.arange(len(rows)), [len(row) for row in rows]), entries[:, 0].astype(int) - 1] = entries[:, 1]
    if not usps:
        # Here -1 is a class like any other, so labels are kept as text.
        return labelled(str(path), features, [f"{label:.12g}" for label in labels])
    if not set(labels) <= set(range(1, 11)):
        raise InkdigitError(f"{path}: USPS labels run from 1 to 10 for the digits 0 to 9, but these do not")
    pixels = np.rint((features.clip(-1, 1) + 1) * 127.5).astype(np.uint8).reshape(-1, USPS_SIDE, USPS_SIDE)
    return labelled(str(path), pixels, np.array(labels, int) - 1)
