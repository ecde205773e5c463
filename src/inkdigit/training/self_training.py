"""Learn from unlabelled images: a guide labels them, and a fresh network learns from the labels and the guesses.

The guide learns the labels, and then to agree with itself across distortions of the pool. Every guess is used by
default, since keeping only the confident ones drops just the hard images.
"""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from inkdigit.recipes.loading import load_recipe
from inkdigit.recipes.schema import ClassifierRecipe
from inkdigit.recipes.sections import SelfTraining
from inkdigit.training.agreement import Agreement, collapse
from inkdigit.training.heads import head_probabilities
from inkdigit.training.loop import Stage
from inkdigit.training.networks import as_floats
from inkdigit.training.supervised import Fitted, Learner, Problem, fit_supervised, shuffled_batches

SMALLEST_POOL = 5  # images per class; fewer say nothing about where the classes part
MOST_PASSES = 60  # over a small pool, past which the guide only memorises it
POOL_BATCH = 128
LABELLED_SHARE = 0.3  # real labels are repeated until they number this share of the guesses
SCARCE_WEIGHT = 2  # the loss on the pool counts this many times more where labels are few
# For the guide of a convolutional recipe that has no distortions of its own, since agreement needs two views.
MILD_VIEWS = {"augment": {"rotate": 8, "skew": 0.15, "affine": 0.1, "elastic": 0.02, "boost": 1}}


def fit_self_training(recipe: ClassifierRecipe, method: SelfTraining, problem: Problem, stage: Stage) -> Fitted:
    pool = problem.unlabelled
    if len(pool) < SMALLEST_POOL * problem.classes:
        return _labels_alone(recipe, problem, stage, f"{len(pool)} are too few to learn from", None)
    plain = recipe.network.kind == "convolutional" and not (recipe.augment.bends or recipe.augment.crop)
    changes: dict[str, object] = {
        "schedule.steps": method.first_steps,
        "schedule.batch": POOL_BATCH,
        "schedule.decay": "linear",
    }
    changes |= MILD_VIEWS if plain else {}
    if not problem.start:
        changes["schedule.further"] = 1  # the guide goes on from its first phase at the full rate
        if recipe.network.kind != "linear":
            changes["network.width"] = recipe.network.width * method.guide_width
    guide_recipe = load_recipe(recipe, changes)
    assert guide_recipe.kind == "classifier"
    first = fit_supervised(guide_recipe, problem, stage.then("labels alone", 1))
    from_labels = first.network.predict(problem.inputs[pool])
    before = np.bincount(from_labels.argmax(1), minlength=problem.classes)
    if fault := collapse(before, before):
        return _labels_alone(recipe, problem, stage, fault, before.tolist())

    weights = {name: weight for name, weight in first.network.state_dict().items() if weight.ndim}
    guide = _agree(guide_recipe, method, replace(problem, start=weights), stage.then("guide", 2), before)
    guesses = np.eye(problem.classes, dtype=np.float32)[problem.targets]
    share = (1 - problem.scarcity) / 2  # with enough labels, the first network is a second opinion worth having
    guesses[pool] = share * from_labels + (1 - share) * guide.network.predict(problem.inputs[pool])
    accepted = pool[guesses[pool].max(1) >= method.threshold]
    after = np.bincount(guesses[accepted].argmax(1), minlength=problem.classes)
    if fault := collapse(before, after):
        return _labels_alone(recipe, problem, stage, fault, after.tolist())

    repeats = max(1, int(LABELLED_SHARE * len(accepted) / len(problem.labelled)))
    everything = replace(problem, labelled=np.concatenate([np.tile(problem.labelled, repeats), accepted]))
    student = fit_supervised(recipe, everything, stage.then("labels and guesses", 3), guesses)
    return replace(student, steps=first.steps + guide.steps + student.steps, guesses=after.tolist())


def _labels_alone(
    recipe: ClassifierRecipe, problem: Problem, stage: Stage, why: str, counts: list[int] | None
) -> Fitted:
    warning = f"the unlabelled images were not used ({why}); this is the labels-only model"
    return replace(fit_supervised(recipe, problem, stage), guesses=counts, warnings=[warning])


def _agree(
    recipe: ClassifierRecipe, method: SelfTraining, problem: Problem, stage: Stage, counts: NDArray[np.intp]
) -> Fitted:
    learner = Learner(recipe, problem, stage)
    targets = torch.tensor(problem.targets, device=stage.device)
    agreement = Agreement(torch.tensor(counts / counts.sum(), dtype=torch.float32, device=stage.device))
    pool_batch = max(POOL_BATCH, 8 * problem.classes)
    steps = min(method.steps, MOST_PASSES * len(problem.unlabelled) // pool_batch + 1)
    labelled = shuffled_batches(problem.labelled, int(np.clip(len(problem.labelled) // 50, 32, POOL_BATCH)), stage)
    pool = shuffled_batches(problem.unlabelled, pool_batch, stage)

    weight = method.weight * (1 + SCARCE_WEIGHT * problem.scarcity)

    def objective(step: int) -> tuple[Tensor, Tensor]:
        known, unknown = labelled(step), pool(step)
        floats = as_floats(learner.inputs.index_select(0, torch.cat([known, unknown])))
        scores = learner.scores(torch.cat([learner.augment(floats), floats[len(known) :]]), step / steps)
        loss, error = learner.judge(scores[: len(known)], targets[known])
        distorted, clean = head_probabilities(recipe.head, scores[len(known) :]).chunk(2)
        return loss + weight * agreement(distorted, clean), error

    return learner.run(objective, steps, agreement.shares)
