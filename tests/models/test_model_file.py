import json
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

from inkdigit import ImageClassifier, InkdigitError, load
from inkdigit.recipes.loading import load_any_recipe, load_recipe, recipe_names


def assert_agrees(model, images, tmp_path):
    model.save(tmp_path / "a.onnx")
    onnx.checker.check_model(tmp_path / "a.onnx", full_check=True)
    loaded = load(tmp_path / "a.onnx")
    for count in (1, 37):
        np.testing.assert_allclose(loaded.predict_proba(images[:count]), model.predict_proba(images[:count]), atol=1e-4)


@pytest.mark.parametrize("name", [name for name in recipe_names() if load_any_recipe(name).kind != "reader"])
def test_every_recipe_learns_and_its_file_agrees_with_torch(name, mnist, tmp_path):
    recipe = load_recipe(name)
    short = {"schedule.steps": 40, "schedule.batch": 32} if recipe.kind == "classifier" else {"method.epochs": 30}
    short |= {"bag.members": min(recipe.bag.members, 2), "split.labels_per_class": 0}
    model = ImageClassifier(name, settings=short, random_state=0, n_jobs=1)
    model.fit(mnist.x_train[:300], mnist.y_train[:300])
    assert model.history_[-1].loss < model.history_[0].loss
    assert_agrees(model, mnist.x_test, tmp_path)


@pytest.mark.parametrize("head", ["softmax", "sigmoid", "svm"])
@pytest.mark.parametrize("name", ["linear", "mlp", "quick"])
def test_any_head_goes_on_any_network(name, head, mnist, tmp_path):
    settings = {"head": head, "network.dropout": 0.1, "schedule.steps": 80, "schedule.batch": 128}
    model = ImageClassifier(name, settings=settings, random_state=0).fit(mnist.x_train, mnist.y_train)
    assert model.score(mnist.x_test, mnist.y_test) > 0.75
    assert_agrees(model, mnist.x_test, tmp_path)


def test_pca_and_standardisation_travel_in_the_file(mnist, tmp_path):
    settings = {"preprocess.pca": 30, "preprocess.standardise": "pixel"}
    ImageClassifier("linear", settings=settings).fit(mnist.x_train, mnist.y_train).save(tmp_path / "a.onnx")
    assert load(tmp_path / "a.onnx").score(mnist.x_test, mnist.y_test) > 0.75


def test_a_saved_model_trains_further(mnist, tmp_path):
    first = ImageClassifier("quick", settings={"schedule.steps": 8}, random_state=0).fit(mnist.x_train, mnist.y_train)
    first.save(tmp_path / "a.onnx")
    assert "BatchNormalization" in {node.op_type for node in onnx.load(tmp_path / "a.onnx").graph.node}
    further = ImageClassifier(start=tmp_path / "a.onnx", settings={"schedule.steps": 60}, random_state=0)
    further.fit(mnist.x_train, mnist.y_train)
    assert further.history_[0].loss < 0.7 * first.history_[0].loss
    assert further.score(mnist.x_test, mnist.y_test) > first.score(mnist.x_test, mnist.y_test)
    assert further.card_.steps == 68


def test_models_load_without_unpickling_and_a_pickle_is_refused(model_file, mnist, monkeypatch, tmp_path):
    (tmp_path / "a.onnx").write_bytes(pickle.dumps({"weights": [1, 2]}))
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.setattr(pickle, name, lambda *_, **__: pytest.fail("something was unpickled"))
    assert load(model_file).score(mnist.x_test, mnist.y_test) > 0.9
    with pytest.raises(InkdigitError, match="pickle"):
        load(tmp_path / "a.onnx")


def test_a_stored_model_gives_its_stored_predictions_in_a_fresh_process(stored, sample):
    command = [sys.executable, "-m", "inkdigit", "predict", stored / "model_v1.onnx", sample, "--probabilities"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    expected = np.loadtxt(stored / "model_v1.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(np.loadtxt(lines[1 : len(expected) + 1], delimiter=","), expected, atol=1e-4)


def test_a_stored_model_still_trains_further(stored, mnist):
    further = ImageClassifier(start=stored / "model_v1.onnx", settings={"schedule.steps": 5, "optimiser.rate": 0.01})
    assert further.fit(mnist.x_train, mnist.y_train).evaluate(mnist.x_test, mnist.y_test).accuracy > 0.85


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "newer"), ({"classes": [1, 2]}, "does not describe"), ({"seed": "x"}, "damaged")],
)
def test_a_wrong_card_is_refused(model_file, tmp_path, change, message):
    model = onnx.load(model_file)
    model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | change)
    onnx.save(model, tmp_path / "a.onnx")
    with pytest.raises(InkdigitError, match=message):
        load(tmp_path / "a.onnx")
