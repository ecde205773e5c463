"""One picture gives one result however it is saved; where saving loses detail, a value that changes is flagged."""

import ctypes
import io
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from PIL import ExifTags, Image, ImageOps

import inkdigit
from inkdigit.images.decoding import decode_pages

EXAMPLES = Path(__file__).parents[2] / "examples"
UNDO = ["FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270"]
ROWS = [["472", "36.5", "9"], ["-18", "2027", "6"], ["70", "0.5", "41"]]


def saved(image, form="PNG", **options):
    image.save(stream := io.BytesIO(), form, **options)
    return stream.getvalue()


def oriented(image, tag, form="PNG"):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = tag
    return saved(image.transpose(Image.Transpose[UNDO[tag - 2]]), form, exif=exif, quality=90)


def edited_pdf(content, edit):
    edit((document := pypdfium2.PdfDocument(content))[0])
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def rotated_pdf(image, degrees):
    sideways = saved(image.rotate(degrees, expand=True), "PDF", resolution=600, quality=90)
    return edited_pdf(sideways, lambda page: page.set_rotation(degrees))


def at_dpi(image, dpi):
    return saved(image.resize([side * dpi // 200 for side in image.size], Image.Resampling.LANCZOS), "JPEG", quality=90)


EXACT = {
    **{f"orientation {tag}": lambda image, tag=tag: oriented(image, tag) for tag in range(2, 9)},
    "palette": lambda image: saved(image.convert("P")),
    "16 bits": lambda image: saved(Image.fromarray(np.asarray(image).astype(np.uint16) * 257)),
    "12 bits in 16": lambda image: saved(
        Image.fromarray(np.rint(np.asarray(image) * (4095 / 255)).astype(np.uint16)), "TIFF"
    ),
    "transparent": lambda image: saved(
        Image.merge("LA", [Image.new("L", image.size), ImageOps.invert(image)]).convert("RGBA")
    ),
    "light on dark": lambda image: saved(ImageOps.invert(image)),
}
CLOSE = {
    "JPEG on its side": lambda image: oriented(image, 6, "JPEG"),
    "progressive": lambda image: saved(image, "JPEG", progressive=True),
    "CMYK": lambda image: saved(image.convert("CMYK"), "JPEG"),
    "1 bit": lambda image: saved(
        image.point(lambda tone: 255 * (tone > 160)).convert("1"), "TIFF", compression="group4"
    ),
    "dithered": lambda image: saved(image.convert("1")),
    "dithered palette": lambda image: saved(image.convert("RGB").convert("P")),
    **{f"{dpi} dpi": lambda image, dpi=dpi: at_dpi(image, dpi) for dpi in (100, 300, 600)},
    **{
        f"PDF turned by {degrees}": lambda image, degrees=degrees: rotated_pdf(image, degrees)
        for degrees in (0, 90, 180)
    },
}


@pytest.fixture(params=["table", "page", "form"])
def picture(request, writer, paper):
    """With the options that read it."""
    if request.param == "form":
        return Image.open(EXAMPLES / "covers/1.jpg").convert("L"), {"form": EXAMPLES / "exam.toml"}
    sheet = paper(900, 600)
    if request.param == "table":
        writer.table(sheet, ROWS, 60, 80, (240, 110))
    for row, column in np.ndindex(3, 3) if request.param == "page" else ():
        writer.write(sheet, ROWS[row][column], 60 + 290 * column, 80 + 160 * row, 50)
    return Image.fromarray(sheet), {}


def numbers(source, options):
    (page,) = inkdigit.read(source, **options)
    return page.numbers


def test_a_way_that_loses_nothing_changes_nothing(picture):
    image, options = picture
    plain = numbers(saved(image), options)
    assert len(plain) >= 5
    assert [way for way, save in EXACT.items() if numbers(save(image), options) != plain] == []


@pytest.mark.parametrize("way", CLOSE)
def test_a_value_that_changes_is_flagged(picture, way):
    image, options = picture
    pairs = list(zip(numbers(saved(image), options), numbers(CLOSE[way](image), options), strict=True))
    assert all(new.needs_review or new.value == old.value for old, new in pairs)
    assert sum(new.value == old.value for old, new in pairs) >= len(pairs) - 2


def test_names_and_suffixes_do_not_matter(tmp_path):
    for name in ("née à Łódź 1.JPG", "wrong.png", "wrong.PDF", "wrong.Tif"):
        (tmp_path / name).write_bytes((EXAMPLES / "page.jpg").read_bytes())
    assert [page.numbers for page in inkdigit.read(tmp_path)] == [numbers(EXAMPLES / "page.jpg", {})] * 4


def test_a_scan_in_a_pdf_keeps_its_own_pixels():
    content = saved(Image.open(EXAMPLES / "page.jpg"), "PDF", resolution=600)
    picture = next(decode_pages(content, "a", 2000, grey=True))
    assert (picture.pixels.shape, picture.size) == ((660, 1100), (367, 220))


def test_a_pen_annotation_is_read():
    def write_a_seven(page):
        raw = pypdfium2.raw
        pen = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_INK)
        raw.FPDFAnnot_SetRect(pen, ctypes.byref(raw.FS_RECTF(90, 310, 130, 260)))
        raw.FPDFAnnot_SetColor(pen, raw.FPDFANNOT_COLORTYPE_Color, 200, 0, 0, 255)
        raw.FPDFAnnot_SetBorder(pen, 0, 0, 2)
        raw.FPDFAnnot_AddInkStroke(pen, (raw.FS_POINTF * 3)((100, 300), (118, 301), (107, 272)), 3)
        raw.FPDFPage_CloseAnnot(pen)

    blank = saved(Image.new("L", (300, 400), 245), "PDF")
    assert [number.text for number in numbers(edited_pdf(blank, write_a_seven), {})] == ["7"]


def test_a_locked_pdf_says_so(cli, tmp_path):
    key = b"<" + b"ab" * 32 + b">"
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O " + key + b" /U " + key + b" >> /Root"
    (tmp_path / "a.pdf").write_bytes(saved(Image.new("L", (9, 9)), "PDF").replace(b"/Root", lock))
    result = cli("read", tmp_path / "a.pdf")
    assert (result.status, result.err) == (
        1,
        f"{tmp_path / 'a.pdf'}: the PDF is locked; save a copy without the password\n",
    )


def test_small_writing_in_black_and_white_is_flagged(writer, paper):
    writer.write(sheet := paper(50, 22), "25", 12, 4, 13)
    assert not numbers(sheet, {})[0].needs_review
    assert numbers(sheet > 160, {})[0].needs_review
