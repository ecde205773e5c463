import io

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

import inkdigit
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import askew

LINES = [["472", "35", "6"], ["-8.5", "9"], ["2027", "63", "14"], ["5", "3078"]]
EXPECTED = [text for line in LINES for text in line]


def texts(source, **options):
    return [number.text.replace(",", ".") for number in inkdigit.read(source, **options)[0].numbers]


@pytest.fixture
def sheet(writer, paper):
    page, boxes = paper(900, 640), []
    for row, line in enumerate(LINES):
        boxes += [writer.write(page, text, 50 + 320 * column, 70 + 135 * row, 48) for column, text in enumerate(line)]
    return page, boxes


def covers(box, other):
    x, y, width, height = box
    return x < other[0] + other[2] / 2 < x + width and y < other[1] + other[3] / 2 < y + height


def test_numbers_come_in_reading_order_with_their_lines_and_boxes(sheet):
    numbers = inkdigit.read(sheet[0])[0].numbers
    assert [number.text.replace(",", ".") for number in numbers] == EXPECTED
    assert [number.line for number in numbers] == [row for row, line in enumerate(LINES) for _ in line]
    np.testing.assert_allclose([number.box for number in numbers], sheet[1], atol=20)
    assert sum(number.needs_review for number in numbers) <= 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ruling", ["plain", "lined", "squared"])
def test_a_sloping_photo_on_a_desk_reads_like_the_scan(sheet, ruling, seed):
    page = sheet[0]
    if ruling != "plain":
        page[31::45] = np.minimum(page[31::45], 160)
    if ruling == "squared":
        page[:, 20::45] = np.minimum(page[:, 20::45], 160)
    assert texts(askew(page, Chance(seed), turn=20)) == EXPECTED


@pytest.mark.parametrize("zoom", [0.3, 4])
def test_the_size_of_the_writing_does_not_matter(sheet, zoom):
    assert texts(cv2.resize(sheet[0], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)) == EXPECTED


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_page_gives_the_same_numbers_with_boxes_where_they_lie(sheet, turns):
    page, boxes = sheet
    numbers = inkdigit.read(np.rot90(page, turns))[0].numbers
    assert [number.text.replace(",", ".") for number in numbers] == EXPECTED
    for number, (x, y, width, height) in zip(numbers, boxes, strict=True):
        mask = np.zeros_like(page)
        mask[int(y) : int(y + height), int(x) : int(x + width)] = 1
        assert covers(number.box, cv2.boundingRect(np.rot90(mask, turns).copy()))


def test_a_page_of_sixes_and_nines_is_never_silently_swapped(writer, paper):
    page = paper(700, 500)
    writer.write(page, "66", 100, 100, 60)
    writer.write(page, "98", 400, 300, 60)
    numbers = inkdigit.read(np.rot90(page, 2))[0].numbers
    assert numbers
    assert [number.text for number in numbers] == ["66", "98"] or all(number.needs_review for number in numbers)


def saved(image, form, **options):
    image.save(stream := io.BytesIO(), form, **options)
    return stream.getvalue()


def test_every_way_of_saving_a_page_reads_alike(sheet):
    grey = Image.fromarray(sheet[0])
    clear = Image.fromarray(np.dstack([np.zeros_like(sheet[0]), 238 - sheet[0]]))
    deep = Image.fromarray(sheet[0].astype(np.uint16) * 257)
    files = [saved(grey, form) for form in ("WEBP", "BMP", "GIF", "PDF")]
    files += [
        saved(clear.convert("RGBA").quantize() if mode == "P" else clear.convert(mode), "PNG")
        for mode in ("RGBA", "LA", "P")
    ]
    files += [
        saved(deep, "PNG"),
        saved(deep, "TIFF"),
        saved(grey.convert("CMYK"), "JPEG"),
        saved(grey.convert("RGB"), "HEIF"),
    ]
    assert [texts(file) for file in files] == [EXPECTED] * len(files)


@pytest.fixture(autouse=True)
def heif():
    pytest.importorskip("pillow_heif").register_heif_opener()


def test_every_exif_orientation_gives_the_same_numbers_and_boxes(sheet):
    undo = ["FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270"]
    for tag, turn in enumerate(undo, 2):
        (exif := Image.Exif())[ExifTags.Base.Orientation] = tag
        file = saved(Image.fromarray(sheet[0]).transpose(Image.Transpose[turn]), "PNG", exif=exif)
        assert inkdigit.read(file)[0].numbers == inkdigit.read(sheet[0])[0].numbers


def test_a_pdf_is_read_as_a_viewer_turns_it(sheet):
    document = pypdfium2.PdfDocument(saved(Image.fromarray(np.rot90(sheet[0])), "PDF", resolution=200))
    document[0].set_rotation(90)
    document.save(stream := io.BytesIO())
    numbers = inkdigit.read(stream.getvalue())[0].numbers
    assert all(covers(number.box, box) for number, box in zip(numbers, sheet[1], strict=True))


@pytest.mark.parametrize("kind", ["white", "speckled", "show-through", "boxes"])
def test_a_page_with_nothing_written_gives_nothing(sheet, paper, kind):
    page, random = paper(900, 640), np.random.default_rng(0)
    if kind == "speckled":
        for x, y in random.integers(640, size=(150, 2)).tolist():
            cv2.circle(page, (x, y), int(random.integers(2)), 120, -1)
    elif kind == "show-through":
        page = (238 - 0.06 * (238 - cv2.GaussianBlur(sheet[0][:, ::-1], (0, 0), 2))).astype(np.uint8)
    elif kind == "boxes":
        for x in range(100, 700, 70):
            cv2.rectangle(page, (x, 200), (x + 70, 290), 50, 2)
    assert texts(page) == []


def test_the_boxes_of_a_comb_make_one_number(writer, paper):
    page = paper(900, 400)
    for x in range(100, 740, 80):
        cv2.rectangle(page, (x, 150), (x + 80, 240), 50, 2)
    writer.fill(page, "20271845", (100, 150, 640, 90), boxes=8)
    assert texts(page) == ["20271845"]


def test_words_are_passed_over_and_a_crossed_out_number_is_flagged(writer, paper):
    image = Image.fromarray(paper(900, 400))
    ImageDraw.Draw(image).text((60, 70), "Number of apples", 30, ImageFont.load_default(44))
    page = np.array(image)
    writer.write(page, "375", 520, 72, 44)
    x, y, width, height = map(int, writer.write(page, "82", 100, 240, 44))
    cv2.line(page, (x - 10, y + height), (x + width + 10, y), 50, 3, cv2.LINE_AA)
    cv2.line(page, (x - 10, y), (x + width + 10, y + height), 50, 3, cv2.LINE_AA)
    first, second = inkdigit.read(page)[0].numbers
    assert (first.text, second.reasons[0]) == ("375", "not a number")


def test_a_point_with_room_around_it_does_not_part_a_number(writer, paper):
    page = paper(900, 400)
    for x, text in ((60, "2027"), (360, "408"), (620, "53")):
        writer.write(page, writer.compose(text, gap=0.05), x, 60, 48)
    x, _, width, _ = writer.write(page, writer.compose("36", gap=0.05), 100, 240, 48)
    cv2.circle(page, (int(x + width + 12), 286), 3, 50, -1, cv2.LINE_AA)
    writer.write(page, "8", x + width + 36, 240, 48)
    assert texts(page) == ["2027", "408", "53", "36.8"]


def test_a_wide_crop_with_two_numbers_gives_two(writer, paper):
    page = paper(520, 70)
    writer.write(page, "128", 20, 14, 40)
    writer.write(page, "74", 300, 14, 40)
    assert texts(page) == ["128", "74"]
