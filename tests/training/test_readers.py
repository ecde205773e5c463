import gzip
import json

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import ImageFont

import inkdigit
from inkdigit.images.fields import even_light, strip
from inkdigit.models.readers import SHIPPED, load_any
from inkdigit.recipes.sections import ReaderNetwork
from inkdigit.synthesis.glyphs import shapes
from inkdigit.synthesis.sources import FONTS, REAL, STROKES
from inkdigit.training.exporting import stored_weights
from inkdigit.training.reader_networks import as_input, reader_network


@pytest.fixture
def folder(mnist, scan, save, tmp_path):
    """A small stand-in for each set that the reader learns from."""
    for name in ("swiss_digits", "boxed_digits", "nist_digits"):
        np.savez(tmp_path / name, x_train=mnist.x_train[:100], y_train=mnist.y_train[:100])
    for index in range(60):
        save(tmp_path / f"mnist/{mnist.y_train[index]}/{index}.png", mnist.x_train[index])
        save(tmp_path / REAL / f"{index}.png", scan(mnist.x_train[index]))
    (tmp_path / REAL / "labels.csv").write_text(
        "file,text\n" + "".join(f"{i}.png,{mnist.y_train[i]}\n" for i in range(60))
    )
    rows = [
        {"digit": d, "writer": "a", "strokes": [s.tolist() for s in shapes()[str(d)][0].strokes]} for d in range(10)
    ]
    (tmp_path / STROKES).write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    for name in FONTS:
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.woff").write_bytes(ImageFont.load_default(20).font_bytes)
    return tmp_path


@pytest.mark.parametrize(("recipe", "count", "batch"), [("numbers", 300, 8), ("pages", 16, 2)])
def test_a_reader_recipe_learns(cli, folder, recipe, count, batch):
    settings = [f"synthesis.count={count}", "schedule.steps=40", f"schedule.batch={batch}", "network.width=0.25"]
    result = cli("train", folder, "--recipe", recipe, *(f"--set={s}" for s in settings), "-o", folder / "a.onnx")
    assert result.status == 0, result.err
    history = load_any(folder / "a.onnx").card.history
    assert np.mean([point.loss for point in history[-10:]]) < np.mean([point.loss for point in history[:5]])
    assert "swiss_digits.npz: 100 labelled. The kensanata" in cli("show", folder / "a.onnx").out


def test_the_shipped_recogniser_trains_further_and_still_reads(cli, folder, writer, paper):
    settings = ["--set=synthesis.count=200", "--set=schedule.steps=3", "--set=schedule.further=0.01"]
    assert cli("train", folder, "--from", SHIPPED["recogniser"], *settings, "-o", folder / "a.onnx").status == 0
    writer.write(picture := paper(160, 60), "382", 20, 10, 36)
    assert inkdigit.read(picture, model=folder / "a.onnx")[0].numbers[0].text == "382"


@pytest.mark.parametrize("task", SHIPPED)
def test_the_file_and_its_twin_agree_with_torch(task, writer, paper):
    model, network = load_any(SHIPPED[task]), reader_network(ReaderNetwork(kind=task)).eval()
    network.load_state_dict(stored_weights(model.content)[0], strict=False)
    writer.write(picture := paper(160, 60), "382", 20, 10, 36)
    pictures = (strip(picture) if task == "recogniser" else even_light(picture, 16))[None]
    expected = network(as_input(torch.from_numpy(pictures))).permute(0, 2, 3, 1).numpy(force=True)
    (floats,) = onnxruntime.InferenceSession(model.content).run(None, {"inputs": pictures})
    np.testing.assert_allclose(floats, expected, atol=2e-3)
    assert 0 < np.abs(model.run(pictures) - expected).mean() < 0.06 * expected.std()


def test_readers_and_classifiers_are_not_mixed_up(cli, sample, model_file, tmp_path):
    calls = [
        ("evaluate", SHIPPED["recogniser"], sample),
        ("read", sample, "--model", SHIPPED["finder"]),
        ("read", sample, "--model", model_file, "--layout", "page"),
        ("sweep", sample, "--recipe", "numbers"),
        ("train", sample, "--recipe", "quick", "--from", SHIPPED["recogniser"], "-o", tmp_path / "a.onnx"),
        ("train", tmp_path, "--recipe", "numbers", "-o", tmp_path / "a.onnx"),
    ]
    for result in (cli(*call) for call in calls):
        assert (bool(result.status), result.err.count("\n")) == (True, 1)
