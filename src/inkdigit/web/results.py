"""A batch as it stands: its pages after correction, and the files to download."""

import base64
import json
import sqlite3

from inkdigit.exports.spreadsheets import spreadsheet
from inkdigit.forms.checking import with_roster
from inkdigit.forms.form import Form
from inkdigit.reading.page import Page
from inkdigit.web.entries import IN_ORDER, loaded

PAGES = "SELECT pages.id, page, tables, words, name FROM pages JOIN files ON files.id = file"


def messages(database: sqlite3.Connection, batch: int) -> list[str]:
    rows = database.execute("SELECT messages FROM files WHERE batch = ? ORDER BY id", (batch,))
    return [message for row in rows for message in json.loads(row[0])]


def pages_of(database: sqlite3.Connection, batch: int, form: Form | None) -> list[Page]:
    pages = []
    for page in database.execute(f"{PAGES} WHERE pages.batch = ? ORDER BY file, page", (batch,)).fetchall():
        query = f"SELECT shown, iif(flagged, picture, NULL) FROM entries WHERE page = ? {IN_ORDER}"
        every = (loaded(*row) for row in database.execute(query, (page["id"],)))
        numbers = [number for number in every if number.text or number.needs_review]
        filled = {(number.table, number.row, number.column) for number in numbers}
        words = [
            ((t, r, c), base64.b64decode(png)) for t, r, c, png in json.loads(page["words"]) if (t, r, c) not in filled
        ]
        pages.append(Page(page["name"], page["page"], json.loads(page["tables"]), numbers, words=words))
    return [with_roster(page, form) for page in pages] if form else pages


def download(database: sqlite3.Connection, batch: int, form: Form | None, kind: str) -> str | bytes:
    pages, notes = pages_of(database, batch, form), messages(database, batch)
    waiting = database.execute("SELECT name FROM files WHERE batch = ? AND waiting", (batch,))
    notes += [f"{name}: not yet read" for (name,) in waiting]
    return spreadsheet(kind, pages, notes, form)
