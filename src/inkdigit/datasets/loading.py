"""Recognise a data set's layout, and load one part of it."""

import re
from dataclasses import replace
from pathlib import Path

from inkdigit.datasets.arrays import load_npz
from inkdigit.datasets.cifar import is_cifar, load_cifar
from inkdigit.datasets.dataset import Dataset, Part, labelled
from inkdigit.datasets.folders import labels_file, load_folder, visible
from inkdigit.datasets.gsc_text import gsc_files, load_gsc
from inkdigit.datasets.idx import idx_images, load_idx
from inkdigit.datasets.libsvm import load_libsvm
from inkdigit.datasets.pixel_csv import load_pixel_csv
from inkdigit.datasets.public import PUBLIC, fetch
from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike, naming
from inkdigit.images.decoding import SUFFIXES, decode

PART_NAMES = {
    "train": re.compile(r"(features_)?train(ing)?(\.csv)?|usps(\.bz2)?"),
    "test": re.compile(r"(features_)?test(ing)?(\.csv)?|usps\.t(\.bz2)?"),
}
HELD_OUT = re.compile(r"val(id(ation)?)?")  # stands in for a missing test part


def load_dataset(source: PathLike, part: Part = "train") -> Dataset:
    """A path in any supported layout, or a public set's name. A source without parts is given whole."""
    path = Path(source)
    if str(source) in PUBLIC and not path.exists():
        return replace(load_idx(fetch(str(source)), part), name=str(source), credit=PUBLIC[str(source)].credit)
    with naming(source):
        if not path.exists():
            raise InkdigitError(f"{source}: no such file or folder")
        return replace(_load_folder(path, part) if path.is_dir() else _load_file(path, part), name=str(source))


def own_files(source: PathLike) -> list[Path]:
    """The source, and the tables that it may be read from: no output may replace these."""
    path = Path(source)
    if not path.is_dir():
        return [path]
    parts = [file for part in _parts(path).values() for file in own_files(part)]
    return [*filter(None, [labels_file(path)]), *parts]


def _parts(folder: Path) -> dict[str, Path]:
    entries = {entry.name.lower(): Path(entry) for entry in reversed(visible(folder))}
    held_out = [path for name, path in entries.items() if HELD_OUT.fullmatch(name)]
    found = {"test": held_out[0]} if held_out else {}
    found |= {
        part: path for part, names in PART_NAMES.items() for name, path in entries.items() if names.fullmatch(name)
    }
    # Among class folders, `train` may be a vehicle.
    others = [path for name, path in entries.items() if path.is_dir() and path not in found.values()]
    is_class = "test" not in found and others and found.get("train", folder).is_dir()
    return {} if "train" not in found or is_class or labels_file(folder) else found


def _load_folder(folder: Path, part: Part) -> Dataset:
    if idx_images(folder):
        return load_idx(folder, part)
    if is_cifar(folder):
        return load_cifar(folder, part)
    if parts := _parts(folder):
        return replace(load_dataset(parts.get(part, parts["train"]), part), part=part if len(parts) > 1 else None)
    if len(gsc_files(folder)) > 1 and not any(Path(entry).suffix.lower() in SUFFIXES for entry in visible(folder)):
        return load_gsc(folder)
    return load_folder(folder)


def _load_file(path: Path, part: Part) -> Dataset:
    name, suffix = path.name.lower(), path.suffix.lower()
    if not path.stat().st_size:
        raise InkdigitError(f"{path}: the file is empty")
    if name == "labels.csv":
        return load_folder(path.parent)
    if suffix in SUFFIXES:
        return labelled(str(path), [decode(path, str(path)).pixels], None, files=[path.name])
    if "ubyte" in name or ".idx" in name:
        return load_idx(path, part)
    if suffix == ".npz":
        return load_npz(path, part)
    if suffix in (".csv", ".tsv"):
        return load_pixel_csv(path, part)
    if suffix == ".bin":
        return load_cifar(path, part)
    if name.startswith("usps") or suffix in (".libsvm", ".svm", ".bz2", ".t", ".scale", ".txt"):
        return load_libsvm(path)
    raise InkdigitError(f"{path}: not a kind of data that inkdigit knows; use a folder, idx, npz, CSV or libsvm")
