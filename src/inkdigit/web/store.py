"""The review's database. Every change is one transaction, on the disk before it is reported as done."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from inkdigit.errors import InkdigitError
from inkdigit.files import naming

DATABASE = "review.sqlite"
SCHEMA_VERSION = 1
SCHEMA = """
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, layout TEXT NOT NULL, decimal TEXT,
    form TEXT,  -- a folder of the store, which holds a copy of the form's files
    origin TEXT  -- the command line's files, if it began with those
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    name TEXT NOT NULL, digest TEXT NOT NULL,
    waiting INTEGER NOT NULL DEFAULT 1, attempts INTEGER NOT NULL DEFAULT 0,
    messages TEXT NOT NULL DEFAULT '[]',  -- JSON: what went wrong, and pages passed over
    content BLOB NOT NULL, UNIQUE (batch, digest)
);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    batch INTEGER NOT NULL, page INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
    tables TEXT NOT NULL, cells TEXT NOT NULL, words TEXT NOT NULL,  -- JSON
    picture BLOB NOT NULL, UNIQUE (file, page)
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    batch INTEGER NOT NULL, position INTEGER,  -- in reading order; null if it was added by hand
    reading TEXT NOT NULL,  -- JSON: the number as it was read
    evidence TEXT,  -- JSON: for a form's field, all that it may hold
    correction TEXT,  -- what a person confirmed or typed; empty if there is no number
    waived TEXT NOT NULL DEFAULT '[]',  -- JSON: the reasons that they saw and accepted
    shown TEXT NOT NULL,  -- JSON: the number after correction and rules
    flagged INTEGER NOT NULL, identity TEXT, picture BLOB
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    batch INTEGER NOT NULL, correction TEXT, waived TEXT NOT NULL  -- as they were before
);
CREATE INDEX pages_by_batch ON pages (batch);
CREATE INDEX entries_by_page ON entries (page, flagged);
CREATE INDEX entries_by_flag ON entries (batch, flagged, page);
CREATE INDEX entries_by_identity ON entries (batch, identity);
CREATE INDEX changes_by_entry ON changes (entry);
"""


class NotFoundError(InkdigitError):
    """No such batch, page, entry or form."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / DATABASE
        with naming(folder):
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds pictures of people's marks and records
        with self._connection() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA_VERSION:
                raise InkdigitError(
                    f"{self.path}: review version {version} is newer than this inkdigit reads; upgrade inkdigit"
                )
            if not version:
                settings = "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"
                database.executescript(f"{settings} BEGIN; {SCHEMA} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;")

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with self._connection() as database, database:
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield database

    def wipe_log(self) -> None:
        """The write-ahead log would otherwise keep what was deleted."""
        with self._connection() as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database:
                database.row_factory = sqlite3.Row
                database.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
                yield database
        except sqlite3.DatabaseError as error:
            raise InkdigitError(f"{self.path}: {error}") from error


def one(database: sqlite3.Connection, query: str, *values: object) -> sqlite3.Row:
    row: sqlite3.Row | None = database.execute(query, values).fetchone()
    if row is None:
        raise NotFoundError("this is no longer there")
    return row
