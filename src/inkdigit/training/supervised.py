"""Fit one classifier network to inputs with known targets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from inkdigit.evaluation.metrics import loss_and_error
from inkdigit.images.preparation import Inputs
from inkdigit.models.card import Point
from inkdigit.recipes.schema import ClassifierRecipe, Recipe
from inkdigit.training.augmentation import Augmenter
from inkdigit.training.hardware import has_bfloat16, seed_torch
from inkdigit.training.heads import head_loss
from inkdigit.training.loop import CURVE_POINTS, Stage, run_loop
from inkdigit.training.networks import Network, as_floats, as_tensor, load_weights
from inkdigit.training.optimisers import Optimiser

Indices = NDArray[np.intp]
FEWEST_POINTS = 8
FEW_LABELS, PLENTY_OF_LABELS = 10, 200  # per class
BFLOAT16_FROM = 50_000  # weights; a smaller network loses more on conversions than it gains


@dataclass(frozen=True)
class Problem:
    """Prepared inputs, and which of them a run may use for what. Indices avoid copies of the pixels."""

    inputs: Inputs
    targets: Indices  # a class for each input; -1 where none may be seen
    classes: int
    labelled: Indices  # may repeat, in a bootstrap sample
    unlabelled: Indices
    validation: Indices
    start: dict[str, Tensor] | None = None  # weights to go on from

    @property
    def scarcity(self) -> float:
        """From 1 where labels are few to 0 where they are plenty."""
        per_class = len(np.unique(self.labelled)) / self.classes
        return float(np.interp(np.log(per_class), np.log([FEW_LABELS, PLENTY_OF_LABELS]), [1, 0]))


@dataclass(frozen=True)
class Fitted:
    network: Network
    history: list[Point]
    steps: int
    guesses: list[int] | None = None  # per class, if unlabelled images were used
    warnings: list[str] = field(default_factory=list)


def new_network(recipe: Recipe, problem: Problem, stage: Stage) -> Network:
    seed_torch(stage.seed, stage.device)
    network = Network(recipe, problem.inputs.shape[1:], problem.classes)
    if problem.start:
        load_weights(network, problem.start)
    elif network.projection.mean is not None or not next(network.parameters()).requires_grad:
        network.measure(as_tensor(problem.inputs[np.concatenate([problem.labelled, problem.unlabelled])]))
    return network.to(stage.device)


def shuffled_batches(indices: Indices, size: int, stage: Stage) -> Callable[[int], Tensor]:
    """The batch of each step, from a fresh order in every epoch."""
    size = max(2, min(size, len(indices)))  # batch norm needs two

    @lru_cache(maxsize=2)
    def order(epoch: int) -> Tensor:
        repeated = np.tile(indices, -(-size // len(indices)))
        return torch.from_numpy(np.random.default_rng([stage.seed, epoch]).permutation(repeated)).to(stage.device)

    def batch(step: int) -> Tensor:
        epoch, place = divmod(step * size, max(len(indices), size))
        head = order(epoch)[place : place + size]
        return head if len(head) == size else torch.cat([head, order(epoch + 1)[: size - len(head)]])

    return batch


class Learner:
    """A fresh network with its data on the device, and the forward pass that its recipe asks for."""

    def __init__(self, recipe: ClassifierRecipe, problem: Problem, stage: Stage) -> None:
        self.recipe, self.problem, self.stage = recipe, problem, stage
        self.network = new_network(recipe, problem, stage)
        self.inputs = as_tensor(problem.inputs).to(stage.device)
        self.augment = Augmenter(recipe.augment.at(problem.scarcity), problem.inputs.shape[1:], stage.device)
        large = sum(weight.numel() for weight in self.network.body.parameters()) >= BFLOAT16_FROM
        self.bfloat16 = recipe.precision == "auto" and large and has_bfloat16(stage.device)

    def scores(self, floats: Tensor, done: float) -> Tensor:
        projected, augment = self.network.projection(floats), self.recipe.augment
        if augment.noise:
            deviation = augment.noise * (1 - done if augment.noise_fades else 1)
            projected = projected.add(torch.randn_like(projected), alpha=deviation)
        with torch.autocast(self.stage.device.type, torch.bfloat16, enabled=self.bfloat16):
            features = self.network.body(projected)
        scores: Tensor = self.network.last(features.float())
        return scores

    def judge(self, scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        loss = head_loss(self.recipe.head, scores, targets, self.network.last.weight, len(self.problem.labelled))
        wanted = targets if targets.ndim == 1 else targets.argmax(1)
        return loss, (scores.detach().argmax(1) != wanted).float().mean()

    def run(self, objective: Callable[[int], tuple[Tensor, Tensor]], steps: int, *memory: Tensor) -> Fitted:
        """`memory` is whatever else the objective carries from step to step, so that a checkpoint holds it too."""
        network, held = self.network, self.problem.validation
        inputs, targets = self.problem.inputs[held], self.problem.targets[held]
        validate = (lambda: loss_and_error(network.predict(inputs), targets)) if len(held) else None
        share = self.recipe.schedule.further if self.problem.start else 1
        optimiser = Optimiser(self.recipe.optimiser, network, network.last, self.bfloat16, share)
        optimiser.state += memory
        # Curves get fewer points where validating would otherwise cost more than a part of the training.
        points = int(np.clip(steps * self.recipe.schedule.batch // (2 * len(held) + 1), FEWEST_POINTS, CURVE_POINTS))
        history = run_loop(network, optimiser, objective, self.recipe.schedule, steps, self.stage, validate, points)
        return Fitted(network, history, steps)


def fit_supervised(
    recipe: ClassifierRecipe, problem: Problem, stage: Stage, soft_targets: NDArray[np.float32] | None = None
) -> Fitted:
    learner = Learner(recipe, problem, stage)
    targets = torch.tensor(problem.targets if soft_targets is None else soft_targets, device=stage.device)
    batch = shuffled_batches(problem.labelled, recipe.schedule.batch, stage)
    steps = recipe.schedule.length(len(problem.labelled))
    # A ring that comes round three times, so that even a wrongly labelled image is replayed only twice.
    lag, replayed = steps // 3 + 1, int(recipe.schedule.replay * len(batch(0)))
    hardest = torch.zeros(lag, replayed, dtype=torch.long, device=stage.device)

    def objective(step: int) -> tuple[Tensor, Tensor]:
        chosen = batch(step)
        if replayed and step >= lag:
            chosen = torch.cat([chosen[replayed:], hardest[step % lag]])
        floats = learner.augment(as_floats(learner.inputs.index_select(0, chosen)))
        scores, wanted = learner.scores(floats, step / steps), targets[chosen]
        if replayed:
            surprise = functional.cross_entropy(scores.detach(), wanted, reduction="none")
            hardest[step % lag] = chosen[surprise.topk(replayed).indices]
        return learner.judge(scores, wanted)

    return learner.run(objective, steps, hardest)
