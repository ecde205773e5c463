"""`inkdigit read`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from inkdigit.cli.messages import Output, say
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.files import check_output, replace_file


def read(
    files: list[str],
    /,
    *,
    layout: str = "auto",
    model: Path | None = None,
    form: Annotated[Literal["text", "json", "csv"] | None, Parameter(name="--format")] = None,
    output: Output = None,
) -> int:
    """Read the handwritten digit in each picture. A ? marks one that a person should check.

    Parameters
    ----------
    files
        Pictures, or folders of them.
    layout
        auto or number: the whole picture is one field.
    model
        A digit model of your own, in place of the shipped one.
    form
        The default is text, or what the suffix of --output says.
    output
        A .txt, .json, .jsonl or .csv file.
    """
    from inkdigit.exports.pages import SUFFIX_FORMATS, WRITERS
    from inkdigit.reading.page import Page
    from inkdigit.reading.reader import read_all

    check_output(output, tuple(SUFFIX_FORMATS), files)
    chosen = SUFFIX_FORMATS[output.suffix.lower()] if output else form or "text"
    if form and form != chosen:
        raise UsageError(f"{output}: its suffix says {chosen}, but --format says {form}")
    counts = {"read": 0, "failed": 0}

    def pages() -> Iterator[Page]:
        for outcome in read_all(files, layout, model):
            counts["failed" if isinstance(outcome, InkdigitError) else "read"] += 1
            if isinstance(outcome, InkdigitError):
                say(str(outcome))
            else:
                yield outcome

    pieces = WRITERS[chosen](pages())
    if output:
        content = "".join(pieces)
        if counts["read"]:  # with nothing read, an older file stays
            replace_file(output, content)
    else:
        sys.stdout.writelines(pieces)
    return int(counts["failed"] > 0)
