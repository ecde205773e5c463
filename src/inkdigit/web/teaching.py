"""Adapting the recogniser on a review's corrections."""

import subprocess
import sys
import threading
from pathlib import Path

from inkdigit.adapting.material import MOST_UNLABELLED, Material, is_learnable
from inkdigit.errors import InkdigitError, require_extra
from inkdigit.files import read_bytes
from inkdigit.images.decoding import decode
from inkdigit.models.readers import ReaderModel
from inkdigit.synthesis.fields import Field
from inkdigit.web.desk import Desk
from inkdigit.web.store import Store

ADAPTED = "adapted.onnx"


def add_corrections(store: Store, material: Material) -> None:
    """What people confirmed or typed is labelled, and the numbers that nobody looked at are unlabelled."""
    with store.transaction() as database:
        query = "SELECT correction, picture FROM entries WHERE picture IS NOT NULL AND"
        # A field that could not be seen was filled in from elsewhere, and its picture shows no number.
        seen = "(evidence IS NOT NULL OR json_extract(reading, '$.field') IS NULL)"
        for text, picture in database.execute(f"{query} correction != '' AND {seen}"):
            if is_learnable(text):
                material.labelled.append(Field(decode(picture, "a crop").pixels, text))
        rows = database.execute(
            f"{query} correction IS NULL AND json_extract(shown, '$.text') != '' ORDER BY id DESC LIMIT ?",
            (MOST_UNLABELLED,),
        )
        material.unlabelled += [decode(picture, "a crop").pixels for _, picture in rows]


class Teacher:
    """Runs `inkdigit adapt` as a process of its own, so that the server neither loads torch nor slows down much."""

    def __init__(self, desk: Desk, base: Path | None) -> None:
        self.desk, self.base, self.message = desk, base, ""
        self.path = desk.store.folder / ADAPTED
        self._running = threading.Lock()

    @property
    def state(self) -> dict[str, object]:
        return {
            "running": self._running.locked(),
            "message": self.message,
            "adapted": self.desk.model.name == str(self.path),
        }

    def start(self) -> None:
        require_extra("train", "adapting")
        if self._running.acquire(blocking=False):
            self.message = ""
            threading.Thread(target=self._run, daemon=True).start()

    def _run(self) -> None:
        command = [
            sys.executable,
            "-m",
            "inkdigit",
            "adapt",
            str(self.desk.store.folder.resolve()),
            f"--output={self.path}",
        ]
        try:
            done = subprocess.run(
                command + [f"--model={self.base}"] * bool(self.base), capture_output=True, text=True, check=False
            )
            self.message = (done.stderr.strip().rpartition("\n")[2] if done.returncode else done.stdout).strip()
            if not done.returncode:
                self.desk.model = ReaderModel(read_bytes(self.path), str(self.path))
        except InkdigitError as error:
            self.message = str(error)
        finally:
            self._running.release()
