"""Short items on local threads, each of which hands its work to a process of its own once that has started.

A pool would make every job wait for its processes' imports, which take as long as reading several pages. Threads
alone never wait, but share one interpreter, and so gain little on small crops.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from inkdigit.interrupts import deaf
from inkdigit.parallel.workers import Item, Outcome, Workers

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

AHEAD = 4  # items for each lane; with fewer, one slow page leaves the other lanes idle


class Spare:
    """A process that imports a module, and then runs one job on whatever it is sent."""

    def __init__(self, module: str) -> None:
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process, self.briefed = context.Process(target=_serve, args=(module, theirs), daemon=True), False
        with theirs, deaf():
            self.process.start()

    def run(self, job: Callable[[Item], Outcome], item: Item) -> Outcome:
        """While the process is starting, or if it has died, the calling thread does the work."""
        with suppress(EOFError, OSError):
            if not self.briefed and self.pipe.poll():
                self.briefed = self.pipe.recv()
                self.pipe.send(job)
            if self.briefed:
                self.pipe.send(item)
                outcome: Outcome = self.pipe.recv()
                return outcome
        return job(item)

    def close(self) -> None:
        self.process.kill()
        self.process.join()


@contextmanager
def with_spares(workers: Workers, module: str, most: int) -> Iterator[Workers]:
    """For one map of up to `most` items. Enter it before importing `module`, so that all import it side by side."""
    count = 0 if workers.scheduler else min(workers.lanes, most) - 1
    with ExitStack() as stack:
        yield replace(workers, spares=[stack.enter_context(closing(Spare(module))) for _ in range(count)])


def lane_map(
    job: Callable[[Item], Outcome], items: Iterable[Item], lanes: int, spares: Sequence[Spare]
) -> Iterator[Outcome]:
    free: SimpleQueue[Spare | None] = SimpleQueue()
    for lane in [*[None] * (lanes - len(spares)), *spares]:
        free.put(lane)

    def run(item: Item) -> Outcome:
        spare = free.get()
        try:
            return spare.run(job, item) if spare else job(item)
        finally:
            free.put(spare)

    pool, running = ThreadPoolExecutor(lanes), deque[Future[Outcome]]()
    try:
        for item in items:
            running.append(pool.submit(run, item))
            while running and (len(running) >= AHEAD * lanes or running[0].done()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _serve(module: str, pipe: "Connection[Any, Any]") -> None:
    """It ends with the pipe, so it never outlives its parent. If an item fails, the parent's own try shows why."""
    with suppress(Exception, KeyboardInterrupt):
        import_module(module)
        pipe.send(True)
        job = pipe.recv()
        while True:
            pipe.send(job(pipe.recv()))
