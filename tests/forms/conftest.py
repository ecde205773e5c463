import pytest

from inkdigit.forms.schema import read_form_file
from inkdigit.images.decoding import decode_pages

ROSTER = "Class of 2027\n\nName;ID\n=first;20270031\nsecond;20270458\nthird;00270762\nfourth;20270995\n4;Total\n"


@pytest.fixture
def exam(cli, tmp_path):
    (tmp_path / "class.csv").write_text(ROSTER)
    assert cli("cover", 10, 10, 5, "--roster", tmp_path / "class.csv", "-o", tmp_path / "exam.toml").status == 0
    return tmp_path / "exam.toml"


@pytest.fixture
def fill(writer):
    def filled(form, *texts):
        page = next(decode_pages(form.with_suffix(".pdf"), "cover", 3000, grey=True)).pixels
        for field, text in zip(read_form_file(form).field, texts, strict=True):
            writer.fill(page, text, field.box, field.boxes)
        return page

    return filled
