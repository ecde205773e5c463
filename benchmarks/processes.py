"""Run a command as a whole process, and take its time and peak memory. Linux only."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

INKDIGIT = [Path(sys.executable).with_name("inkdigit")]
# A child starts with its parent's peak memory, so a small process stands between this one and the command.
PEAK = (
    "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
    "status = s.run(sys.argv[1:], stderr=s.DEVNULL).returncode; "
    "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024, file=sys.stderr); sys.exit(status)"
)


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command, repeats=1):
    """The quickest of the repeats."""
    words = [sys.executable, "-c", PEAK, *map(str, command)]
    done = (subprocess.run(words, capture_output=True, encoding="utf-8", check=True) for _ in range(repeats))
    return min(Outcome(*map(float, one.stderr.split()), one.stdout) for one in done)
