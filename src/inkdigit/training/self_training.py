"""Learn from unlabelled images, in three networks.

The first learns the labels alone. A copy of it, the guide, then learns to agree with itself across distortions of the
pool. A fresh network learns from the labels and the guesses of those two. Every guess is used by default, since keeping
only the confident ones drops just the hard images.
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
from inkdigit.training.networks import Network, as_floats, weights_of
from inkdigit.training.supervised import Fitted, Learner, Problem, fit_supervised, shuffled_batches

SMALLEST_POOL = 5  # images per class; fewer say nothing about where the classes part
MOST_PASSES = 60  # over a small pool, past which the guide only memorises it
POOL_BATCH = 128
LABELLED_SHARE = 0.3  # real labels are repeated until they number this share of the guesses
GUIDE_RATE = 0.4  # share of the full rate where labels are plenty, since the first network is then worth keeping
OVERTURNED = (0.1, 0.18)  # shares of the pool, from no doubt about the guide to the most
# Agreement needs two views. These are for a convolutional recipe that has no distortions of its own.
VIEWS = {"rotate": 8, "skew": 0.15, "affine": 0.1, "elastic": 0.02, "boost": 1}
CUTOUT = 0.2  # the least that the guide gets; it stands in for the broken strokes of another source


def fit_self_training(recipe: ClassifierRecipe, method: SelfTraining, problem: Problem, stage: Stage) -> Fitted:
    pool, first = problem.unlabelled, fit_supervised(recipe, problem, stage)
    if len(pool) < SMALLEST_POOL * problem.classes:
        return _give_up(first, f"{len(pool)} are too few to learn from", None)
    from_labels = first.network.predict(problem.inputs[pool])
    before = np.bincount(from_labels.argmax(1), minlength=problem.classes)
    if fault := collapse(before, before):
        return _give_up(first, fault, before.tolist())

    guide = _guide(recipe, method, problem, first.network, before, stage.then("guide", 1))
    guesses = np.eye(problem.classes, dtype=np.float32)[problem.targets]
    guesses[pool] = _blend(from_labels, guide.network.predict(problem.inputs[pool]), problem.scarcity)
    accepted = pool[guesses[pool].max(1) >= method.threshold]
    after = np.bincount(guesses[accepted].argmax(1), minlength=problem.classes)
    if fault := collapse(before, after):
        return _give_up(first, fault, after.tolist())

    repeats = max(1, int(LABELLED_SHARE * len(accepted) / len(problem.labelled)))
    everything = replace(problem, labelled=np.concatenate([np.tile(problem.labelled, repeats), accepted]))
    last = fit_supervised(recipe, everything, stage.then("labels and guesses", 2), guesses)
    return replace(last, steps=first.steps + guide.steps + last.steps, guesses=after.tolist())


def _blend(first: NDArray[np.float32], guide: NDArray[np.float32], scarcity: float) -> NDArray[np.float32]:
    """The first network gets up to half the say: if it had labels enough, or if the guide overturns so many of its
    answers that the pool's groups may not be the classes."""
    overturned = np.mean(first.argmax(1) != guide.argmax(1))
    share = max(1 - scarcity, float(np.interp(overturned, OVERTURNED, [0, 1]))) / 2
    return np.asarray(share * first + (1 - share) * guide)


def _give_up(first: Fitted, why: str, counts: list[int] | None) -> Fitted:
    warning = f"the unlabelled images were not used ({why}); this is the labels-only model"
    return replace(first, guesses=counts, warnings=[warning])


def _guide(
    recipe: ClassifierRecipe,
    method: SelfTraining,
    problem: Problem,
    first: Network,
    counts: NDArray[np.intp],
    stage: Stage,
) -> Fitted:
    learner = Learner(_guide_recipe(recipe, problem), replace(problem, start=weights_of(first)), stage)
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


def _guide_recipe(recipe: ClassifierRecipe, problem: Problem) -> ClassifierRecipe:
    rate = recipe.schedule.further if problem.start else GUIDE_RATE + (1 - GUIDE_RATE) * problem.scarcity
    views: dict[str, float] = {}
    if recipe.network.kind == "convolutional":
        views = {} if recipe.augment.bends or recipe.augment.crop else dict(VIEWS)
        views["cutout"] = max(recipe.augment.cutout, CUTOUT * (1 - problem.scarcity))
    changed = load_recipe(recipe, {"augment": views, "schedule.decay": "linear", "schedule.further": rate})
    assert changed.kind == "classifier"
    return changed
