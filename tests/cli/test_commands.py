import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "examples/seven.jpg"


def test_train_then_evaluate_agree_on_the_test_part(cli, sample, tmp_path):
    trained = cli("train", sample, "--recipe", "quick", "--seed", 3, "-o", tmp_path / "a.onnx")
    figures = json.loads(cli("evaluate", tmp_path / "a.onnx", sample, "--format", "json").out)
    assert (figures["data"], figures["count"]) == (str(sample), 400)
    assert figures["accuracy"] > 0.93
    assert f"{figures['accuracy']:.2%}" in trained.out
    card = cli("show", tmp_path / "a.onnx").out
    assert "quick, seed 3" in card
    assert str(sample.parent).encode() not in (tmp_path / "a.onnx").read_bytes()


def test_read_gives_text_json_and_csv(cli, tmp_path):
    assert cli("read", EXAMPLE).out == "7\n"
    page = json.loads(cli("read", EXAMPLE, "--layout", "number", "--format", "json").out)
    (number,) = page.pop("numbers")
    assert page == {"source": str(EXAMPLE), "page": 1, "tables": []}
    assert number.pop("confidence") > 0.9
    assert len(number.pop("box")) == 4
    assert number == {"text": "7", "value": 7, "needs_review": False, "reasons": [], "line": 0} | dict.fromkeys(
        ["table", "row", "column", "field"]
    )
    cli("read", EXAMPLE, "-o", tmp_path / "a.csv")
    assert [row["text"] for row in csv.DictReader((tmp_path / "a.csv").read_text().splitlines())] == ["7"]


def test_the_examples_read_as_the_manual_says(cli):
    folder = EXAMPLE.parent
    assert (
        cli("read", folder / "page.jpg").out.replace("?", "").replace(",", ".")
        == "472 36.5 9\n-18 2027 6½\n7/10 0.586 40\n"
    )
    rows = csv.DictReader(
        cli("read", folder / "covers", "--form", folder / "exam.toml", "--format", "csv").out.splitlines()
    )
    assert [(row["total"], "total: the terms add up to 19" in row["review"]) for row in rows] == [
        ("17.5", False),
        ("13.5", False),
        ("20", True),
    ]


def test_predict_writes_submissions(cli, model_file, sample, mnist, fitted, tmp_path):
    expected = fitted.predict(mnist.x_test)
    cli("predict", model_file, sample, "-o", tmp_path / "submission.csv")
    lines = (tmp_path / "submission.csv").read_text().splitlines()
    assert lines == ["ID,label", *(f"{index},{label}" for index, label in enumerate(expected))]
    header, *rows = cli("predict", model_file, sample, "--kaggle", "--probabilities").out.splitlines()
    table = np.loadtxt(rows, delimiter=",")
    assert header == "ImageId,Label," + ",".join(f"p_{digit}" for digit in range(10))
    assert table[:, 0].tolist() == list(range(1, 401))
    assert np.array_equal(table[:, 2:].argmax(1), expected)


def test_predict_evaluate_and_read_never_import_torch(model_file, sample):
    calls = [
        ["predict", str(model_file), str(sample)],
        ["evaluate", str(model_file), str(sample)],
        ["read", str(EXAMPLE)],
    ]
    code = f"""import sys; from inkdigit.cli.main import main
print([main(call) for call in {calls!r}], [name for name in ("torch", "sklearn", "onnx") if name in sys.modules])"""
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert out.splitlines()[-1] == "[0, 0, 0] []"


def test_show_lists_recipes_and_draws_data(cli, sample, tmp_path):
    listing = cli("show").out
    assert all(re.search(f"^{word} ", listing, re.M) for word in ("quick", "logistic-gd", "head", "optimiser.rate"))
    assert "1,500 images (28x28), 10 classes" in cli("show", sample, "-o", tmp_path / "a.png").out
    with Image.open(tmp_path / "a.png") as sheet:
        assert sheet.height > 10 * 72


def test_users_text_stays_text_in_reports_and_csv(cli, mnist, save, tmp_path):
    names = ["=1+1", "<b>$x$&"] if sys.platform != "win32" else ["=1+1", "$x$&"]
    for index in range(60):
        save(tmp_path / "data" / names[index % 2] / f"{index}.png", mnist.x_train[index])
    options = ("--recipe", "linear", "--set", "split.validation=0.4", "--report", tmp_path / "a.html")
    assert cli("train", tmp_path / "data", *options, "-o", tmp_path / "a.onnx").status == 0
    report = (tmp_path / "a.html").read_text()
    assert all(text in report for text in ("Curves", "Confusion matrix", "By class", "Worst mistakes", "95% interval"))
    assert "<b>" not in report
    assert all(source.startswith("data:") for source in re.findall('src="([^"]*)', report))
    cells = [
        cell
        for row in csv.reader(cli("predict", tmp_path / "a.onnx", tmp_path / "data").out.splitlines())
        for cell in row
    ]
    assert "'=1+1" in cells
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize("command", ["read", "evaluate"])
def test_one_bad_input_fails_alone(cli, model_file, sample, command):
    good = [EXAMPLE] if command == "read" else [sample]
    result = cli(command, *[model_file] * (command == "evaluate"), "gone.png", *good)
    assert (result.status, result.err.count("\n"), result.out.count("\n")) == (1, 1, 1)


def test_read_takes_standard_input_and_draws_its_readings(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(EXAMPLE.read_bytes())))
    pages = [
        json.loads(line)
        for line in cli("read", "-", EXAMPLE, EXAMPLE, "--format", "json", "--annotate", tmp_path).out.splitlines()
    ]
    assert [page["source"] for page in pages] == ["-", str(EXAMPLE), str(EXAMPLE)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["input.read.jpg", "seven-2.read.jpg", "seven.read.jpg"]
    with Image.open(tmp_path / "input.read.jpg") as drawn, Image.open(EXAMPLE) as original:
        x, y, _, height = (length * drawn.width / original.width for length in pages[0]["numbers"][0]["box"])
        red, green, _ = drawn.getpixel((x - 1, y + height / 2))
    assert green > red + 50
    assert cli("read", tmp_path, "--annotate", tmp_path / "drawn").status == 2
