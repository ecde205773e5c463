"""GSC bits as text: a file per class, named after it, with 512 zeros and ones on each line."""

from pathlib import Path

import numpy as np

from inkdigit.datasets.dataset import Dataset, labelled
from inkdigit.datasets.folders import visible
from inkdigit.errors import InkdigitError
from inkdigit.files import read_text
from inkdigit.images.gsc import BITS


def gsc_files(folder: Path) -> list[Path]:
    files = [Path(entry) for entry in visible(folder) if entry.is_file()]
    return [file for file in files if file.suffix.lower() == ".txt" and len(file.stem) == 1]


def load_gsc(folder: Path) -> Dataset:
    rows, labels = [], []
    for file in gsc_files(folder):
        for number, line in enumerate(read_text(file).splitlines(), 1):
            if bits := "".join(line.replace(",", " ").split()):
                if len(bits) != BITS or bits.strip("01"):
                    raise InkdigitError(f"{file}, line {number}: expected {BITS} zeros and ones; is it truncated?")
                rows.append(bits)
                labels.append(file.stem)
    features = np.frombuffer("".join(rows).encode(), np.uint8).reshape(-1, BITS) - ord("0")
    return labelled(str(folder), features, labels)
