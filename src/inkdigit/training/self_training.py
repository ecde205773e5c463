"""Learn from unlabelled images: a guide labels them, and a fresh network learns from the labels and the guesses.

The guide learns the labels, and then to agree with itself across distortions of the pool. Its guesses are smoothed over
similar images. Every guess is used by default, since keeping only the confident ones drops just the hard images.
"""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inkdigit.recipes.loading import load_recipe
from inkdigit.recipes.schema import ClassifierRecipe
from inkdigit.recipes.sections import SelfTraining
from inkdigit.training import neighbours
from inkdigit.training.agreement import Agreement, collapse
from inkdigit.training.heads import head_probabilities
from inkdigit.training.loop import Stage
from inkdigit.training.networks import Network, as_floats, as_tensor
from inkdigit.training.supervised import Fitted, Learner, Problem, fit_supervised, shuffled_batches

SMALLEST_POOL = 5  # images per class; fewer say nothing about where the classes part
MOST_PASSES = 60  # over a small pool, past which the guide only memorises it
POOL_BATCH = 128
LABELLED_SHARE = 0.1  # real labels are repeated until they are this much of what the last network sees
# For the guide of a convolutional recipe that has no distortions of its own, since agreement needs two views.
MILD_VIEWS = {"augment.rotate": 12, "augment.skew": 0.2, "augment.affine": 0.15, "augment.elastic": 0.035}


def fit_self_training(recipe: ClassifierRecipe, method: SelfTraining, problem: Problem, stage: Stage) -> Fitted:
    pool = problem.unlabelled
    if len(pool) < SMALLEST_POOL * problem.classes:
        return _labels_alone(recipe, problem, stage, f"{len(pool)} are too few to learn from", None)
    plain = recipe.network.kind == "convolutional" and not (recipe.augment.bends or recipe.augment.crop)
    changes = {"schedule.steps": method.first_steps, "schedule.decay": "linear"} | (MILD_VIEWS if plain else {})
    if not problem.start:
        changes["schedule.further"] = 1  # the guide goes on from its first phase at the full rate
    guide_recipe = load_recipe(recipe, changes)
    assert guide_recipe.kind == "classifier"
    first = fit_supervised(guide_recipe, problem, stage.then("labels alone", 1))
    before = np.bincount(first.network.predict(problem.inputs[pool]).argmax(1), minlength=problem.classes)
    if fault := collapse(before, before):
        return _labels_alone(recipe, problem, stage, fault, before.tolist())

    weights = {name: weight for name, weight in first.network.state_dict().items() if weight.ndim}
    guide = _agree(guide_recipe, method, replace(problem, start=weights), stage.then("guide", 2), before)
    guesses = _guess(guide.network, problem, method.neighbours)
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

    def objective(step: int) -> tuple[Tensor, Tensor]:
        known, unknown = labelled(step), pool(step)
        floats = as_floats(learner.inputs.index_select(0, torch.cat([known, unknown])))
        scores = learner.scores(torch.cat([learner.augment(floats), floats[len(known) :]]), step / steps)
        loss, error = learner.judge(scores[: len(known)], targets[known])
        distorted, clean = head_probabilities(recipe.head, scores[len(known) :]).chunk(2)
        return loss + method.weight * agreement(distorted, clean), error

    return learner.run(objective, steps, agreement.shares)


def _guess(guide: Network, problem: Problem, count: int) -> NDArray[np.float32]:
    """(inputs, classes) targets: the labels where they are known, and smoothed guesses for the pool."""
    used = np.concatenate([np.unique(problem.labelled), problem.unlabelled])
    known = problem.targets[used] >= 0
    labels = np.eye(problem.classes, dtype=np.float32)[problem.targets[used[known]]]
    inputs = problem.inputs[used]
    found = guide.predict(inputs)
    found[known] = labels
    if count:
        found = neighbours.smooth(torch.from_numpy(found), neighbours.nearest(_features(guide, inputs), count)).numpy()
        found = found**2 / np.square(found).sum(1, keepdims=True)  # smoothing flattens even the sure ones
        found[known] = labels
    guesses = np.zeros((len(problem.targets), problem.classes), np.float32)
    guesses[used] = found
    return guesses


@torch.no_grad()
def _features(network: Network, inputs: NDArray[np.generic]) -> Tensor:
    """What the last weighted layer of the body is given: it describes shape, where later layers repeat the guess."""
    weighted = [index for index, layer in enumerate(network.body) if isinstance(layer, nn.Conv2d | nn.Linear)]
    early, device = network.body[: weighted[-1] if weighted else 0], network.last.weight.device

    def describe(batch: Tensor) -> Tensor:
        features: Tensor = early(network.projection(as_floats(batch.to(device))))
        return features.flatten(1).cpu()

    data = as_tensor(inputs)
    mean, components = neighbours.directions(torch.cat([*map(describe, data[:: len(data) // 3000 + 1].split(256))]))
    return nn.functional.normalize(torch.cat([(describe(batch) - mean) @ components for batch in data.split(256)]))
