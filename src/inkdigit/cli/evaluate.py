"""`inkdigit evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from inkdigit.cli.messages import report_problems
from inkdigit.errors import InkdigitError, require_extra
from inkdigit.saving import check_output, replace_file


def evaluate(
    model: Path,
    data: list[str],
    /,
    *,
    form: Annotated[Literal["text", "json"], Parameter(name="--format")] = "text",
    report: Path | None = None,
) -> int:
    """Score a model on labelled images.

    Parameters
    ----------
    model
        An .onnx file from `inkdigit train`.
    data
        One or more data sets. Of one that has parts, the test part is scored.
    form
        json gives a line per data set, with per-class figures and the confusion matrix.
    report
        An .html page of curves, figures and mistakes.
    """
    from inkdigit.datasets.loading import load_dataset
    from inkdigit.evaluation.metrics import measure
    from inkdigit.models.classifier import load

    check_output(report, (".html", ".htm"))
    if report:
        require_extra("train", "a report")
    classifier, scored, status = load(model), [], 0
    for source in data:
        try:
            test = load_dataset(source, "test")
            status |= report_problems(test.problems)
            figures = measure(
                test, classifier.run(test.prepared(classifier.card.preprocessing)), classifier.card.classes
            )
        except InkdigitError as error:
            status |= report_problems([str(error)])
            continue
        print(json.dumps(figures, default=vars) if form == "json" else f"{source}: {figures.summary()}", flush=True)
        if report:
            scored.append((test, figures))
    if report and scored:
        from inkdigit.evaluation.report import model_report

        replace_file(report, model_report(model.name, classifier.card, scored))
    return status
