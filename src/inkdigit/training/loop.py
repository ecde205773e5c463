"""The one training loop. It knows a network, a loss for each step and a schedule, and nothing about the task."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from inkdigit.errors import DivergedError
from inkdigit.interrupts import on_interrupt
from inkdigit.models.card import Point
from inkdigit.progress import track
from inkdigit.recipes.sections import Pace
from inkdigit.training.checkpoints import Checkpoint
from inkdigit.training.crowding import Crowding
from inkdigit.training.hardware import seed_torch
from inkdigit.training.optimisers import Optimiser

CURVE_POINTS = 40
LONGEST_BLIND_RUN = 100  # steps between looks at the loss; each look makes a GPU wait
CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Stage:
    """One network's place in a run, which may train many: a bag's members, or the rounds of self-training."""

    title: str
    seed: int
    device: torch.device
    checkpoint: Checkpoint | None = None
    speaks: bool = False  # shows its progress even from a worker process

    def then(self, title: str, number: int) -> "Stage":
        seed = int(np.random.SeedSequence([self.seed, number]).generate_state(1)[0])
        checkpoint = self.checkpoint and self.checkpoint.within(title)
        return replace(self, title=f"{self.title}, {title}", seed=seed, checkpoint=checkpoint)


def run_loop(
    network: nn.Module,
    optimiser: Optimiser,
    objective: Callable[[int], tuple[Tensor, Tensor]],
    schedule: Pace,
    steps: int,
    stage: Stage,
    validate: Callable[[], tuple[float, float]] | None = None,
    points: int = CURVE_POINTS,
) -> list[Point]:
    """Train for `steps` updates. `objective(step)` gives a batch's loss and error; `validate()` the same, held out.

    Every step has its own seed, so a resumed run ends with the same weights as an unbroken one.
    """
    state = [*network.state_dict().values(), *optimiser.state]
    recent = torch.zeros(3, device=stage.device)  # since the last point: loss, error, steps
    checkpoint = stage.checkpoint
    start, history = checkpoint.restore([*state, recent]) if checkpoint else (0, [])
    begun = saved = time.monotonic()
    stride = math.ceil(steps / points)
    network.train()
    bar = track(range(start + 1, steps + 1), stage.title, steps, start, in_worker=stage.speaks)
    interrupted = threading.Event()  # Ctrl-C waits for the end of the step, when weights and optimiser agree
    with closing(bar), closing(Crowding()) as crowding, on_interrupt(interrupted.set if checkpoint else None):
        for step in bar:
            crowding.adjust()
            seed_torch(stage.seed * 2654435761 + step, stage.device)
            loss, error = objective(step - 1)
            optimiser.step(loss, pace(schedule, (step - 1) / steps, 1 / steps))
            recent += torch.stack([loss.detach(), error, torch.ones_like(error)])
            plotted = step % stride == 0 or step == steps
            if (plotted or step % LONGEST_BLIND_RUN == 0) and not recent.isfinite().all():
                raise DivergedError(f"the loss became NaN by step {step} of {steps}; lower optimiser.rate")
            if plotted:
                mean_loss, mean_error = (recent[:2] / recent[2]).tolist()
                history.append(Point(step, mean_loss, mean_error, *(validate() if validate else ())))
                recent.zero_()
                network.train()
            now = time.monotonic()
            finished_long_stage = step == steps and now - begun > CHECKPOINT_SECONDS / 10
            if checkpoint and (interrupted.is_set() or finished_long_stage or now - saved > CHECKPOINT_SECONDS):
                checkpoint.save([*state, recent], step, history)
                saved = now
            if interrupted.is_set():
                raise KeyboardInterrupt
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise DivergedError("the weights became NaN in the last step; lower optimiser.rate")
    network.eval()
    return history


def pace(schedule: Pace, done: float, one_step: float) -> float:
    """The share of the full learning rate when `done` of the run has passed."""
    rising = (done + one_step) / schedule.warmup if schedule.warmup else 1
    falling = (1 - done) / (1 - schedule.warmup) if schedule.decay == "linear" else 1
    return min(rising, falling, 1)
