"""One map over worker processes, for sweeps and bags."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def parallel_map(job: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None) -> Iterator[Outcome]:
    """Outcomes as they finish. `jobs` of None or -1 is one worker per core; large arrays reach workers mapped."""
    workers = min(len(items), joblib.effective_n_jobs(jobs or -1))
    if workers <= 1:
        return map(job, items)
    # A limit is stated because joblib would otherwise hand each worker the parent's OMP_NUM_THREADS.
    with joblib.parallel_config(backend="loky", inner_max_num_threads=max(1, joblib.cpu_count() // workers)):
        pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1, mmap_mode="c")
        outcomes: Iterator[Outcome] = pool(joblib.delayed(job)(item) for item in items)
        return outcomes
