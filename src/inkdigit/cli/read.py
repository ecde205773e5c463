"""`inkdigit read`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from inkdigit.cli.messages import Output, Positive
from inkdigit.errors import UsageError
from inkdigit.parallel.workers import Workers
from inkdigit.saving import check_output


def read(
    files: list[str],
    /,
    *,
    layout: Literal["auto", "number", "page", "table"] = "auto",
    form: Path | None = None,
    model: Path | None = None,
    decimal: Literal["point", "comma"] | None = None,
    written_as: Annotated[Literal["text", "json", "csv", "xlsx"] | None, Parameter(name="--format")] = None,
    output: Output = None,
    max_error: float = 0.015,
    annotate: Path | None = None,
    jobs: Annotated[int | None, Positive] = None,
    scheduler: str | None = None,
) -> int:
    """Read the numbers in photos, scans and PDFs. A ? marks one that a person should check.

    Parameters
    ----------
    files
        Pictures, PDFs or folders of them; - is standard input.
    layout
        number takes each picture as one field; page looks for no tables; table takes any grid as one.
    form
        A form file, from `inkdigit form` or `inkdigit cover`: each page gives one row.
    model
        A model of your own, in place of the shipped recogniser.
    decimal
        Which separator is decimal in a number such as 7,300. Without it, that number has no value.
    written_as
        The default is text, or what the suffix of --output says.
    output
        A .txt, .json, .jsonl, .csv or .xlsx file. After an interruption, the same command goes on.
    max_error
        The share of accepted values that may be wrong. Less flags more.
    annotate
        A folder for copies of the pages with the readings drawn on them.
    jobs
        Pages read at once. The default is one per core, up to eight.
    scheduler
        The address of a Dask scheduler whose workers read the pages, as tcp://HOST:PORT.
    """
    from inkdigit.exports.pages import SUFFIX_FORMATS
    from inkdigit.parallel.lanes import with_spares

    check_output(output, tuple(SUFFIX_FORMATS), [*files, *filter(None, [form, model])])
    kind = SUFFIX_FORMATS[output.suffix.lower()] if output else written_as or "text"
    if written_as and written_as != kind:
        raise UsageError(f"{output}: its suffix says {kind}, but --format says {written_as}")
    if kind == "xlsx" and not output and sys.stdout.isatty():
        raise UsageError("a workbook cannot be shown in a terminal; name a file with -o")
    many = any(file.lower().endswith((".pdf", ".tif", ".tiff")) or os.path.isdir(file) for file in files)
    most = sys.maxsize if many else len(files)
    if any(file.startswith(("/dev/", "/proc/")) for file in files):  # only this process has those open
        most = 1
    module = "inkdigit.forms.stack" if form else "inkdigit.reading.reader"
    with with_spares(Workers(jobs, scheduler), module, most) as workers:
        from inkdigit.cli.batch import Batch
        from inkdigit.reading.reader import Reader

        reader = Reader(layout, model, decimal, max_error, "flagged" if kind == "xlsx" else None)
        return Batch(files, reader, workers, kind, output, annotate).run(form)
