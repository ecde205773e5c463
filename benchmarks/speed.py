"""Time everything, and write docs/performance.md. Use a quiet Linux machine; it takes most of an hour.

    python benchmarks/speed.py DATA_FOLDER [--peer "COMMAND"] [--only TABLE...]

The peer is any reader that takes `--layout KIND --format json FILE...`.
"""

import argparse
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import comparisons
import features
import server
import write_results
from drawn import Inputs
from experiments import RESULTS

from inkdigit.spreadsheet import csv_text

TABLES = {
    "against-readers": comparisons.against_readers,
    "against-trainers": comparisons.against_trainers,
    "reading-times": features.reading,
    "data-times": features.data,
    "training-times": features.training,
    "server": server.under_load,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        inputs = Inputs(arguments.data, Path(scratch))
        for name in arguments.only:
            rows = []
            for row in TABLES[name](inputs, arguments.peer):
                print(*row, sep=" | ", flush=True)
                rows.append(row)
            (RESULTS / f"{name}.csv").write_text(csv_text(rows), encoding="utf-8")
    write_results.write_page("performance")
