"""A grid of recipes, settings and seeds, run in parallel on one validation split."""

import hashlib
import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from inkdigit.datasets.dataset import Dataset
from inkdigit.errors import InkdigitError, UsageError
from inkdigit.evaluation.runs import Run, load_runs, save_runs
from inkdigit.images.preparation import Inputs, Preparation
from inkdigit.parallel.workers import EVERY_CORE, ONE_CORE, Workers, parallel_map
from inkdigit.progress import track
from inkdigit.recipes.loading import load_recipe
from inkdigit.recipes.schema import Recipe
from inkdigit.training.fitting import fit
from inkdigit.training.hardware import on_threads, threads_each
from inkdigit.training.preparing import Prepared, choose_preparation, prepare
from inkdigit.training.splitting import held_out
from inkdigit.training.supervised import Indices

Tests = dict[str, tuple[Inputs, Indices]]
Materials = dict[Preparation, tuple[Prepared, Tests, str]]  # each with its digest


@dataclass(frozen=True)
class Variant:
    recipe: Recipe
    settings: str


def grid_variants(
    recipes: Sequence[str], grid: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any], validation: float
) -> list[Variant]:
    """Every combination, validated before anything runs."""
    if "split.validation" in {*grid, *fixed}:
        raise UsageError("split.validation: a sweep has one validation split; set it with --validation")
    variants: dict[tuple[str, str], Variant] = {}
    for source, values in product(recipes, product(*grid.values())):
        settings = {**fixed, **dict(zip(grid, values, strict=True))}
        recipe = load_recipe(source, settings | {"split.validation": validation})
        text = " ".join(f"{key}={_spell(value)}" for key, value in settings.items())
        if variants.setdefault((recipe.name, text), Variant(recipe, text)).recipe != recipe:
            raise UsageError(f"{source}: two recipes are called {recipe.name}; rename one")
    return list(variants.values())


def sweep(
    variants: Sequence[Variant],
    seeds: int,
    data: Dataset,
    tests: Sequence[Dataset] = (),
    *,
    pool: Dataset | None = None,
    output: Path | None = None,
    workers: Workers = EVERY_CORE,
) -> list[Run]:
    """The runs in grid order. `output` is rewritten as each one ends, and runs that it holds already are not redone."""
    stored = {run.key: run for run in load_runs(output)} if output else {}
    materials: Materials = {}
    planned = []
    for variant in variants:
        preparation = choose_preparation(variant.recipe.preprocess, data)
        if preparation not in materials:
            materials[preparation] = _materials(prepare(variant.recipe.preprocess, data, pool), tests)
        digest = materials[preparation][2]
        for seed in range(seeds):
            identity = f"{variant.recipe.model_dump_json(exclude={'description'})} {variant.settings} {seed} {digest}"
            key = "run-" + hashlib.sha256(identity.encode()).hexdigest()[:16]
            run = Run(key, variant.recipe.name, variant.settings, seed, Path(data.name).name)
            planned.append((run, variant.recipe, preparation))
    waiting = [job for job in planned if job[0].key not in stored]
    order = [job[0].key for job in planned]
    runs = parallel_map(partial(_run, materials, threads_each(len(planned))), waiting, workers)
    for run in track(runs, "sweep", len(planned), len(planned) - len(waiting)):
        stored[run.key] = run
        if output:  # rows of other sweeps stay, ahead of this one's
            keys = [key for key in stored if key not in set(order)] + [key for key in order if key in stored]
            save_runs(output, [stored[key] for key in keys])
    return [stored[key] for key in order]


def describe_split(data: Dataset, validation: float) -> str:
    known = np.flatnonzero(data.targets >= 0)
    if not len(held := held_out(known, data.targets, validation)):
        return "No images are held out for validation."
    where = "the last ones" if held[0] == known[-len(held)] else "the last ones of each class"
    return f"Every run validates on the same {len(held):,} of the {len(known):,} labelled images: {where}."


def _materials(prepared: Prepared, tests: Sequence[Dataset]) -> tuple[Prepared, Tests, str]:
    scored: Tests = {}
    short = [Path(test.name).name for test in tests]
    for test, name in zip(tests, short, strict=True):
        targets = test.targets_among(prepared.classes)
        if (targets < 0).all():
            raise InkdigitError(f"{test.name}: no labels, so it cannot be scored")
        inputs = test.prepared(prepared.preparation)
        scored[f"test {name if short.count(name) == 1 else test.name}"] = inputs[targets >= 0], targets[targets >= 0]
    digest = hashlib.sha256(repr(list(scored)).encode())
    for arrays in ((prepared.inputs, prepared.targets), *scored.values()):
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
    return prepared, scored, digest.hexdigest()


def _run(materials: Materials, threads: int, job: tuple[Run, Recipe, Preparation]) -> Run:
    run, recipe, preparation = job
    with on_threads(threads):
        return _measured(run, recipe, *materials[preparation][:2])


def _measured(run: Run, recipe: Recipe, prepared: Prepared, tests: Tests) -> Run:
    started = time.perf_counter()
    try:
        trained = fit(recipe, prepared, run.seed, workers=ONE_CORE)
    except InkdigitError as error:
        return replace(run, seconds=time.perf_counter() - started, error=str(error))
    seconds = time.perf_counter() - started
    parts = {"training": trained.labelled, "validation": trained.validation}
    scored = {name: (prepared.inputs[part], prepared.targets[part]) for name, part in parts.items() if len(part)}
    accuracies = {name: float((trained.run(x).argmax(1) == y).mean()) for name, (x, y) in (scored | tests).items()}
    return replace(
        run, steps=trained.card.steps, seconds=seconds, accuracies=accuracies, history=list(trained.card.history)
    )


def _spell(value: Any) -> str:
    return value if isinstance(value, str) else re.sub(r"\s", "", json.dumps(value))
