"""Pseudo-labels as published: the network's own guesses, made afresh at every update, under a rising weight."""

import math

import numpy as np
import torch
from torch import Tensor

from inkdigit.recipes.schema import ClassifierRecipe
from inkdigit.recipes.sections import Augment, PseudoLabel
from inkdigit.training.augmentation import Augmenter
from inkdigit.training.loop import Stage
from inkdigit.training.networks import as_floats
from inkdigit.training.supervised import Fitted, Learner, Problem, shuffled_batches

COPIES = ("rotate", "skew", "affine", "crop")


def fit_pseudo_labels(recipe: ClassifierRecipe, method: PseudoLabel, problem: Problem, stage: Stage) -> Fitted:
    """An epoch is one pass over the labelled images at first; later, `labelled_passes` and one over the pool.

    Where the schedule gives steps and not epochs, or the pool is empty, the three phases shrink in proportion.
    """
    learner, schedule = Learner(recipe, problem, stage), recipe.schedule
    images = as_floats(learner.inputs[problem.labelled])
    targets = torch.tensor(problem.targets[problem.labelled], device=stage.device)
    if method.copies:
        images = _with_copies(images, recipe.augment, problem, stage)
        targets = targets.repeat(len(images) // len(targets))
    one_pass = max(1, len(images) / schedule.batch)
    epoch = one_pass * method.labelled_passes if len(problem.unlabelled) else one_pass
    alone, ramp = method.labels_epochs * one_pass, method.ramp_epochs * epoch
    planned = alone + max(schedule.epochs - method.labels_epochs, method.ramp_epochs) * epoch
    steps = schedule.steps or max(schedule.min_steps, round(planned))
    labelled = shuffled_batches(np.arange(len(images)), schedule.batch, stage)
    pool = shuffled_batches(problem.unlabelled, math.ceil(len(problem.unlabelled) / epoch), stage)

    def objective(step: int) -> tuple[Tensor, Tensor]:
        chosen = labelled(step)
        floats = images[chosen] if method.copies else learner.augment(images[chosen])
        weight = pool_weight(step * planned / steps, alone, ramp, method.weight) if len(problem.unlabelled) else 0
        if not weight:
            return learner.judge(learner.scores(floats, step / steps), targets[chosen])
        unlabelled = as_floats(learner.inputs.index_select(0, pool(step)))
        scores = learner.scores(torch.cat([floats, unlabelled]), step / steps)
        loss, error = learner.judge(scores[: len(chosen)], targets[chosen])
        guessed = scores[len(chosen) :]
        return loss + weight * learner.judge(guessed, guessed.detach().argmax(1))[0], error

    fitted = learner.run(objective, steps)
    if not len(problem.unlabelled):
        return fitted
    guesses = fitted.network.predict(problem.inputs[problem.unlabelled]).argmax(1)
    return Fitted(fitted.network, fitted.history, steps, np.bincount(guesses, minlength=problem.classes).tolist())


def pool_weight(step: float, alone: float, ramp: float, final: float) -> float:
    """0 for `alone` steps, rising evenly over the next `ramp`, and `final` from then on."""
    return final * min(max(step - alone, 0) / max(ramp, 1), 1)


def _with_copies(images: Tensor, augment: Augment, problem: Problem, stage: Stage) -> Tensor:
    """One copy each is rotated, skewed and cropped. The affine one does all of that, and stretches too."""
    kinds = [augment if name == "affine" else Augment.model_validate({name: getattr(augment, name)}) for name in COPIES]
    return torch.cat([images, *(Augmenter(kind, problem.inputs.shape[1:], stage.device)(images) for kind in kinds)])
