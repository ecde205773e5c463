import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from inkdigit import ImageClassifier, load
from inkdigit.models.classifier import sharpen
from inkdigit.training.bagging import bootstrap

BAG = {"bag.members": 3, "bag.vary": {"network.width": [0.5, 1]}, "schedule.steps": 40}


@pytest.fixture(scope="module")
def bag(mnist):
    return ImageClassifier("quick", settings=BAG, random_state=0, n_jobs=2).fit(mnist.x_train, mnist.y_train)


def test_one_file_averages_members_that_differ(bag, mnist, tmp_path):
    bag.save(tmp_path / "bag.onnx")
    inputs, networks = bag.card_.preprocessing(mnist.x_test), bag.trained_.networks
    alone = [network.predict(inputs) for network in networks]
    assert [network.body[0].out_channels for network in networks] == [8, 16, 8]
    assert not np.allclose(alone[0], alone[2], atol=0.01)
    expected = sharpen(np.mean(alone, 0), bag.card_.calibration.sharpness)
    np.testing.assert_allclose(load(tmp_path / "bag.onnx").predict_proba(mnist.x_test), expected, atol=1e-4)


def test_out_of_bag_accuracy_comes_only_from_members_that_never_saw_the_image(bag, mnist):
    (result,) = bag.card_.results
    assert result.count / 1500 == pytest.approx(1 - (1 - np.exp(-1)) ** 3, abs=0.04)
    assert 0.85 < result.accuracy < bag.score(mnist.x_train, mnist.y_train)


def test_a_hand_written_method_can_be_bagged(mnist):
    model = ImageClassifier("backprop", settings={"bag.members": 2, "method.epochs": 5}, random_state=0, n_jobs=1)
    assert model.fit(mnist.x_train, mnist.y_train).score(mnist.x_test, mnist.y_test) > 0.75
    assert [result.data for result in model.card_.results] == ["validation", "out of bag"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a process group and a pseudo-terminal")
def test_ctrl_c_on_a_parallel_bag_keeps_checkpoints(sample, tmp_path):
    screen, terminal = os.openpty()
    options = ["--recipe", "quick", "--set", "bag.members=2", "--set", "schedule.steps=20000", "--jobs", "2"]
    command = [sys.executable, "-m", "inkdigit", "train", sample, *options, "-o", tmp_path / "a.onnx"]
    with subprocess.Popen(command, stderr=terminal, start_new_session=True, env=os.environ | {"TERM": "xterm"}) as run:
        os.close(terminal)
        shown = b""
        while b"member 1 of 2" not in shown:
            shown += os.read(screen, 4096)
        os.killpg(run.pid, signal.SIGINT)
    os.close(screen)
    assert run.returncode == 130
    assert list((tmp_path / "a.checkpoint").glob("*.safetensors"))


def test_a_bootstrap_sample_keeps_a_rare_class():
    targets = np.array([0] * 50 + [1])
    assert all(np.bincount(targets[bootstrap(np.arange(51), targets, seed)]).tolist() == [50, 1] for seed in range(20))
