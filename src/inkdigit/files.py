"""Opening files within their limits, with errors that name them."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO

from inkdigit import limits
from inkdigit.errors import InkdigitError

PathLike = str | os.PathLike[str]


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Turn the system's complaints about a file into one line that starts with its name."""
    try:
        yield
    except OSError as error:
        raise InkdigitError(f"{path}: {(error.strerror or str(error)).lower()}") from error
    except UnicodeDecodeError as error:
        raise InkdigitError(f"{path}: not UTF-8 text; save it again as UTF-8") from error


def open_bytes(path: PathLike, name: PathLike, limit: int = limits.FILE_BYTES) -> BinaryIO:
    """A stream that can seek, of a file that is neither empty nor past the limit."""
    with naming(name):
        if "\0" in os.fspath(path):
            raise FileNotFoundError("no such file")
        stream = open(path, "rb")  # noqa: SIM115
        if 0 < (size := os.fstat(stream.fileno()).st_size) <= limit and stream.seekable():
            return stream
        with stream:
            if size > limit:
                raise _too_large(name, limit)
            return io.BytesIO(read_stream(stream, name, limit))


def read_stream(stream: BinaryIO, name: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """All of a pipe, whose size is not known beforehand."""
    content = io.BytesIO()
    while chunk := stream.read(1 << 20):
        content.write(chunk)
        if content.tell() > limit:
            raise _too_large(name, limit)
    if not content.tell():
        raise InkdigitError(f"{name}: the file is empty")
    return content.getvalue()


def _too_large(name: PathLike, limit: int) -> InkdigitError:
    return InkdigitError(f"{name}: larger than {limits.spelt(limit)}, the limit for such a file")


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    with open_bytes(path, path, limit) as stream, naming(path):
        return stream.read()


def read_text(path: PathLike) -> str:
    with naming(path):
        return read_bytes(path).decode("utf-8-sig")


def text_lines(stream: IO[str], name: PathLike) -> Iterator[str]:
    """Of a table, which may be larger than a file that is read whole, and may be unzipping."""
    total = 0
    while line := stream.readline(limits.TEXT_BYTES):
        if len(line) == limits.TEXT_BYTES:
            raise InkdigitError(f"{name}: a line is longer than {limits.spelt(limits.TEXT_BYTES)}, the limit")
        if (total := total + len(line)) > limits.ARRAY_BYTES:
            raise _too_large(name, limits.ARRAY_BYTES)
        yield line


def read_toml(path: PathLike, fault: type[InkdigitError] = InkdigitError) -> dict[str, Any]:
    return parse_toml(read_bytes(path, limits.TEXT_BYTES), path, fault)


def parse_toml(content: bytes, name: PathLike, fault: type[InkdigitError] = InkdigitError) -> dict[str, Any]:
    import tomllib

    with naming(name):
        text = content.decode("utf-8-sig")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise fault(f"{name}: not valid TOML: {error}") from None
