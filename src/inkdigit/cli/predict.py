"""`inkdigit predict`."""

import sys
from pathlib import Path

from inkdigit.cli.messages import Output, report_problems
from inkdigit.errors import InkdigitError
from inkdigit.saving import check_output, replace_file


def predict(
    model: Path, data: str, /, *, output: Output = None, kaggle: bool = False, probabilities: bool = False
) -> int:
    """Give each image's class, as CSV with the columns ID and label.

    Parameters
    ----------
    model
        An .onnx file from `inkdigit train`.
    data
        Images, with or without labels. Of a data set that has parts, the test part.
    output
        A .csv file, in place of standard output.
    kaggle
        Write ImageId,Label, counting from 1.
    probabilities
        Add a column for each class.
    """
    from inkdigit.datasets.loading import load_dataset, own_files
    from inkdigit.exports.predictions import predictions_csv
    from inkdigit.models.classifier import load

    check_output(output, (".csv",), own_files(data))
    classifier, images = load(model), load_dataset(data, "test")
    status = report_problems(images.problems)
    if status and kaggle:
        raise InkdigitError(f"{data}: with pictures left out, ImageId would count wrongly; mend or remove them")
    found = classifier.run(images.prepared(classifier.card.preprocessing))
    text = predictions_csv(images, found, classifier.card.classes, kaggle=kaggle, with_probabilities=probabilities)
    if output:
        replace_file(output, text)
    else:
        sys.stdout.write(text)
    return status
