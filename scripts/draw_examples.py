"""Draw the pictures in examples/, in the handwriting of the MNIST sample: python scripts/draw_examples.py"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inkdigit.forms.schema import read_form_file
from inkdigit.images.decoding import decode_pages
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import Writer, askew
from inkdigit.synthesis.sources import scanned_hand

ROOT = Path(__file__).parents[1]
LINES = [["472", "36.5", "9"], ["-18", "2027", "6½"], ["7/10", "0,586", "40"]]
LOGBOOK = [
    ["Day", "Rain, mm", "Low", "High"],
    ["1", "4.2", "-3", "8"],
    ["2", "", "0", "11"],
    ["3", "17.5", "2", "9"],
    ["4", "0.6", "-5", "4"],
]
COVERS = [
    ("20270031", "7", "6½", "4", "17½"),
    ("20270458", "10", "-", "3.5", "13.5"),
    ("20270762", "8", "9", "2", "20"),
]


def photograph(paper: np.ndarray, name: str, seed: int, side: int) -> None:
    grey = ImageOps.autocontrast(Image.fromarray(askew(paper, Chance(seed), turn=5, side=side)), (0, 2))
    ImageOps.colorize(grey, "#2b2320", "#fbf8f0", "#9a8c7e").save(ROOT / "examples" / name, quality=70)


if __name__ == "__main__":
    with np.load(ROOT / "tests/data/mnist_sample.npz") as sample:
        writer = Writer.with_hand(scanned_hand(sample["x_test"], sample["y_test"])[0], Chance(1))
    page = np.full((600, 1000), 245, np.uint8)
    page[48::80] = 185
    for row, line in enumerate(LINES):
        for column, text in enumerate(line):
            writer.write(page, text, 70 + 310 * column, 70 + 160 * row, 52)
    photograph(page, "page.jpg", 2, 1100)

    image = Image.new("L", (1000, 600), 245)
    for column, heading in enumerate(LOGBOOK[0]):
        ImageDraw.Draw(image).text((180 + 210 * column, 120), heading, 30, ImageFont.load_default(34), "mm")
    writer.table(page := np.array(image), [[""] * 4, *LOGBOOK[1:]], 75, 75, (210, 90))
    photograph(page, "logbook.jpg", 6, 1100)

    for number, texts in enumerate(COVERS, 1):
        page = next(decode_pages(ROOT / "examples/exam.pdf", "exam.pdf", 3000, grey=True)).pixels
        for field, text in zip(read_form_file(ROOT / "examples/exam.toml").field, texts, strict=True):
            writer.fill(page, text, field.box, field.boxes)
        photograph(page, f"covers/{number}.jpg", number + 1, 1300)
