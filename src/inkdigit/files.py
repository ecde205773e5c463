"""Opening and replacing files, with errors that name them."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from inkdigit.errors import InkdigitError, UsageError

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


def read_bytes(path: PathLike) -> bytes:
    with naming(path):
        content = Path(path).read_bytes()
    if not content:
        raise InkdigitError(f"{path}: the file is empty")
    return content


def read_text(path: PathLike) -> str:
    with naming(path):
        return read_bytes(path).decode("utf-8-sig")


def replace_file(path: PathLike, content: bytes | str) -> None:
    """Write all of the content or none of it: a failure leaves the old file whole."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    with naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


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
