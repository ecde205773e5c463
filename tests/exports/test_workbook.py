import csv
import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from python_calamine import load_workbook

LONG = "203845760293845762"


def sheets(path):
    book = load_workbook(path)
    return {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}


@pytest.fixture
def logbook(writer, paper, save, tmp_path):
    writer.table(
        page := paper(1000, 440),
        [["", "", ""], ["007", "", "0,586"], ["-4", "", "6½"], ["7/10", "", "38"]],
        50,
        50,
        (300, 84),
    )
    cv2.polylines(page, [np.array([[750, 325], [850, 362], [750, 362], [850, 325], [760, 345]])], False, 40, 4)
    image = Image.fromarray(page)
    ImageDraw.Draw(image).text((90, 70), "Patient", 30, ImageFont.load_default(40))
    return save(tmp_path / "=logbook.png", np.asarray(image))


def test_a_table_keeps_its_places_types_and_words(cli, logbook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("read", logbook.name, "-o", "a.xlsx").status == 0
    book = sheets(tmp_path / "a.xlsx")
    assert [row[:3] for row in book["Tables"][1:3]] == [["007", "", 0.586], [-4, "", 6.5]]
    assert book["Tables"][3][0] == "7/10"
    assert book["Tables"][0][4] == "=logbook.png, page 1"
    assert ["Tables C4", "=logbook.png", 1] in [row[4:] for row in book["Review"]]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert not any(b"<f>" in part for name, part in parts.items() if name.endswith(".xml"))
    assert b"FFD9A0" in parts["xl/styles.xml"]
    assert parts["xl/drawings/drawing1.xml"].count(b"<xdr:pic>") == 2  # the heading and the scribble
    assert parts["xl/drawings/drawing2.xml"].count(b"<xdr:pic>") == len(book["Review"]) - 1


def test_long_ids_and_leading_zeros_keep_every_digit(cli, writer, paper, save, tmp_path):
    for name, text in enumerate(["007", LONG, "0,586"]):
        writer.write(picture := paper(60 + 40 * len(text), 70), text, 20, 14, 40)
        save(tmp_path / f"crops/{name}.png", picture)
    (tmp_path / "crops/3.png").write_text("no picture")
    for suffix in ("xlsx", "csv"):
        assert cli("read", tmp_path / "crops", "--layout", "number", "-o", tmp_path / f"a.{suffix}").status == 1
    book = sheets(tmp_path / "a.xlsx")
    assert [row[2] for row in book["Numbers"][1:]] == ["007", LONG, 0.586]
    assert "3.png: not a picture" in book["Notes"][1][0]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row["text"] for row in rows[:2]] + [rows[2]["value"]] == ["007", LONG, "0.586"]
