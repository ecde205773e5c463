"""Images with their labels, whatever layout they came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from inkdigit import limits
from inkdigit.errors import InkdigitError
from inkdigit.images.preparation import Images, Inputs, Preparation, as_images, take

Part = Literal["train", "test"]
Label = bool | int | float | str


@dataclass(frozen=True)
class Dataset:
    name: str
    images: Images
    classes: tuple[Label, ...]
    targets: NDArray[np.intp]  # an index into `classes` for each image; -1 where it has no label
    files: Sequence[str] = ()  # each image's name within the folder, if images are files
    part: Part | None = None  # None if the source has no parts
    problems: Sequence[str] = ()  # a line for each file that was left out
    credit: str = ""

    def __len__(self) -> int:
        return len(self.targets)

    def subset(self, indices: NDArray[np.intp], name: str) -> "Dataset":
        files = [self.files[index] for index in indices] if self.files else ()
        return replace(self, name=name, images=take(self.images, indices), targets=self.targets[indices], files=files)

    def prepared(self, preparation: Preparation) -> Inputs:
        try:
            return preparation(self.images)
        except InkdigitError as error:
            raise InkdigitError(f"{self.name}: {error}") from None

    def targets_among(self, classes: Sequence[Label]) -> NDArray[np.intp]:
        """Targets as indices into a model's classes. Classes match by their text, so 7 is the folder "7"."""
        places = {label_text(label): index for index, label in enumerate(classes)}
        if strangers := [text for text in map(label_text, self.classes) if text not in places]:
            raise InkdigitError(
                f"{self.name}: the model has no class {_some(strangers)}; its classes are {_some(list(places))}"
            )
        return np.array([*(places[label_text(label)] for label in self.classes), -1])[self.targets]


def labelled(name: str, images: Any, labels: Any | None, **details: Any) -> Dataset:
    """A data set from one label per image. -1, None, NaN and the empty string mean no label."""
    try:
        images = as_images(images)
    except InkdigitError as error:
        raise InkdigitError(f"{name}: {error}") from None
    labels = np.full(len(images), -1) if labels is None else np.asarray(labels)
    if labels.shape not in ((len(images),), (len(images), 1)):
        raise InkdigitError(f"{name}: {len(images):,} images need as many labels, not an array of {labels.shape}")
    if labels.dtype.kind not in "biufUSO":
        raise InkdigitError(f"{name}: labels must be numbers or text, not {labels.dtype}")
    labels = np.char.decode(labels, errors="replace").ravel() if labels.dtype.kind == "S" else labels.ravel()
    known = has_label(labels)
    found, inverse = np.unique(
        labels[known].astype(str) if labels.dtype.kind == "O" else labels[known], return_inverse=True
    )
    if len(found) > limits.CLASSES:
        raise InkdigitError(f"{name}: {len(found):,} different labels; the limit is {limits.CLASSES:,} classes")
    values = [int(label) if isinstance(label, float) and label.is_integer() else label for label in found.tolist()]
    order = sorted(range(len(values)), key=lambda i: natural_order(str(values[i])) if isinstance(values[i], str) else i)
    targets = np.full(len(labels), -1)
    targets[known] = np.argsort(order)[inverse]
    return Dataset(name, images, tuple(values[index] for index in order), targets, **details)


def has_label(labels: NDArray[Any]) -> NDArray[np.bool_]:
    if labels.dtype.kind in "biuf":
        return np.asarray((labels != -1) & (labels == labels))
    return np.array([label == label and label not in (None, -1, "") for label in labels.tolist()], bool)


def label_text(label: Label) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def natural_order(text: str) -> tuple[list[str | int], str]:
    """Sorts 2 before 10."""
    return [
        int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d{1,30})", text.lower()))
    ], text


def _some(names: list[str]) -> str:
    return ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
