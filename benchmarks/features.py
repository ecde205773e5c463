"""Every feature through each interface that has it, on a small input and on one of ten times the usual size."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from PIL import Image
from processes import INKDIGIT, run, serving, timed
from sklearn.datasets import load_svmlight_file

import inkdigit
from inkdigit.images.preparation import Preparation
from inkdigit.synthesis.fields import draw_field
from inkdigit.synthesis.pages import draw_tile
from inkdigit.synthesis.sources import load_bank

HEADER = ("job", "count", "command, s", "MB", "Python, s", "HTTP, s", "peer, s")
SHORT = {"schedule.steps": 100}
FAMILIES = {
    "quick": SHORT,
    "digits": SHORT,
    "photos": {"schedule.steps": 20},
    "mlp": SHORT,
    "linear": SHORT,
    "svm-mnist": SHORT,
    "logistic-gd": {"method.epochs": 2},
    "few-labels": SHORT | {"split.labels_per_class": 10, "unlabelled.steps": 50, "network.width": 0.25},
    "pseudo-label": SHORT | {"bag.members": 1, "network.width": 0.25},
    "quick, a bag of 4": SHORT | {"bag.members": 4},
}


def row(job, count, command=None, python=None, http=None, peer=None):
    """Commands are whole processes, and calls are warm. What takes under a second is given the best of three."""

    def quickest(measure):
        first = measure()
        return first if first[0] > 1 else min(first, measure(), measure())

    ours = quickest(lambda: run([*INKDIGIT, *command])) if command else None
    calls = (f"{quickest(lambda call=call: timed(call)[1:])[0]:.3g}" if call else "-" for call in (python, http, peer))
    return job, f"{count:,}", *((f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}") if ours else "--"), *calls


def post_all(client, files, options):
    def post(path):
        client.post("/api/read", files={"file": path.read_bytes()}, data=options).raise_for_status()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(post, files))


def review(client, files):
    batch = f"/api/batches/{client.post('/api/batches', json={'name': 'a'}).json()['id']}"
    for path in files:
        client.post(f"{batch}/files", files={"file": path.read_bytes() + path.name.encode()})  # twins would be dropped
    while client.get(batch).json()["waiting"]:
        time.sleep(0.02)
    return batch


def reading(inputs, peer):
    yield HEADER
    yield row("`--help`", 1, ["--help"])
    inputs.pictures("covers")
    with serving("--form", inputs.form) as (client, _):
        for kind, layout, counts in (
            ("fields", "number", (1, 10_000)),
            ("pages", "page", (1, 200)),
            ("tables", "table", (1, 50)),
        ):
            for count in counts:
                files, options = (
                    list((folder := inputs.folder(kind, count)).iterdir()),
                    ["--layout", layout, "--format", "json"],
                )
                python, http = (
                    partial(inkdigit.read, folder, layout=layout),
                    partial(post_all, client, files, {"layout": layout}),
                )
                theirs = partial(run, [*peer, *options, *files]) if peer and count == 1 else None
                yield row(f"read {kind}", count, ["read", folder, *options], python, http, theirs)
        for count in (1, 300):
            folder = inputs.folder("covers", count)
            python, http = (
                partial(inkdigit.read, folder, form=inputs.form),
                partial(post_all, client, list(folder.iterdir()), {"form": "exam"}),
            )
            yield row("read exam covers", count, ["read", folder, "--form", inputs.form], python, http)
        for count in (1, 300):
            pdf = inputs.pdf(count)
            yield row(
                "read a PDF's pages",
                count,
                ["read", pdf],
                partial(inkdigit.read, pdf),
                partial(post_all, client, [pdf], {}),
            )
        for count in (1, 50):
            files = list((folder := inputs.folder("tables", count)).iterdir())
            yield row("tables to xlsx", count, ["read", folder, "-o", inputs.scratch / "a.xlsx"])
            yield row("tables, annotated", count, ["read", folder, "--annotate", inputs.scratch / "annotated"])
            yield row("review: take tables in", count, http=partial(review, client, files))
            batch = review(client, files)
            yield row("review: next flagged value", count, http=partial(client.get, f"{batch}/queue"))
            yield row("review: download xlsx", count, http=partial(client.get, f"{batch}/download.xlsx"))


def data(inputs, _):
    yield HEADER
    peers = {
        "pixel CSV": lambda path: np.loadtxt(path, np.uint8, delimiter=",", skiprows=1),
        "libsvm": lambda path: load_svmlight_file(str(path)),
        "class folders": lambda path: [np.asarray(Image.open(file)) for file in path.glob("*/*")],
    }
    large = {"idx": 600_000, "npz": 600_000, "CIFAR": 500_000, "pixel CSV": 420_000, "libsvm": 70_000, "GSC": 200_000}
    for layout, most in (large | {"class folders": 200_000}).items():
        for count in (1000, most):
            path = inputs.layout(layout, count)
            theirs = partial(peers[layout], path) if layout in peers else None
            command = ["show", path, "-o", inputs.scratch / "a.png"]
            yield row(f"load {layout}", count, command, partial(inkdigit.load_dataset, path), peer=theirs)
    bank = load_bank(inputs.data)[0]
    for count in (100, 20_000):
        scans = inkdigit.load_dataset(inputs.folder("scans", count)).images
        yield row("normalise scans", count, python=partial(Preparation("digit", (28, 28, 1)), scans))
        yield row("GSC bits of scans", count, python=partial(Preparation("gsc", (512,)), scans))
    for name, draw, counts in (("fields", draw_field, (100, 5000)), ("page tiles", draw_tile, (10, 300))):
        for count in counts:
            yield row(f"draw {name}", count, python=lambda d=draw, n=count: [d(bank, inputs.chance) for _ in range(n)])


def training(inputs, _):
    yield HEADER
    model, report = inputs.scratch / "a.onnx", inputs.scratch / "a.html"
    for count in (6000, 600_000):
        path, (images, labels) = inputs.layout("npz", count), inputs.arrays(count)
        for family, settings in FAMILIES.items():
            recipe, options = family.partition(",")[0], [f"--set={key}={value}" for key, value in settings.items()]
            command = ["train", path, "--recipe", recipe, *options, "-o", model]
            yield row(
                f"train {family}",
                count,
                command,
                partial(inkdigit.ImageClassifier(recipe, settings=settings).fit, images, labels),
            )
        yield row(
            "sweep of 4 runs",
            count,
            ["sweep", path, "--recipe", "quick,linear", "--seeds", 2, "--set=schedule.steps=100"],
        )
        fitted = inkdigit.ImageClassifier("quick", settings=SHORT).fit(images, labels)
        yield row("export", count, python=partial(fitted.save, model))
        loaded = inkdigit.load(model)
        yield row("predict", count, ["predict", model, path], partial(loaded.predict, images))
        yield row("evaluate", count, ["evaluate", model, path], partial(loaded.score, images, labels))
        yield row("evaluate with a report", count, ["evaluate", model, path, "--report", report])
        yield row("suggest 50", count, ["suggest", path, "--count", 50, "-o", inputs.scratch / f"suggested-{count}"])
    for recipe, count in (("numbers", 2000), ("pages", 100)):
        options = [f"--set=synthesis.count={count}", "--set=schedule.steps=20"]
        yield row(f"train {recipe}", count, ["train", inputs.data, "--recipe", recipe, *options, "-o", model])
