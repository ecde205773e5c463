"""What the commands share: their common options, and lines for standard error."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Settings = Annotated[list[str] | None, Parameter(name="--set", json_list=False)]
Positive = Parameter(validator=validators.Number(gte=1))


def say(message: str) -> None:
    """One line, whatever a file's name holds."""
    print("".join(c if c.isprintable() else " " for c in message.strip()), file=sys.stderr)


def report_problems(problems: Iterable[str]) -> int:
    """Name each input that was left out, and give the exit status."""
    status = 0
    for problem in problems:
        say(problem)
        status = 1
    return status
