"""Read 200 exam covers, drawn with MNIST's test digits: python benchmarks/covers.py DATA_FOLDER"""

import json
import sys
import tempfile
from pathlib import Path

from experiments import RESULTS
from PIL import Image
from processes import INKDIGIT, run

from inkdigit import load_dataset
from inkdigit.exports.descriptions import text_table
from inkdigit.forms.schema import read_form_file
from inkdigit.images.decoding import decode_pages
from inkdigit.spreadsheet import csv_text
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import Writer, askew
from inkdigit.synthesis.sources import scanned_hand

ROSTERS = {"scattered ids": 10**7, "consecutive ids": 300}
COVERS, STUDENTS, MAXIMA = 200, 300, (10, 10, 10, 10, 10, 10)


def draw_covers(folder, digits, seed, span, count=COVERS):
    """Gives each file's true values. The ids are drawn from `span` consecutive numbers."""
    chance = Chance(seed)
    (hand,) = scanned_hand(digits.images[:, ..., 0] if digits.images.ndim > 3 else digits.images, digits.targets)
    ids = [str(20270450 + number) for number in chance.sample(range(span), STUDENTS)]
    (folder / "class.csv").write_text(csv_text([("id", "seat"), *zip(ids, range(STUDENTS), strict=True)]))
    run([*INKDIGIT, "cover", *MAXIMA, "--roster", folder / "class.csv", "-o", folder / "exam.toml"])
    fields = read_form_file(folder / "exam.toml").field
    blank = next(decode_pages(folder / "exam.pdf", "exam.pdf", 10_000, grey=True)).pixels
    (folder / "covers").mkdir()
    truth = {}
    for number, student in enumerate(chance.sample(ids, count)):
        marks = [chance.randint(0, most - 1) + chance.choice([0, 0, 0, 0.5, 1]) for most in MAXIMA]
        values, paper, writer = [int(student), *marks, sum(marks)], blank.copy(), Writer.with_hand(hand, chance)
        half = chance.choice(["½", ".5"])
        for field, value in zip(fields, values, strict=True):
            text = str(int(value)) + half * (value % 1 > 0)
            writer.fill(paper, text.replace("0½", "½") if value < 1 else text, field.box, field.boxes)
        Image.fromarray(askew(paper, chance, side=2000)).save(path := folder / f"covers/{number}.jpg", quality=85)
        truth[str(path)] = {field.name: value for field, value in zip(fields, values, strict=True)}
    return truth


def figures(folder, truth):
    outcome = run([*INKDIGIT, "read", folder / "covers", "--form", folder / "exam.toml", "--format", "json"])
    pages = [json.loads(line) for line in outcome.output.splitlines()]
    accepted = [
        (n["field"], n["value"] == truth[p["source"]][n["field"]])
        for p in pages
        for n in p["numbers"]
        if not n["needs_review"]
    ]
    marks = [right for name, right in accepted if name != "id"]
    clear = sum(not any(number["needs_review"] for number in page["numbers"]) for page in pages)
    return [
        ["covers found", f"{len(pages)} of {COVERS}"],
        ["wrong ids without a flag", str(accepted.count(("id", False)))],
        ["covers that need no review", f"{clear / COVERS:.1%}"],
        ["wrong among accepted marks", f"{marks.count(False)} of {len(marks):,}"],
        ["time", f"{outcome.seconds:.1f} s"],
        ["memory", f"{outcome.megabytes:.0f} MB"],
    ]


if __name__ == "__main__":
    test, columns = load_dataset(Path(sys.argv[1], "mnist"), "test"), []
    for span in ROSTERS.values():
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(dict(figures(Path(scratch), draw_covers(Path(scratch), test, 0, span))))
    rows = [["figure", *ROSTERS], *([name, *(column[name] for column in columns)] for name in columns[0])]
    (RESULTS / "covers.csv").write_text(csv_text(rows), encoding="utf-8")
    print(text_table(rows))
