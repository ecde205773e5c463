"""The headline ratios. Both sides of each take turns within one run, and each is given its median."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean, median

import peers
from experiments import RESULTS
from processes import INKDIGIT, run, running, timed

from inkdigit import ImageClassifier, load_dataset
from inkdigit.spreadsheet import csv_text

HEADER = ("what", "this", "against", "ratio")
CONVNET_STEPS = 2000  # a tenth of the published run; every step costs the same


def in_turns(rounds, *measures):
    return [
        median(column) for column in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    ]


def process(*command):
    return lambda: run(command).seconds


def faster(what, ours, theirs):
    return what, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f} times as fast"


def against_readers(inputs, peer):
    yield HEADER
    batches = [("fields", "number", 1), ("fields", "number", 1000), ("pages", "page", 20), ("tables", "table", 5)]
    for kind, layout, count in batches if peer else ():
        arguments = ["--layout", layout, "--format", "json", *inputs.folder(kind, count).iterdir()]
        times = in_turns(7 if count == 1 else 3, process(*INKDIGIT, "read", *arguments), process(*peer, *arguments))
        yield faster(
            f"{count:,} {kind}, against the peer" if count > 1 else "one field, cold, against the peer", *times
        )
    command, first = [*INKDIGIT, "read", inputs.folder("pages", 100)], min(os.sched_getaffinity(0))
    two = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    times = in_turns(3, process("taskset", "-c", two, *command), process("taskset", "-c", first, *command))
    yield faster("100 pages on two cores, against one core", *times)
    short, long = (run([*INKDIGIT, "read", inputs.pdf(count), "--format", "json"]) for count in (50, 500))
    memory = (
        f"{long.megabytes:.0f} MB",
        f"{short.megabytes:.0f} MB",
        f"{long.megabytes / short.megabytes:.2f} times as much",
    )
    yield "memory for a PDF of 500 pages, against 50", *memory
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with running(
        [*INKDIGIT, "read", inputs.pdf(500), "--format", "json"], stdout=subprocess.PIPE, env=buffered
    ) as reader:
        yield (
            "its first page comes out, against its last",
            f"{timed(reader.stdout.readline)[1]:.2f} s",
            f"{long.seconds:.2f} s",
            "-",
        )
    cluster, local = on_a_cluster(command)
    yield faster("those 100 pages on two Dask workers, against `--jobs 2`", cluster, local)
    page = fmean(map(len, inputs.pictures("pages"))), len(long.output) / 500
    (RESULTS / "million.csv").write_text(csv_text(million_pages(2 * cluster / 100, *page, long.megabytes)))


def million_pages(core_seconds, bytes_in, bytes_out, megabytes):
    hours = 1e6 * core_seconds / 3600
    yield "what", "needs"
    yield "one page", f"{core_seconds:.2f} s of a core"
    yield "a million pages", f"{hours:.0f} core hours"
    for count in (2, 16, 64):
        memory, traffic = count * megabytes / 1024, count / core_seconds * bytes_in * 8 / 1e6
        yield (
            f"on {count} cores",
            f"{hours / count:.1f} hours, {memory:.1f} GB of memory, {traffic:.0f} Mbit/s of network",
        )
    yield "files in, and JSON out", f"{bytes_in / 1e3:.0f} GB and {bytes_out / 1e3:.0f} GB"


def on_a_cluster(command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", Path(sys.executable).with_name("dask")
    scheduler = ["scheduler", "--host=127.0.0.1", f"--port={port}", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    worker = ["worker", address, "--nworkers=2", "--nthreads=1", "--host=127.0.0.1", "--no-dashboard"]
    with ExitStack() as stack:
        for part in (scheduler, worker):
            stack.enter_context(running([dask, *part], stderr=subprocess.DEVNULL))
        time.sleep(5)
        return in_turns(3, process(*command, "--scheduler", address), process(*command, "--jobs", 2))


def against_trainers(inputs, _):
    yield HEADER
    data, test = load_dataset(inputs.mnist), load_dataset(inputs.mnist, "test")

    def race(what, ours, theirs, rounds):
        """Each side takes a seed, and gives a function that predicts."""
        runs = [[timed(side, seed) for side in (ours, theirs)] for seed in range(rounds)]
        sides = [
            (
                median(seconds for _, seconds in side),
                fmean((predict(test.images) == test.targets).mean() for predict, _ in side),
            )
            for side in zip(*runs, strict=True)
        ]
        return (
            what,
            *(f"{s:.2f} s, {right:.2%} right" for s, right in sides),
            faster(what, sides[0][0], sides[1][0])[-1],
        )

    def fit(recipe, seed, **settings):
        return ImageClassifier(recipe, settings=settings, random_state=seed).fit(data.images, data.targets).predict

    fit("quick", 0), peers.yardstick(data.images[:999], data.targets[:999], 0)  # neither pays for its first call
    yield race(
        "`quick`, against the yardstick",
        lambda s: fit("quick", s),
        lambda s: peers.yardstick(data.images, data.targets, s),
        7,
    )
    command = [*INKDIGIT, "train", inputs.mnist, "--recipe", "quick", "-o", inputs.scratch / "a.onnx"]
    times = in_turns(3, process(*command), process(sys.executable, peers.__file__, inputs.mnist))
    yield faster("the same as whole processes, ours with its export", *times)
    yield race(
        f"{CONVNET_STEPS:,} steps of `convnet`, against plain PyTorch",
        lambda seed: fit("convnet", seed, schedule={"steps": CONVNET_STEPS}),
        lambda seed: peers.plain_convnet(data.images, data.targets, seed, CONVNET_STEPS),
        1,
    )

    def crowded(job):
        with running(["taskset", "-c", max(os.sched_getaffinity(0)), sys.executable, "-c", "while True: pass"]):
            return timed(job)[1]

    for recipe, settings in (("quick", {}), ("digits", {"schedule": {"steps": 150}})):
        job = lambda r=recipe, s=settings: fit(r, 0, **s)  # noqa: E731
        busy, idle = in_turns(3, lambda job=job: crowded(job), lambda job=job: timed(job)[1])
        yield (
            f"`{recipe}` while another program holds a core, against idle",
            f"{busy:.2f} s",
            f"{idle:.2f} s",
            f"{busy / idle:.2f} times as long",
        )
    for layout, count, pixels in (("idx", 600_000, 784), ("class folders", 200_000, 4800)):
        large, small = (run([*command[:2], inputs.layout(layout, n), *command[3:]]) for n in (count, count // 10))
        what = f"training `quick` on {count:,} images ({layout}, {count * pixels >> 20} MB), against a tenth"
        yield (
            what,
            *(f"{o.seconds:.1f} s, {o.megabytes:.0f} MB" for o in (large, small)),
            f"{large.seconds / small.seconds:.1f} times as long",
        )
