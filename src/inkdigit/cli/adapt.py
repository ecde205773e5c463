"""`inkdigit adapt`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from inkdigit.cli.messages import report_problems
from inkdigit.errors import UsageError, require_extra
from inkdigit.saving import check_output, replace_file


def adapt(
    *folders: Path,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    unlabelled: list[Path] | None = None,
    digits_only: bool = False,
    model: Path | None = None,
    seed: Annotated[int, Parameter(show_default=False)] = 0,
) -> int:
    """Teach the reader your handwriting, in a minute or two. Read with the result as --model.

    Parameters
    ----------
    folders
        Folders of crops with a labels.csv, or the store of `inkdigit serve`.
    output
        The .onnx file to write. It is not written if the model got worse.
    unlabelled
        Crops, pages or a folder of them, without labels. May be repeated.
    digits_only
        The labels leave out points and commas that are written.
    model
        The recogniser to start from, in place of the shipped one.
    seed
        The same seed repeats a run on the same machine.
    """
    check_output(output, (".onnx",), [model] if model else [])
    if not (folders or unlabelled) or seed < 0:
        raise UsageError("name a folder with a labels.csv, or pictures after --unlabelled; a seed is 0 or more")
    require_extra("train", "adapting")
    from inkdigit.adapting.material import Material
    from inkdigit.models.readers import load_recogniser
    from inkdigit.web.store import DATABASE, Store
    from inkdigit.web.teaching import add_corrections

    base, material = load_recogniser(model), Material()
    for folder in folders:
        if (folder / DATABASE).is_file():
            add_corrections(Store(folder), material)
        else:
            material.add_folder(folder)
    for source in unlabelled or ():
        material.add_unlabelled(source, base)
    status = report_problems(material.problems)

    from inkdigit.adapting.adapt import adapt as run

    adapted = run(base, material, digits_only, seed)
    replace_file(output, adapted.model.content)
    print(*adapted.report, sep="\n")
    return status
