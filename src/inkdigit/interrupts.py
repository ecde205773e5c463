"""Ctrl-C, handled so that work in progress can be saved first."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def on_interrupt(handler: Callable[[], None] | None) -> Iterator[None]:
    """Within the block, Ctrl-C calls `handler`. None, or a thread that cannot get signals, changes nothing."""
    with _handled_by((lambda *_: handler()) if handler else None):
        yield


@contextmanager
def deaf() -> Iterator[None]:
    """A process that is started within the block ignores Ctrl-C for good, and leaves it to its parent."""
    with _handled_by(signal.SIG_IGN):
        yield


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None] | int | None) -> Iterator[None]:
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
