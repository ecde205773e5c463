"""The forms that the server knows: a folder each, with the form file, its picture and its roster."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import read_bytes
from inkdigit.forms.form import Form, load_form
from inkdigit.forms.schema import FormFile, explain, read_form_file
from inkdigit.reading.scans import Upload
from inkdigit.saving import replace_file
from inkdigit.web.store import NotFoundError

FORM_FILE, NAME_FILE = "form.toml", "name.txt"


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> dict[str, str]:
        """Each name with the key of its newest form. A batch keeps the form that it began with."""
        named = sorted(self.folder.glob(f"*/{NAME_FILE}"), key=lambda path: path.stat().st_mtime_ns)
        return {path.read_text("utf-8"): path.parent.name for path in named}

    def key_of(self, name: str) -> str:
        if name not in (names := self.names()):
            raise NotFoundError(f"{name}: no such form; start the server with --form, or upload the form file")
        return names[name]

    def form(self, key: str) -> Form:
        return _load(self.folder / key / FORM_FILE)

    def add_file(self, path: Path) -> str:
        uploads = [Upload(file.name, read_bytes(file)) for file in load_form(path).files[1:]]
        return self.add(path.stem, read_form_file(path).model_dump(), uploads)

    def add(self, name: str, table: object, attached: Sequence[Upload]) -> str:
        key = hashlib.sha256(
            repr((name, table)).encode() + b"".join(upload.content for upload in attached)
        ).hexdigest()[:16]
        try:
            load_form(unpack(table, attached, self.folder / key))
            replace_file(self.folder / key / NAME_FILE, name)
        except InkdigitError as error:
            if not (self.folder / key / NAME_FILE).exists():
                shutil.rmtree(self.folder / key, ignore_errors=True)
            raise UsageError(str(error).replace(f"{self.folder / key}{os.sep}", "")) from None
        return key

    def remove(self, name: str, in_use: set[str]) -> None:
        named = [path for path in self.folder.glob(f"*/{NAME_FILE}") if path.read_text("utf-8") == name]
        if any(path.parent.name in in_use for path in named):
            raise UsageError(f"{name}: a batch uses this form; delete the batch first")
        for path in named:
            shutil.rmtree(path.parent)


def unpack(table: object, attached: Sequence[Upload], folder: Path) -> Path:
    """Write a form that came from outside. It can name only the files that came with it, never one of this machine."""
    try:
        stored = FormFile.model_validate(table)
    except ValidationError as error:
        raise UsageError(explain(error)) from None
    contents = {upload.name: upload.content for upload in attached}

    def copied(path: str, stem: str) -> str:
        given = PurePosixPath(path.replace("\\", "/"))
        if given.name not in contents:
            raise UsageError(f"{given.name}: the form names this file, so send it too")
        name = stem + given.suffix * given.suffix[1:].isalnum()
        replace_file(folder / name, contents[given.name])
        return name

    fields = [
        field.model_copy(update={"roster": field.roster and copied(field.roster, "roster")}) for field in stored.field
    ]
    replace_file(folder / FORM_FILE, FormFile(picture=copied(stored.picture, "picture"), field=tuple(fields)).as_toml())
    return folder / FORM_FILE


@lru_cache(8)
def _load(path: Path) -> Form:
    return load_form(path)
