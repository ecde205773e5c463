"""Inputs for timing, drawn afresh in every run from MNIST's test digits."""

import gzip
import io
import random
import struct
from functools import cache

import covers
import numpy as np
import pypdfium2
from PIL import Image

from inkdigit import load_dataset
from inkdigit.images.pixels import resize
from inkdigit.synthesis import texts
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import Writer, askew
from inkdigit.synthesis.sources import scanned_hand

DIFFERENT = {"fields": 1000, "pages": 20, "tables": 10, "covers": 30, "scans": 2000}  # larger inputs repeat these


class Inputs:
    def __init__(self, data, scratch):
        self.data, self.mnist, self.scratch = data, data / "mnist", scratch
        self.chance, self.digits = Chance(random.randrange(2**32)), load_dataset(self.mnist, "test")
        self.hand = scanned_hand(self.digits.images, self.digits.targets)[0]
        self.pictures, self.folder, self.layout = cache(self._pictures), cache(self._folder), cache(self._layout)
        self.form = scratch / "form/exam.toml"

    def arrays(self, count):
        chosen = np.random.default_rng(self.chance.randrange(2**32)).integers(len(self.digits), size=count)
        return self.digits.images[chosen], self.digits.targets[chosen]

    def pdf(self, count):
        """A scanner's PDF: each page is a JPEG of its own."""
        if not (path := self.scratch / f"{count}.pdf").exists():
            document, pictures = pypdfium2.PdfDocument.new(), self.pictures("pages")
            for index in range(count):
                page, image = document.new_page(595, 842), pypdfium2.PdfImage.new(document)
                image.load_jpeg(io.BytesIO(pictures[index % len(pictures)]), inline=True)
                image.set_matrix(pypdfium2.PdfMatrix().scale(595, 842))
                page.insert_obj(image)
                page.gen_content()
            document.save(path)
        return path

    def _folder(self, kind, count):
        folder, pictures = self.scratch / f"{kind}-{count}", self.pictures(kind)
        for index in range(count):
            place = folder / str(self.digits.targets[index % len(pictures)]) if kind == "scans" else folder
            place.mkdir(parents=True, exist_ok=True)
            (place / f"{index}.jpg").write_bytes(pictures[index % len(pictures)])
        return folder

    def _pictures(self, kind):
        if kind == "covers":
            self.form.parent.mkdir()
            covers.draw_covers(self.form.parent, self.digits, self.chance.randrange(2**32), 10**7, DIFFERENT[kind])
            return [path.read_bytes() for path in self.form.parent.glob("covers/*")]
        return [_jpeg(self._draw(kind, index)) for index in range(DIFFERENT[kind])]

    def _draw(self, kind, index):
        writer = Writer.with_hand(self.hand, self.chance)
        if kind == "scans":
            return 255 - resize(self.digits.images[index], 60, 80)
        if kind == "fields":
            writer.fill(paper := np.full((60, 180), 238, np.uint8), self._number(), (0, 0, 180, 60))
            return paper
        paper = np.full((1750, 1240), 238, np.uint8)
        if kind == "tables":
            writer.table(paper, [[self._number() for _ in range(6)] for _ in range(12)], 80, 200, (180, 80))
        else:
            for row, column in np.ndindex(8, 3):
                writer.write(paper, self._number(), 80 + 380 * column, 150 + 180 * row, 45)
        return askew(paper, self.chance, side=2000)

    def _number(self):
        return texts.number(self.chance)[:5]

    def _layout(self, layout, count):
        """A data set of so many images, as that layout stores it."""
        if layout == "class folders":
            return self.folder("scans", count)
        (images, labels), folder = self.arrays(count), self.scratch / f"{layout}-{count}"
        folder.mkdir()
        if layout == "idx":
            for name, array in (("images-idx3", images), ("labels-idx1", labels.astype(np.uint8))):
                header = struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape)
                (folder / f"train-{name}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes(), 1))
        elif layout == "npz":
            np.savez(folder := folder / "a.npz", x=images, y=labels)
        elif layout == "CIFAR":
            planes = np.tile(np.pad(images, ((0, 0), (2, 2), (2, 2))).reshape(count, -1), 3)
            np.column_stack([labels.astype(np.uint8), planes]).tofile(folder / "data_batch_1.bin")
        elif layout == "GSC":
            for digit in range(10):
                bits = np.resize(images[labels == digit] > 127, ((labels == digit).sum(), 512))
                _write_lines(folder / f"{digit}.txt", bits.astype(int), lambda row: " ".join(map(str, row)))
        else:
            rows = np.column_stack([labels.astype(np.uint8), images.reshape(count, -1)])
            if layout == "pixel CSV":
                header = "label," + ",".join(f"pixel{index}" for index in range(784)) + "\n"
                _write_lines(folder := folder / "a.csv", rows, lambda row: ",".join(map(str, row)), header)
            else:
                _write_lines(folder := folder / "a.libsvm", rows, _sparse)
        return folder


def _sparse(row):
    return " ".join([str(row[0]), *(f"{index}:{value}" for index, value in enumerate(row) if index and value)])


def _write_lines(path, rows, spell, header=""):
    lines = [spell(row) + "\n" for row in rows[:2000].tolist()]
    with path.open("w") as stream:
        stream.write(header)
        stream.writelines(lines[index % len(lines)] for index in range(len(rows)))


def _jpeg(pixels):
    Image.fromarray(pixels).save(stream := io.BytesIO(), "JPEG", quality=85)
    return stream.getvalue()
