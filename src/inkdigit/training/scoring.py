"""Score a model that has just been trained, on whatever its data can offer."""

from dataclasses import replace

from inkdigit.datasets.dataset import Dataset, label_text
from inkdigit.evaluation.metrics import Evaluation, measure
from inkdigit.models.card import Result
from inkdigit.training.fitting import Trained
from inkdigit.training.preparing import Prepared


def score(
    trained: Trained, prepared: Prepared, training: Dataset, test: Dataset | None, *, in_full: bool
) -> tuple[Trained, list[tuple[Dataset, Evaluation]]]:
    """The model with its test result in its card, and the figures for a report.

    `in_full` adds the validation images, or the training images if there is nothing else to show.
    """
    classes, scored = trained.card.classes, []
    if test and test.classes and {*map(label_text, test.classes)} <= {*map(label_text, classes)}:
        test = replace(test, name="test part")
        figures = measure(test, trained.run(test.prepared(prepared.preparation)), classes)
        trained = trained.with_result(Result(data=test.name, count=figures.count, accuracy=figures.accuracy))
        scored.append((test, figures))
    if in_full and (len(trained.validation) or not scored):
        held = len(trained.validation) > 0
        indices = trained.validation if held else trained.labelled
        part = training.subset(indices, "validation" if held else "training images, which flatter the model")
        scored.append((part, measure(part, trained.run(prepared.inputs[indices]), classes)))
    return trained, scored
