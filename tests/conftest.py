import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, settings
from PIL import Image

from inkdigit import ImageClassifier
from inkdigit.cli.main import main
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import Writer
from inkdigit.synthesis.sources import scanned_hand

os.environ.setdefault("OMP_NUM_THREADS", str(torch.get_num_threads()))  # so that seeds repeat on a busy machine too

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def stored():
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def sample(stored):
    return stored / "mnist_sample.npz"


@pytest.fixture(scope="session")
def mnist(sample):
    with np.load(sample) as arrays:
        return SimpleNamespace(**arrays)


@pytest.fixture(scope="session")
def fitted(mnist):
    return ImageClassifier("quick", random_state=0).fit(mnist.x_train, mnist.y_train)


@pytest.fixture(scope="session")
def model_file(fitted, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "quick.onnx"
    fitted.save(path)
    return path


@pytest.fixture(scope="session")
def hand(mnist, fitted):
    """Plain digits from MNIST's test part: those that a small classifier is sure of."""
    sure = fitted.predict_proba(mnist.x_test)[np.arange(len(mnist.y_test)), mnist.y_test] > 0.995
    return scanned_hand(mnist.x_test[sure], mnist.y_test[sure])[0]


@pytest.fixture
def writer(hand):
    return Writer.with_hand(hand, Chance(0))


@pytest.fixture
def paper():
    return lambda width, height: np.full((height, width), 238, np.uint8)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def save():
    def write(path, pixels, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(path, **options)
        return path

    return write


@pytest.fixture
def scan():
    """An MNIST digit as a scanner gives one: large, and dark on white."""
    return lambda digit: 255 - np.asarray(Image.fromarray(digit).resize((112, 112), Image.Resampling.BICUBIC))
