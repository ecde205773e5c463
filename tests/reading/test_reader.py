import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import inkdigit
from inkdigit.synthesis.photos import photograph


def only(source):
    (page,) = inkdigit.read(source, layout="number")
    (number,) = page.numbers
    return number


def test_paths_bytes_images_and_arrays_read_alike(mnist, scan, save, tmp_path):
    page = scan(mnist.x_test[0])
    path = save(tmp_path / "a.png", page)
    numbers = [only(source) for source in (path, str(path), path.read_bytes(), Image.fromarray(page), page)]
    assert all(number == numbers[0] for number in numbers)
    assert (numbers[0].text, numbers[0].value) == (str(mnist.y_test[0]), mnist.y_test[0])


def test_shadowed_photos_are_read_and_few_wrong_readings_are_accepted(mnist):
    random = np.random.default_rng(1)
    numbers = [only(photograph(digit, random)) for digit in mnist.x_test]
    right = np.array([number.value for number in numbers]) == mnist.y_test
    accepted = np.array([not number.needs_review for number in numbers])
    assert right.mean() > 0.96
    assert accepted.mean() > 0.9
    assert (accepted & ~right).sum() <= 2


def test_the_box_is_in_the_pixels_of_a_large_photo(save, tmp_path):
    page = np.full((1500, 2000), 240, np.uint8)
    page[300:900, 1200:1240] = 20
    number = only(save(tmp_path / "a.jpg", page))
    assert number.text == "1"
    assert number.box == pytest.approx((1200, 300, 40, 600), abs=10)


@pytest.mark.parametrize("noise", [0, 4])
def test_blank_paper_gives_no_number(noise):
    paper = np.linspace(170, 235, 200) + np.random.default_rng(0).normal(0, noise, (150, 200))
    assert inkdigit.read(paper.astype(np.uint8))[0].numbers == []


@pytest.mark.parametrize("name", ["a.tif", "a.pdf"])
def test_each_page_of_a_file_is_read(mnist, scan, tmp_path, name):
    first, *rest = (Image.fromarray(scan(digit)) for digit in mnist.x_test[:3])
    first.save(tmp_path / name, save_all=True, append_images=rest)
    pages = inkdigit.read(tmp_path / name)
    assert [(page.page, page.numbers[0].value) for page in pages] == list(enumerate(mnist.y_test[:3], 1))


def test_a_users_own_model_accepts_most_digits_and_flags_its_mistakes(mnist, model_file):
    model = inkdigit.load(model_file)
    numbers = [inkdigit.read(digit, model=model)[0].numbers[0] for digit in mnist.x_test]
    accepted = [n.value == label for n, label in zip(numbers, mnist.y_test, strict=True) if not n.needs_review]
    assert len(accepted) > 300
    assert accepted.count(False) <= 2


@given(st.integers(0, 10**6), st.sampled_from(["auto", "number", "page", "table"]))
def test_any_picture_gives_boxes_within_it(seed, layout):
    random = np.random.default_rng(seed)
    rows, columns = np.exp(random.uniform(0, 6.3, 2)).astype(int).tolist()
    coarse = random.integers(0, 256, random.integers(1, 60, 2), np.uint8)
    picture = np.asarray(Image.fromarray(coarse).resize((columns, rows), int(random.choice([0, 3]))))
    for x, y, width, height in (number.box for number in inkdigit.read(picture, layout=layout)[0].numbers):
        assert 0 <= x < x + width <= columns
        assert 0 <= y < y + height <= rows


def test_a_stored_classifier_still_reads_digits(stored, mnist, scan):
    assert inkdigit.read(scan(mnist.x_test[0]), model=stored / "model_v1.onnx")[0].numbers[0].value == mnist.y_test[0]


def test_reading_needs_no_network(mnist, monkeypatch):
    monkeypatch.setattr("socket.socket", lambda *_: pytest.fail("a socket was opened"))
    assert only(mnist.x_test[0]).value == mnist.y_test[0]


@pytest.mark.parametrize("parts", [1, 128])
def test_one_bad_page_takes_no_other_with_it(cli, mnist, scan, tmp_path, monkeypatch, parts):
    monkeypatch.setattr("inkdigit.reading.scans.PARTS", parts)
    monkeypatch.setattr("inkdigit.limits.PIXELS", 20_000)
    first, second, third = (Image.fromarray(scan(digit)) for digit in mnist.x_test[:3])
    first.save(tmp_path / "a.pdf", save_all=True, append_images=[second.resize((300, 300)), third])
    result = cli("read", tmp_path / "a.pdf", "--jobs", 1)
    assert result.out.splitlines()[1::2] == [str(mnist.y_test[0]), str(mnist.y_test[2])]
    assert (result.status, result.err.count("a.pdf, page 2:")) == (1, 1)


def test_a_tiff_that_is_cut_short_gives_its_whole_pages(cli, mnist, scan, tmp_path):
    first, *rest = (Image.fromarray(scan(digit)) for digit in mnist.x_test[:3])
    first.save(path := tmp_path / "a.tif", save_all=True, append_images=rest)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 + 20])
    result = cli("read", path, "--jobs", 1)
    assert result.out.splitlines()[1::2] == list(map(str, mnist.y_test[:2]))
    assert (result.status, result.err.count("\n")) == (1, 1)
