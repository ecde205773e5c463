"""A form, loaded with its reference picture and roster."""

from dataclasses import dataclass
from pathlib import Path

from inkdigit.errors import InkdigitError
from inkdigit.files import PathLike
from inkdigit.forms.aligning import Reference
from inkdigit.forms.roster import Roster, load_roster
from inkdigit.forms.schema import FormField, read_form_file
from inkdigit.images.decoding import decode_pages
from inkdigit.images.tones import dark_on_light
from inkdigit.reading.scans import SIDE


@dataclass(frozen=True)
class Form:
    fields: tuple[FormField, ...]
    reference: Reference
    roster: Roster | None
    files: list[Path]  # all that it was loaded from

    @property
    def name(self) -> str:
        return self.files[0].name


def load_form(path: PathLike) -> Form:
    stored = read_form_file(Path(path))
    files = [Path(path), Path(path).parent / stored.picture]
    picture = next(decode_pages(files[1], str(files[1]), SIDE, grey=True))
    scale, boxes, roster = picture.pixels.shape[1] / picture.size[0], [], None
    for field in stored.field:
        x, y, width, height = field.box
        if x + width > picture.size[0] or y + height > picture.size[1]:
            size = "{} by {}".format(*picture.size)
            raise InkdigitError(f"{path}: the box of field {field.name} runs past the picture, which is {size} pixels")
        boxes.append((x * scale, y * scale, (x + width) * scale, (y + height) * scale))
        if field.roster:
            files.append(Path(path).parent / field.roster)
            roster = load_roster(files[-1], field.roster_column or field.name)
    reference = Reference(dark_on_light(picture.pixels), boxes, [field.boxes for field in stored.field])
    if not reference.has_enough_print:
        raise InkdigitError(
            f"{files[1]}: too little is printed on it to know it again; use a picture of the whole form"
        )
    return Form(stored.field, reference, roster, files)
