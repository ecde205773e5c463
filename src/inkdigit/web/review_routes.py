"""The routes behind the review page."""

import json
import sqlite3
from dataclasses import replace
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from inkdigit.adapting.material import as_read, is_learnable
from inkdigit.errors import UsageError
from inkdigit.forms.filling import crop
from inkdigit.images.decoding import decode_pages
from inkdigit.reading.cuttings import cutting
from inkdigit.reading.page import Number
from inkdigit.reading.reader import Kind
from inkdigit.reading.recognising import recognise
from inkdigit.reading.scans import SIDE
from inkdigit.reading.values import Decimal
from inkdigit.web import entries, results
from inkdigit.web.desk import Desk
from inkdigit.web.reading_routes import taken
from inkdigit.web.store import one
from inkdigit.web.teaching import Teacher

MEDIA = {"xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "csv": "text/csv; charset=utf-8"}
ENTRY = (
    "SELECT entries.id, entries.page, shown, correction IS NOT NULL AS confirmed, name, pages.page AS page_number"
    " FROM entries JOIN pages ON pages.id = entries.page JOIN files ON files.id = pages.file"
)
Json = dict[str, Any]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Pixel = Annotated[int, Field(ge=0, le=10**6)]
Id = Annotated[int, Field(ge=0, lt=2**63)]


class NewBatch(BaseModel):
    name: Name
    layout: Kind = "auto"
    decimal: Decimal | None = None
    form: str | None = None


class Correction(BaseModel):
    text: Annotated[str, Field(max_length=200, description="Empty if there is no number")]


class Drawn(BaseModel):
    box: tuple[Pixel, Pixel, Pixel, Pixel]


def _entry(row: sqlite3.Row) -> Json:
    origin = {"source": row["name"], "page_number": row["page_number"]}
    return dict(json.loads(row["shown"]), id=row["id"], page=row["page"], confirmed=bool(row["confirmed"]), **origin)


def batch_routes(desk: Desk) -> APIRouter:
    router, transaction = APIRouter(prefix="/api/batches", tags=["batches"]), desk.store.transaction

    @router.get("")
    def batches() -> list[Json]:
        query = """SELECT id, name,
            (SELECT count(*) FROM pages WHERE batch = batches.id) AS pages,
            (SELECT count(*) FROM entries WHERE batch = batches.id AND flagged = 1) AS flagged
            FROM batches ORDER BY id DESC"""
        with transaction() as database:
            return [dict(row) for row in database.execute(query)]

    @router.post("", status_code=201)
    def new_batch(batch: NewBatch) -> Json:
        return {"id": desk.new_batch(batch.name, batch.layout, batch.decimal, batch.form)}

    @router.get("/{batch}")
    def progress(batch: Id) -> Json:
        query = """SELECT pages.id, name AS source, page,
            (SELECT count(*) FROM entries WHERE entries.page = pages.id AND flagged = 1) AS flagged
            FROM pages JOIN files ON files.id = file WHERE pages.batch = ? ORDER BY file, page"""
        with transaction() as database:
            found = dict(one(database, "SELECT id, name, form FROM batches WHERE id = ?", batch))
            found |= dict(
                one(database, "SELECT count(*) AS files, total(waiting) AS waiting FROM files WHERE batch = ?", batch)
            )
            return found | {
                "pages": [dict(row) for row in database.execute(query, (batch,))],
                "messages": results.messages(database, batch),
            }

    @router.delete("/{batch}", status_code=204)
    def delete(batch: Id) -> None:
        """With its files, pictures and corrections."""
        desk.delete(batch)

    @router.post("/{batch}/files", status_code=202)
    def add_file(batch: Id, file: UploadFile) -> Json:
        return {"added": desk.add_file(batch, taken(file))}

    @router.post("/{batch}/read", status_code=202)
    def read_again(batch: Id) -> None:
        """Corrections stay."""
        desk.read_again(batch)

    @router.get("/{batch}/queue")
    def queue(batch: Id, skip: Annotated[int, Query(ge=0, le=10**9)] = 0) -> Json:
        """How many values are flagged, and the next two."""
        with transaction() as database:
            left = one(database, "SELECT count(*) FROM entries WHERE batch = ? AND flagged = 1", batch)[0]
            order = "ORDER BY file, pages.page, entries.id"
            query = f"{ENTRY} WHERE entries.batch = ? AND flagged = 1 {order} LIMIT 2 OFFSET ?"
            return {"left": left, "next": list(map(_entry, database.execute(query, (batch, skip % max(left, 1)))))}

    @router.post("/{batch}/undo")
    def undo(batch: Id) -> Json | None:
        """Takes back the last change, and gives its entry."""
        with transaction(writing=True) as database:
            entry = entries.undo(database, batch, desk.rules(database, batch))
            return _entry(one(database, f"{ENTRY} WHERE entries.id = ?", entry)) if entry else None

    @router.get("/{batch}/download.{kind}")
    def download(batch: Id, kind: Literal["xlsx", "csv"]) -> Response:
        with transaction() as database:
            name = one(database, "SELECT name FROM batches WHERE id = ?", batch)[0]
            content = results.download(database, batch, desk.rules(database, batch).form, kind)
        disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}.{kind}"
        return Response(content, headers={"Content-Disposition": disposition}, media_type=MEDIA[kind])

    return router


def page_routes(desk: Desk) -> APIRouter:
    router, transaction = APIRouter(prefix="/api", tags=["pages"]), desk.store.transaction

    @router.get("/pages/{page}")
    def page_of(page: Id) -> Json:
        with transaction() as database:
            row = one(database, "SELECT batch, width, height, tables, words FROM pages WHERE id = ?", page)
            found = list(map(_entry, database.execute(f"{ENTRY} WHERE entries.page = ? {entries.IN_ORDER}", (page,))))
        return (
            dict(row) | {name: json.loads(row[name]) for name in ("tables", "words")} | {"id": page, "entries": found}
        )

    @router.get("/{kind}/{key}/picture")
    def picture(kind: Literal["pages", "entries"], key: Id) -> Response:
        with transaction() as database:
            content = one(database, f"SELECT picture FROM {kind} WHERE id = ? AND picture IS NOT NULL", key)[0]
        return Response(content, media_type="image/jpeg" if kind == "pages" else "image/png")

    @router.post("/pages/{page}/entries", status_code=201)
    def add(page: Id, drawn: Drawn) -> Json:
        """Reads a number that was missed."""
        with transaction() as database:
            row = one(database, "SELECT id, batch, width, height, cells, picture FROM pages WHERE id = ?", page)
            rules = desk.rules(database, row["batch"])
        x, y, width, height = drawn.box
        if rules.form or min(width, height) < 3 or x + width > row["width"] or y + height > row["height"]:
            raise UsageError("a form has only its own fields" if rules.form else "draw the box within the page")
        grey = next(decode_pages(row["picture"], "the page", SIDE, grey=True)).pixels
        scale = grey.shape[1] / row["width"]
        pixels = crop(grey, (x * scale, y * scale, (x + width) * scale, (y + height) * scale))
        read = rules.judge.number(recognise([pixels], desk.model)[0], drawn.box) or Number(
            "", None, 0, True, [], drawn.box
        )
        cells = [cell for cell in json.loads(row["cells"]) if entries.overlap(cell[3], drawn.box) > 0.5]
        table, line, column, _ = max(cells, key=lambda cell: entries.overlap(cell[3], drawn.box), default=[None] * 4)
        number = replace(
            read.flagged("added by hand"), line=-1, table=table, row=line, column=column, picture=cutting(pixels)
        )
        with transaction(writing=True) as database:
            return _entry(one(database, f"{ENTRY} WHERE entries.id = ?", entries.insert(database, row, number)))

    @router.put("/entries/{entry}")
    def correct(entry: Id, correction: Correction) -> Json:
        """Confirms the entry's text, or gives another. The form's rules are checked again."""
        number = as_read(correction.text)
        with transaction(writing=True) as database:
            rules = desk.rules(database, one(database, "SELECT batch FROM entries WHERE id = ?", entry)[0])
            entries.correct(database, entry, number if is_learnable(number) else correction.text.strip(), rules)
            return _entry(one(database, f"{ENTRY} WHERE entries.id = ?", entry))

    return router


def setup_routes(desk: Desk, teacher: Teacher) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["forms and adapting"])

    @router.get("/forms")
    def forms() -> list[str]:
        return sorted(desk.shelf.names())

    @router.post("/forms", status_code=201)
    def add_form(name: Annotated[Name, Form()], form: Annotated[str, Form()], attachment: list[UploadFile]) -> None:
        """`form` is the form file's table as JSON, and the attachments are the files that it names."""
        try:
            desk.shelf.add(name, json.loads(form), list(map(taken, attachment)))
        except json.JSONDecodeError:
            raise UsageError("form: not valid JSON") from None

    @router.delete("/forms", status_code=204)
    def delete_form(name: str) -> None:
        """With its picture and roster."""
        with desk.store.transaction() as database:
            desk.shelf.remove(name, {row[0] for row in database.execute("SELECT form FROM batches")})

    @router.get("/adapt")
    def adapting() -> Json:
        return teacher.state

    @router.post("/adapt", status_code=202)
    def adapt() -> Json:
        """Starts to adapt the recogniser on all corrections so far."""
        teacher.start()
        return teacher.state

    return router
