"""`inkdigit suggest`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from inkdigit.cli.messages import Positive, report_problems
from inkdigit.errors import InkdigitError, UsageError


def suggest(
    data: str,
    /,
    *,
    count: Annotated[int, Positive],
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    model: Path | None = None,
) -> int:
    """Choose the images most worth labelling next.

    Parameters
    ----------
    data
        Images, with some labels or none.
    count
        How many to choose.
    output
        A folder for the pictures, a contact sheet and a labels.csv to fill in. A second call adds to it.
    model
        Choose among the images that this model is least sure of.
    """
    from inkdigit.datasets.loading import load_dataset
    from inkdigit.exports.label_folder import add_to_folder, already_listed
    from inkdigit.images.preparation import is_rows
    from inkdigit.models.classifier import load
    from inkdigit.training.suggesting import suggest_images

    if output.resolve().is_relative_to(Path(data).resolve()):
        raise UsageError(f"{output}: lies inside {data}, where its copies would be read as data; choose another folder")
    classifier, images = load(model) if model else None, load_dataset(data)
    if is_rows(images.images):
        raise InkdigitError(f"{data}: holds rows of features, not pictures that a person could label")
    chosen = suggest_images(images, count, classifier, already_listed(output, images))
    print(f"{len(chosen)} images to label in {add_to_folder(output, images, chosen)}")
    return report_problems(images.problems)
