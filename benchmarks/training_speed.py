"""Our tuned recipes, each run alternately with its peer in this one process. Use a quiet machine.

    python benchmarks/training_speed.py DATA_FOLDER [RECIPE...]

Time runs from arrays in memory to a fitted model. Each recipe writes benchmarks/results/speed-RECIPE.csv.
"""

import sys
from pathlib import Path

import numpy as np
import peers
from experiments import CIFAR, FER, RESULTS
from processes import timed

from inkdigit import ImageClassifier, load_dataset
from inkdigit.evaluation.runs import Run, comparison, save_runs
from inkdigit.exports.descriptions import text_table

SCANS = ("buffalo/Numerals", "usps16.npz")
# recipe: data, seeds, peer, further test sets
RACES = {
    "quick": ("mnist", 5, None, SCANS),
    "digits": ("mnist", 5, peers.yardstick, SCANS),
    "best": ("mnist", 1, None, SCANS),
    "linear": ("mnist", 5, peers.logistic_regression, ()),
    "mlp": ("mnist", 5, peers.mlp_classifier, ()),
    "photos": (CIFAR, 1, None, ()),
    "faces": (FER, 1, None, ()),
}


def race(folder, recipe):
    name, seeds, peer, others = RACES[recipe]
    data, tests = load_dataset(folder / name), {test: load_dataset(folder / test, "test") for test in (name, *others)}
    labels = np.array(data.classes)[data.targets]
    # Neither side pays for the first call into its libraries.
    ImageClassifier(recipe, settings={"schedule.steps": 3, "bag.members": 1}).fit(data.images[:999], labels[:999])
    if peer:
        peer(data.images[:999], labels[:999], 0)
    runs = []
    for seed in range(seeds):
        if peer:
            predict, seconds = timed(peer, data.images, labels, seed)
            scores = accuracies(predict, {name: tests[name]})
            runs.append(Run(f"peer-{seed}", peer.__name__, "", seed, name, 0, seconds, scores))
        model, seconds = timed(ImageClassifier(recipe, random_state=seed).fit, data.images, labels)
        scores = accuracies(model.predict, tests)
        runs.append(Run(f"ours-{seed}", recipe, "", seed, name, model.card_.steps, seconds, scores))
    save_runs(RESULTS / f"speed-{recipe}.csv", runs)
    print(text_table(comparison(runs)), flush=True)


def accuracies(predict, tests):
    return {
        f"test {name}": float(np.mean(predict(test.images).astype(str) == np.array(test.classes, str)[test.targets]))
        for name, test in tests.items()
    }


if __name__ == "__main__":
    for chosen in sys.argv[2:] or RACES:
        race(Path(sys.argv[1]), chosen)
