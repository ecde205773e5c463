"""Standardisation, PCA and whitening: measured once on the training inputs, and stored as weights."""

from math import prod

import torch
from torch import Tensor, nn

from inkdigit.errors import UsageError
from inkdigit.recipes.sections import Preprocess

CHUNK = 4096  # rows at a time, so that the data never exists as floats all at once


class Projection(nn.Module):
    """(x - mean) * scale, then the principal components if the recipe asks for them."""

    mean: Tensor | None
    scale: Tensor | None
    components: Tensor | None

    def __init__(self, settings: Preprocess, shape: tuple[int, ...]) -> None:
        super().__init__()
        if settings.pca > prod(shape):
            raise UsageError(f"preprocess.pca={settings.pca} is more than the {prod(shape)} numbers in an input")
        self.standardise, self.shape = settings.standardise, (settings.pca,) if settings.pca else shape
        if len(shape) == 1 and self.standardise == "channel":
            self.standardise = "pixel"
        layout = shape if len(shape) == 1 else (shape[2], *((1, 1) if self.standardise == "channel" else shape[:2]))
        needed = settings.pca or self.standardise != "none"
        self.register_buffer("mean", torch.zeros(layout) if needed else None)
        self.register_buffer("scale", torch.ones(layout) if needed else None)
        self.register_buffer("components", torch.zeros(prod(shape), settings.pca) if settings.pca else None)

    def forward(self, floats: Tensor) -> Tensor:
        if self.mean is not None and self.scale is not None:
            floats = (floats - self.mean).mul_(self.scale)
        return floats if self.components is None else floats.flatten(1) @ self.components

    def measure(self, inputs: Tensor) -> None:
        """`inputs` are uint8 (n, height, width, channels), or float rows."""
        if self.mean is None or self.scale is None:
            return
        chunks = (inputs if inputs.ndim == 2 else inputs.permute(0, 3, 1, 2)).cpu().split(CHUNK)
        unit = 1 if inputs.ndim == 2 else 255
        moments = torch.zeros(2, *chunks[0].shape[1:], dtype=torch.float64)
        for chunk in chunks:
            values = chunk.double()
            moments += torch.stack([values.sum(0) / unit, values.square_().sum(0) / unit**2]) / len(inputs)
        mean, square = moments.mean((2, 3), keepdim=True) if self.standardise == "channel" else moments
        deviation = (square - mean**2).clamp(min=0).sqrt()
        self.mean.copy_(mean)
        if self.standardise != "none":
            self.scale.copy_(torch.where(deviation > 1e-6, 1 / deviation, 1))  # a constant pixel is left unscaled
        if self.components is not None:
            rows = (((chunk / unit - self.mean.cpu()) * self.scale.cpu()).flatten(1) for chunk in chunks)
            _, vectors = torch.linalg.eigh(sum((chunk.T @ chunk).double() for chunk in rows))
            self.components.copy_(vectors.flip(1)[:, : self.components.shape[1]])


def whitening_filters(pictures: Tensor) -> Tensor:
    """2x2 filters whose outputs are uncorrelated with variance 1, each with its negative so that ReLU loses nothing."""
    patches = nn.functional.unfold(pictures.cpu(), 2).transpose(0, 1).flatten(1)  # (channels * 4, patches)
    values, vectors = torch.linalg.eigh(patches @ patches.T / patches.shape[1])
    filters = (vectors / (values + 1e-3 * values[-1] + 1e-8).sqrt()).T.reshape(-1, pictures.shape[1], 2, 2)
    return torch.cat([filters, -filters])
