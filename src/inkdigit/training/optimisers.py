"""The optimisers. They call torch's fused kernels directly, because building a `torch.optim` one imports Dynamo,
which takes longer than the whole `quick` recipe."""

import torch
from torch import Tensor, nn

from inkdigit.recipes import sections

# Coefficients of the quintic Newton-Schulz step from Keller Jordan's Muon, and how many steps to take.
QUINTIC = (3.4445, -4.7750, 2.0315)
ORTHOGONALISING_STEPS = 3
HEAD_BETAS = (0.8, 0.95)  # Adam beside Muon; short memories suit runs of a few hundred steps


class Optimiser:
    """Updates a network's weights. `state` holds all that a resumed run needs."""

    def __init__(
        self, settings: sections.Optimiser, network: nn.Module, last: nn.Module, bfloat16: bool, share: float = 1
    ) -> None:
        """`share` scales every rate."""
        self.settings, self.bfloat16, self.share = settings, bfloat16, share
        weights: list[Tensor] = [weight for weight in network.parameters() if weight.requires_grad]
        is_inner = [settings.kind == "muon" and weight.ndim > 1 and weight is not last.weight for weight in weights]
        self.inner = [weight for weight, inner in zip(weights, is_inner, strict=True) if inner]
        self.plain = [weight for weight, inner in zip(weights, is_inner, strict=True) if not inner]
        self.velocities = [torch.zeros_like(weight) for weight in self.inner]
        self.means = [torch.zeros_like(weight) for weight in self.plain]
        self.squares = [torch.zeros_like(weight) for weight in self.plain]
        self.count = torch.zeros((), device=weights[0].device)
        self.state = [*self.velocities, *self.means, *self.squares, self.count]

    @torch.no_grad()
    def step(self, loss: Tensor, pace: float) -> None:
        """One update, at `pace` times the full learning rate."""
        settings, weights = self.settings, self.inner + self.plain
        loss.backward()
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = None
            if settings.l2 and weight.ndim > 1:
                gradient.add_(weight, alpha=settings.l2)
        self.count += 1
        pace *= self.share
        rate = settings.rate * pace
        if settings.kind == "sgd":
            torch._fused_sgd_(
                weights, gradients, self.means if settings.momentum else [], weight_decay=0, momentum=settings.momentum,
                lr=rate, dampening=0, nesterov=False, maximize=False, is_first_step=False,
            )  # fmt: skip
        elif settings.kind == "adam":
            self._adam(gradients, rate, (settings.momentum, settings.memory))
        elif settings.kind == "rmsprop":
            # Adam without momentum is RMSprop, and a count this large switches its bias correction off.
            self.count.fill_(1e7)
            self._adam(gradients, rate, (0, settings.memory))
        else:
            self._adam(gradients[len(self.inner) :], settings.head_rate * pace, HEAD_BETAS)
            for weight, gradient, velocity in zip(self.inner, gradients, self.velocities, strict=False):
                torch.add(gradient, velocity, alpha=settings.momentum, out=velocity)
                self._muon(_matrix(weight), _matrix(gradient.add_(velocity, alpha=settings.momentum)), rate)

    def _adam(self, gradients: list[Tensor], rate: float, betas: tuple[float, float]) -> None:
        torch._fused_adam_(
            self.plain, gradients, self.means, self.squares, [], [self.count] * len(self.plain), lr=rate,
            beta1=betas[0], beta2=betas[1], weight_decay=0, eps=1e-8, amsgrad=False, maximize=False,
        )  # fmt: skip

    def _muon(self, weight: Tensor, gradient: Tensor, rate: float) -> None:
        """Step along the nearest orthogonal matrix to the gradient, and keep the layer's norm."""
        a, b, c = QUINTIC
        tall = gradient.shape[0] > gradient.shape[1]
        update = gradient.div_(gradient.norm() + 1e-12)
        if self.bfloat16 and min(update.shape) >= 96:
            update = update.bfloat16()
        update = update.T if tall else update
        for _ in range(ORTHOGONALISING_STEPS):
            gram = update @ update.T
            update = torch.addmm(update, torch.addmm(gram, gram, gram, beta=b, alpha=c), update, beta=a)
        norm = weight.norm()
        weight.addcmul_(update.T if tall else update, norm, value=-rate / len(weight) ** 0.5)
        weight.mul_(norm / weight.norm())


def _matrix(weight: Tensor) -> Tensor:
    """A view with one row per output; channels-last filters need no copy for it."""
    return weight.permute(0, 2, 3, 1).view(len(weight), -1) if weight.ndim == 4 else weight
