"""A folder for a person to label: the pictures, a contact sheet and a labels.csv with empty labels."""

from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inkdigit.datasets.dataset import Dataset
from inkdigit.datasets.folders import CONTACT_SHEET, FILE_COLUMNS, labels_file, read_labels, visible
from inkdigit.errors import UsageError
from inkdigit.evaluation.contact_sheet import as_picture, contact_sheet, png_bytes
from inkdigit.files import read_text
from inkdigit.saving import replace_file
from inkdigit.spreadsheet import csv_text

HEADER = ("file", "label", "source")


def already_listed(folder: Path, data: Dataset) -> NDArray[np.bool_]:
    """Which images an earlier call put into this folder."""
    if folder.is_file():
        raise UsageError(f"{folder}: this is a file; name a folder")
    if not folder.exists() or not (path := labels_file(folder)):
        return np.zeros(len(data), bool)
    table = read_labels(path)
    if (column := table.column("source")) is None:
        raise UsageError(f"{path}: exists, and was not written by `inkdigit suggest`; choose another folder")
    listed = {cells[column] for _, cells in table.rows if column < len(cells)}
    return np.array([_source(data, index) in listed for index in range(len(data))])


def add_to_folder(folder: Path, data: Dataset, chosen: NDArray[np.intp]) -> Path:
    """Rows are added below those that labels.csv has, whose text is kept as it is."""
    path = labels_file(folder) if folder.exists() else None
    table = read_labels(path) if path else None
    header, separator = (table.header, table.separator) if table else (list(HEADER), ",")
    text = read_text(path).rstrip("\r\n") + "\n" if path else csv_text([HEADER])
    used = {Path(entry).stem for entry in visible(folder)} if folder.exists() else set()
    names = (name for number in count(1) if (name := f"{number:04}") not in used and f"{name}.png" not in text)
    cells = []
    for index, name in zip(chosen, names, strict=False):
        replace_file(folder / f"{name}.png", png_bytes(as_picture(data.images[index])))
        row = dict.fromkeys(FILE_COLUMNS, f"{name}.png") | {"source": _source(data, index)}
        text += csv_text([[row.get(column, "") for column in header]], separator)
        cells.append((data.images[index], name))
    replace_file(folder / CONTACT_SHEET, contact_sheet(cells, columns=10))
    replace_file(path := path or folder / "labels.csv", text)
    return path


def _source(data: Dataset, index: int) -> str:
    """The image's file within the data, or its place counted from 0. `./` keeps any name from being a formula."""
    if not data.files:
        return str(index)
    return data.files[index] if data.files[index][0].isalnum() else f"./{data.files[index]}"
