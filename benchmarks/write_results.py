"""Write docs/results.md, its plots and docs/performance.md: python benchmarks/write_results.py

The words are in the templates, where $name stands for the table that the function `name` makes.
"""

import csv
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from string import Template

import matplotlib
import published
from matplotlib.figure import Figure

from inkdigit.evaluation.plots import STYLE, curves
from inkdigit.evaluation.runs import Group, choose, group_runs, load_runs, paired_difference

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
MNIST, BUFFALO = "test mnist", "test Numerals"
PART_A_COLUMNS = ("training", "validation", MNIST, BUFFALO)
LABEL_COUNTS = (100, 3000)
TIMINGS = ("against-readers", "against-trainers", "reading-times", "data-times", "training-times", "server")
TABLES = {}


def table(function, name=None):
    """The function gives a header and then rows."""

    def markdown():
        header, *rows = function()
        return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))

    TABLES[name or function.__name__] = markdown
    return function


@cache
def groups(name):
    """A run that was repeated under a changed recipe counts in its latest form."""
    latest = {(run.title, run.seed, run.data): run for run in load_runs(HERE / f"results/{name}.csv")}
    return group_runs(list(latest.values()))


def find(name, *words):
    (group,) = (group for group in groups(name) if set(words) <= set(group.title.split()))
    return group


def own_test(group):
    return next(column for column in group.runs[0].accuracies if column.startswith("test"))


def steps(group):
    return f"{group.runs[0].steps:,}"


def seconds(group):
    return fmean(run.seconds for run in group.runs)


def beside(theirs, group, column):
    return f"{theirs or '-'} / **{group.describe(column)}**"


@table
def tuned():
    yield "recipe", "data", "seeds", "updates", "accuracy", "Buffalo", "USPS", "seconds", "peer", "time against peer"
    for recipe in ("quick", "digits", "best", "linear", "mlp", "photos", "faces"):
        *peer, ours = groups(f"speed-{recipe}")
        scores = map(ours.describe, (own_test(ours), "test buffalo/Numerals", "test usps16.npz"))
        against = "-", "-"
        for other in peer:
            summary = f"{other.title}: {other.mean(own_test(other)):.2%} in {seconds(other):.2f} s"
            against = summary, f"{seconds(ours) / seconds(other):.3f}"
        yield f"`{recipe}`", ours.runs[0].data, len(ours.runs), steps(ours), *scores, f"{seconds(ours):.2f}", *against


def stored_table(name):
    return csv.reader((HERE / f"results/{name}.csv").read_text(encoding="utf-8").splitlines())


for stored in ("reading", "flags", "non-numbers", "adapting", "covers", "million", *TIMINGS):
    table(partial(stored_table, stored), stored.replace("-", "_"))


@table
def part_a():
    yield "recipe", "seeds", "updates", "MNIST", "Buffalo"
    own_files = {"logistic-gd": "method.rate=0.14", "hidden-layer": "hidden-layer"}
    for recipe, (mnist, buffalo) in published.PART_A.items():
        group = find(recipe, own_files[recipe]) if recipe in own_files else find("part-a", recipe)
        yield f"`{recipe}`", len(group.runs), steps(group), beside(mnist, group, MNIST), beside(buffalo, group, BUFFALO)


@table
def losses():
    history = find("logistic-gd", "method.rate=0.07").runs[0].history
    yield "step", *published.LOSSES
    yield "published", *(f"{loss:.3f}" for loss in published.LOSSES.values())
    yield "ours", *(f"**{history[step].loss:.4f}**" for step in published.LOSSES)


def sweep_rows(figures, group_of):
    best = choose([group_of(*key) for key in figures])
    for key, theirs in figures.items():
        group = group_of(*key)
        cells = (beside(figure, group, column) for figure, column in zip(theirs, PART_A_COLUMNS, strict=True))
        yield *key, steps(group), *cells, "chosen" * (group is best)


@table
def logistic_sweep():
    yield "rate", "L2", "updates", "training", "validation", "MNIST", "Buffalo", ""
    yield from sweep_rows(published.LOGISTIC_SWEEP, lambda r, l2: find("logistic-gd" + "-l2" * l2, f"method.rate={r}"))


@table
def hidden_sweep():
    yield "units", "rate", "updates", "training", "validation", "MNIST", "Buffalo", ""
    yield from sweep_rows(
        published.HIDDEN_SWEEP, lambda n, r: find("hidden-layer-sweep", f"network.hidden={n}", f"optimiser.rate={r}")
    )


@table
def preprocessing():
    yield "recipe", "MNIST", "Buffalo, `pad`", "Buffalo, `digit`", "share of the drop that is preprocessing"
    for recipe in ("linear", "mlp", "quick"):
        pad, digit = (find("preprocessing", recipe, f"preprocess={kind}") for kind in ("pad", "digit"))
        share = (digit.mean(BUFFALO) - pad.mean(BUFFALO)) / (pad.mean(MNIST) - pad.mean(BUFFALO))
        yield f"`{recipe}`", pad.describe(MNIST), pad.describe(BUFFALO), digit.describe(BUFFALO), f"{share:.0%}"


@table
def part_b():
    yield "recipe", "trained on", "seeds", "updates", "CEDAR's test rows", "our bits of buffalo/Test"
    rows = [(find("part-b", recipe), "CEDAR's bits", figure) for recipe, figure in published.PART_B.items()]
    rows += [(find("gsc-files"), "CEDAR's bits", None), (find("gsc-scans"), "our bits of Numerals", None)]
    for group, source, figure in rows:
        files = beside(figure, group, "test gsc") if group.values("test gsc") else "-"
        yield f"`{group.title}`", source, len(group.runs), steps(group), files, group.describe("test Test")


@table
def part_d():
    yield "recipe", "updates", "softmax", "SVM"
    for recipe, figures in published.PART_D.items():
        pair = [find(recipe, f"head={head}") for head in ("softmax", "svm")]
        yield f"`{recipe}`", steps(pair[0]), *(beside(f, g, own_test(g)) for f, g in zip(figures, pair, strict=True))


@table
def heads():
    yield "recipe", "seeds", "updates", "softmax", "SVM", "SVM less softmax"
    rows = [(name, "head=softmax", "") for name in ("heads-mnist", "heads-cifar", "heads-faces")]
    rows.insert(1, ("heads-mnist", "optimiser.rate=0.01", ", softmax at 10 times the rate"))
    for name, rival, remark in rows:
        softmax, svm = find(name, rival), find(name, "head=svm")
        column = own_test(svm)
        scores = softmax.describe(column), svm.describe(column), paired_difference(svm, softmax, column)
        yield f"`{svm.runs[0].recipe}`{remark}", len(svm.runs), steps(svm), *scores


@table
def part_c():
    yield "run", "updates", "validation", "MNIST"
    for title, name, theirs in (
        ("one model", "pseudo-label", None),
        ("bag of 10", "pseudo-label-bag", published.PART_C),
    ):
        yield title, steps(find(name)), find(name).describe("validation"), beside(theirs, find(name), MNIST)


def score_column(group):
    return list(group.runs[0].accuracies)[-1]


def best_length(candidates):
    """A baseline is run at several lengths and given its best, which flatters it."""
    return max(candidates, key=lambda group: group.mean(score_column(group)))


def with_and_without(name):
    (ours,) = (group for group in groups(name) if "unlabelled=off" not in group.title)
    return ours, best_length([group for group in groups(name) if group is not ours])


@table
def few_labels():
    yield "labels", "unlabelled", "draws", "updates", "accuracy", "worst", "labels alone", "errors removed", "seconds"
    rows = {f"few-{count}": (f"{count:,} of MNIST", "the rest") for count in LABEL_COUNTS}
    rows["uneven"] = "100 of MNIST", "classes from 5,400 down to 540"
    rows["fashion"] = "250 of Fashion-MNIST", "the rest"
    rows["adaptation"] = "all of MNIST; scored on buffalo/Test", "buffalo/Numerals"
    for name, titles in rows.items():
        ours, alone = with_and_without(name)
        column = score_column(ours)
        worst, removed = min(ours.values(column).values()), 1 - (1 - ours.mean(column)) / (1 - alone.mean(column))
        scores = f"**{ours.describe(column)}**", f"{100 * worst:.2f}", f"{alone.describe(column)} at {steps(alone)}"
        yield *titles, len(ours.runs), steps(ours), *scores, f"{removed:.0%}", f"{seconds(ours):.0f}"
    bag = find("few-3000-bag")
    yield (
        "3,000 of MNIST, bag of 3",
        "the rest",
        1,
        steps(bag),
        f"**{bag.describe(MNIST)}**",
        *"---",
        f"{seconds(bag):.0f}",
    )


def drawn(way):
    """The draws are separate data sets, so each run has its own test column."""
    merged = []
    for group in groups("suggest"):
        if f"name={way}" in group.title:
            runs = [
                replace(run, seed=draw, accuracies={MNIST: list(run.accuracies.values())[-1]})
                for draw, run in enumerate(group.runs)
            ]
            merged.append(Group(way, runs, []))
    return best_length(merged)


@table
def suggest():
    yield "50 labels", "draws", "updates", "accuracy", "errors removed"
    random, chosen = drawn("random"), drawn("suggested")
    removed = 1 - (1 - chosen.mean(MNIST)) / (1 - random.mean(MNIST))
    yield "random", len(random.runs), steps(random), random.describe(MNIST), "-"
    yield "from `suggest`", len(chosen.runs), steps(chosen), f"**{chosen.describe(MNIST)}**", f"{removed:.0%}"


def plot_labels(path):
    pairs = [with_and_without(f"few-{count}") for count in LABEL_COUNTS]
    everything = (60_000, find("speed-digits", "digits"))
    lines = {
        "with the unlabelled images": [*zip(LABEL_COUNTS, (pair[0] for pair in pairs), strict=True), everything],
        "labels alone": [(50, drawn("random")), *zip(LABEL_COUNTS, (p[1] for p in pairs), strict=True), everything],
        "labels alone, chosen by suggest": [(50, drawn("suggested"))],
    }
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        for name, points in lines.items():
            (line,) = axes.semilogx(*zip(*((n, 100 * g.mean(MNIST)) for n, g in points), strict=True), "o-", label=name)
            draws = [(count, 100 * value) for count, group in points for value in group.values(MNIST).values()]
            axes.plot(*zip(*draws, strict=True), "_", color=line.get_color(), alpha=0.6)
        ticks = [50, *LABEL_COUNTS, 60_000]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set(xlabel="labels", ylabel="MNIST test accuracy, %", title="Means, with a dash for each draw")
        axes.legend(frameon=False, loc="lower right")
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def write_page(name):
    words = Template((HERE / f"{name}.template.md").read_text(encoding="utf-8"))
    tables = {table: TABLES[table]() for table in words.get_identifiers()}
    (DOCS / f"{name}.md").write_text(words.substitute(tables), encoding="utf-8")


if __name__ == "__main__":
    write_page("results")
    write_page("performance")
    plot_labels(DOCS / "labels.svg")
    for plot, file in (("part-b", "part-b"), ("heads", "svm-cifar")):
        (DOCS / f"{plot}.svg").write_bytes(curves({group.title: [group.runs[0].history] for group in groups(file)}))
