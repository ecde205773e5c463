"""`inkdigit read`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from inkdigit.cli.messages import Output, Positive, say
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import check_output, replace_file

if TYPE_CHECKING:
    from inkdigit.forms.form import Form
    from inkdigit.forms.stack import Stack
    from inkdigit.reading.reader import Reader
    from inkdigit.reading.scans import Upload

MOST_NAMED = 20  # of the roster's ids that have no page; the workbook lists them all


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
        A .txt, .json, .jsonl, .csv or .xlsx file.
    max_error
        The share of accepted values that may be wrong. Less flags more.
    annotate
        A folder for copies of the pages with the readings drawn on them.
    jobs
        Pages read at once. The default is one per core, up to four.
    """
    from inkdigit.exports.pages import SUFFIX_FORMATS, WRITERS
    from inkdigit.reading.page import Page
    from inkdigit.reading.reader import Reader
    from inkdigit.reading.scans import Upload, scans

    check_output(output, tuple(SUFFIX_FORMATS), files)
    chosen = SUFFIX_FORMATS[output.suffix.lower()] if output else written_as or "text"
    if written_as and written_as != chosen:
        raise UsageError(f"{output}: its suffix says {chosen}, but --format says {written_as}")
    if chosen == "xlsx" and not output and sys.stdout.isatty():
        raise UsageError("a workbook cannot be shown in a terminal; name a file with -o")
    if annotate:
        from inkdigit.exports import annotations

        annotations.check_folder(annotate, files)
    reader = Reader(layout, model, decimal, max_error, "flagged" if chosen == "xlsx" else None)
    sources = [Upload(file, sys.stdin.buffer.read()) if file == "-" else file for file in files]
    problems: list[str] = []
    pages_read = 0

    def reported(outcomes: Iterable[Page | InkdigitError]) -> Iterator[Page]:
        nonlocal pages_read
        for outcome in outcomes:
            if isinstance(outcome, InkdigitError):
                problems.append(str(outcome))
                say(problems[-1])
            else:
                pages_read += 1
                yield outcome

    loaded, stack = _read_forms(form, sources, reader, jobs, output) if form else (None, None)
    pages = reported([*stack.problems, *stack.pages] if stack else reader.read_all(sources, jobs))
    if annotate:
        pages = annotations.annotating(pages, scans(sources, annotations.SIDE, grey=False), annotate, files)
    if chosen == "xlsx" or (stack and chosen == "csv"):
        from inkdigit.exports.spreadsheets import spreadsheet

        content = spreadsheet(chosen, list(pages), problems + (stack.notes if stack else []), loaded)
    elif output:
        content = "".join(WRITERS[chosen](pages))
    else:
        sys.stdout.writelines(WRITERS[chosen](pages))
        return int(bool(problems))
    if pages_read and output:  # with nothing read, an older file stays
        replace_file(output, content)
    elif pages_read:
        sys.stdout.write(content) if isinstance(content, str) else sys.stdout.buffer.write(content)
    return int(bool(problems))


def _read_forms(
    path: Path, sources: "list[Upload | str]", reader: "Reader", jobs: int | None, output: Path | None
) -> "tuple[Form, Stack]":
    from inkdigit.exports.pages import SUFFIX_FORMATS
    from inkdigit.forms.checking import absent
    from inkdigit.forms.form import load_form
    from inkdigit.forms.stack import read_stack

    form = load_form(path)
    check_output(output, tuple(SUFFIX_FORMATS), form.files)
    stack = read_stack(sources, form, reader, jobs)
    missing = [entry[0] for entry in absent(stack.pages, form)]
    named = " ".join(missing[:MOST_NAMED]) + " ..." * (len(missing) > MOST_NAMED)
    for note in stack.notes + [f"{len(missing)} on the roster have no page: {named}"] * bool(missing and stack.pages):
        say(note)
    return form, stack
