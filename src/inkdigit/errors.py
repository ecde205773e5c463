"""The errors that inkdigit raises on purpose. Each message is one line: the file, the cause, the way out."""

from importlib.util import find_spec

EXTRAS = {
    "train": ("torch", "sklearn", "onnx", "safetensors", "psutil", "matplotlib"),
    "web": ("fastapi", "uvicorn", "python_multipart", "segno", "platformdirs"),
    "cluster": ("distributed",),
}


class InkdigitError(ValueError):
    """An input that cannot be used, or a run that cannot go on."""


class UsageError(InkdigitError):
    """A wrong call: an unknown setting, a value out of range, options that exclude each other."""


class DivergedError(InkdigitError):
    """Training stopped because its loss was no longer a number."""


class InkdigitWarning(UserWarning):
    """The run finished, but not in the way that was asked for."""


def require_extra(extra: str, job: str) -> None:
    if not has_extra(extra):
        raise InkdigitError(f'{job} needs extra packages: pip install "inkdigit[{extra}]"')


def has_extra(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))
