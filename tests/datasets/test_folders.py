import numpy as np
import pytest

from inkdigit import InkdigitError, load_dataset
from inkdigit.images.preparation import Preparation

PICTURE = np.arange(64, dtype=np.uint8).reshape(8, 8)


def labels_by_file(data):
    return {file: data.classes[t] if t >= 0 else None for file, t in zip(data.files, data.targets, strict=True)}


@pytest.fixture
def loose(tmp_path, save):
    for name in ("a.png", "b c.png", "é.PNG"):
        save(tmp_path / name, PICTURE)
    return tmp_path


def test_hidden_and_stray_files_change_nothing(tmp_path, save):
    for name in ("cat/a.png", "dog/b.jpg"):
        save(tmp_path / name, PICTURE)
    before = labels_by_file(load_dataset(tmp_path))
    for name in (".ipynb_checkpoints/a.png", "cat/.ipynb_checkpoints/a.png", "__MACOSX/cat/a.png"):
        save(tmp_path / name, PICTURE)
    for name in (".DS_Store", "cat/._a.png", "dog/Thumbs.db"):
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    after = load_dataset(tmp_path)
    assert labels_by_file(after) == before == {"cat/a.png": "cat", "dog/b.jpg": "dog"}
    assert not after.problems


def test_train_and_test_folders_are_parts_but_a_train_among_vehicles_is_a_class(tmp_path, save):
    for name in ("set/train/x/1.png", "set/Test/y/1.png", "vehicles/train/1.png", "vehicles/bus/1.png"):
        save(tmp_path / name, PICTURE)
    assert load_dataset(tmp_path / "set").classes == ("x",)
    assert load_dataset(tmp_path / "set", "test").classes == ("y",)
    assert load_dataset(tmp_path / "vehicles").classes == ("bus", "train")


def test_a_folder_without_labels_is_unlabelled(loose):
    assert load_dataset(loose).targets.tolist() == [-1, -1, -1]


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na.png,007\nb c.png,x\né.PNG,\n",
        "\ufeffFILE;Text\r\na.png;007\r\n\r\n;\r\nb c.png;x\r\n",
        "My labels\n\nlabel\tfile\tnote\n007\tA.PNG\tok\n x \t./b c.png\n",
        '"file", "label"\n"a.png", "007"\n"b c.png", "x"',
    ],
)
def test_labels_csv_as_people_save_it(loose, text):
    (loose / "labels.csv").write_text(text, encoding="utf-8", newline="")
    assert labels_by_file(load_dataset(loose)) == {"a.png": "007", "b c.png": "x", "é.PNG": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na.png,1\na.png,2\n", "line 3: a.png is labelled both 1 and 2"),
        ("file,label\na.png,1,5\n", "line 2: more cells than columns"),
        ("file,label\na.png,#REF!\n", "#REF! stands in place of a label"),
        ("a.png,1\n", "no header"),
        ("", "empty"),
    ],
)
def test_ambiguous_labels_name_their_cause(loose, text, cause):
    (loose / "labels.csv").write_text(text)
    with pytest.raises(InkdigitError, match=cause):
        load_dataset(loose)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["7.0", "7", "NaN"], ["7", "7", None]),
        (["7E+00", "007", "?"], ["7", "007", None]),
        (["Cat", "cat", "cat"], ["cat"] * 3),
        (["A", "a", "?"], ["A", "a", "?"]),
    ],
)
def test_one_class_spelt_two_ways_stays_one(loose, typed, meant):
    (loose / "labels.csv").write_text("file,label\na.png,{}\nb c.png,{}\né.PNG,{}".format(*typed), encoding="utf-8")
    assert list(labels_by_file(load_dataset(loose)).values()) == meant


def test_damaged_and_missing_pictures_are_named_and_the_rest_load(loose):
    (loose / "a.png").write_bytes((loose / "a.png").read_bytes()[:40])
    (loose / "labels.csv").write_text("file,label\na.png,1\nb c.png,2\ngone.png,3\n")
    data = load_dataset(loose)
    assert labels_by_file(data) == {"b c.png": "2", "é.PNG": None}
    assert ["a.png" in data.problems[0], "gone.png" in data.problems[1]] == [True, True]


def test_a_large_folder_gives_the_same_inputs_on_several_processes(mnist, scan, save, tmp_path, monkeypatch):
    def loaded():
        data = load_dataset("digits")
        return data.files, data.problems, data.prepared(Preparation("digit", (28, 28, 1))).tolist()

    for index in range(30):
        save(tmp_path / f"digits/{mnist.y_test[index]}/{index}.png", scan(mnist.x_test[index]))
    (tmp_path / "digits/7/broken.png").write_text("no")
    monkeypatch.chdir(tmp_path)
    alone = loaded()
    monkeypatch.setattr("inkdigit.parallel.workers.CHUNK", 4)
    monkeypatch.setattr("inkdigit.parallel.workers.MANY_IMAGES", 10)
    assert loaded() == alone


def test_full_width_digits_are_digits_and_a_slip_makes_no_class(save, tmp_path):
    for name in "abcd":
        save(tmp_path / f"{name}.png", PICTURE)
    (tmp_path / "labels.csv").write_text("file,label\na.png,7\nb.png,\uff17\nc.png,2\nd.png,3\n", "utf-8")
    assert load_dataset(tmp_path).classes == ("2", "3", "7")
    (tmp_path / "labels.csv").write_text("file,label\na.png,7\nb.png,7?\nc.png,2\nd.png,3\n")
    with pytest.raises(InkdigitError, match=r"7\? stands alone"):
        load_dataset(tmp_path)
