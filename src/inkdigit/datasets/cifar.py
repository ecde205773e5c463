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
    batches = [np.frombuffer(read_bytes(file), np.uint8) for file in files]
    for file, content in zip(files, batches, strict=True):
        if len(content) % RECORD or content[::RECORD].max() >= len(CLASSES):
            raise InkdigitError(f"{file}: not a CIFAR-10 batch, or truncated")
    labels = np.array(CLASSES)[np.concatenate([content[::RECORD] for content in batches])]
    images = np.empty((len(labels), 32, 32, 3), np.uint8)
    for channel in range(3):
        planes = [content.reshape(-1, RECORD)[:, 1:].reshape(-1, 3, 32, 32)[:, channel] for content in batches]
        np.concatenate(planes, out=images[..., channel])
    return labelled(str(path), images, labels, part=part if path.is_dir() else None, credit=CREDIT)
