import numpy as np
import pytest
import torch

from inkdigit import ImageClassifier, InkdigitWarning
from inkdigit.training import neighbours
from inkdigit.training.agreement import Agreement, collapse
from inkdigit.training.pseudo_labels import pool_weight

SHORT = {"schedule.steps": 150, "schedule.batch": 64, "network.width": 0.5}
BRIEF = SHORT | {"unlabelled.steps": 10}


def hide(labels, keep=5):
    kept = np.concatenate([np.flatnonzero(labels == digit)[:keep] for digit in range(10)])
    return np.where(np.isin(np.arange(len(labels)), kept), labels.astype(int), -1)


def few(settings, images, labels):
    return ImageClassifier("few-labels", settings=settings, random_state=0).fit(images, labels)


@pytest.fixture(scope="module")
def alone(mnist):
    return few(SHORT | {"unlabelled": "off"}, mnist.x_train, hide(mnist.y_train))


def test_unlabelled_images_remove_errors_and_the_guesses_are_reported(mnist, alone):
    model = few(SHORT | {"unlabelled.steps": 150}, mnist.x_train, hide(mnist.y_train))
    errors, baseline = (1 - one.score(mnist.x_test, mnist.y_test) for one in (model, alone))
    assert errors < 0.8 * baseline
    assert model.card_.data[0].unlabelled == 1450
    assert sum(int(entry.split(": ")[-1]) for entry in model.card_.notes[0].split(", ")) == 1450
    assert (alone.card_.notes, alone.card_.data[0].unlabelled) == ((), 0)


def test_an_unreachable_threshold_warns_and_gives_the_labels_only_model(mnist, alone):
    with pytest.warns(InkdigitWarning, match="no guess reached .* labels-only model"):
        model = few(BRIEF | {"unlabelled.threshold": 1.1}, mnist.x_train, hide(mnist.y_train))
    assert model.card_.notes[0].startswith("guesses accepted per class: 0: 0, 1: 0,")
    assert np.array_equal(model.predict_proba(mnist.x_test), alone.predict_proba(mnist.x_test))
    assert model.card_.data[0].unlabelled == 0


def test_a_one_class_pool_warns_and_reports_its_counts(mnist):
    labels = hide(mnist.y_train)
    kept = (labels >= 0) | (mnist.y_train == 0)
    with pytest.warns(InkdigitWarning, match="fell into one class"):
        model = few(BRIEF, mnist.x_train[kept], labels[kept])
    assert int(model.card_.notes[0].split(", ")[0].split(": ")[-1]) > 100
    assert model.score(mnist.x_test, mnist.y_test) > 0.7


def test_the_command_line_takes_a_second_source_without_its_labels(cli, mnist, tmp_path):
    np.savez(tmp_path / "few.npz", x=mnist.x_train[:100], y=mnist.y_train[:100])
    short = [f"--set={key}={value}" for key, value in BRIEF.items()]
    for name, labels in (("a", mnist.y_test), ("b", mnist.y_test[::-1])):
        np.savez(tmp_path / "pool.npz", x=mnist.x_test, y=labels)
        pool = ("--unlabelled", tmp_path / "pool.npz", "--labels-per-class", 5)
        result = cli("train", tmp_path / "few.npz", *pool, "--recipe", "quick", *short, "-o", tmp_path / f"{name}.onnx")
        assert "guesses accepted per class" in result.err
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()


def test_agreement_does_not_reward_evening_out_an_uneven_pool():
    true, evened = torch.eye(2)[[0] * 90 + [1] * 10], torch.eye(2)[[0] * 50 + [1] * 50]
    losses = [Agreement(torch.tensor([0.9, 0.1]))(guesses, guesses) for guesses in (true, evened)]
    assert losses[0] == pytest.approx(0, abs=1e-3)
    assert losses[1] > 0.4


def test_the_expected_share_of_a_class_cannot_dwindle_away():
    agreement, merged = Agreement(torch.full((3,), 1 / 3)), torch.eye(3)[[0, 1, 1]]
    for _ in range(1000):
        agreement(merged, merged)
    assert agreement.shares.tolist() == pytest.approx([1 / 3, 2 / 3, 0.25], abs=0.01)


def test_an_uneven_pool_is_no_collapse_but_a_vanished_class_is():
    uneven = np.geomspace(1000, 100, 10)
    assert collapse(uneven, uneven) == ""
    assert "vanished" in collapse(np.full(4, 100), np.array([100, 100, 195, 5]))


def test_the_quick_neighbour_search_finds_most_of_the_true_neighbours(mnist):
    torch.manual_seed(0)
    points = torch.nn.functional.normalize(torch.tensor(np.vstack([mnist.x_train, mnist.x_test])).flatten(1).float())
    closest = (points @ points.T).topk(2).indices[:, 1:]
    assert (neighbours.nearest(points, 5) == closest).any(1).float().mean() > 0.95


def test_the_published_weight_waits_rises_and_stays():
    assert [pool_weight(epoch, 20, 20, 3.1) for epoch in (0, 20, 30, 40, 100)] == [0, 0, 1.55, 3.1, 3.1]


def test_published_pseudo_labels_run_their_three_phases(mnist):
    split = {"split.labels_per_class": 20, "split.validation_per_class": 30, "bag.members": 1}
    phases = {"unlabelled.labels_epochs": 10, "unlabelled.ramp_epochs": 2, "schedule.epochs": 13, "schedule.batch": 100}
    model = ImageClassifier("pseudo-label", settings=split | phases, random_state=0).fit(mnist.x_train, mnist.y_train)
    one_pass = 200 * 5 // 100  # the images and their four copies
    assert model.card_.steps == 10 * one_pass + 3 * 7 * one_pass
    assert (model.card_.data[0].unlabelled, model.card_.results[0].count) == (1000, 300)
    assert model.score(mnist.x_test, mnist.y_test) > 0.85
