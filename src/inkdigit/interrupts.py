"""Ctrl-C, handled so that work in progress can be saved first."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_interrupt(handler: Callable[[], None] | None) -> Iterator[None]:
    """Within the block, Ctrl-C calls `handler`. None, or a thread that cannot get signals, changes nothing."""
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, lambda *_: handler())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
