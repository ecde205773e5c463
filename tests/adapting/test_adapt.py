import cv2
import numpy as np
import pytest

import inkdigit
from inkdigit.adapting.material import Material, as_written, with_separators
from inkdigit.models.readers import load_any, shipped
from inkdigit.reading.recognising import Reading
from inkdigit.training import tuning


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    for name, value in {
        "STEPS": 25,
        "ROUNDS": 1,
        "DRAWN": 300,
        "COPIES": 400,
        "CHECKS": 60,
        "MAY_FORGET": 0.25,
    }.items():
        monkeypatch.setattr(f"inkdigit.adapting.adapt.{name}", value)


@pytest.fixture
def crops(writer, paper, save, tmp_path):
    def folder(texts, label=str, change=lambda picture: picture):
        for index, text in enumerate(texts):
            writer.fill(picture := paper(40 + 30 * len(text), 64), text, (0, 0, 40 + 30 * len(text), 64))
            save(tmp_path / f"crops/{index}.png", change(picture))
        (tmp_path / "crops/labels.csv").write_text(
            "file,text\n" + "".join(f'{i}.png,"{label(t)}"\n' for i, t in enumerate(texts))
        )
        return tmp_path / "crops"

    return folder


def test_labels_teach_a_hand_that_the_shipped_model_cannot_read(cli, crops, tmp_path, monkeypatch):
    monkeypatch.setattr("inkdigit.adapting.adapt.STEPS", 60)
    folder = crops(list("37") * 30, change=lambda picture: cv2.flip(picture, 1))
    result = cli("adapt", folder, "-o", tmp_path / "a.onnx")
    assert (result.status, result.out.startswith("12 labels held back")) == (0, True), result.err

    def right(model):
        return np.mean(
            [
                [n.text for n in page.numbers] == ["37"[i % 2]]
                for i, page in enumerate(inkdigit.read(folder, layout="number", model=model))
            ]
        )

    assert right(None) < 0.5 < 0.8 < right(tmp_path / "a.onnx")
    assert load_any(tmp_path / "a.onnx").card.trust != shipped("recogniser").card.trust


def test_labels_without_separators_stop_it_unless_declared_and_never_teach_dropping_them(cli, crops, tmp_path):
    folder = crops(
        [f"{whole}.{part}" for whole in (2, 38, 46, 9) for part in (5, 25, 8, 30, 6)],
        lambda text: text.replace(".", ""),
    )
    stopped = cli("adapt", folder, "-o", tmp_path / "a.onnx")
    assert (stopped.status, "--digits-only" in stopped.err, (tmp_path / "a.onnx").exists()) == (2, True, False)
    assert cli("adapt", folder, "--digits-only", "-o", tmp_path / "a.onnx").status == 0
    texts = [page.numbers[0].text for page in inkdigit.read(folder, layout="number", model=tmp_path / "a.onnx")]
    assert sum("." in text or "," in text for text in texts) >= 19


def test_a_worse_model_is_not_handed_over(cli, crops, tmp_path, monkeypatch):
    monkeypatch.setitem(tuning.SETTINGS, "schedule.further", 30)
    (tmp_path / "a.onnx").write_text("older")
    result = cli("adapt", crops(["25", "38"] * 10), "-o", tmp_path / "a.onnx")
    assert (result.status, "is worse" in result.err, (tmp_path / "a.onnx").read_text()) == (1, True, "older")


def test_pages_give_their_numbers_as_unlabelled_crops(writer, paper, save, tmp_path):
    writer.table(page := paper(600, 400), [["12", "7"], ["305", "48"]], 60, 60, (200, 90))
    (material := Material()).add_unlabelled(save(tmp_path / "a.png", page), shipped("recogniser"))
    assert [inkdigit.read(crop, layout="number")[0].numbers[0].text for crop in material.unlabelled] == [
        "12",
        "7",
        "305",
        "48",
    ]


def test_a_half_typed_as_a_decimal_is_learned_as_it_is_written():
    reading = Reading({"5½": 0.6, "6½": 0.3, "6.5": 0.01}, (0, 0, 1, 1))
    assert [as_written(label, reading) for label in ("6,5", "8.5")] == ["6½", "8.5"]


def test_a_label_that_is_no_number_is_named(cli, crops, tmp_path):
    result = cli("adapt", crops(["5"], lambda _: "five"), "-o", tmp_path / "a.onnx")
    assert (result.status, "0.png is labelled five" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("label", "texts", "expected"),
    [
        ("1250", {"12.50": 0.6, "1250": 0.4}, "12.50"),
        ("1350", {"12.50": 1}, "13.50"),
        ("1234567", {"-7.234.56": 1}, "-12.345.67"),
    ],
)
def test_separators_come_from_the_model(label, texts, expected):
    assert with_separators(label, Reading(texts, (0, 0, 1, 1))) == expected
