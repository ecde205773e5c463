"""Folders of picture files: a folder per class, a labels.csv, or no labels at all."""

import os
import unicodedata
from collections.abc import Collection
from functools import partial
from itertools import chain
from pathlib import Path

from inkdigit.datasets.dataset import Dataset, labelled, natural_order
from inkdigit.datasets.tables import Table, read_table
from inkdigit.datasets.typed_labels import tidy_labels
from inkdigit.errors import InkdigitError
from inkdigit.files import naming
from inkdigit.images.decoding import SUFFIXES, decode
from inkdigit.images.pixels import Pixels
from inkdigit.parallel.workers import chunked_map
from inkdigit.progress import track

SYSTEM_FOLDERS = ("__MACOSX", "__pycache__", "@eaDir")
CONTACT_SHEET = "contact-sheet.png"  # a picture of the data, and no part of it
FILE_COLUMNS, LABEL_COLUMNS = ("file", "filename", "image"), ("text", "label")


def visible(folder: Path) -> list[os.DirEntry[str]]:
    """A folder's entries in natural order, without what editors and operating systems leave behind."""
    with naming(folder), os.scandir(folder) as entries:
        shown = [entry for entry in entries if not entry.name.startswith(".") and entry.name not in SYSTEM_FOLDERS]
    return sorted(shown, key=lambda entry: natural_order(entry.name))


def picture_files(
    folder: Path, suffixes: Collection[str] = SUFFIXES, above: frozenset[Path] = frozenset()
) -> list[str]:
    """Every picture at any depth, relative to the folder and with forward slashes."""
    found: list[str] = []
    if (real := folder.resolve()) in above:  # a link that leads back up
        return found
    for entry in visible(folder):
        if entry.is_dir():
            found += [f"{entry.name}/{name}" for name in picture_files(Path(entry), suffixes, above | {real})]
        elif os.path.splitext(entry.name)[1].lower() in suffixes and entry.name != CONTACT_SHEET:
            found.append(entry.name)
    return found


def labels_file(folder: Path) -> Path | None:
    return next((Path(entry) for entry in visible(folder) if entry.name.lower() == "labels.csv"), None)


def load_folder(folder: Path) -> Dataset:
    """Pictures that have no row in labels.csv, or lie beside the class folders, are unlabelled."""
    files = picture_files(folder)
    if table := labels_file(folder):
        typed = listed_labels(table, files)
        labels = dict.fromkeys(files, "") | dict(zip(typed, tidy_labels(table, list(typed.values())), strict=True))
    else:
        labels = {file: file.partition("/")[0] if "/" in file else "" for file in files}
        for name in set(labels.values()) - {""}:
            if labels_file(folder / name):
                raise InkdigitError(f"{folder}: holds whole data sets, not classes; name one, such as {folder / name}")
    if not labels:
        raise InkdigitError(f"{folder}: no pictures or data files in this folder")
    images, problems = {}, []
    decoded = chain.from_iterable(chunked_map(partial(_decode_all, os.getcwd(), str(folder)), list(labels)))
    for file, pixels in zip(labels, track(decoded, f"loading {folder}", len(labels)), strict=True):
        if isinstance(pixels, InkdigitError):
            problems.append(str(pixels))
        else:
            images[file] = pixels
    if not images:
        raise InkdigitError(problems[0] + (f" (nor could {len(problems) - 1} more be read)" if problems[1:] else ""))
    names = [labels[file] for file in images]
    return labelled(str(folder), list(images.values()), names, files=list(images), problems=problems)


def _decode_all(here: str, folder: str, files: list[str]) -> list[Pixels | InkdigitError]:
    """joblib keeps its workers, so they may have started in another folder than `here`."""
    decoded: list[Pixels | InkdigitError] = []
    for path in (os.path.join(folder, file) for file in files):
        try:
            decoded.append(decode(os.path.join(here, path), path).pixels)
        except InkdigitError as error:
            decoded.append(error)
    return decoded


def read_labels(path: Path) -> Table:
    def is_header(cells: list[str]) -> bool:
        return bool(set(cells) & set(FILE_COLUMNS) and set(cells) & set(LABEL_COLUMNS))

    return read_table(path, is_header, "the columns file and label (or text)")


def listed_labels(path: Path, files: list[str]) -> dict[str, str]:
    """Each file's label as it was typed."""
    table = read_labels(path)
    places = [table.column(*names) or 0 for names in (FILE_COLUMNS, LABEL_COLUMNS)]
    exact, loose = set(files), {_fold(file): file for file in files}
    labels: dict[str, str] = {}
    for line, cells in table.rows:
        if any(map(str.strip, cells[len(table.header) :])):
            raise InkdigitError(f"{path}, line {line}: more cells than columns; put quotes around text with a comma")
        name, label = (cells[place].strip() if place < len(cells) else "" for place in places)
        if not name:
            raise InkdigitError(f"{path}, line {line}: no file is named")
        file = name if name in exact else loose.get(_fold(name), name)
        label = unicodedata.normalize("NFC", label)
        if label and labels.get(file) not in (None, "", label):
            raise InkdigitError(f"{path}, line {line}: {name} is labelled both {labels[file]} and {label}")
        labels[file] = label or labels.get(file, "")
    return labels


def _fold(name: str) -> str:
    """A file's name as Windows or macOS would still match it."""
    return unicodedata.normalize("NFC", name.replace("\\", "/").removeprefix("./")).casefold()
