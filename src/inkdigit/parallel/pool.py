"""Long items on local processes, through joblib."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import joblib

from inkdigit.interrupts import on_interrupt
from inkdigit.parallel.workers import Item, Outcome

GRACE = 1.5  # seconds; longer than a step and the writing of its checkpoint


def pool_map(job: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None) -> Iterator[Outcome]:
    """As they finish. Large arrays reach the workers mapped, not copied."""
    pool = _pool(len(items), jobs, return_as="generator_unordered", mmap_mode="c")
    with on_interrupt(_let_workers_save if pool.n_jobs > 1 else None):
        yield from pool(joblib.delayed(_work)(job, item) for item in items)


def pool_in_order(job: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """For items that each go to one worker, so that mapping them would only make a second copy."""
    yield from _pool(len(items), None, return_as="generator", max_nbytes=None)(map(joblib.delayed(job), items))


def _pool(items: int, jobs: int | None, **options: object) -> Any:
    workers = min(items, int(joblib.effective_n_jobs(jobs or -1)))
    # A limit is stated because joblib would otherwise hand each worker the parent's OMP_NUM_THREADS.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=max(1, joblib.cpu_count() // workers)):
        return joblib.Parallel(workers, batch_size=1, **options)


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
