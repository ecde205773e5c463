"""Train one of the reader's networks."""

from collections.abc import Mapping
from typing import Protocol

import torch
from torch import Tensor, nn

from inkdigit.images.pixels import Pixels
from inkdigit.models.card import Point
from inkdigit.recipes.schema import ReaderRecipe
from inkdigit.training.hardware import has_bfloat16, seed_torch, training_mode
from inkdigit.training.loop import Stage, run_loop
from inkdigit.training.networks import load_weights
from inkdigit.training.optimisers import Optimiser
from inkdigit.training.reader_networks import as_input, reader_network

# A batch has one width, and so statistics of its own. The last steps use the running ones, as reading will.
SETTLING = 0.15
SAMPLES = 12
SETTLE_AFTER = 200  # steps that the running statistics need before they can be trusted


class Lessons(Protocol):
    def batch(self, size: int) -> tuple[Tensor, ...]:
        """Random pictures, and then whatever `loss` needs besides the outputs."""

    def loss(self, outputs: Tensor, first: Tensor, second: Tensor, /) -> tuple[Tensor, Tensor]: ...


def samples(lessons: Lessons, size: int) -> list[Pixels]:
    """Some batches of inputs, the same each time."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)
        return [lessons.batch(size)[0].numpy() for _ in range(SAMPLES)]


def train_network(
    recipe: ReaderRecipe,
    lessons: Lessons,
    stage: Stage,
    start: Mapping[str, Tensor] | None = None,
    settled: bool = False,
) -> tuple[nn.Sequential, list[Point]]:
    """If `settled`, batch norm keeps the statistics of `start` throughout."""
    schedule, bfloat16 = recipe.schedule, recipe.precision == "auto" and has_bfloat16(stage.device)
    with training_mode(stage.device):
        seed_torch(stage.seed, stage.device)
        network = reader_network(recipe.network)
        if start:
            load_weights(network, start)
        network.to(stage.device)
        optimiser = Optimiser(recipe.optimiser, network, network[-1], bfloat16, schedule.further if start else 1)
        settle_from = 0 if settled else max((1 - SETTLING) * schedule.steps, 0 if start else SETTLE_AFTER)

        def objective(step: int) -> tuple[Tensor, Tensor]:
            if step >= settle_from and network.training:
                network.eval()
            pixels, *answers = lessons.batch(schedule.batch)
            with torch.autocast(stage.device.type, torch.bfloat16, enabled=bfloat16):
                outputs = network(as_input(pixels.to(stage.device)))
            return lessons.loss(outputs.float(), *answers)

        return network, run_loop(network, optimiser, objective, schedule, schedule.steps, stage)
