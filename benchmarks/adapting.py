"""What adapting to cheque amounts gains, and what it forgets: python benchmarks/adapting.py DATA_FOLDER"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments import RESULTS
from processes import INKDIGIT, run
from reading import rows_of

from inkdigit.evaluation.trust import spelling
from inkdigit.exports.descriptions import text_table
from inkdigit.reading.reader import Reader
from inkdigit.spreadsheet import csv_text
from inkdigit.synthesis.sources import REAL, held_out, load_fields

CHEQUES, SEEN = "real/cheque_amounts", 500


def outcomes(model, fields, digits_only=False):
    """For each field, whether it is right and whether it is accepted."""
    for field, page in zip(fields, Reader("number", model).read_all(field.pixels for field in fields), strict=True):
        texts = [spelling(number.text, digits_only) for number in page.numbers]
        yield texts == [spelling(field.text, digits_only)], not any(number.needs_review for number in page.numbers)


def rows(data, scratch):
    cheques, marks = load_fields(data / CHEQUES)[SEEN:], load_fields(data / "real/exam_marks")
    clinic = [field for field in load_fields(data / REAL) if held_out(field.text) and not field.text.isdigit()]
    first = rows_of(data / CHEQUES / "labels.csv")[1 : SEEN + 1]
    for file, _ in first:
        shutil.copy(data / CHEQUES / file, scratch)
    (scratch / "labels.csv").write_text(csv_text([("file", "text"), *first[:200]]))
    yield (
        "model",
        "s",
        "cheques right",
        "errors removed",
        "accepted",
        "wrong among accepted",
        "exam marks",
        f"{len(clinic)} clinic cells",
    )
    jobs = {
        "shipped": None,
        "200 labels, 300 unlabelled": [scratch, "--digits-only"],
        "500 unlabelled": ["--unlabelled", scratch],
    }
    before = None
    for title, arguments in jobs.items():
        model = arguments and scratch / "a.onnx"
        seconds = f"{run([*INKDIGIT, 'adapt', *arguments, '-o', model]).seconds:.0f}" if arguments else "-"
        results = list(outcomes(model, cheques, digits_only=True))
        errors, accepted = sum(not right for right, _ in results), [right for right, taken in results if taken]
        before = before or errors
        shares = [
            1 - errors / len(results),
            1 - errors / before,
            len(accepted) / len(results),
            accepted.count(False) / len(accepted),
        ]
        shares += [sum(right for right, _ in outcomes(model, fields)) / len(fields) for fields in (marks, clinic)]
        yield title, seconds, *(f"{100 * share:.1f}" for share in shares)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        table = list(rows(Path(sys.argv[1]), Path(folder)))
    (RESULTS / "adapting.csv").write_text(csv_text(table), encoding="utf-8")
    print(text_table(table))
