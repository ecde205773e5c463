import io
import os
import signal
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from inkdigit import ImageClassifier, InkdigitError, load_dataset, progress
from inkdigit.recipes.loading import load_recipe
from inkdigit.recipes.sections import Adam, Rmsprop, Schedule, Sgd
from inkdigit.training import hardware, loop
from inkdigit.training.fitting import fit
from inkdigit.training.optimisers import Optimiser
from inkdigit.training.preparing import prepare
from inkdigit.training.splitting import split
from inkdigit.training.supervised import Learner

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def data(sample):
    return prepare(load_recipe("quick").preprocess, load_dataset(sample))


@pytest.fixture
def updates(monkeypatch):
    """Counts updates, and presses Ctrl-C during those listed in `stop_at`."""
    step, record = Optimiser.step, {"count": 0, "stop_at": []}

    def counted(*arguments):
        record["count"] += 1
        if record["count"] in record["stop_at"]:
            signal.raise_signal(signal.SIGINT)
        step(*arguments)

    monkeypatch.setattr(Optimiser, "step", counted)
    return record


def test_ctrl_c_keeps_a_checkpoint_and_the_same_command_ends_as_an_unbroken_run(cli, sample, tmp_path, updates):
    command = ("train", sample, "--set", "schedule.steps=12", "--set", "network.dropout=0.2")
    command += ("--set", "schedule.replay=0.2", "-o")
    updates["stop_at"] = [7]
    stopped = cli(*command, tmp_path / "a.onnx")
    assert (stopped.status, os.listdir(tmp_path)) == (130, ["a.checkpoint"])
    assert "the same command goes on" in stopped.err
    assert cli(*command, tmp_path / "a.onnx").status == 0
    assert (updates["count"], os.listdir(tmp_path)) == (12, ["a.onnx"])
    cli(*command, tmp_path / "b.onnx")
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()


def test_replay_shows_the_hardest_images_again(data, monkeypatch):
    shown, judge = [], Learner.judge
    monkeypatch.setattr(Learner, "judge", lambda *arguments: shown.append(arguments[2]) or judge(*arguments))
    targets = np.where(np.arange(1500) % 20, data.targets % 2, 2)  # a rare class with nothing to know it by
    fit(load_recipe("quick", {"schedule.steps": 30}), replace(data, targets=targets, classes=(0, 1, 2)), 0)
    early, late = (float((torch.cat(part) == 2).float().mean()) for part in (shown[:10], shown[15:]))
    assert late > 1.4 * early


def test_another_seed_does_not_resume_the_checkpoint(data, tmp_path, updates):
    recipe = load_recipe("quick", {"schedule.steps": 10})
    updates["stop_at"] = [4]
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, data, 0, checkpoints=tmp_path / "c")
    fit(recipe, data, 1, checkpoints=tmp_path / "c")
    assert updates["count"] == 14


@pytest.mark.parametrize(
    ("name", "settings"),
    [("mlp", {"optimiser": "sgd", "optimiser.rate": 1e12}), ("backprop", {"method.rate": 1e12})],
)
def test_a_run_whose_loss_becomes_nan_stops_and_says_so(data, name, settings):
    with pytest.raises(InkdigitError, match="became NaN"):
        fit(load_recipe(name, settings), data, 0)


@pytest.mark.parametrize(("features", "expected"), [({"avx2": True}, False), ({"avx512_bf16": True}, True)])
def test_bfloat16_is_used_only_where_the_processor_has_it(data, monkeypatch, features, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    recipe = load_recipe("digits")
    assert Learner(recipe, split(data, recipe.split, 0), loop.Stage("", 0, CPU)).bfloat16 is expected


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_an_accelerator_is_taken_when_present(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert hardware.choose_device("auto").type == expected


@pytest.mark.parametrize(
    ("settings", "theirs"),
    [
        (Sgd(rate=0.1), lambda weights: torch.optim.SGD(weights, 0.1, 0.9)),
        (Sgd(rate=0.1, momentum=0), lambda weights: torch.optim.SGD(weights, 0.1)),
        (Adam(rate=0.1), lambda weights: torch.optim.Adam(weights, 0.1)),
        (Rmsprop(rate=0.1), lambda weights: torch.optim.RMSprop(weights, 0.1, 0.9)),
    ],
)
def test_optimisers_take_the_steps_of_torchs_own(settings, theirs):
    torch.manual_seed(0)
    ours, other, x = torch.nn.Linear(4, 3), torch.nn.Linear(4, 3), torch.randn(8, 4)
    other.load_state_dict(ours.state_dict())
    optimiser, reference = Optimiser(settings, ours, ours, False), theirs(other.parameters())
    for _ in range(5):
        optimiser.step(ours(x).square().mean(), 1)
        reference.zero_grad()
        other(x).square().mean().backward()
        reference.step()
    torch.testing.assert_close(ours.weight, other.weight)


@given(st.integers(1, 300), st.floats(0, 0.9), st.sampled_from(["none", "linear"]))
def test_every_step_has_some_rate_and_none_more_than_the_full_one(steps, warmup, decay):
    schedule = Schedule(warmup=warmup, decay=decay)
    assert all(0 < loop.pace(schedule, step / steps, 1 / steps) <= 1 for step in range(steps))


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_with_an_estimate_goes_only_to_a_terminal(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "PATIENCE", -1)
    assert list(progress.track(range(5), "training", 5)) == [0, 1, 2, 3, 4]
    assert ("left" in stream.getvalue()) is terminal


@pytest.mark.parametrize("recipe", ["logistic-gd", "backprop"])
def test_a_reference_method_learns_the_same_from_a_set_too_large_to_hold_as_floats(mnist, monkeypatch, recipe):
    def probabilities():
        model = ImageClassifier(recipe, settings={"method.epochs": 3}, random_state=0).fit(mnist.x_train, mnist.y_train)
        return model.predict_proba(mnist.x_test)

    whole = probabilities()
    monkeypatch.setattr("inkdigit.training.by_hand.HELD_FLOATS", 0)
    monkeypatch.setattr("inkdigit.training.by_hand.CHUNK", 77)
    np.testing.assert_allclose(probabilities(), whole, atol=2e-3)
