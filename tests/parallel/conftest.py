import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import distributed
import pytest


@contextmanager
def dask(folder, *arguments):
    """In an empty folder of its own, from which no relative path leads to the test's files."""
    folder.mkdir()
    command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
    with subprocess.Popen(
        [*command, "--dashboard-address=127.0.0.1:0"], cwd=folder, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler on loopback. `fill()` brings it to two workers, and gives their processes."""
    folder, started = tmp_path_factory.mktemp("cluster"), []
    contact = f"--scheduler-file={folder / 'contact.json'}"
    with ExitStack() as stack:
        stack.enter_context(dask(folder / "scheduler", "scheduler", "--port=0", contact))
        client = stack.enter_context(distributed.Client(scheduler_file=folder / "contact.json", set_as_default=False))

        def fill():
            while len(alive := [process for process in started if process.poll() is None]) < 2:
                worker = dask(folder / str(len(started)), "worker", contact, "--no-nanny", "--nthreads=1")
                started.append(stack.enter_context(worker))
            client.wait_for_workers(2, 60)
            return alive

        yield SimpleNamespace(address=client.scheduler.address, fill=fill, client=client)
