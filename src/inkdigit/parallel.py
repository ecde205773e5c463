"""One map over worker processes, for sweeps and bags."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from inkdigit.interrupts import on_interrupt

GRACE = 1.5  # seconds; longer than a step and the writing of its checkpoint
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def worker_count(items: int, jobs: int | None) -> int:
    """`jobs` of None or -1 is one worker per core."""
    return min(items, int(joblib.effective_n_jobs(jobs or -1)))


def parallel_map(job: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None) -> Iterator[Outcome]:
    """Outcomes as they finish. Large arrays reach the workers mapped, not copied."""
    workers = worker_count(len(items), jobs)
    if workers <= 1:
        yield from map(job, items)
        return
    # A limit is stated because joblib would otherwise hand each worker the parent's OMP_NUM_THREADS.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=max(1, joblib.cpu_count() // workers)):
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    with on_interrupt(_let_workers_save):
        yield from pool(joblib.delayed(_work)(job, item) for item in items)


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
