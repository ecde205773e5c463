"""Maps over workers: processes for sweeps and bags, and threads for reading."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from inkdigit.interrupts import on_interrupt

GRACE = 1.5  # seconds; longer than a step and the writing of its checkpoint
MOST_THREADS = 4  # each holds a page's activations, and more would mostly wait for the interpreter
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def worker_count(items: int, jobs: int | None) -> int:
    """`jobs` of None or -1 is one worker per core."""
    import joblib  # slow to import, and reading does without it

    return min(items, int(joblib.effective_n_jobs(jobs or -1)))


def parallel_map(job: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None) -> Iterator[Outcome]:
    """Outcomes as they finish. Large arrays reach the workers mapped, not copied."""
    workers = worker_count(len(items), jobs)
    if workers <= 1:
        yield from map(job, items)
        return
    import joblib

    # A limit is stated because joblib would otherwise hand each worker the parent's OMP_NUM_THREADS.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=max(1, joblib.cpu_count() // workers)):
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    with on_interrupt(_let_workers_save):
        yield from pool(joblib.delayed(_work)(job, item) for item in items)


def ordered_map(job: Callable[[Item], Outcome], items: Iterable[Item], jobs: int | None) -> Iterator[Outcome]:
    """Outcomes in order, from threads. Only a few items are taken ahead, so a long input needs no more memory."""
    workers = jobs or min(os.cpu_count() or 1, MOST_THREADS)
    with ThreadPoolExecutor(workers) as pool:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            running.append(pool.submit(job, item))
            while running and (len(running) > workers or running[0].done()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _work(job: Callable[[Item], Outcome], item: Item) -> Outcome:
    try:
        return job(item)
    except KeyboardInterrupt:
        time.sleep(2 * GRACE)  # or this worker would start the next item
        raise


def _let_workers_save() -> None:
    """They get the terminal's Ctrl-C too, and joblib kills them as soon as it reaches this process."""
    time.sleep(GRACE)
    raise KeyboardInterrupt
