"""The idx files of MNIST, Fashion-MNIST and EMNIST, plain or gzipped."""

import gzip
import re
import struct
import zlib
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit import limits
from inkdigit.datasets.dataset import Dataset, Part, labelled
from inkdigit.errors import InkdigitError
from inkdigit.files import naming

IMAGES = re.compile(r"images[-.]idx3[-.]ubyte(\.gz)?$", re.IGNORECASE)
TYPES = {8: ">u1", 9: ">i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def idx_images(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.glob("*[uU][bB][yY][tT][eE]*") if IMAGES.search(path.name) and path.name[0] != "."
    )


def load_idx(path: Path, part: Part) -> Dataset:
    """`path` is a folder of idx files, or one file of images."""
    name, found = str(path), None
    if path.is_dir():
        files = {IMAGES.sub("", file.name): file for file in reversed(idx_images(path))}  # plain beats gzipped
        wanted = [
            file for stem, file in files.items() if bool(re.search("t10k|test", stem.lower())) == (part == "test")
        ]
        found = part if wanted and len(files) > 1 else None
        if len(wanted) > 1:
            raise InkdigitError(f"{path}: holds several idx sets; name one file, such as {wanted[-1]}")
        if not wanted and part == "train":
            raise InkdigitError(f"{path}: holds only a test part; the training images are missing")
        path = (wanted or list(files.values()))[0]
    images = read_idx(path)
    if images.ndim < 3:
        raise InkdigitError(f"{path}: holds labels, not images; name the images file or its folder")
    stem = IMAGES.sub("", path.name)
    beside = [file for file in sorted(path.parent.iterdir()) if file.name.lower().startswith(f"{stem}labels".lower())]
    labels = read_idx(beside[0]) if beside else None
    if labels is None and part == "train" and found:
        raise InkdigitError(f"{path}: its labels are missing; {stem}labels-idx1-ubyte belongs beside it")
    if stem.lower().startswith("emnist"):
        images = np.ascontiguousarray(images.swapaxes(1, 2))  # EMNIST stores its pictures column by column
        labels = _emnist_characters(path, stem, labels)
    return labelled(name, images, labels, part=found)


def read_idx(path: Path) -> NDArray[Any]:
    with naming(path), path.open("rb") as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
        try:
            magic = stream.read(4)
            if not magic:
                raise InkdigitError(f"{path}: the file is empty")
            if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in TYPES or not 1 <= magic[3] <= 4:
                raise InkdigitError(f"{path}: not an idx file")
            shape = struct.unpack(f">{magic[3]}I", stream.read(4 * magic[3]))
            kind = np.dtype(TYPES[magic[2]])
            if not 0 < (size := prod(shape) * kind.itemsize) <= limits.ARRAY_BYTES:
                raise InkdigitError(
                    f"{path}: its header claims {size:,} bytes; the limit is {limits.spelt(limits.ARRAY_BYTES)}"
                )
            content = bytearray()  # grows with what is there, not with what the header claims
            while len(content) <= size and (chunk := stream.read(1 << 22)):
                content += chunk
        except (EOFError, zlib.error, gzip.BadGzipFile, struct.error):
            raise InkdigitError(f"{path}: the file is truncated or damaged; fetch it again") from None
    if len(content) != size:
        fault = "truncated" if len(content) < size else "longer than its header says"
        raise InkdigitError(f"{path}: the file is {fault}; fetch it again")
    return np.frombuffer(content, kind).reshape(shape).astype(kind.newbyteorder("="), copy=False)


def _emnist_characters(path: Path, stem: str, labels: NDArray[Any] | None) -> NDArray[Any] | None:
    """Labels as the characters that the set's mapping file gives them, if that file is there."""
    mapping = path.with_name(re.sub("(train|test)-$", "mapping.txt", stem))
    if labels is None or not mapping.is_file():
        return labels
    try:
        characters = {row[0]: chr(row[1]) for row in np.loadtxt(mapping, int, ndmin=2).tolist()}
        return np.array([characters[label] for label in labels.tolist()])
    except (ValueError, KeyError, IndexError, OverflowError, TypeError):
        raise InkdigitError(f"{mapping}: each line must give a label and its character code") from None
