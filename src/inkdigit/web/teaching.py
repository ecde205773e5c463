"""Adapting the recogniser on a review's corrections."""

import json
import subprocess
import sys
import threading
from pathlib import Path

from inkdigit.adapting.material import MOST_UNLABELLED, Material, is_learnable
from inkdigit.errors import InkdigitError, require_extra
from inkdigit.evaluation.trust import spelling
from inkdigit.files import read_bytes
from inkdigit.images.decoding import decode
from inkdigit.models.readers import ReaderModel
from inkdigit.synthesis.fields import Field
from inkdigit.web.desk import Desk
from inkdigit.web.store import Store

ADAPTED = "adapted.onnx"
SURE = 0.8


def add_corrections(store: Store, material: Material) -> None:
    """What people confirmed or typed is labelled, and the numbers that nobody looked at are unlabelled."""
    with store.transaction() as database:
        columns = "correction, picture, evidence, json_extract(reading, '$.field')"
        query = f"SELECT {columns} FROM entries WHERE picture IS NOT NULL"
        for text, picture, evidence, field in database.execute(f"{query} AND correction != ''"):
            if is_learnable(text) and (not field or _may_be_written(text, evidence)):
                material.labelled.append(Field(decode(picture, "a crop").pixels, text))
        query += " AND correction IS NULL AND json_extract(shown, '$.text') != '' ORDER BY id DESC LIMIT ?"
        material.unlabelled += [decode(row[1], "a crop").pixels for row in database.execute(query, (MOST_UNLABELLED,))]


def _may_be_written(text: str, evidence: str | None) -> bool:
    """In a form people also mend a wrong total, or fill in a covered field. That says nothing about the picture."""
    texts = json.loads(evidence)[0] if evidence else {}
    return bool(texts) and (max(texts.values()) < SURE or spelling(text) in map(spelling, texts))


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
