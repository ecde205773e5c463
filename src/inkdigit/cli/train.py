"""`inkdigit train`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from inkdigit.cli.messages import Positive, Settings, report_problems, say
from inkdigit.errors import UsageError, require_extra
from inkdigit.parallel.workers import Workers
from inkdigit.saving import check_output, replace_file


def train(
    data: str,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    recipe: str | None = None,
    settings: Settings = None,
    seed: int = 0,
    labels_per_class: Annotated[int | None, Positive] = None,
    unlabelled: str | None = None,
    start: Annotated[Path | None, Parameter(name="--from")] = None,
    report: Path | None = None,
    jobs: Annotated[int | None, Positive] = None,
    scheduler: str | None = None,
) -> int:
    """Train a classifier, or a network of the reader. After Ctrl-C, the same command goes on where it stopped.

    Parameters
    ----------
    data
        A folder or file of images with labels, or mnist.
    output
        The .onnx file to write.
    recipe
        A name from `inkdigit show`, or a TOML file. The default is digits.
    settings
        KEY=VALUE, as in head=svm or schedule.epochs=10. May be repeated.
    seed
        The same seed repeats a run on the same machine.
    labels_per_class
        Keep this many labels of each class, and treat the other images as unlabelled.
    unlabelled
        More images to learn from. Any labels that they have are ignored.
    start
        A model to train further; its recipe becomes the default.
    report
        An .html page of curves, figures and mistakes.
    jobs
        Processes for a bag's members. The default is one per core.
    scheduler
        The address of a Dask scheduler whose workers train a bag's members, as tcp://HOST:PORT.
    """
    from inkdigit.datasets.loading import load_dataset
    from inkdigit.models.classifier import Model
    from inkdigit.models.readers import load_any
    from inkdigit.recipes.loading import load_any_recipe, parse_settings, recipe_for_start

    check_output(output, (".onnx",), [start] if start else [])
    check_output(report, (".html", ".htm"))
    require_extra("train", "training")
    workers, model = Workers(jobs, scheduler), load_any(start) if start else None
    changes = parse_settings(settings or []) | (
        {"split.labels_per_class": labels_per_class} if labels_per_class else {}
    )
    chosen = load_any_recipe(recipe or recipe_for_start(model.card.recipe if model else None), changes)
    checkpoints = output.with_suffix(".checkpoint")
    if chosen.kind == "reader":
        if unlabelled or report or jobs or scheduler or isinstance(model, Model):
            raise UsageError(
                f"recipe {chosen.name} takes no --unlabelled, --report, --jobs or --scheduler, "
                "nor a classifier as --from"
            )
        from inkdigit.training.reader_fitting import fit_reader

        with _resumable(checkpoints):
            network = fit_reader(chosen, Path(data), seed, model, checkpoints)
        replace_file(output, network.content)
        print(f"{output}: recipe {chosen.name}, {network.card.steps:,} updates")
        return 0
    if not isinstance(model, Model | None):
        raise UsageError(f"{start}: a {model.card.task} of the reader, which recipe {chosen.name} cannot train")
    training, pool = load_dataset(data), load_dataset(unlabelled) if unlabelled else None
    test = load_dataset(data, "test") if training.part else None
    status = report_problems(problem for part in (training, pool, test) if part for problem in part.problems)

    from inkdigit.training.fitting import fit
    from inkdigit.training.preparing import prepare
    from inkdigit.training.scoring import score

    started = time.perf_counter()
    prepared = prepare(chosen.preprocess, training, pool, model.card if model else None)
    with _resumable(checkpoints):
        trained = fit(chosen, prepared, seed, start=model, checkpoints=checkpoints, workers=workers)
    seconds = time.perf_counter() - started
    trained, scored = score(trained, prepared, training, test, in_full=report is not None)
    replace_file(output, trained.to_bytes())
    for note in trained.card.notes[:1]:
        say(note)
    print(f"{output}: recipe {chosen.name}, {trained.card.steps:,} updates in {seconds:.1f} s")
    for result in trained.card.results:
        print(f"{result.data}: {result.accuracy:.2%} right of {result.count:,}")
    if report:
        from inkdigit.evaluation.report import model_report

        replace_file(report, model_report(output.name, trained.card, scored))
    return status


@contextmanager
def _resumable(checkpoints: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say(f"stopped; the same command goes on from {checkpoints}" if checkpoints.exists() else "stopped")
        raise
