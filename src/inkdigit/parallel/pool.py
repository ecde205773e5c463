"""Long items on local processes, through joblib."""

import time
from collections.abc import Callable, Iterator, Sequence

import joblib

from inkdigit.interrupts import on_interrupt
from inkdigit.parallel.workers import Item, Outcome

GRACE = 1.5  # seconds; longer than a step and the writing of its checkpoint


def pool_map(job: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None) -> Iterator[Outcome]:
    """Large arrays reach the workers mapped, not copied."""
    workers = min(len(items), int(joblib.effective_n_jobs(jobs or -1)))
    # A limit is stated because joblib would otherwise hand each worker the parent's OMP_NUM_THREADS.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=max(1, joblib.cpu_count() // workers)):
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    with on_interrupt(_let_workers_save if workers > 1 else None):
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
