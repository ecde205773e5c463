"""The web application, put together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from inkdigit.errors import InkdigitError
from inkdigit.models.readers import load_recogniser
from inkdigit.web.desk import Desk
from inkdigit.web.guard import Guard
from inkdigit.web.reading_routes import reading_routes
from inkdigit.web.review_routes import batch_routes, page_routes, setup_routes
from inkdigit.web.store import NotFoundError, Store
from inkdigit.web.teaching import ADAPTED, Teacher


def open_desk(folder: Path, model: Path | None) -> Desk:
    """With the given model, or else the one adapted in this store, or else the shipped one."""
    recogniser = load_recogniser(model or next(folder.glob(ADAPTED), None))
    return Desk(Store(folder), recogniser)


def application(desk: Desk, token: str | None = None, model: Path | None = None) -> FastAPI:
    # FastAPI's own pages for the description load their scripts from the internet, so there is only /openapi.json.
    app = FastAPI(title="inkdigit", version=version("inkdigit"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    for router in (
        reading_routes(desk),
        batch_routes(desk),
        page_routes(desk),
        setup_routes(desk, Teacher(desk, model)),
    ):
        app.include_router(router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))

    @app.exception_handler(InkdigitError)
    def refused(_: Request, error: InkdigitError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFoundError) else 422)

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    return app
