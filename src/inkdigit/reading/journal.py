"""What a batch has read so far, kept on disk so that the same command can go on after an interruption."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, Self, TypeVar

import msgspec

from inkdigit.errors import InkdigitError
from inkdigit.reading.scans import Part

JOURNAL_VERSION = 1
APPLICATION = 0x696E6B6A  # SQLite's mark of whose file this is
EVERY = 1.0  # seconds between writes, so that a quick job writes nothing

Made = TypeVar("Made")


class Journal(Generic[Made]):
    """A part is known by the job's settings and by its file's name, size and time, so a change reads it anew."""

    def __init__(self, path: Path, kind: type[Made], *settings: bytes) -> None:
        self.path, self._kind, self._settings = path, kind, settings
        self._digest = b""
        self._database: sqlite3.Connection | None = None
        self._pending, self._written = list[tuple[Part, list[Made]]](), time.monotonic()
        self._resuming = path.exists()
        if self._resuming:
            self._open()

    def recall(self, part: Part) -> list[Made] | None:
        if not self._resuming or part.changed is None:
            return None
        with self._naming():
            row = self._open().execute("SELECT made FROM parts WHERE key = ?", (self._key(part),)).fetchone()
            return [msgspec.convert(one, self._kind) for one in json.loads(row[0])] if row else None

    def note(self, part: Part, made: list[Made]) -> None:
        if part.changed is not None:
            self._pending.append((part, made))
            if time.monotonic() - self._written > EVERY:
                self._write()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        """It is kept only if the run did not finish."""
        with suppress(InkdigitError):  # what stopped the run is the thing to report
            if error and self._pending:
                self._write()
        if self._database:
            self._database.close()
        with suppress(OSError):
            if (self._database and not error) or not self.path.stat().st_size:
                self.path.unlink()

    def _write(self) -> None:
        rows = [
            (self._key(part), json.dumps(msgspec.to_builtins(made, enc_hook=lambda number: number.item())))
            for part, made in self._pending
        ]
        with self._naming(), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO parts VALUES (?, ?)", rows)
        self._pending, self._written = [], time.monotonic()

    def _key(self, part: Part) -> bytes:
        if not self._digest:
            from importlib.metadata import version

            self._digest = b"".join(
                hashlib.sha256(one).digest() for one in (version("inkdigit").encode(), *self._settings)
            )
        return hashlib.sha256(self._digest + ascii((part.name, part.pages, part.size, part.changed)).encode()).digest()

    def _open(self) -> sqlite3.Connection:
        if self._database:
            return self._database
        with self._naming():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)  # it holds people's marks and records
            database = sqlite3.connect(self.path)
            owner, version, pages = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count")
            )
            if not pages:
                database.executescript(
                    f"BEGIN; PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {JOURNAL_VERSION};"
                    "CREATE TABLE parts (key BLOB PRIMARY KEY, made TEXT NOT NULL); COMMIT;"
                )
            elif owner != APPLICATION or version > JOURNAL_VERSION:
                database.close()
                whose = "written by a newer inkdigit; upgrade" if owner == APPLICATION else "not inkdigit's; move it"
                raise InkdigitError(f"{self.path}: {whose}, or choose another output")
        self._database = database
        return database

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            raise InkdigitError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from None
        except (sqlite3.DatabaseError, msgspec.ValidationError, json.JSONDecodeError):
            raise InkdigitError(f"{self.path}: damaged, or not inkdigit's; delete it to start again") from None
