"""The routes that read a picture and keep nothing."""

import base64
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

import anyio
from fastapi import APIRouter, File, Form, Response, UploadFile

from inkdigit.exports.annotations import labelled
from inkdigit.exports.pages import as_json
from inkdigit.files import parse_toml
from inkdigit.forms.drafting import draft_fields
from inkdigit.forms.form import Form as LoadedForm
from inkdigit.forms.form import load_form
from inkdigit.forms.stack import read_stack
from inkdigit.images.decoding import Picture, decode_pages
from inkdigit.parallel.workers import EVERY_CORE
from inkdigit.reading.judging import MAX_ERROR
from inkdigit.reading.page import Page
from inkdigit.reading.reader import Kind, Reader, all_or_error
from inkdigit.reading.recognising import recognise
from inkdigit.reading.scans import SIDE, Upload
from inkdigit.reading.values import Decimal
from inkdigit.web.desk import PAGES_AT_ONCE, Desk
from inkdigit.web.shelf import unpack

ALTERNATIVES = 5
Outcome = TypeVar("Outcome")


def taken(file: UploadFile) -> Upload:
    """Its name is only ever shown, and never used as a path."""
    return Upload((file.filename or "upload").encode(errors="replace").decode(), file.file.read())


def reading_routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["reading"])
    # Reading has threads of its own, so a queue of heavy requests leaves the light ones theirs.
    turns = anyio.CapacityLimiter(max(2, EVERY_CORE.lanes))

    async def in_turn(job: Callable[[], Outcome]) -> Outcome:
        return await anyio.to_thread.run_sync(job, limiter=turns)

    def first_page(file: UploadFile) -> Picture:
        name, content = taken(file)
        return next(decode_pages(content, name, SIDE, grey=True))

    @router.post("/read", response_model=None, responses={200: {"model": list[Page]}})
    async def read(
        file: UploadFile,
        layout: Annotated[Kind, Form()] = "auto",
        decimal: Annotated[Decimal | None, Form()] = None,
        max_error: Annotated[float, Form()] = MAX_ERROR,
        form: Annotated[
            UploadFile | str | None, File(description="The name of a form on the server, or a form file")
        ] = None,
        attachment: Annotated[
            list[UploadFile] | None, File(description="The picture and roster that a form file names")
        ] = None,
    ) -> Response:
        """The pages of a picture or PDF, as `inkdigit read --format json` gives them."""

        def loaded(given: UploadFile | str) -> LoadedForm:
            if isinstance(given, str):
                return desk.shelf.form(desk.shelf.key_of(given))
            name, content = taken(given)
            with TemporaryDirectory() as folder:
                return load_form(unpack(parse_toml(content, name), list(map(taken, attachment or ())), Path(folder)))

        def job() -> str:
            reader, upload = Reader(layout, desk.model, decimal, max_error), taken(file)
            outcomes = (
                read_stack([upload], loaded(form), reader, PAGES_AT_ONCE).outcomes
                if form
                else reader.read_all([upload], PAGES_AT_ONCE)
            )
            return f"[{','.join(as_json(all_or_error(outcomes)))}]"

        return Response(await in_turn(job), media_type="application/json")

    @router.post("/alternatives")
    async def alternatives(file: UploadFile) -> list[tuple[str, float]]:
        """The likeliest texts of one field, with their probabilities. A ? stands for what is no number."""
        (reading,) = await in_turn(lambda: recognise([first_page(file).pixels], desk.model))
        return sorted(reading.texts.items(), key=lambda item: -item[1])[:ALTERNATIVES]

    @router.post("/draft")
    async def draft(file: UploadFile) -> dict[str, Any]:
        """A form's picture, straightened, as a JPEG in Base64; and a field for each of its cells."""

        def job() -> dict[str, Any]:
            pixels = first_page(file).pixels
            fields, level = draft_fields(Picture(pixels, (pixels.shape[1], len(pixels))))
            return {"picture": base64.b64encode(labelled(level, [])).decode(), "size": level.size, "fields": fields}

        return await in_turn(job)

    return router
