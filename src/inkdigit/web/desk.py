"""The server's work on batches: taking files in, reading them in the background, and giving results out."""

import base64
import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from inkdigit.errors import InkdigitError
from inkdigit.exports.annotations import labelled
from inkdigit.forms.checking import Answer
from inkdigit.forms.stack import read_stack
from inkdigit.images.decoding import Picture
from inkdigit.models.readers import ReaderModel
from inkdigit.parallel.workers import EVERY_CORE, Workers
from inkdigit.reading.page import Number, Page
from inkdigit.reading.reader import Reader
from inkdigit.reading.scans import SIDE, Scan, Upload, scans
from inkdigit.web import entries
from inkdigit.web.entries import Rules
from inkdigit.web.shelf import Shelf
from inkdigit.web.store import NotFoundError, Store, one

ATTEMPTS = 3  # a file that was being read each time the server died is not tried for ever
FILES_AT_ONCE, PAGES_AT_ONCE = 4, Workers(2)  # the second of each file; memory grows with their product
NEXT_FILE = (
    "SELECT * FROM files WHERE waiting AND (? OR NOT attempts) AND id NOT IN (SELECT value FROM json_each(?))"
    " ORDER BY id LIMIT 1"
)

Found = tuple[Page, list[tuple[Number, Answer | None]]]


class Desk:
    def __init__(self, store: Store, model: ReaderModel) -> None:
        self.store, self.model, self.shelf = store, model, Shelf(store.folder / "forms")
        self._wake = threading.Event()
        self._in_hand: set[int] = set()

    def start(self) -> None:
        for number in range(min(EVERY_CORE.lanes, FILES_AT_ONCE)):
            threading.Thread(target=self._work, args=(number == 0,), daemon=True).start()

    def reader(self, batch: sqlite3.Row) -> Reader:
        return Reader(batch["layout"], self.model, batch["decimal"], pictures="all")

    def rules(self, database: sqlite3.Connection, batch: int) -> Rules:
        row = one(database, "SELECT * FROM batches WHERE id = ?", batch)
        return Rules(self.reader(row).judge, self.shelf.form(row["form"]) if row["form"] else None)

    def new_batch(
        self,
        name: str,
        layout: str = "auto",
        decimal: str | None = None,
        form: str | None = None,
        origin: str | None = None,
    ) -> int:
        values = (name, "auto" if form else layout, decimal, self.shelf.key_of(form) if form else None, origin)
        with self.store.transaction(writing=True) as database:
            return (
                database.execute(
                    "INSERT INTO batches (name, layout, decimal, form, origin) VALUES (?, ?, ?, ?, ?)", values
                ).lastrowid
                or 0
            )

    def add_file(self, batch: int, upload: Upload) -> bool:
        """False if the batch has this very file already."""
        values = (batch, upload.name, hashlib.sha256(upload.content).hexdigest(), upload.content)
        with self.store.transaction(writing=True) as database:
            one(database, "SELECT 1 FROM batches WHERE id = ?", batch)
            added = database.execute(
                "INSERT OR IGNORE INTO files (batch, name, digest, content) VALUES (?, ?, ?, ?)", values
            ).rowcount
        self._wake.set()
        return bool(added)

    def read_again(self, batch: int) -> None:
        with self.store.transaction(writing=True) as database:
            database.execute("UPDATE files SET waiting = 1, attempts = 0 WHERE batch = ?", (batch,))
        self._wake.set()

    def delete(self, batch: int) -> None:
        with self.store.transaction(writing=True) as database:
            database.execute("DELETE FROM batches WHERE id = ?", (batch,))
        self.store.wipe_log()

    def _work(self, retries: bool) -> None:
        """Only one thread retries, so that a file which stops the server takes no other down with it each time."""
        while True:
            self._wake.clear()
            try:
                while self._read_next(retries):
                    pass
            except InkdigitError as error:  # such as a full disk; the next upload tries again
                logging.getLogger("inkdigit").error("%s", error)
            self._wake.wait()

    def _read_next(self, retries: bool) -> bool:
        with self.store.transaction(writing=True) as database:  # which also keeps two threads from taking one file
            in_hand = json.dumps(list(self._in_hand))
            if not (file := database.execute(NEXT_FILE, (retries, in_hand)).fetchone()):
                return False
            database.execute("UPDATE files SET attempts = attempts + 1 WHERE id = ?", (file["id"],))
            batch = one(database, "SELECT * FROM batches WHERE id = ?", file["batch"])
            self._in_hand.add(file["id"])
        try:
            self._read(file, batch)
        finally:
            self._in_hand.discard(file["id"])
        return True

    def _read(self, file: sqlite3.Row, batch: sqlite3.Row) -> None:
        upload, messages = Upload(file["name"], file["content"]), list[str]()
        try:
            if file["attempts"] >= ATTEMPTS:
                raise InkdigitError(f"{upload.name}: the server stopped {ATTEMPTS} times while reading this file")
            pictures = (scan for scan in scans([upload], SIDE, grey=False) if isinstance(scan, Scan))
            for page, found in self._found(upload, batch, messages):
                self._keep(file, page, found, next(scan.picture for scan in pictures if scan.page == page.page))
        except NotFoundError:
            pass  # the batch was deleted meanwhile
        except Exception as error:  # one file must not stop the rest
            messages.append(
                str(error) if isinstance(error, InkdigitError) else f"{upload.name}: could not be read ({error!r})"
            )
        with self.store.transaction(writing=True) as database:
            database.execute(
                "UPDATE files SET waiting = 0, messages = ? WHERE id = ?", (json.dumps(messages), file["id"])
            )

    def _found(self, upload: Upload, batch: sqlite3.Row, messages: list[str]) -> Iterator[Found]:
        if not batch["form"]:
            for page in self.reader(batch).read_all([upload], PAGES_AT_ONCE):
                if isinstance(page, InkdigitError):
                    messages.append(str(page))
                else:
                    yield page, [(number, None) for number in page.numbers]
            return
        form = self.shelf.form(batch["form"])
        stack = read_stack([upload], form, self.reader(batch), PAGES_AT_ONCE)
        messages += [*map(str, stack.problems), *stack.notes]
        for page, sheet in zip(stack.pages, stack.sheets, strict=True):
            blank = Number("", None, 0, False, [], (0, 0, 1, 1))
            pairs = zip(form.fields, sheet.answers, strict=True)
            yield page, [(replace(blank, field=field.name, box=a.place, picture=a.picture), a) for field, a in pairs]

    def _keep(self, file: sqlite3.Row, page: Page, found: list[tuple[Number, Answer | None]], picture: Picture) -> None:
        words = [[*place, base64.b64encode(png).decode()] for place, png in page.words]
        layout: list[Any] = [page.tables, [[*place, box] for place, box in page.cells], words]
        values = (file["id"], file["batch"], page.page, *picture.size, *map(json.dumps, layout), labelled(picture, []))
        with self.store.transaction(writing=True) as database:
            rules = self.rules(database, file["batch"])
            query = "SELECT id, batch, tables FROM pages WHERE file = ? AND page = ?"
            old = database.execute(query, (file["id"], page.page)).fetchone()
            touched = "SELECT 1 FROM entries WHERE page = ? AND correction IS NOT NULL"
            if old and json.loads(old["tables"]) != page.tables and database.execute(touched, (old["id"],)).fetchone():
                return  # its corrections belong to cells of the tables as they were first found
            database.execute(
                "INSERT INTO pages (file, batch, page, width, height, tables, cells, words, picture)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (file, page)"
                " DO UPDATE SET tables = excluded.tables, cells = excluded.cells, words = excluded.words",
                values,
            )
            entries.renew(database, one(database, query, file["id"], page.page), found, rules)
