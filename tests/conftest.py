from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from PIL import Image

from inkdigit import ImageClassifier
from inkdigit.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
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
