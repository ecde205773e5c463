"""The runs behind docs/results.md. Each is one `inkdigit sweep`, which writes benchmarks/results/NAME.csv.

    python benchmarks/experiments.py DATA_FOLDER [NAME...]

docs/data.md says what DATA_FOLDER holds. Runs that a file has already are not repeated; delete it to run them again.
"""

import os
import sys
from pathlib import Path

RESULTS = Path(__file__).resolve().parent / "results"
PART_A = "mnist --test buffalo/Numerals"
WHOLE = "--validation 0"
HEADS = "--grid head=softmax,svm"
CIFAR, FER = "cifar-10-batches-bin", "fer2013.csv"
RATES = ",".join(str(hundredths / 100) for hundredths in range(1, 16))

EXPERIMENTS = {
    "logistic-gd": f"{PART_A} --recipe logistic-gd --grid method.rate={RATES}",
    "logistic-gd-l2": f"{PART_A} --recipe logistic-gd --grid method.rate=0.01,0.02 --set method.l2=1",
    "part-a": f"{PART_A} --recipe logistic-sgd,backprop,convnet",
    "hidden-layer": f"{PART_A} --recipe hidden-layer --seeds 3",
    "hidden-layer-sweep": f"{PART_A} --recipe hidden-layer --grid network.hidden=784,864,944,1024"
    " --grid optimiser.rate=0.01,0.02,0.03,0.04,0.05",
    "preprocessing": f"{PART_A} --recipe linear,mlp,quick --grid preprocess=pad,digit",
    "part-b": f"gsc {WHOLE} --recipe gsc-logistic,gsc-network,gsc-backprop --test buffalo/Test",
    "gsc-files": f"gsc {WHOLE} --recipe gsc --seeds 3 --test buffalo/Test",
    "gsc-scans": f"buffalo/Numerals {WHOLE} --recipe gsc --seeds 3 --test buffalo/Test",
    "svm-mnist": f"mnist {WHOLE} --recipe svm-mnist {HEADS}",
    "svm-cifar": f"{CIFAR} {WHOLE} --recipe svm-cifar {HEADS}",
    "svm-faces": f"{FER} {WHOLE} --recipe svm-faces {HEADS}",
}

if __name__ == "__main__":
    from inkdigit.cli.main import main

    os.chdir(sys.argv[1])
    for name in sys.argv[2:] or EXPERIMENTS:
        main(["sweep", *EXPERIMENTS[name].split(), "-o", str(RESULTS / f"{name}.csv")])
