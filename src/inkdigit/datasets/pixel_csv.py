"""Pictures in CSV: Kaggle's column per pixel, and FER-2013's one `pixels` column."""

import re
from collections.abc import Collection
from contextlib import suppress
from math import isqrt
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkdigit.datasets.dataset import Dataset, Part, labelled
from inkdigit.datasets.tables import read_table
from inkdigit.datasets.typed_labels import WHOLE, tidy_labels
from inkdigit.errors import InkdigitError

PIXEL = re.compile(r"pixel[ _]?(\d{1,9})|(\d{1,9})x(\d{1,9})")
EMOTIONS = ("angry", "disgust", "fear", "happy", "sad", "surprise", "neutral")
USAGE = {"train": ("training",), "test": ("privatetest",)}  # FER-2013's public test is in neither
CHUNK = 2000  # rows parsed at once


def load_pixel_csv(path: Path, part: Part) -> Dataset:
    table = read_table(path, _is_header, "the columns label, pixel0, pixel1, ... or emotion, pixels")
    header, label, usage = table.header, table.column("label", "emotion", "class", "digit"), table.column("usage")
    places = {
        tuple(map(int, filter(None, m.groups()))): i for i, name in enumerate(header) if (m := PIXEL.fullmatch(name))
    }
    if len(places) < sum(bool(PIXEL.fullmatch(name)) for name in header):
        raise InkdigitError(f"{path}: two columns name the same pixel; keep one")
    columns = [places[key] for key in sorted(places)] or [header.index("pixels")]
    pick = itemgetter(*columns)
    needed = max(*columns, label or 0, usage or 0) + 1
    labels: list[str] = []
    chunks: list[NDArray[Any]] = []
    pending: dict[int, str] = {}
    for line, cells in table.rows:
        if len(cells) < needed or any(map(str.strip, cells[len(header) :])):
            raise InkdigitError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} columns; is it truncated?"
            )
        if usage is None or cells[usage].strip().lower() in USAGE[part]:
            labels.append("" if label is None else cells[label].strip())
            pending[line] = " ".join(pick(cells)) if len(columns) > 1 else pick(cells)
            if len(pending) == CHUNK:
                chunks.append(_numbers(path, pending, len(places) or (chunks[0].shape[1] if chunks else 0)))
                pending = {}
    if pending:
        chunks.append(_numbers(path, pending, len(places) or (chunks[0].shape[1] if chunks else 0)))
    if not chunks:
        raise InkdigitError(f"{path}: no rows" + ("" if usage is None else f" whose Usage is {USAGE[part][0]}"))
    pixels = np.concatenate(chunks)
    if (side := isqrt(pixels.shape[1])) ** 2 != pixels.shape[1]:
        raise InkdigitError(f"{path}: {pixels.shape[1]} pixels in a row do not make a square picture")
    names = _labels(tidy_labels(path, labels), emotions=label is not None and header[label] == "emotion")
    return labelled(str(path), pixels.reshape(-1, side, side), names, part=None if usage is None else part)


def _is_header(cells: list[str]) -> bool:
    return "pixels" in cells or sum(bool(PIXEL.fullmatch(cell)) for cell in cells) >= 4


def _numbers(path: Path, rows: dict[int, str], width: int) -> NDArray[Any]:
    """Rows of `width` pixels; 0 takes the width of the first."""
    width = width or len(next(iter(rows.values())).split())
    values = _parse(rows.values())
    if values is None or values.shape != (len(rows), width):
        line = next(n for n, row in rows.items() if (one := _parse([row])) is None or one.shape != (1, width))
        raise InkdigitError(f"{path}, line {line}: expected {width} pixels, each a number from 0 to 255")
    whole = values.astype(np.uint8)
    return whole if (whole == values).all() else values


def _parse(rows: Collection[str]) -> NDArray[Any] | None:
    """Whole numbers are tried first, as they parse several times faster."""
    for kind in (np.uint8, np.float32):
        with suppress(ValueError, OverflowError):
            values = np.loadtxt([row.replace(",", ".").strip() or "nan" for row in rows], kind, comments=None, ndmin=2)
            return values if values.min() >= 0 and values.max() <= 255 else None
    return None


def _labels(cells: list[str], emotions: bool) -> NDArray[Any]:
    if not all(WHOLE.fullmatch(cell) for cell in set(cells) - {""}):
        return np.array(cells)
    numbers = np.array([int(cell or -1) for cell in cells])
    if emotions and numbers.min() >= -1 and numbers.max() < len(EMOTIONS):
        return np.asarray(np.array([*EMOTIONS, ""])[numbers])
    return numbers
