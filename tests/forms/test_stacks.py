import csv
import json

import cv2
import numpy as np
import pytest
from PIL import Image
from python_calamine import load_workbook

import inkdigit
from inkdigit.forms.schema import read_form_file
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import askew

FIRST = ("20270031", "7", "6½", "4", "17½")


def fields(page, form):
    return {number.field: number for number in inkdigit.read(page, form=form)[0].numbers}


def test_a_stack_of_covers_becomes_a_gradebook(cli, exam, fill, save, tmp_path):
    covers = [FIRST, ("00270762", "8/10", "-", "", "8"), ("20270458", "3", "9", "2", "15")]
    for index, texts in enumerate(covers):
        save(
            tmp_path / f"covers/{index}.jpg", np.rot90(askew(fill(exam, *texts), Chance(index), turn=30), index).copy()
        )
    result = cli("read", tmp_path / "covers", "--form", exam, "-o", tmp_path / "marks.xlsx")
    assert (result.status, result.err) == (0, "1 on the roster have no page: 20270995\n")
    book = load_workbook(tmp_path / "marks.xlsx")
    assert [row[:7] for row in book.get_sheet_by_name("Forms").to_python()] == [
        ["id", "Name", "q1", "q2", "q3", "total", "review"],
        [20270031, "=first", 7, 6.5, 4, 17.5, ""],
        ["00270762", "third", 8, "-", "", 8, ""],
        [20270458, "second", 3, 9, 2, 15, "total: the terms add up to 14"],
    ]
    assert book.get_sheet_by_name("No page").to_python()[1] == ["20270995", "fourth"]
    rows = list(csv.DictReader(cli("read", tmp_path / "covers", "--form", exam, "--format", "csv").out.splitlines()))
    assert [(row["id"], row["Name"]) for row in rows[:2]] == [("20270031", "'=first"), ("00270762", "third")]


def test_pages_between_covers_are_passed_over_and_counted(cli, exam, fill, writer, paper, tmp_path):
    writer.table(working := paper(1654, 2339), [["12", "7"], ["3", "48"]], 200, 300, (300, 150))
    first, *rest = map(Image.fromarray, [fill(exam, *FIRST), working, paper(1654, 2339), fill(exam, *FIRST)])
    first.save(tmp_path / "scripts.pdf", save_all=True, append_images=rest, resolution=200)
    result = cli("read", tmp_path / "scripts.pdf", "--form", exam, "--format", "json")
    pages = [json.loads(line) for line in result.out.splitlines()]
    assert (result.status, [page["page"] for page in pages]) == (0, [1, 4])
    assert "2 of 4 pages are the form; 2 passed over" in result.err
    assert [page["numbers"][0]["reasons"] for page in pages] == [["also on another page"]] * 2
    assert pages[0]["roster"] == {"Name": "=first"}


@pytest.mark.parametrize("other", [(10, 10, 5, "--title", "Resit"), (10, 10, 5, 5)])
def test_a_page_of_another_form_is_reported(cli, exam, fill, save, tmp_path, other):
    cli("cover", *other, "-o", tmp_path / "other.toml")
    texts = FIRST if "Resit" in other else (*FIRST, "3")
    save(tmp_path / "a.png", askew(fill(tmp_path / "other.toml", *texts), Chance(0)))
    result = cli("read", tmp_path / "a.png", "--form", exam)
    assert (result.status, result.out) == (1, "")
    assert "a.png: not the form exam.toml" in result.err


@pytest.mark.parametrize("tone", [120, 250])
def test_a_covered_field_is_flagged_and_not_taken_for_blank(exam, fill, tone):
    page, (x, y, width, height) = fill(exam, *FIRST), read_form_file(exam).field[2].box
    cv2.ellipse(page, (x + width // 2, y + height), (85, 125), 0, 0, 360, tone, -1)
    found = fields(askew(page, Chance(1)), exam)
    assert (found["q2"].text, found["q2"].reasons) == ("", ["the field is covered or outside the picture"])
    assert found["total"].needs_review
    assert (found["id"].text, found["id"].needs_review) == ("20270031", False)


def test_a_form_is_drafted_from_a_filled_photo_that_lies_sideways(cli, exam, fill, save, tmp_path):
    save(tmp_path / "filled.jpg", np.rot90(askew(fill(exam, *FIRST), Chance(2), side=2000)).copy())
    assert cli("form", tmp_path / "filled.jpg", "-o", tmp_path / "draft.toml").status == 0
    assert (tmp_path / "draft.preview.jpg").exists()
    texts = ("20270458", "3", "9", "2", "14")
    found = fields(askew(fill(exam, *texts), Chance(3)), tmp_path / "draft.toml")
    assert [number.text for number in found.values() if number.confidence > 0.5] == list(texts)
    assert cli("form", tmp_path / "filled.jpg", "-o", tmp_path / "draft.toml").status == 2


def test_a_stored_form_file_still_opens(stored):
    form = read_form_file(stored / "form_v1.toml")
    assert [(field.name, field.boxes, field.max, field.sum) for field in form.field[::2]] == [
        ("id", 8, None, ()),
        ("total", 1, 10, ("q1",)),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 9", "newer"),
        ("required", "requierd", "field 1: unknown setting requierd; did you mean required?"),
        ('"q3"]', '"__import__(1)"]', "__import__(1) is not one"),
        ('name = "q2"', 'name = "Q1"', "is taken"),
        ("max = 5.0", "max = -1", "field 4: min is above max"),
        ("[157, 583,", "[1570, 583,", "runs past the picture"),
        ("[157, 583,", "[583,", "field 1: box"),
        ("exam.pdf", "gone.pdf", "gone.pdf: no such file"),
        ("[[field]]", "[[field]", "not valid TOML"),
    ],
)
def test_a_faulty_form_file_gets_one_line(cli, exam, old, new, message):
    exam.write_text(exam.read_text().replace(old, new, 1))
    result = cli("read", exam.with_suffix(".pdf"), "--form", exam)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert message in result.err


def test_the_roster_is_never_the_output(cli, exam, tmp_path):
    assert cli("read", exam.with_suffix(".pdf"), "--form", exam, "-o", tmp_path / "class.csv").status == 2
