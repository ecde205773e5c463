"""NumPy's npz archives."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from inkdigit import limits
from inkdigit.datasets.dataset import Dataset, Part, labelled
from inkdigit.errors import InkdigitError
from inkdigit.files import naming

PAIRS = (("x_{}", "y_{}"), ("{}_images", "{}_labels"), ("{}_x", "{}_y"))
WHOLE = (("x", "y"), ("images", "labels"), ("data", "target"), ("arr_0", "arr_1"))


def load_npz(path: Path, part: Part) -> Dataset:
    try:
        with naming(path), path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > limits.ARRAY_BYTES:
                raise InkdigitError(f"{path}: unzips to more than {limits.spelt(limits.ARRAY_BYTES)}, the limit")
            keys = {key.lower(): key for key in archive.files}
            parts = {p: (x.format(p), y.format(p)) for p in ("train", "test") for x, y in PAIRS if x.format(p) in keys}
            whole = next((pair for pair in WHOLE if pair[0] in keys), None)
            pair = parts.get(part) or whole or (parts.get("train") if part == "test" else None)
            if not pair:
                raise InkdigitError(f"{path}: expected arrays x_{part} and y_{part}, or x and y; it has {list(keys)}")
            images = np.asarray(archive[keys[pair[0]]])
            labels = np.asarray(archive[keys[pair[1]]]) if pair[1] in keys else None
    except InkdigitError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InkdigitError(f"{path}: not an npz archive, or truncated") from None
    except Exception as error:  # NumPy parses a header as Python, and zipfile has errors of its own
        raise InkdigitError(f"{path}: holds pickled objects or a damaged array, which are never loaded") from error
    if images.ndim == 4 and images.shape[1] in (1, 3) and images.shape[3] > 4:
        images = np.ascontiguousarray(images.transpose(0, 2, 3, 1))  # saved from torch, channels first
    if labels is not None and labels.ndim == 2 and labels.shape[1] > 1 and (np.count_nonzero(labels, 1) == 1).all():
        labels = labels.argmax(1)  # one-hot
    return labelled(str(path), images, labels, part=part if part in parts and len(parts) > 1 else None)
