"""Where a job runs, and the maps that run it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from inkdigit.errors import UsageError, require_extra

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from inkdigit.parallel.lanes import Spare

MOST_LANES = 8  # by default; each holds a page's activations, and as a process its libraries too
CHUNK, MANY_IMAGES = 256, 8000

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None is one per core
    scheduler: str | None = None
    spares: "Sequence[Spare]" = ()  # processes that were started early for `ordered_map`; without them it uses threads

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            if self.jobs or not self.scheduler:
                raise UsageError("give either a number of jobs or a scheduler's address")
            require_extra("cluster", "a scheduler")

    @property
    def lanes(self) -> int:
        return self.jobs if self.jobs and self.jobs > 0 else min(cores(), MOST_LANES)


EVERY_CORE, ONE_CORE = Workers(), Workers(1)


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(job: Callable[[Item], Outcome], items: Sequence[Item], workers: Workers) -> Iterator[Outcome]:
    """Outcomes as they finish, for a few long items."""
    if workers.scheduler:
        from inkdigit.parallel import cluster

        return cluster.map_as_finished(job, items, workers.scheduler)
    if len(items) <= 1 or workers.jobs == 1:
        return map(job, items)
    from inkdigit.parallel import pool

    return pool.pool_map(job, items, workers.jobs)


def ordered_map(job: Callable[[Item], Outcome], items: Iterable[Item], workers: Workers) -> Iterator[Outcome]:
    """Outcomes in order, for many short items. Only a few are taken ahead, so a long input needs no more memory."""
    if workers.scheduler:
        from inkdigit.parallel import cluster

        return cluster.map_in_order(job, items, workers.scheduler)
    remaining = iter(items)
    first = list(islice(remaining, 2))
    items = chain(first, remaining)
    if workers.lanes == 1 or len(first) < 2:
        return map(job, items)
    from inkdigit.parallel import lanes

    return lanes.lane_map(job, items, workers.lanes, workers.spares)


def chunked_map(job: Callable[[Any], Outcome], items: "Sequence[Any] | NDArray[Any]") -> Iterator[Outcome]:
    """The job's outcome for each slice of a set of images, in order. Only a large set is worth starting processes."""
    chunks = [items[start : start + CHUNK] for start in range(0, len(items), CHUNK)]
    if len(items) < MANY_IMAGES or is_worker():
        return map(job, chunks)
    from inkdigit.parallel import pool

    return pool.pool_in_order(job, chunks)


def is_worker() -> bool:
    from multiprocessing import parent_process

    return parent_process() is not None
