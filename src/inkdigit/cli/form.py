"""`inkdigit form`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from inkdigit.cli.messages import say
from inkdigit.errors import InkdigitError
from inkdigit.saving import check_new, check_output, replace_file, seen_from


def form(picture: Path, /, *, output: Annotated[Path, Parameter(name=["--output", "-o"])]) -> int:
    """Draft a form file from the cells in a picture of a form, with a numbered preview to edit it by.

    Parameters
    ----------
    picture
        A scan, photo or PDF of the form, blank or filled in.
    output
        The .toml file to write. The preview goes beside it, and a straightened copy if the form lies askew.
    """
    from inkdigit.exports.annotations import ACCEPTED, labelled
    from inkdigit.forms.drafting import draft_fields
    from inkdigit.forms.schema import FormFile
    from inkdigit.images.decoding import decode_pages
    from inkdigit.reading.scans import SIDE

    check_new(output, ".toml")
    preview = output.with_name(f"{output.stem}.preview.jpg")
    given = next(decode_pages(picture, str(picture), SIDE, grey=True))
    fields, level = draft_fields(given)
    if not fields:
        raise InkdigitError(f"{picture}: no ruled cells found; the manual shows how to write a form file by hand")
    check_output(preview, (".jpg",), [picture])
    if level is not given:
        check_new(picture := output.with_name(f"{output.stem}.reference.jpg"), ".jpg")
        replace_file(picture, labelled(level, []))
    replace_file(preview, labelled(level, [(field.box, field.name, ACCEPTED) for field in fields], inside=True))
    replace_file(output, FormFile(picture=seen_from(output, picture), field=tuple(fields)).as_toml())
    print(f"{output}: {len(fields)} fields, shown in {preview}")
    say("Name the fields that you want, delete the rest, and add rules.")
    return 0
