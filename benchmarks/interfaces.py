"""Each feature through the command line and through Python, on a small and a large input. Use a quiet machine.

    python benchmarks/interfaces.py DATA_FOLDER ["PEER COMMAND"]

The peer is any reader that takes `--layout number --format json FILE...`. Pictures are drawn afresh from MNIST.
Command-line figures are whole processes; Python figures are warm calls. Linux only, for the peak memory.
"""

import shlex
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from experiments import RESULTS
from PIL import Image
from processes import INKDIGIT, run

import inkdigit
from inkdigit.exports.descriptions import text_table
from inkdigit.images.decoding import resize
from inkdigit.images.preparation import Preparation
from inkdigit.spreadsheet import csv_text
from inkdigit.synthesis.photos import photograph


def call(function, repeats):
    def once():
        started = time.perf_counter()
        function()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats + 1))


def row(title, arguments=None, function=None, peer=None, repeats=2):
    ours = run(INKDIGIT + arguments, repeats) if arguments else None
    cells = [f"{ours[0]:.2f}", f"{ours[1]:.0f}"] if ours else ["-", "-"]
    cells.append(f"{call(function, repeats):.3f}" if function else "-")
    cells.append(f"{run(peer, 1 + (ours[0] < 1))[0]:.2f}" if peer else "-")
    return [title, *cells]


def draw(folder, data, count, suffix, picture):
    for index in np.random.default_rng().integers(len(data), size=count):
        (place := folder / str(data.targets[index])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture(data.images[index])).save(place / f"{time.perf_counter_ns()}{suffix}")
    return folder


def rows(mnist, peer, scratch):
    data, random, model = inkdigit.load_dataset(mnist), np.random.default_rng(), scratch / "quick.onnx"

    def scans(count):
        return draw(scratch / str(count), data, count, ".png", lambda digit: 255 - resize(digit, 90, 120))

    photos = draw(scratch / "photos", data, 40, ".jpg", lambda digit: resize(photograph(digit, random), 4000, 3000))
    one, some, many = scans(1), scans(1000), scans(10_000)
    yield "job", "command line, s", "peak MB", "Python, s", "peer's process, s"
    yield row("`--help`", ["--help"])
    for title, folder in (("1 scan", one), ("1,000 scans", some), ("40 photos of 12 megapixels", photos)):
        arguments = ["--layout", "number", "--format", "json", *sorted(folder.rglob("*.*"))]
        yield row(f"read {title}", ["read", *arguments], lambda f=folder: inkdigit.read(f), peer and peer + arguments)
    yield row("read 10,000 scans", ["read", many], lambda: inkdigit.read(many), repeats=1)
    script = [sys.executable, Path(__file__).with_name("peers.py"), mnist]
    yield row("train `quick` on MNIST", ["train", mnist, "--recipe", "quick", "-o", model], peer=script)
    yield row("train `digits` on MNIST", ["train", mnist, "-o", scratch / "a.onnx"], repeats=1)
    yield row(
        "train `quick` on 10,000 files", ["train", many, "--recipe", "quick", "-o", scratch / "a.onnx"], repeats=1
    )
    loaded, test = inkdigit.load(model), inkdigit.load_dataset(mnist, "test")
    yield row("evaluate on MNIST's 10,000", ["evaluate", model, mnist], lambda: loaded.score(test.images, test.targets))
    yield row("the same with a report", ["evaluate", model, mnist, "--report", scratch / "a.html"])
    training = next(mnist.glob("train-images*"))
    yield row("predict 60,000", ["predict", model, training], lambda: loaded.predict(data.images))
    for title, source in (("1,000 files", some), ("60,000 images", mnist)):
        yield row(f"suggest 50 of {title}", ["suggest", source, "--count", "50", "-o", scratch / title], repeats=1)
    pictures = inkdigit.load_dataset(many).images
    yield row("normalise 10,000 scans", function=lambda: Preparation("digit", (28, 28, 1))(pictures), repeats=1)
    yield row("GSC bits of 10,000 scans", function=lambda: Preparation("gsc", (512,))(pictures), repeats=1)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        found = list(rows(Path(sys.argv[1], "mnist"), shlex.split(" ".join(sys.argv[2:])), Path(folder)))
    (RESULTS / "interfaces.csv").write_text(csv_text(found), encoding="utf-8")
    print(text_table(found))
