"""The reader on real handwriting, through its command line and beside a peer. Use a quiet machine.

    python benchmarks/reading.py DATA_FOLDER ["PEER COMMAND"]

The peer is any reader that takes `--layout KIND --format json FILE...`.
"""

import csv
import json
import shlex
import sys
from collections import Counter
from pathlib import Path

from experiments import RESULTS
from processes import INKDIGIT, run

from inkdigit.evaluation.trust import spelling
from inkdigit.exports.descriptions import text_table
from inkdigit.reading.reader import Reader
from inkdigit.spreadsheet import csv_text
from inkdigit.synthesis import entries
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.fields import picture_of
from inkdigit.synthesis.numbers import Style
from inkdigit.synthesis.sources import REAL, held_out, load_bank

FIELDS = (REAL, "real/exam_marks", "real/half_marks", "real/cheque_amounts", "buffalo/Test")
SHEETS = {"real/pages": "page"} | dict.fromkeys(("real/tables", "real/half_mark_tables", "real/hard_tables"), "table")
ERRORS = (0.002, 0.005, 0.015, 0.05)
NON_NUMBERS = 1000


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def accepted(numbers):
    return not any(number["needs_review"] for number in numbers)


def field_counts(numbers, label, folder):
    digits_only = folder.name == "cheque_amounts"
    right = [spelling(number["text"], digits_only) for number in numbers] == [spelling(label[1], digits_only)]
    return Counter(count=1, right=right, accepted=accepted(numbers), wrong=accepted(numbers) and not right)


def page_counts(numbers, label, _):
    """Whole numbers, on the pages where it is clear how the digits group."""
    if label[3] != "clear":
        return Counter()
    truth = Counter(word for word in label[1].split() if word != "|")
    every, sure = (Counter(spelling(n["text"]) for n in numbers if all_ or accepted([n])) for all_ in (True, False))
    return Counter(
        count=truth.total(), right=(truth & every).total(), accepted=sure.total(), wrong=(sure - truth).total()
    )


def table_counts(numbers, label, folder):
    """The labelled grid may be part of a table, or several; each table is slid to where most of it agrees."""
    grid = enumerate(rows_of(folder / label[1]))
    truth = {(r, c): spelling(text) for r, row in grid for c, text in enumerate(row) if text not in ("", "~", "?")}
    counts = Counter(count=len(truth))
    for table in {number.get("table") for number in numbers} - {None}:
        cells = {}
        for number in (number for number in numbers if number["table"] == table):
            cells.setdefault((number["row"], number["column"]), []).append(number)
        texts = {place: spelling(" ".join(number["text"] for number in cell)) for place, cell in cells.items()}
        slides = Counter((r - y, c - x) for (r, c), text in truth.items() for y, x in texts if texts[y, x] == text)
        for (down, across), _ in slides.most_common(1):
            for (y, x), cell in cells.items():
                if text := truth.pop((y + down, x + across), None):
                    right = text == texts[y, x]
                    counts.update(right=right, accepted=accepted(cell), wrong=accepted(cell) and not right)
    return counts


def measure(reader, data, name):
    """The shares right, accepted and wrong among accepted; the count; and the process's seconds."""
    folder, kind = data / name, SHEETS.get(name, "number")
    labels = rows_of(folder / "labels.csv")[1:]
    outcome = run([*reader, "--layout", kind, "--format", "json", *(folder / label[0] for label in labels)])
    tally, counts = {"number": field_counts, "page": page_counts, "table": table_counts}[kind], Counter()
    for line, label in zip(outcome.output.splitlines(), labels, strict=True):
        if name != REAL or held_out(label[1]):
            counts.update(tally(json.loads(line)["numbers"], label, folder))
    shares = [
        counts["right"] / counts["count"],
        counts["accepted"] / counts["count"],
        counts["wrong"] / max(counts["accepted"], 1),
    ]
    return [f"{100 * share:.1f}" for share in shares], counts["count"], outcome.seconds


def accuracy(data, peer):
    yield (
        "set",
        "count",
        "right",
        "accepted",
        "wrong among accepted",
        "s",
        "peer: right",
        "wrong among accepted",
        "s",
        "times as fast",
    )
    for name in (*FIELDS, *SHEETS):
        shares, count, seconds = measure([*INKDIGIT, "read"], data, name)
        theirs = ["-"] * 4
        if peer:
            (right, _, wrong), _, slower = measure(peer, data, name)
            theirs = [right, wrong, f"{slower:.1f}", f"{slower / seconds:.1f}"]
        yield name.removeprefix("real/"), f"{count:,}", *shares, f"{seconds:.1f}", *theirs


def trade_off(data):
    yield "set", *map(str, ERRORS)
    for name in (*FIELDS, *SHEETS):
        runs = (measure([*INKDIGIT, "read", "--max-error", error], data, name)[0] for error in ERRORS)
        yield name.removeprefix("real/"), *(f"{taken} / {wrong}" for _, taken, wrong in runs)


def non_numbers(data):
    bank, chance, drawn = load_bank(data)[0], Chance(2**40), []
    for _ in range(NON_NUMBERS):
        kind, style = chance.choice(list(entries.NON_NUMBERS)), Style.of_someone(bank, chance)
        drawn.append((kind, picture_of(entries.non_number(bank, chance, style, kind), bank, chance, style).pixels))
    pages = Reader("number").read_all(pixels for _, pixels in drawn)
    taken = Counter(
        kind for (kind, _), page in zip(drawn, pages, strict=True) for n in page.numbers if not n.needs_review
    )
    yield "kind", "drawn", "accepted as a number"
    yield from (
        (kind, str(count), str(taken[kind])) for kind, count in sorted(Counter(kind for kind, _ in drawn).items())
    )


if __name__ == "__main__":
    folder, other = Path(sys.argv[1]), shlex.split(" ".join(sys.argv[2:]))
    for title, table in {
        "reading": accuracy(folder, other),
        "flags": trade_off(folder),
        "non-numbers": non_numbers(folder),
    }.items():
        (RESULTS / f"{title}.csv").write_text(csv_text(rows := list(table)), encoding="utf-8")
        print(text_table(rows), flush=True)
