import csv

import numpy as np
import pytest

from inkdigit import load, load_dataset


@pytest.fixture
def pool(mnist, tmp_path):
    np.savez(tmp_path / "pool.npz", x=mnist.x_train)
    return tmp_path / "pool.npz"


def listed(folder):
    return list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))


def test_suggestions_cover_the_classes_and_train_once_filled_in(cli, pool, mnist, tmp_path):
    folder = tmp_path / "todo"
    assert cli("suggest", pool, "--count", 40, "-o", folder).status == 0
    rows = listed(folder)
    assert (folder / "contact-sheet.png").exists()
    assert (len({row["source"] for row in rows}), {row["label"] for row in rows}) == (40, {""})
    assert len({mnist.y_train[int(row["source"])] for row in rows}) == 10

    filled = [f"{row['file']};{mnist.y_train[int(row['source'])]};{row['source']}" for row in rows[:35]]
    text = "\n".join(["file;label;source", *filled, *(f"{row['file']};;{row['source']}" for row in rows[35:])])
    (folder / "labels.csv").write_text(text)
    data = load_dataset(folder)
    assert (data.targets >= 0).tolist() == [True] * 35 + [False] * 5
    assert np.array_equal(data.images[0], mnist.x_train[int(rows[0]["source"])])

    cli("suggest", pool, "--count", 10, "-o", folder)
    after = (folder / "labels.csv").read_text()
    assert after.startswith(text + "\n")
    assert len({line.split(";")[2] for line in after.splitlines()[1:]}) == 50


def test_with_a_model_the_suggestions_are_those_that_it_doubts(cli, pool, mnist, stored, tmp_path):
    cli("suggest", pool, "--count", 10, "--model", stored / "model_v1.onnx", "-o", tmp_path / "todo")
    sure = load(stored / "model_v1.onnx").predict_proba(mnist.x_train).max(1)
    assert sure[[int(row["source"]) for row in listed(tmp_path / "todo")]].max() < np.quantile(sure, 0.2)


def test_someone_elses_labels_are_not_touched(cli, pool, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/labels.csv").write_text("file,label\na.png,1\n")
    assert cli("suggest", pool, "--count", 5, "-o", tmp_path / "mine").status == 2
    assert listed(tmp_path / "mine") == [{"file": "a.png", "label": "1"}]
