"""Progress bars on standard error: only on a terminal, and only once a job has lasted long enough to need one."""

import sys
import time
from collections.abc import Generator, Iterable
from multiprocessing import parent_process
from typing import TypeVar

Item = TypeVar("Item")
PATIENCE = 1.0  # seconds before a bar appears


def track(items: Iterable[Item], title: str, total: int, done: int = 0) -> Generator[Item, None, None]:
    remaining = iter(items)
    if not sys.stderr.isatty() or parent_process():
        yield from remaining
        return
    started = time.monotonic()
    for item in remaining:
        yield item
        done += 1
        if time.monotonic() - started > PATIENCE:
            break
    else:
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("left"),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total, completed=done)
        for item in remaining:
            yield item
            bar.advance(task)
