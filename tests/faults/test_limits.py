"""Files whose headers claim more than they hold, read by a process with little memory and time."""

import bz2
import gzip
import io
import os
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import xlsxwriter
from PIL import Image

pytest.importorskip("resource")

CAPPED = (
    "import resource as r, sys; r.setrlimit(r.RLIMIT_DATA, (700 << 20,) * 2); r.setrlimit(r.RLIMIT_CPU, (15, 15)); "
    "from inkdigit.__main__ import run; sys.exit(run())"
)


def png(width, height):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(99))) + chunk(b"IEND", b"")


def jpeg(width, height):
    Image.new("L", (17, 19)).save(stream := io.BytesIO(), "JPEG")
    return stream.getvalue().replace(struct.pack(">HH", 19, 17), struct.pack(">HH", height, width))


def tiff(pages):
    """Each page's directory names the same single pixel."""
    tags = [(256, 1), (257, 1), (258, 8), (259, 1), (262, 1), (273, 0), (279, 1)]
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags)
    following = [8 + page * (len(directory) + 4) for page in range(1, pages)] + [0]
    return b"II*\0\x08\0\0\0" + b"".join(directory + struct.pack("<I", place) for place in following)


def pdf(pages):
    document = pypdfium2.PdfDocument.new()
    for _ in range(pages):
        document.new_page(9, 9).close()
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def pdf_with_a_huge_picture():
    Image.new("L", (11111, 8)).save(stream := io.BytesIO(), "PDF")
    return stream.getvalue().replace(b"/Height 8\n", b"/Height 99999\n")


def npz(shape, claimed=None):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": shape}
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("x.npy", header.getvalue() + bytes(99))
        archive.filelist[0].file_size = claimed or archive.filelist[0].file_size
    return stream.getvalue()


def workbook(last=(1, 0), claimed=None):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "id")
        sheet.write(*last, 7)
    with zipfile.ZipFile(stream, "a") as archive:
        archive.writestr("xl/more.xml", "")
        archive.filelist[-1].file_size = claimed or 0
    return stream.getvalue()


def ods(rows, columns):
    cell = f'<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="{columns}"/>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f'<table:table ><table:table-row table:number-rows-repeated="{rows}">{cell}')
    return stream.getvalue()


def idx(*shape):
    return struct.pack(f">4B{len(shape)}I", 0, 0, 8, len(shape), *shape) + bytes(99)


COVER = "cover 5 -o b.toml --roster"
CASES = {
    "a.png": ("read", lambda: png(13_000, 13_000), "too many pixels"),
    "b.png": ("read", lambda: png(2**31 - 1, 2**31 - 1), "too many pixels"),
    "a.jpg": ("read", lambda: jpeg(65_000, 65_000), "too many pixels"),
    "a.tif": ("read", lambda: tiff(10_001), "more than 10,000 pages"),
    "a.pdf": ("read", lambda: pdf(10_001), "more than 10,000 pages"),
    "b.pdf": ("read", pdf_with_a_huge_picture, "over 150 million pixels"),
    "large.jpg": ("read", 3 << 30, "larger than 2 GiB"),
    "large.onnx": ("show", 3 << 30, "larger than 2 GiB"),
    "large.bin": ("show", 3 << 30, "larger than 2 GiB"),
    "large.toml": ("show", 1 << 30, "larger than 16 MiB"),
    "large.csv": ("show", 1 << 30, "a line is longer than 16 MiB"),
    "a-images-idx3-ubyte": ("show", lambda: idx(2**32 - 1, 28, 28), "the limit is 8 GiB"),
    "b-images-idx3-ubyte.gz": ("show", lambda: gzip.compress(idx(10**7, 28, 28)), "truncated"),
    "c-images-idx3-ubyte.gz": (
        "show",
        lambda: gzip.compress(idx(1, 9, 11)) + gzip.compress(bytes(2**24)) * 99,
        "longer than",
    ),
    "a.npz": ("show", lambda: npz((10**7, 28, 28)), "damaged array"),
    "b.npz": ("show", lambda: npz((1, 9, 11), claimed=2**40), "unzips to more than 8 GiB"),
    "a.libsvm": ("show", lambda: b"1 999999999:1\n", "limit of 1,000,000 features"),
    "b.libsvm": ("show", lambda: b"1 999999:1\n" * 3000, "past the limit of 8 GiB"),
    "c.libsvm": ("show", lambda: b"".join(b"%d 1:1\n" % n for n in range(10_001)), "limit is 10,000 classes"),
    "a.bz2": ("show", lambda: bz2.compress(b"1" * 2**24) * 99, "a line is longer"),
    "a.xlsx": (COVER, lambda: workbook(last=(2**20 - 1, 2**14 - 1)), "20 million cells"),
    "a.ods": (COVER, lambda: ods(10**6, 90), "20 million cells"),
    "b.xlsx": (COVER, lambda: workbook(claimed=2**31), "unzips to more than 256 MiB"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused_at_once(name, tmp_path):
    command, content, message = CASES[name]
    (tmp_path / name).write_bytes(b"" if isinstance(content, int) else content())
    if isinstance(content, int):
        os.truncate(tmp_path / name, content)
    words = [sys.executable, "-c", CAPPED, *command.split(), name, *["--jobs", "1"] * (command == "read")]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith(name)
    assert message in done.stderr


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_disk_that_fills_leaves_the_old_file_whole(tmp_path, suffix):
    picture, old = shutil.copy(Path(__file__).parents[2] / "examples/logbook.jpg", tmp_path), tmp_path / f"a{suffix}"
    old.write_text("old")
    full = CAPPED.replace("r.RLIMIT_DATA, (700 << 20,)", "r.RLIMIT_FSIZE, (200,)")
    done = subprocess.run(
        [sys.executable, "-B", "-c", full, "read", picture, "-o", old], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (1, f"{old}: file too large\n")
    assert old.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [old, Path(picture)]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_standard_output_on_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "inkdigit", "show"], stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert (done.returncode, done.stderr) == (1, b"standard output: no space left on device\n")
