"""`inkdigit cover`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from inkdigit.errors import UsageError
from inkdigit.saving import check_new, replace_file, seen_from


def cover(
    marks: list[float],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    title: str = "Exam",
    id_digits: int = 8,
    step: float = 0.5,
    roster: Path | None = None,
    roster_column: str = "",
    paper: Literal["a4", "letter"] = "a4",
) -> int:
    """Make a printable exam cover, and the form file that reads it.

    Parameters
    ----------
    marks
        The most that each question can earn, as in 10 10 5.
    output
        The .toml file to write. The cover goes beside it, as a PDF.
    title
        The heading.
    id_digits
        Boxes for the student number.
    step
        Marks are multiples of this.
    roster
        A CSV file or workbook of the students.
    roster_column
        The heading of its student numbers. The default is id.
    paper
        The size of the page.
    """
    from inkdigit.forms.cover import exam_cover
    from inkdigit.forms.roster import load_roster
    from inkdigit.forms.schema import FormFile

    check_new(output, ".toml")
    check_new(printable := output.with_suffix(".pdf"), ".pdf")
    content, fields = exam_cover(title, marks, id_digits, step, paper)
    if roster:
        longest = max(map(len, load_roster(roster, roster_column or "id").ids))
        if longest > id_digits:
            raise UsageError(f"{roster}: it has ids of {longest} digits; add --id-digits {longest}")
        fields[0] = fields[0].model_copy(
            update={"roster": seen_from(output, roster), "roster_column": roster_column, "digits": None}
        )
    replace_file(printable, content)
    replace_file(output, FormFile(picture=printable.name, field=tuple(fields)).as_toml())
    print(f"Print {printable}. Then: inkdigit read SCANS --form {output} -o marks.xlsx")
    return 0
