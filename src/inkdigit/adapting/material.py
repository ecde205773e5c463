"""A user's crops and pages as fields to learn from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inkdigit.datasets.folders import labels_file, listed_labels, picture_files
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.evaluation.trust import spelling
from inkdigit.images.decoding import decode
from inkdigit.images.pixels import Pixels, reduce
from inkdigit.models.outputs import ALPHABET, LONGEST, UNREADABLE
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.fields import PAGE_FROM
from inkdigit.reading.reader import Reader
from inkdigit.reading.recognising import Reading
from inkdigit.reading.scans import SIDE, Scan, scans
from inkdigit.synthesis.fields import Field

CROP_SIDE, CROP_HEIGHT = 640, 96  # more pixels than the recogniser can use
MOST_UNLABELLED = 3000  # more would not be seen in the time that adapting takes
TYPED_HALF = re.compile(r"(^|\s)1/2$")
SEPARATORS = re.compile(r"[^\d]")


@dataclass
class Material:
    labelled: list[Field] = field(default_factory=list)
    unlabelled: list[Pixels] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add_folder(self, folder: Path) -> None:
        """Crops with a labels.csv. Those that it gives no text are unlabelled."""
        if not (table := labels_file(folder)):
            raise UsageError(f"{folder}: no labels.csv in this folder; pictures without labels go after --unlabelled")
        files = picture_files(folder)
        for file, typed in (dict.fromkeys(files, "") | listed_labels(table, files)).items():
            text = as_read(typed)
            if not is_learnable(text):
                raise InkdigitError(f"{table}: {file} is labelled {typed}, which is no number; use ? for such a crop")
            for scan in self._scans(folder / file):
                crop = _small(scan.picture.pixels)
                if text:
                    self.labelled.append(Field(crop, text))
                else:
                    self.unlabelled.append(crop)

    def add_unlabelled(self, source: Path, model: ReaderModel) -> None:
        """Crops as they are, and the numbers that are found on pages."""
        reader = Reader(model=model, pictures="all")
        for scan in self._scans(source):
            if len(scan.picture.pixels) < PAGE_FROM:
                self.unlabelled.append(_small(scan.picture.pixels))
                continue
            for page in reader.read_all([scan.picture.pixels]):
                numbers = () if isinstance(page, InkdigitError) else page.numbers
                self.unlabelled += [decode(number.picture, scan.source).pixels for number in numbers if number.picture]

    def _scans(self, source: Path) -> Iterator[Scan]:
        for scan in scans([source], SIDE):
            if isinstance(scan, InkdigitError):
                self.problems.append(str(scan))
            else:
                yield scan


def as_read(typed: str) -> str:
    """A typed text as the reader would give it."""
    return "".join(TYPED_HALF.sub("½", typed.strip().replace("\N{MINUS SIGN}", "-")).split())


def is_learnable(text: str) -> bool:
    return len(text) <= LONGEST and set(text) <= set(ALPHABET)


def as_written(label: str, reading: Reading) -> str:
    """People type 6.5 for 6½ and 6,5 too, so of the spellings of a label the model chooses."""
    same = {text: probability for text, probability in reading.texts.items() if spelling(text) == spelling(label)}
    return max(same, key=same.__getitem__, default=label)


def with_separators(label: str, reading: Reading) -> str:
    """A label of digits alone, with the separators that the model sees, so that it never learns to drop one."""
    if matching := {
        text: p for text, p in reading.texts.items() if SEPARATORS.sub("", text) == label and UNREADABLE not in text
    }:
        return max(matching, key=matching.__getitem__)
    text, seen = list(label), reading.text.replace(UNREADABLE, "")
    for after, character in enumerate(reversed(seen)):  # counted from the right, where the decimals are
        if character in ".," and 0 < after < len(text):
            text.insert(len(text) - after, character)
    return "-" * seen.startswith("-") + "".join(text)


def omitted_separators(fields: Sequence[Field], readings: Sequence[Reading]) -> int:
    """How many labels lack a separator that is plain to see, if that is the rule and not a slip."""
    seen = [
        (field_.text, reading.text) for field_, reading in zip(fields, readings, strict=True)
        if reading.texts[reading.text] > 0.7 and set(reading.text) & set(".,")
        and SEPARATORS.sub("", reading.text) == SEPARATORS.sub("", field_.text)
    ]  # fmt: skip
    omitted = sum(not set(label) & set(".,") for label, _ in seen)
    return omitted if omitted > max(1, len(seen) / 2) else 0


def _small(grey: Pixels) -> Pixels:
    return reduce(grey, min(CROP_SIDE, round(CROP_HEIGHT * max(grey.shape) / len(grey))))
