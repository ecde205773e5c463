"""CIFAR-10's binary layout: a label byte, then 32x32 red, green and blue planes."""

from pathlib import Path

import numpy as np

from inkdigit.datasets.dataset import Dataset, Part, labelled
from inkdigit.errors import InkdigitError
from inkdigit.files import read_bytes

RECORD = 1 + 3 * 32 * 32
CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")
PATTERNS = {"train": "data_batch_*.bin", "test": "test_batch.bin"}
CREDIT = "CIFAR-10, by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton"


def is_cifar(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in PATTERNS.values())


def load_cifar(path: Path, part: Part) -> Dataset:
    """`path` is the folder, or one batch file."""
    files = sorted(path.glob(PATTERNS[part])) if path.is_dir() else [path]
    if not files:
        raise InkdigitError(f"{path}: its {part} part, {PATTERNS[part]}, is missing")
    images, labels = [], []
    for file in files:
        content = np.frombuffer(read_bytes(file), np.uint8)
        if len(content) % RECORD or content[::RECORD].max() >= len(CLASSES):
            raise InkdigitError(f"{file}: not a CIFAR-10 batch, or truncated")
        records = content.reshape(-1, RECORD)
        images.append(np.ascontiguousarray(records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)))
        labels.append(np.array(CLASSES)[records[:, 0]])
    found = part if path.is_dir() else None
    return labelled(str(path), np.concatenate(images), np.concatenate(labels), part=found, credit=CREDIT)
