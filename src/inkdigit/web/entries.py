"""A page's entries in the store: what was read, what a person made of it, and what the rules say of both."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inkdigit.forms.checking import REPEATED, Answer, check_page, identity
from inkdigit.forms.filling import Filled
from inkdigit.forms.form import Form
from inkdigit.reading.judging import Judge
from inkdigit.reading.page import Number, Rectangle
from inkdigit.reading.recognising import Reading
from inkdigit.reading.values import value_of
from inkdigit.web.store import one

IN_ORDER = "ORDER BY position NULLS LAST, entries.id"
SAME_PLACE = 0.3  # share of the smaller box that two entries have in common


@dataclass(frozen=True)
class Rules:
    """All that a batch's entries are judged by."""

    judge: Judge
    form: Form | None


def dumped(number: Number) -> str:
    return json.dumps({name: value for name, value in vars(number).items() if name != "picture"})


def loaded(text: str, picture: bytes | None = None) -> Number:
    stored = json.loads(text)
    return Number(**stored | {"box": tuple(stored["box"]), "picture": picture})


def insert(database: sqlite3.Connection, page: sqlite3.Row, number: Number) -> int:
    values = (page["id"], page["batch"], dumped(number), dumped(number), number.needs_review, number.picture)
    query = "INSERT INTO entries (page, batch, reading, shown, flagged, picture) VALUES (?, ?, ?, ?, ?, ?)"
    return database.execute(query, values).lastrowid or 0


def renew(
    database: sqlite3.Connection, page: sqlite3.Row, found: Sequence[tuple[Number, Answer | None]], rules: Rules
) -> None:
    """Replace what was read. Whatever a person has touched stays, and takes the place of a new reading of it."""
    before = _identities(database, page["id"])
    database.execute("DELETE FROM entries WHERE page = ? AND correction IS NULL", (page["id"],))
    rows = database.execute("SELECT id, reading FROM entries WHERE page = ?", (page["id"],))
    kept = {row["id"]: loaded(row["reading"]) for row in rows}
    for position, (number, answer) in enumerate(found):
        same = (
            key
            for key, old in kept.items()
            if old.field == number.field and (old.field or overlap(old.box, number.box) > SAME_PLACE)
        )
        filled = answer and answer.filled
        evidence = json.dumps([filled.reading.texts, filled.boxes, filled.doubts]) if filled else None
        values = (position, evidence, next(same, None) or insert(database, page, number))
        database.execute("UPDATE entries SET position = ?, evidence = ? WHERE id = ?", values)
    recheck(database, page["id"], rules, before)


def correct(database: sqlite3.Connection, entry: int, text: str, rules: Rules) -> None:
    """Confirming what is shown accepts its reasons. A new text must still pass the rules, or be confirmed in turn."""
    row = one(database, "SELECT page, batch, correction, waived, shown FROM entries WHERE id = ?", entry)
    change = (entry, row["batch"], row["correction"], row["waived"])
    database.execute("INSERT INTO changes (entry, batch, correction, waived) VALUES (?, ?, ?, ?)", change)
    shown = loaded(row["shown"])
    _set(database, entry, row["page"], text, "[]", rules)
    if text == shown.text:
        reasons = loaded(one(database, "SELECT shown FROM entries WHERE id = ?", entry)[0]).reasons
        _set(database, entry, row["page"], text, json.dumps(reasons), rules)


def undo(database: sqlite3.Connection, batch: int, rules: Rules) -> int | None:
    """Gives the entry whose last change was taken back."""
    row = database.execute("SELECT * FROM changes WHERE batch = ? ORDER BY id DESC LIMIT 1", (batch,)).fetchone()
    if row is None:
        return None
    database.execute("DELETE FROM changes WHERE id = ?", (row["id"],))
    page = one(database, "SELECT page FROM entries WHERE id = ?", row["entry"])[0]
    _set(database, row["entry"], page, row["correction"], row["waived"], rules)
    return int(row["entry"])


def recheck(database: sqlite3.Connection, page: int, rules: Rules, before: frozenset[str]) -> None:
    """The page, and then those that shared a unique value with it before or do now."""
    _judge_page(database, page, rules)
    for name in before ^ _identities(database, page):
        query = (
            "SELECT DISTINCT page FROM entries WHERE batch = (SELECT batch FROM pages WHERE id = ?) AND identity = ?"
        )
        for (other,) in database.execute(query, (page, name)).fetchall():
            _judge_page(database, other, rules)


def overlap(first: Rectangle, second: Rectangle) -> float:
    across, down = (min(first[i] + first[i + 2], second[i] + second[i + 2]) - max(first[i], second[i]) for i in (0, 1))
    return max(across, 0) * max(down, 0) / min(first[2] * first[3], second[2] * second[3])


def _set(
    database: sqlite3.Connection, entry: int, page: int, correction: str | None, waived: str, rules: Rules
) -> None:
    database.execute("UPDATE entries SET correction = ?, waived = ? WHERE id = ?", (correction, waived, entry))
    recheck(database, page, rules, _identities(database, page))


def _identities(database: sqlite3.Connection, page: int) -> frozenset[str]:
    return frozenset(
        row[0] for row in database.execute("SELECT identity FROM entries WHERE page = ?", (page,)) if row[0]
    )


def _judge_page(database: sqlite3.Connection, page: int, rules: Rules) -> None:
    query = "SELECT id, batch, reading, evidence, correction, waived FROM entries WHERE page = ?"
    rows = database.execute(f"{query} {IN_ORDER}", (page,)).fetchall()
    numbers = [_corrected(row, rules.judge) for row in rows]
    names: list[str | None] = [None] * len(rows)
    if rules.form:
        checked = check_page(
            rules.form, [_answer(row, n.box) for row, n in zip(rows, numbers, strict=True)], rules.judge
        )
        for index, (field, number) in enumerate(zip(rules.form.fields, checked, strict=True)):
            text = rows[index]["correction"]
            numbers[index] = (
                replace(number, text=number.text if text is None else text) if number else _blank(numbers[index])
            )
            names[index] = identity(field, number)
    for row, number, name in zip(rows, numbers, names, strict=True):
        query = "SELECT 1 FROM entries WHERE batch = ? AND identity = ? AND page != ?"
        if name and database.execute(query, (row["batch"], name, page)).fetchone():
            number = number.flagged(REPEATED)
        for reason in (reason for reason in json.loads(row["waived"]) if reason in number.reasons):
            number = number.without(reason, f"confirmed, though {reason}")
        values = (dumped(number), number.needs_review, name, row["id"])
        database.execute("UPDATE entries SET shown = ?, flagged = ?, identity = ? WHERE id = ?", values)


def _corrected(row: sqlite3.Row, judge: Judge) -> Number:
    number, text = loaded(row["reading"]), row["correction"]
    return number if text is None else replace(_blank(number), text=text, value=value_of(text, judge.decimal))


def _blank(number: Number) -> Number:
    return replace(
        number, text="", value=None, confidence=1, needs_review=False, reasons=[], suggestion=None, note=None
    )


def _answer(row: sqlite3.Row, box: Rectangle) -> Answer:
    if row["correction"] is not None:
        return Answer(Filled(Reading({row["correction"]: 1}, box), []), box)
    texts, boxes, doubts = json.loads(row["evidence"] or "[0, 0, 0]")
    return Answer(Filled(Reading(texts, box), boxes, doubts) if texts else None, box)
