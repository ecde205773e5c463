"""A classifier's predictions as CSV."""

from typing import Any

from numpy.typing import NDArray

from inkdigit.datasets.dataset import Dataset, Label
from inkdigit.spreadsheet import csv_text


def predictions_csv(
    data: Dataset, probabilities: NDArray[Any], classes: tuple[Label, ...], *, kaggle: bool, with_probabilities: bool
) -> str:
    """An ID is the picture's file, or else its place counted from 0. Kaggle's ImageId counts from 1."""
    header = ["ImageId", "Label"] if kaggle else ["ID", "label"]
    ids = range(1, len(data) + 1) if kaggle else data.files or range(len(data))
    rows: list[list[object]] = [[i, classes[best]] for i, best in zip(ids, probabilities.argmax(1), strict=True)]
    if with_probabilities:
        header += [f"p_{label}" for label in classes]
        for row, values in zip(rows, probabilities.tolist(), strict=True):
            row += [f"{value:.6f}" for value in values]
    return csv_text([header, *rows])
