"""Items on a Dask cluster, whose workers share no disk with this machine.

Data travels as tasks and is never scattered: the scheduler keeps a task's arguments, so it can give them to another
worker when one dies, while scattered data would die with it.
"""

import io
import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any

import distributed

from inkdigit.errors import InkdigitError
from inkdigit.parallel.workers import Item, Outcome

CONNECTING, FIRST_WORKER = 10, 120  # seconds of patience
AHEAD = 3  # items for each of the cluster's threads
RECOUNT = 50  # items after which the threads are counted again, since workers come and go
BULKY = 100_000  # bytes from which a file is sent by itself, once for all the items in a row that hold it


def map_in_order(job: Callable[[Item], Outcome], items: Iterable[Item], address: str) -> Iterator[Outcome]:
    with _connected(address) as client:
        sender, running, room = _Sender(client, job), deque[Any](), 0
        for count, item in enumerate(items):
            if count % RECOUNT == 0:
                room = AHEAD * max(sum(client.nthreads().values()), 1)
            running.append(sender.send(item))
            while running and (len(running) >= room or running[0].done()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def map_as_finished(job: Callable[[Item], Outcome], items: Iterable[Item], address: str) -> Iterator[Outcome]:
    """An item to each idle worker. Left to itself, the scheduler queues a few items where their data is already."""
    with _connected(address) as client:
        sender, waiting, finished = _Sender(client, job), deque(items), SimpleQueue[Any]()
        running: dict[Any, str] = {}
        while waiting or running:
            for worker in [worker for worker in client.nthreads() if worker not in running.values()][: len(waiting)]:
                future = sender.send(waiting.popleft(), workers=[worker], allow_other_workers=True)
                running[future] = worker
                future.add_done_callback(finished.put)
            try:
                del running[future := finished.get(timeout=1)]
            except Empty:  # a worker may have joined meanwhile
                continue
            yield future.result()


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters arrives as an exception
    try:
        client = distributed.Client(address, timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InkdigitError(f"{address}: no Dask scheduler answers there; give it as tcp://HOST:PORT") from None
    with client:
        try:
            client.wait_for_workers(1, FIRST_WORKER)
        except TimeoutError:
            raise InkdigitError(f"{address}: the scheduler has no workers; start one with dask worker") from None
        try:
            yield client
        except distributed.KilledWorker:
            raise InkdigitError(f"{address}: several workers died on one task; give them more memory") from None
        except ImportError as error:
            raise InkdigitError(f"{address}: a worker lacks {error.name}; install the same packages there") from None
        except (CancelledError, OSError, distributed.client.ClosedClientError):
            raise InkdigitError(f"{address}: the connection to the scheduler was lost") from None


class _Sender:
    def __init__(self, client: Any, job: object) -> None:
        self.client = client
        self.job = self._submit(_unpack_job, pickle.dumps(job, protocol=5), version("inkdigit"))
        self.held: dict[int, tuple[bytes, Any]] = {}  # the last item's bulky files, by identity

    def send(self, item: object, **placing: object) -> Any:
        packer = _Packer(stream := io.BytesIO())
        packer.dump(item)
        self.held = {key: self.held.get(key) or (file, self._submit(bytes, file)) for key, file in packer.files.items()}
        return self._submit(_run, self.job, stream.getvalue(), *(future for _, future in self.held.values()), **placing)

    def _submit(self, function: Callable[..., object], *arguments: object, **placing: object) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *arguments, pure=False, **placing)


class _Packer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, protocol=5)
        self.files: dict[int, bytes] = {}

    def persistent_id(self, obj: object) -> int | None:
        if not isinstance(obj, bytes) or len(obj) < BULKY:
            return None
        self.files[id(obj)] = obj
        return list(self.files).index(id(obj))


class _Unpacker(pickle.Unpickler):
    files: tuple[bytes, ...]

    def persistent_load(self, pid: int) -> bytes:
        return self.files[pid]


def _unpack_job(packed: bytes, release: str) -> object:
    if (own := version("inkdigit")) != release:
        raise InkdigitError(f"a worker has inkdigit {own}, and this machine {release}; install the same on all")
    return pickle.loads(packed)


def _run(job: Callable[[Any], object], packed: bytes, *files: bytes) -> object:
    unpacker = _Unpacker(io.BytesIO(packed))
    unpacker.files = files
    return job(unpacker.load())
