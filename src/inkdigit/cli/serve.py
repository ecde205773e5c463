"""`inkdigit serve`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from inkdigit.cli.messages import report_problems
from inkdigit.errors import require_extra


def serve(
    *files: Path,
    port: Annotated[int, Parameter(validator=validators.Number(gte=0, lte=65535))] = 8047,
    host: str = "127.0.0.1",
    form: Path | None = None,
    model: Path | None = None,
    store: Path | None = None,
    no_browser: bool = False,
) -> int:
    """Open a page for reading pictures and checking the flagged numbers, and serve the HTTP API.

    Parameters
    ----------
    files
        Pictures, PDFs or folders of them to start with.
    port
        0 takes any free one.
    host
        This machine's address on the network, to let a phone in. It then needs the token that is printed.
    form
        A form file, for these files and for later batches.
    model
        A recogniser of your own.
    store
        The folder where work is kept. The default is inkdigit's folder among your application data.
    no_browser
        Do not open the page.
    """
    require_extra("web", "the review page")
    from platformdirs import user_data_path

    from inkdigit.web import serving
    from inkdigit.web.app import open_desk

    with serving.listen(host, port) as listener:
        desk = open_desk(store or user_data_path("inkdigit", appauthor=False), model)
        if form:
            desk.shelf.add_file(form)
        batch, problems = serving.take_in(desk, files, form.stem if form else None) if files else (None, [])
        report_problems(problems)
        serving.run(desk, listener, model, batch, not no_browser)
    return 0
