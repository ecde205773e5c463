"""The `inkdigit` program, also as `python -m inkdigit`. It sets up the process before any large library loads."""

import gc
import os
import sys

# Reading gives each page a core, and the libraries' own threads would only compete with that.
READING = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


def run() -> int:
    if sys.argv[1:2] in (["read"], ["serve"]):
        os.environ.update(READING | dict(os.environ))
    gc.set_threshold(50_000)  # importing makes many objects and no garbage

    from inkdigit.cli.main import main

    status = main()
    gc.freeze()  # or the interpreter would take the libraries apart before it exits
    return status


if __name__ == "__main__":
    sys.exit(run())
