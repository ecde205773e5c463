import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from inkdigit import ImageClassifier, InkdigitError, load, load_dataset

SHORT = {"schedule.steps": 40}
EXPECTED_FAILURES = {"check_classifiers_classes": "it trains on the labels -1 and 1, and -1 means unlabelled here"}


@parametrize_with_checks([ImageClassifier(settings=SHORT)], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_seed_repeats_a_run_and_leaves_the_callers_random_state_alone(mnist):
    def run(seed):
        model = ImageClassifier("digits", settings={"schedule.steps": 5}, random_state=seed)
        return model.fit(mnist.x_train, mnist.y_train).predict_proba(mnist.x_test)

    before = torch.get_rng_state()
    assert np.array_equal(run(1), run(1))
    assert not np.array_equal(run(1), run(2))
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("scale", [1, 1 / 255])
def test_flat_rows_are_taken_as_the_pictures_that_they_were(mnist, fitted, scale):
    model = clone(fitted).fit(mnist.x_train.reshape(-1, 784) * scale, mnist.y_train)
    assert np.array_equal(model.predict(mnist.x_test.reshape(-1, 784) * scale), fitted.predict(mnist.x_test))
    assert np.array_equal(model.predict(mnist.x_test), fitted.predict(mnist.x_test))


def test_it_works_in_a_pipeline(mnist):
    pipeline = make_pipeline(StandardScaler(), ImageClassifier("mlp", settings=SHORT, random_state=0))
    pipeline.fit(mnist.x_train.reshape(-1, 784), mnist.y_train)
    assert pipeline.score(mnist.x_test.reshape(-1, 784), mnist.y_test) > 0.8


def test_a_fitted_estimator_clones_bags_and_grid_searches_on_two_workers(mnist, fitted):
    rows, labels = mnist.x_train[:600].reshape(-1, 784), mnist.y_train[:600]
    fresh = clone(fitted).set_params(schedule__steps=30)
    assert not hasattr(fresh, "classes_")
    first, second = BaggingClassifier(fresh, 2, n_jobs=2, random_state=0).fit(rows, labels).estimators_
    assert not np.allclose(first.predict_proba(rows), second.predict_proba(rows))
    search = GridSearchCV(fresh, {"head": ["svm"], "schedule__steps": [1, 30]}, cv=2, n_jobs=2).fit(rows, labels)
    assert search.best_estimator_.card_.steps == 30
    assert search.best_estimator_.card_.recipe["head"]["kind"] == "svm"


def test_numbered_folders_keep_their_names_and_columns(mnist, save, cli, tmp_path):
    names = {1: "1", 2: "2", 0: "10"}
    for index in np.flatnonzero(mnist.y_train < 3)[:150]:
        save(tmp_path / "data" / names[mnist.y_train[index]] / f"{index}.png", mnist.x_train[index])
    assert cli("train", tmp_path / "data", "--recipe", "quick", "-o", tmp_path / "a.onnx").status == 0
    model, data = load(tmp_path / "a.onnx"), load_dataset(tmp_path / "data")
    folders = [file.partition("/")[0] for file in data.files]
    assert model.predict(data.images).tolist() == folders
    assert model.classes_[model.predict_proba(data.images).argmax(1)].tolist() == folders


def test_colour_pictures_of_any_size_with_named_classes(tmp_path):
    random = np.random.default_rng(0)
    names = np.array(["red", "green", "blue"] * 20)
    pictures = [random.integers(0, 120, (*random.integers(3, 90, 2), 3), dtype=np.uint8) for _ in names]
    for index, picture in enumerate(pictures):
        picture[..., index % 3] += 100
    ImageClassifier(settings=SHORT, random_state=0).fit(pictures[:45], names[:45]).save(tmp_path / "a.onnx")
    assert load(tmp_path / "a.onnx").predict(pictures[45:]).tolist() == names[45:].tolist()


def test_none_and_minus_one_among_strings_are_not_classes(mnist):
    labels = np.array(["even", "odd"], object)[mnist.y_train[:200] % 2]
    labels[:2] = None, -1
    model = ImageClassifier("linear", settings={"unlabelled": "off"}).fit(mnist.x_train[:200], labels)
    assert model.classes_.tolist() == ["even", "odd"]
    assert model.card_.data[0].labelled == 198


def test_evaluate_gives_the_full_figures(fitted, mnist):
    figures = fitted.evaluate(mnist.x_test, mnist.y_test)
    assert figures.accuracy == pytest.approx(fitted.score(mnist.x_test, mnist.y_test))
    assert np.sum(figures.confusion, 1).tolist() == np.bincount(mnist.y_test).tolist()


def test_one_picture_is_not_mistaken_for_rows(model_file, mnist):
    with pytest.raises(InkdigitError, match="put a single picture in a list"):
        load(model_file).predict(mnist.x_test[0])
