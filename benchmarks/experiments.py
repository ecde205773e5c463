"""The runs behind docs/results.md. Each is `inkdigit sweep`, which writes benchmarks/results/NAME.csv.

    python benchmarks/experiments.py DATA_FOLDER [NAME...]

docs/data.md says what DATA_FOLDER holds. Runs that a file has already are not repeated; delete it to run them again.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from inkdigit import load_dataset
from inkdigit.cli.main import main

RESULTS = Path(__file__).resolve().parent / "results"
PART_A = "mnist --test buffalo/Numerals"
WHOLE = "--validation 0"
HEADS = "--grid head=softmax,svm"
CIFAR, FER = "cifar-10-batches-bin", "fer2013.csv"
RATES = ",".join(str(hundredths / 100) for hundredths in range(1, 16))
FEW = f"{WHOLE} --recipe few-labels"
KEEP = "--set split.labels_per_class"
ALONE = "--seeds 3 --set unlabelled=off --grid schedule.steps"
SCANS = f"mnist {FEW} --unlabelled buffalo/Numerals --test buffalo/Test"
DRAWS = range(3)

# {made} is a folder of the data sets that MAKERS draw from MNIST.
EXPERIMENTS = {
    "logistic-gd": [f"{PART_A} --recipe logistic-gd --grid method.rate={RATES}"],
    "logistic-gd-l2": [f"{PART_A} --recipe logistic-gd --grid method.rate=0.01,0.02 --set method.l2=1"],
    "part-a": [f"{PART_A} --recipe logistic-sgd,backprop,convnet"],
    "hidden-layer": [f"{PART_A} --recipe hidden-layer --seeds 3"],
    "hidden-layer-sweep": [
        f"{PART_A} --recipe hidden-layer --grid network.hidden=784,864,944,1024"
        " --grid optimiser.rate=0.01,0.02,0.03,0.04,0.05"
    ],
    "preprocessing": [f"{PART_A} --recipe linear,mlp,quick --grid preprocess=pad,digit"],
    "part-b": [f"gsc {WHOLE} --recipe gsc-logistic,gsc-network,gsc-backprop --test buffalo/Test"],
    "gsc-files": [f"gsc {WHOLE} --recipe gsc --seeds 3 --test buffalo/Test"],
    "gsc-scans": [f"buffalo/Numerals {WHOLE} --recipe gsc --seeds 3 --test buffalo/Test"],
    "svm-mnist": [f"mnist {WHOLE} --recipe svm-mnist {HEADS}"],
    "svm-cifar": [f"{CIFAR} {WHOLE} --recipe svm-cifar {HEADS}"],
    "svm-faces": [f"{FER} {WHOLE} --recipe svm-faces {HEADS}"],
    "heads-mnist": [
        f"mnist {WHOLE} --recipe svm-mnist {heads} --seeds 5 --set schedule.steps=3000"
        for heads in (HEADS, "--set optimiser.rate=0.01 --set head.kind=softmax")
    ],
    "heads-cifar": [f"{CIFAR} {WHOLE} --recipe svm-cifar {HEADS} --seeds 5 --set schedule.steps=600"],
    "heads-faces": [f"{FER} {WHOLE} --recipe svm-faces {HEADS} --seeds 5 --set schedule.steps=300"],
    "pseudo-label": [f"mnist {WHOLE} --recipe pseudo-label --set bag.members=1"],
    "pseudo-label-bag": [f"mnist {WHOLE} --recipe pseudo-label --set schedule.steps=4500"],
    "few-100": [f"mnist {FEW} {KEEP}=10 --seeds 5", f"mnist {FEW} {KEEP}=10 {ALONE}=300,600,1200"],
    "few-3000": [f"mnist {FEW} {KEEP}=300 --seeds 3", f"mnist {FEW} {KEEP}=300 {ALONE}=400,1000"],
    "few-3000-bag": [f"mnist {FEW} {KEEP}=300 --set bag.members=3 --set bag.bootstrap=false"],
    "uneven": [f"{{made}}/uneven.npz {FEW} {KEEP}=10 {way}" for way in ("--seeds 3", f"{ALONE}=300,600")],
    "fashion": [f"fashion-mnist {FEW} {KEEP}=25 {way}" for way in ("--seeds 3", f"{ALONE}=200,600")],
    "adaptation": [f"{SCANS} --seeds 3", f"{SCANS} {ALONE}=600,1200"],
    "suggest": [
        f"{{made}}/{way}-{draw}.npz {FEW} --set name={way} --grid schedule.steps=250,500,1000"
        for way in ("suggested", "random")
        for draw in DRAWS
    ],
}


def make_uneven(save, data):
    """The commonest digit is 10 times the rarest, in an order that has nothing to do with their shapes."""
    counts = np.random.default_rng(0).permutation(np.geomspace(5400, 540, 10).astype(int))
    save("uneven", np.sort(np.hstack([np.flatnonzero(data.targets == d)[:n] for d, n in enumerate(counts)])))


def make_suggested(save, data):
    """Each draw chooses 50 from its own third of the training images, without seeing a label."""
    from inkdigit.datasets.dataset import labelled
    from inkdigit.training.suggesting import suggest_images

    for draw in DRAWS:
        pool = np.arange(draw, len(data), len(DRAWS))
        chosen = suggest_images(labelled("pool", data.images[pool], None), 50, None, np.zeros(len(pool), bool))
        save(f"suggested-{draw}", pool[chosen])
        # A random 50 that lacked a digit would make the comparison too easy, so it is drawn again.
        random = np.random.default_rng(draw)
        while len(set(data.targets[chosen := random.choice(pool, 50, replace=False)])) < 10:
            pass
        save(f"random-{draw}", chosen)


MAKERS = {"uneven": make_uneven, "suggest": make_suggested}


def run(name, made):
    if name in MAKERS:
        data, test = load_dataset("mnist"), load_dataset("mnist", "test")

        def save(stem, rows):
            train = {"x_train": data.images[rows], "y_train": data.targets[rows]}
            np.savez(Path(made, stem), **train, x_test=test.images, y_test=test.targets)

        MAKERS[name](save, data)
    for line in EXPERIMENTS[name]:
        main(["sweep", *(word.format(made=made) for word in line.split()), "-o", str(RESULTS / f"{name}.csv")])


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for chosen in sys.argv[2:] or EXPERIMENTS:
        with TemporaryDirectory() as folder:
            run(chosen, folder)
