"""Progress bars on standard error: only on a terminal, one at a time, and only once a job has lasted a while."""

import sys
import threading
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from inkdigit.parallel.workers import is_worker

Item = TypeVar("Item")
PATIENCE = 1.0  # seconds before a bar appears
_drawing = threading.Lock()


def track(
    items: Iterable[Item], title: str, total: int | None, done: int = 0, *, in_worker: bool = False
) -> Generator[Item, None, None]:
    """A worker process shares the terminal with others, so it draws only if `in_worker` gives it leave."""
    remaining, started = iter(items), time.monotonic()
    wanted = sys.stderr.isatty() and (in_worker or not is_worker())
    for item in remaining:
        yield item
        done += 1
        if wanted and time.monotonic() - started > PATIENCE and not _drawing.locked():
            with _drawing:
                yield from _with_bar(remaining, title, total, done)


def _with_bar(items: Iterable[Item], title: str, total: int | None, done: int) -> Generator[Item, None, None]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        *([progress.TimeRemainingColumn(compact=True), progress.TextColumn("left")] if total else []),
    )
    # The estimate looks back an hour, since a sweep's items can take minutes each.
    bar = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=3600
    )
    with bar:
        task = bar.add_task(title, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
