"""The form file: a reference picture, and fields with their rules. Rules are data, and nothing in them is run."""

from difflib import get_close_matches
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from inkdigit.errors import InkdigitError
from inkdigit.files import read_toml

FORM_VERSION = 1
RESERVED = ("source", "page", "review")  # columns of the output


class FormField(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    name: str = Field(min_length=1)
    box: tuple[int, int, int, int]  # x, y, width, height in the reference picture
    kind: Literal["number", "mark", "id"] = "number"
    boxes: int = Field(1, ge=1, le=40)  # more than one make a comb
    required: bool = False
    min: float | None = None
    max: float | None = None
    step: float | None = Field(None, gt=0)
    digits: int | None = Field(None, ge=1)
    sum: tuple[str, ...] = ()
    unique: bool = False
    roster: str = ""
    roster_column: str = ""  # the field's name if empty

    @field_validator("kind", mode="before")
    @classmethod
    def _in_any_case(cls, kind: object) -> object:
        return kind.strip().lower() if isinstance(kind, str) else kind

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if min(self.box[:2]) < 0 or min(self.box[2:]) < 4:
            raise ValueError("box is [x, y, width, height], in pixels from the picture's top left corner")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if self.roster_column and not self.roster:
            raise ValueError("roster_column needs a roster")
        return self


class FormFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    picture: str = Field(min_length=1)  # like a roster, relative to the form file
    field: tuple[FormField, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [field.name for field in self.field]
        for field in self.field:
            if [name.casefold() for name in (*names, *RESERVED)].count(field.name.casefold()) > 1:
                raise ValueError(
                    f"the name {field.name} is taken; each field needs its own, and not {' or '.join(RESERVED)}"
                )
            for term in field.sum:
                if term not in names or term == field.name or field.sum.count(term) > 1:
                    raise ValueError(
                        f"field {field.name}: its sum must name other fields, once each, and {term} is not one"
                    )
        if sum(bool(field.roster) for field in self.field) > 1:
            raise ValueError("only one field may have a roster")
        return self

    def as_toml(self) -> str:
        """With each list on one line, since people edit this."""
        blocks = [tomli_w.dumps({"version": self.version, "picture": self.picture})]
        for field in self.field:
            settings = field.model_dump(exclude_defaults=True).items()
            lines = (
                tomli_w.dumps({key: value}, indent=1).replace("[\n ", "[").replace(",\n]", "]").replace(",\n", ",")
                for key, value in settings
            )
            blocks.append("[[field]]\n" + "".join(lines))
        return "\n".join(blocks)


def read_form_file(path: Path) -> FormFile:
    table = read_toml(path)
    if isinstance(version := table.get("version"), int) and version > FORM_VERSION:
        raise InkdigitError(f"{path}: form version {version} is newer than this inkdigit reads; upgrade inkdigit")
    try:
        return FormFile.model_validate(table)
    except ValidationError as error:
        raise InkdigitError(f"{path}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")  # a misspelling comes first
    place = list(first["loc"])
    where = f"field {int(place[1]) + 1}: " if len(place) > 1 and place[0] == "field" else ""
    key = str((place[2:] if where else place or [""])[0]) if len(place) != 2 or not where else ""
    if first["type"] == "value_error":
        return where + str(first["ctx"]["error"])
    if first["type"] == "extra_forbidden":
        close = get_close_matches(key.lower(), list((FormField if where else FormFile).model_fields), n=1)
        return f"{where}unknown setting {key}" + (f"; did you mean {close[0]}?" if close else "")
    if first["type"] == "missing" and len(place) < 4:
        return f"{where}{key} is missing"
    return f"{where}{key}: {first['msg'][0].lower()}{first['msg'][1:]}"
