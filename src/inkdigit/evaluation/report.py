"""One self-contained HTML page about a model or a sweep."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np

from inkdigit.datasets.dataset import Dataset
from inkdigit.evaluation.contact_sheet import png_bytes, thumbnail
from inkdigit.evaluation.metrics import Evaluation, Mistake
from inkdigit.evaluation.plots import curves
from inkdigit.evaluation.runs import LEGEND, Run, comparison, group_runs
from inkdigit.models.card import Card, Point

LARGEST_MATRIX = 30  # classes; past this, the commonest confusions are listed instead
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def model_report(name: str, card: Card, scored: Sequence[tuple[Dataset, Evaluation]]) -> str:
    recipe = str(card.recipe.get("name"))
    sources = ", ".join(f"{data.name} ({data.labelled:,} labelled images)" for data in card.data)
    parts = [_text(f"Recipe {recipe}, seed {card.seed}, {card.steps:,} updates on {sources}."), *map(_text, card.notes)]
    if card.history:
        parts.append(_curves({recipe: [card.history]}))
    return _page(name, parts + [_evaluation(data, figures) for data, figures in scored])


def sweep_report(runs: list[Run], split: str) -> str:
    parts = [_text(split), _text(LEGEND), f"<h2>Results</h2>{_table(comparison(runs))}"]
    parts += [_text(f"{run.title}, seed {run.seed}: {run.error}") for run in runs if run.error]
    if histories := {group.title: [run.history for run in group.runs] for group in group_runs(runs) if group.runs}:
        parts.append(_curves(histories))
    return _page(f"Sweep on {runs[0].data}", parts)


def _page(title: str, parts: list[str]) -> str:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>{escape(title)}</title>'
        f"<style>{style}</style><h1>{escape(title)}</h1>{''.join(parts)}</html>"
    )


def _curves(histories: Mapping[str, Sequence[Sequence[Point]]]) -> str:
    note = "Training figures are each head's own loss, on augmented batches. Validation loss is cross-entropy."
    source = f"data:image/svg+xml;base64,{b64encode(curves(histories)).decode()}"
    return f'<h2>Curves</h2>{_text(note)}<img class="plot" alt="Loss and error against updates" src="{source}">'


def _evaluation(data: Dataset, figures: Evaluation) -> str:
    accuracy, _, rest = figures.summary().partition(" ")
    per_class = [["class", "images", "precision", "recall", "F1"]] + [
        [str(c.label), f"{c.count:,}", *("-" if v is None else f"{v:.1%}" for v in (c.precision, c.recall, c.f1))]
        for c in figures.classes
    ]
    tiles = "".join(_tile(data, mistake) for mistake in figures.mistakes)
    return (
        f"<h2>{escape(figures.data)}</h2><p><strong>{accuracy}</strong> {rest}</p>"
        f'<div class="pair"><div>{_confusion(figures)}</div><div><h3>By class</h3>{_table(per_class)}</div></div>'
        + (f'<h3>Worst mistakes, the most confident first</h3><div class="tiles">{tiles}</div>' if tiles else "")
    )


def _tile(data: Dataset, mistake: Mistake) -> str:
    picture = b64encode(png_bytes(thumbnail(data.images[mistake.index]))).decode()
    where = data.files[mistake.index] if data.files else f"#{mistake.index}"
    return (
        f'<figure><img alt="" src="data:image/png;base64,{picture}">'
        f"<figcaption>{escape(f'{mistake.label} read as {mistake.predicted}')}"
        f"<span>{mistake.probability:.0%}, {escape(where)}</span></figcaption></figure>"
    )


def _confusion(figures: Evaluation) -> str:
    names, counts = [str(c.label) for c in figures.classes], np.array(figures.confusion)
    wrong = counts * (1 - np.eye(len(names), dtype=int))
    if len(names) > LARGEST_MATRIX:
        worst = zip(*np.unravel_index(np.argsort(-wrong, axis=None)[:LARGEST_MATRIX], wrong.shape), strict=True)
        rows = [[names[true], names[said], str(wrong[true, said])] for true, said in worst if wrong[true, said]]
        return f"<h3>Commonest confusions</h3>{_table([['class', 'read as', 'times'], *rows])}"
    shades = {(r + 1, c + 1): f"rgb(226 84 60 / {0.7 * wrong[r, c] / wrong.max():.2f})" for r, c in np.argwhere(wrong)}
    shades |= {(k + 1, k + 1): "#dcefe3" for k in range(len(names))}
    rows = [[name, *(str(count or "") for count in row)] for name, row in zip(names, counts, strict=True)]
    return f"<h3>Confusion matrix: true class down, prediction across</h3>{_table([['', *names], *rows], shades)}"


def _table(rows: list[list[str]], shades: Mapping[tuple[int, int], str] | None = None) -> str:
    def cell(row: int, column: int, text: str) -> str:
        tag = "td" if row and column else "th"
        shade = f' style="background:{shades[row, column]}"' if shades and (row, column) in shades else ""
        return f"<{tag}{shade}>{escape(text)}</{tag}>"

    lines = ("".join(cell(r, c, text) for c, text in enumerate(row)) for r, row in enumerate(rows))
    return f'<div class="scroll"><table><tr>{"</tr><tr>".join(lines)}</tr></table></div>'


def _text(text: str) -> str:
    return f"<p>{escape(text)}</p>"
