"""`inkdigit sweep`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from inkdigit.cli.messages import Output, Positive, Settings, report_problems
from inkdigit.parallel.workers import Workers
from inkdigit.saving import check_output, replace_file

Repeated = Annotated[list[str] | None, Parameter(json_list=False)]


def sweep(
    data: str,
    /,
    *,
    recipe: Repeated = None,
    grid: Repeated = None,
    settings: Settings = None,
    seeds: Annotated[int, Positive] = 1,
    test: Repeated = None,
    unlabelled: str | None = None,
    validation: Annotated[float, Parameter(show_default=False)] = 1 / 12,
    output: Output = None,
    report: Path | None = None,
    jobs: Annotated[int | None, Positive] = None,
    scheduler: str | None = None,
) -> int:
    """Compare recipes and settings over several seeds, and choose on validation.

    Parameters
    ----------
    data
        Images with labels. If it has a test part, that gets a column.
    recipe
        Names or TOML files, as A,B. The default is digits.
    grid
        KEY=A,B,C. May be repeated; every combination runs.
    settings
        KEY=VALUE for every run. May be repeated.
    seeds
        Runs of each combination, with the seeds 0, 1, ...
    test
        Another data set to score. May be repeated.
    unlabelled
        More images to learn from. Any labels that they have are ignored.
    validation
        Share of the labelled images that every run holds out. The default is a twelfth.
    output
        A .csv file with a row per run. Runs that it holds already are not repeated.
    report
        An .html page that overlays the runs.
    jobs
        Runs at a time. The default is one per core.
    scheduler
        The address of a Dask scheduler whose workers do the runs, as tcp://HOST:PORT.
    """
    from inkdigit.datasets.loading import load_dataset, own_files
    from inkdigit.evaluation.runs import LEGEND, comparison
    from inkdigit.exports.descriptions import text_table
    from inkdigit.recipes.loading import DEFAULT, parse_grid, parse_settings
    from inkdigit.training import sweeps

    check_output(output, (".csv",), [file for source in (data, *(test or [])) for file in own_files(source)])
    check_output(report, (".html", ".htm"))
    workers = Workers(jobs, scheduler)
    names = [name.strip() for given in recipe or [DEFAULT] for name in given.split(",")]
    variants = sweeps.grid_variants(names, parse_grid(grid or []), parse_settings(settings or []), validation)
    training, pool = load_dataset(data), load_dataset(unlabelled) if unlabelled else None
    tests = [load_dataset(source, "test") for source in dict.fromkeys(test or [])]
    if training.part and data not in (test or []) and (own := load_dataset(data, "test")).classes:
        tests.insert(0, own)
    status = report_problems(problem for part in (training, pool, *tests) if part for problem in part.problems)
    runs = sweeps.sweep(variants, seeds, training, tests, pool=pool, output=output, workers=workers)
    split = sweeps.describe_split(training, validation)
    sys.stdout.write(f"{split}\n{LEGEND}\n\n{text_table(comparison(runs))}")
    if report:
        from inkdigit.evaluation.report import sweep_report

        replace_file(report, sweep_report(runs, split))
    return status | report_problems(f"{run.title}, seed {run.seed}: {run.error}" for run in runs if run.error)
