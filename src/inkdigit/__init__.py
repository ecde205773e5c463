"""Read handwritten numbers offline, and train small-image classifiers in seconds."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkdigit.errors import InkdigitError, InkdigitWarning

if TYPE_CHECKING:
    from inkdigit.api import read
    from inkdigit.datasets.loading import load_dataset
    from inkdigit.models.classifier import Model, load
    from inkdigit.reading.page import Number, Page
    from inkdigit.training.estimator import ImageClassifier

# ONNX Runtime's official builds report to their maker unless this is set before they load; see its Privacy.md.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "ImageClassifier",
    "InkdigitError",
    "InkdigitWarning",
    "Model",
    "Number",
    "Page",
    "load",
    "load_dataset",
    "read",
]

# Imported on first use, so that reading never pays for torch, nor `--help` for NumPy.
_HOMES = {
    "ImageClassifier": "training.estimator",
    "Model": "models.classifier",
    "Number": "reading.page",
    "Page": "reading.page",
    "load": "models.classifier",
    "load_dataset": "datasets.loading",
    "read": "api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inkdigit' has no attribute {name!r}")
    return getattr(import_module(f"inkdigit.{_HOMES[name]}"), name)
