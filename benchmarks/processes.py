"""Run a command as a whole process, and take its time and peak memory. Linux only."""

import compileall
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

import inkdigit

INKDIGIT = [Path(sys.executable).with_name("inkdigit")]
# A child starts with its parent's peak memory, so a small process stands between this one and the command.
PEAK = (
    "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
    "status = s.run(sys.argv[1:], stderr=s.DEVNULL).returncode; "
    "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024, file=sys.stderr); sys.exit(status)"
)

compileall.compile_dir(Path(inkdigit.__file__).parent, quiet=1)  # as pip does for the peers, but not for a checkout


class Outcome(NamedTuple):
    seconds: float
    megabytes: float  # of its largest process
    output: str


def run(command, repeats=1):
    """The quickest of the repeats."""
    words = [sys.executable, "-c", PEAK, *map(str, command)]
    done = (subprocess.run(words, capture_output=True, encoding="utf-8", check=True) for _ in range(repeats))
    return min(Outcome(*map(float, one.stderr.split()), one.stdout) for one in done)


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*options):
    """A client of a fresh server, and that server's process id."""
    with TemporaryDirectory() as store:
        command = [*INKDIGIT, "serve", "--no-browser", "--port", "0", "--store", store, *options]
        with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            yield httpx.Client(base_url=server.stdout.readline().strip(), timeout=600, trust_env=False), server.pid
