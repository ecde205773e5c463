"""Writing files so that nothing is lost: not an old file when the write fails, and never an input."""

import io
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from inkdigit.errors import UsageError
from inkdigit.files import PathLike, naming


def as_bytes(content: bytes | str) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def replace_file(path: PathLike, content: bytes | str | IO[bytes]) -> None:
    """Write all of the content or none of it: a failure leaves the old file whole. A private file stays private."""
    with naming(path):
        target = Path(path).resolve()
        draft = target.with_name(f".{os.urandom(8).hex()}.part")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as stream:
                with suppress(OSError):  # there is no old file, or its disk has no modes
                    shutil.copymode(target, draft)
                shutil.copyfileobj(
                    io.BytesIO(as_bytes(content)) if isinstance(content, bytes | str) else content, stream
                )
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


def check_output(path: PathLike | None, suffixes: tuple[str, ...], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output before the work that would fill it starts."""
    if path is None:
        return
    target = Path(path).resolve()
    if Path(path).suffix.lower() not in suffixes:
        raise UsageError(f"{path}: the name must end in {' or '.join(suffixes)}")
    if target.is_dir():
        raise UsageError(f"{path}: this is a folder; name a file")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise UsageError(f"{path}: this is also an input; choose another name")
    nearest = next(folder for folder in target.parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"{path}: cannot write in {nearest}")


def check_new(path: Path, suffix: str) -> None:
    """For a file that people go on to edit or print, which a second run must not replace."""
    check_output(path, (suffix,))
    if path.exists():
        raise UsageError(f"{path}: this file exists; delete it or choose another name")


def seen_from(file: Path, target: Path) -> str:
    """The target's path as the file should name it, so that the two can be moved together."""
    start, end = file.resolve().parent, target.resolve()
    return Path(os.path.relpath(end, start) if start.drive == end.drive else end).as_posix()
