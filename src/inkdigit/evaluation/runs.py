"""A sweep's runs: their CSV file, and the comparison of their means."""

import csv
import io
import json
from dataclasses import astuple, dataclass, field
from pathlib import Path
from statistics import fmean, stdev

from inkdigit.errors import InkdigitError
from inkdigit.files import read_text
from inkdigit.models.card import Point
from inkdigit.saving import replace_file
from inkdigit.spreadsheet import csv_text

SWEEP_VERSION = 1
LEGEND = "Accuracy is in percent, ± its deviation over seeds. A difference is paired by seed, ± its 95% interval."
BEFORE, AFTER = ("recipe", "settings", "seed", "data", "steps", "seconds"), ("error", "version", "run", "curve")


@dataclass(frozen=True)
class Run:
    key: str  # a digest of the recipe, the seed and the data
    recipe: str
    settings: str  # as `KEY=VALUE KEY=VALUE`
    seed: int
    data: str
    steps: int = 0
    seconds: float = 0
    accuracies: dict[str, float] = field(default_factory=dict)  # training, validation, then each test set; 0 to 1
    history: list[Point] = field(default_factory=list)
    error: str = ""

    @property
    def title(self) -> str:
        return f"{self.recipe} {self.settings}".strip()


@dataclass(frozen=True)
class Group:
    """The runs that differ only in their seeds."""

    title: str
    runs: list[Run]
    failed: list[Run]

    def values(self, column: str) -> dict[int, float]:
        return {run.seed: run.accuracies[column] for run in self.runs if column in run.accuracies}

    def mean(self, column: str) -> float:
        return fmean(self.values(column).values())

    def describe(self, column: str) -> str:
        """The mean in percent, with the standard deviation over seeds."""
        values = [100 * value for value in self.values(column).values()]
        return "-" if not values else f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if values[1:] else "")


def group_runs(runs: list[Run]) -> list[Group]:
    groups: dict[str, Group] = {}
    for run in runs:
        group = groups.setdefault(run.title, Group(run.title, [], []))
        (group.failed if run.error else group.runs).append(run)
    return list(groups.values())


def choose(groups: list[Group]) -> Group | None:
    """The best on validation; test figures have no say. One that failed on some seed yields to any that did not."""
    judged = [group for group in groups if group.values("validation")]
    return max(judged, key=lambda group: (not group.failed, group.mean("validation")), default=None)


def paired_difference(group: Group, other: Group, column: str) -> str:
    """`group` less `other`, seed by seed, in points, with the 95% interval of Student's t."""
    from scipy.special import stdtrit

    theirs = other.values(column)
    gaps = [100 * (value - theirs[seed]) for seed, value in group.values(column).items() if seed in theirs]
    if len(gaps) < 2:
        return f"{gaps[0]:+.2f}" if gaps else "-"
    return f"{fmean(gaps):+.2f} ± {stdtrit(len(gaps) - 1, 0.975) * stdev(gaps) / len(gaps) ** 0.5:.2f}"


def comparison(runs: list[Run]) -> list[list[str]]:
    """A header, and a row for each group."""
    groups, columns = group_runs(runs), _columns(runs)
    best = choose(groups)
    table = [["run", "seeds", *columns, "seconds", "validation against the best"]]
    for group in groups:
        seconds = f"{fmean(run.seconds for run in group.runs):.1f}" if group.runs else "-"
        against = "chosen" if group is best else paired_difference(group, best, "validation") if best else "-"
        seeds = f"{len(group.runs)}" + (f", {len(group.failed)} failed" if group.failed else "")
        table.append([group.title, seeds, *map(group.describe, columns), seconds, against])
    return table


def save_runs(path: Path, runs: list[Run]) -> None:
    columns = _columns(runs)
    rows: list[list[object]] = [[*BEFORE, *columns, *AFTER]]
    for run in runs:
        curve = [[None if value is None else round(value, 4) for value in astuple(point)] for point in run.history]
        accuracies = [round(run.accuracies[name], 6) if name in run.accuracies else "" for name in columns]
        notes = [run.error, SWEEP_VERSION, run.key, json.dumps(curve, separators=(",", ":"))]
        rows.append(
            [run.recipe, run.settings, run.seed, run.data, run.steps, round(run.seconds, 2), *accuracies, *notes]
        )
    replace_file(path, csv_text(rows))


def load_runs(path: Path) -> list[Run]:
    if not path.exists() or not path.stat().st_size:
        return []
    try:
        rows = list(csv.DictReader(io.StringIO(read_text(path)), strict=True))
        if any(int(row["version"]) > SWEEP_VERSION for row in rows):
            raise InkdigitError(f"{path}: written by a newer inkdigit; upgrade, or choose another name")
        return [_run(row) for row in rows]
    except InkdigitError:
        raise
    except (csv.Error, KeyError, TypeError, ValueError):
        raise InkdigitError(
            f"{path}: exists, and is not a sweep's file as inkdigit wrote it; choose another name"
        ) from None


def _run(row: dict[str, str]) -> Run:
    accuracies = {name: float(value) for name, value in row.items() if value and name not in BEFORE + AFTER}
    history = [Point(*point) for point in json.loads(row["curve"])]
    details = (int(row["seed"]), row["data"], int(row["steps"]), float(row["seconds"]))
    return Run(row["run"], row["recipe"], row["settings"], *details, accuracies, history, row["error"])


def _columns(runs: list[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.accuracies))
