"""From a recipe and prepared data to a trained model."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from inkdigit.errors import InkdigitWarning, UsageError
from inkdigit.evaluation.calibration import calibrate, unsmoothed
from inkdigit.images.preparation import Inputs
from inkdigit.models.card import Card, Result, TrainingData
from inkdigit.models.classifier import Model, sharpen
from inkdigit.parallel.workers import EVERY_CORE, ONE_CORE, Workers, parallel_map
from inkdigit.recipes.schema import Recipe
from inkdigit.training.bagging import Member, draw_members, out_of_bag
from inkdigit.training.by_hand import fit_by_hand
from inkdigit.training.checkpoints import Checkpoint
from inkdigit.training.hardware import choose_device, on_threads, threads_each, training_mode
from inkdigit.training.loop import Stage
from inkdigit.training.networks import Network
from inkdigit.training.preparing import Prepared
from inkdigit.training.pseudo_labels import fit_pseudo_labels
from inkdigit.training.self_training import fit_self_training
from inkdigit.training.splitting import split
from inkdigit.training.supervised import Fitted, Indices, Problem, fit_supervised

CALIBRATION_IMAGES = 500  # fewer hold too few errors to fit to
MAX_ERROR = 0.005  # among the validation images that `read` would accept


@dataclass(frozen=True)
class Trained:
    networks: list[Network]
    card: Card
    labelled: Indices  # which of the prepared inputs it learned from
    validation: Indices

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        raw = np.mean([network.predict(inputs) for network in self.networks], 0)
        return sharpen(raw, self.card.calibration.sharpness)

    def with_card(self, **changes: Any) -> "Trained":
        return replace(self, card=replace(self.card, **changes))

    def with_result(self, result: Result) -> "Trained":
        return self.with_card(results=(*self.card.results, result))

    def to_bytes(self) -> bytes:
        from inkdigit.training.exporting import export  # onnx takes half a second to import

        return export(self.networks, self.card)


def fit(
    recipe: Recipe,
    data: Prepared,
    seed: int,
    *,
    start: Model | None = None,
    checkpoints: Path | None = None,
    workers: Workers = EVERY_CORE,
) -> Trained:
    """Train a recipe, from nothing or from the weights of `start`. With `checkpoints`, the same call resumes."""
    if not 0 <= seed < 2**32:
        raise UsageError(f"the seed must lie from 0 to {2**32 - 1}, not {seed}")
    problem = split(data, recipe.split, seed)
    device = torch.device("cpu") if workers.scheduler else _device(recipe)
    checkpoint = None
    if checkpoints and not workers.scheduler:  # whose workers do not share this disk
        run = (recipe.model_dump_json(), str(seed), np.ascontiguousarray(data.inputs).data, problem.targets.data)
        checkpoint = Checkpoint(checkpoints, "").within(*run, memoryview(start.content if start else b""))
    workers = workers if device.type == "cpu" else ONE_CORE
    members = draw_members(recipe, problem, Stage("training", seed, device, checkpoint), workers.lanes)
    starts = _starts(start) if start else [None] * len(members)
    if len(starts) != len(members):
        raise UsageError(f"the model has {len(starts)} members, so bag.members must be {len(starts)} too")
    job = partial(_fit_member, problem, threads_each(len(members)))
    by_number = dict(parallel_map(job, list(zip(members, starts, strict=True)), workers))
    fitted = [by_number[member.number] for member in members]
    if checkpoint:
        checkpoint.clear()
    cautions = list(dict.fromkeys(warning for one in fitted for warning in one.warnings))
    for caution in cautions:
        warnings.warn(caution, InkdigitWarning, stacklevel=2)
    used_pool = any(one.guesses and not one.warnings for one in fitted)
    seen = TrainingData(
        name=Path(data.name).name or data.name,  # a model is shared; its maker's folders are not
        labelled=len(problem.labelled),
        unlabelled=len(problem.unlabelled) if used_pool else 0,
        credit=data.credit,
    )
    card = Card(
        classes=data.classes,
        preprocessing=data.preparation,
        recipe=recipe.model_dump(),
        seed=seed,
        steps=sum(one.steps for one in fitted) + (start.card.steps if start else 0),
        data=(*(start.card.data if start else ()), seen),
        calibration=unsmoothed(getattr(fitted[0].network.head, "smoothing", 0), problem.classes),
        notes=(*_guess_note(data, fitted[0]), *cautions),
        history=tuple(fitted[0].history),
    )
    trained = Trained([one.network for one in fitted], card, problem.labelled, problem.validation)
    if len(held := problem.validation):
        probabilities, targets = trained.run(data.inputs[held]), data.targets[held]
        accuracy = float((probabilities.argmax(1) == targets).mean())
        if len(held) >= CALIBRATION_IMAGES:
            trained = trained.with_card(calibration=calibrate(probabilities, targets, MAX_ERROR, "validation"))
        trained = trained.with_result(Result(data="validation", count=len(held), accuracy=accuracy))
    if result := out_of_bag(members, trained.networks, problem):
        trained = trained.with_result(result)
    return trained


def _starts(model: Model) -> list[dict[str, torch.Tensor]]:
    from inkdigit.training.exporting import stored_weights

    return stored_weights(model.content)


def _device(recipe: Recipe) -> torch.device:
    return choose_device(recipe.device if recipe.kind == "classifier" else "cpu")


def _fit_member(
    problem: Problem, threads: int, job: tuple[Member, dict[str, torch.Tensor] | None]
) -> tuple[int, Fitted]:
    member, start = job
    recipe, problem = member.recipe, replace(problem, labelled=member.labelled, start=start)
    stage = replace(member.stage, device=_device(recipe))
    with on_threads(threads), training_mode(stage.device):
        if recipe.kind == "reference":
            fitted = fit_by_hand(recipe, problem, stage)
        elif recipe.unlabelled.kind == "pseudo-label":
            fitted = fit_pseudo_labels(recipe, recipe.unlabelled, problem, stage)
        elif recipe.unlabelled.kind == "self-training" and len(problem.unlabelled):
            fitted = fit_self_training(recipe, recipe.unlabelled, problem, stage)
        else:
            fitted = fit_supervised(recipe, problem, stage)
    fitted.network.cpu().eval()
    return member.number, fitted


def _guess_note(data: Prepared, fitted: Fitted) -> list[str]:
    if fitted.guesses is None:
        return []
    counts = ", ".join(f"{label}: {count:,}" for label, count in zip(data.classes, fitted.guesses, strict=True))
    return [f"guesses accepted per class: {counts}"]
