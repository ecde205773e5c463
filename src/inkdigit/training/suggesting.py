"""Which images are most worth a label."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from inkdigit.datasets.dataset import Dataset
from inkdigit.errors import InkdigitError
from inkdigit.images.preparation import Inputs
from inkdigit.models.classifier import Model
from inkdigit.recipes.sections import Preprocess
from inkdigit.training import neighbours
from inkdigit.training.hardware import seed_torch, training_mode
from inkdigit.training.networks import as_floats, as_tensor
from inkdigit.training.preparing import choose_preparation

DOUBTFUL = 10  # with a model, this many of its least sure images compete for each suggestion
ZONES, DIRECTIONS = 6, 8  # edges are pooled over a 6x6 grid, in 8 directions


def suggest_images(data: Dataset, count: int, model: Model | None, taken: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The most typical image of each of `count` groups of like images, the largest group first.

    Images that are labelled or `taken` are passed over, and so are the groups that they stand for. In a set that is
    labelled throughout, the labels are ignored.
    """
    covered = taken | ((data.targets >= 0) & (data.targets < 0).any())
    if covered.all():
        raise InkdigitError(f"{data.name}: every image has been labelled or suggested already")
    inputs = data.prepared(model.card.preprocessing if model else choose_preparation(Preprocess(), data))
    candidates = np.flatnonzero(~covered)
    if model:
        best_two = np.sort(model.run(inputs[candidates]), 1)[:, -2:]
        candidates = candidates[np.argsort(best_two[:, 1] - best_two[:, 0], kind="stable")[: DOUBTFUL * count]]
    if len(candidates) <= count:
        return candidates
    fixed = np.flatnonzero(covered)[: 0 if model else 20 * count]
    with training_mode(torch.device("cpu")):
        seed_torch(0, torch.device("cpu"))
        points = _describe(inputs[np.concatenate([fixed, candidates])])
        return candidates[_typical(points[len(fixed) :], points[: len(fixed)], count)]


def _describe(inputs: Inputs) -> Tensor:
    """Unit vectors, each drawn towards its neighbours so that groups follow the shape of the data."""
    features = torch.cat([_edges(as_floats(chunk)) for chunk in as_tensor(inputs).split(512)])
    mean, components = neighbours.directions(features[:: len(features) // 5000 + 1])
    points = functional.normalize(features.sub_(mean) @ components)
    if len(points) < 1000:
        return points
    return functional.normalize(neighbours.smooth(points, neighbours.nearest(points, 10)))


def _edges(floats: Tensor) -> Tensor:
    if floats.ndim == 2:
        return floats.clone()
    padded = functional.pad(floats.mean(1, keepdim=True), (1, 1, 1, 1), mode="replicate")
    across, down = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2], padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    angles = torch.arange(DIRECTIONS).view(-1, 1, 1) * 2 * math.pi / DIRECTIONS
    facing = (across * angles.cos()).addcmul_(down, angles.sin()).sub_(across.hypot(down), alpha=0.6).relu_()
    rows, columns = (
        (-((torch.linspace(0, 1, side)[:, None] - torch.linspace(0.15, 0.85, ZONES)) / 0.1).square()).exp()
        for side in floats.shape[2:]
    )
    shape = functional.normalize((rows.T @ (facing @ columns)).flatten(1).sqrt())
    return torch.cat([shape, floats.mean((2, 3))], 1)


def _typical(points: Tensor, fixed: Tensor, count: int) -> NDArray[np.intp]:
    centres = list(fixed) or [points[0]]
    gaps = 1 - (points @ torch.stack(centres).T).amax(1)
    while len(centres) < len(fixed) + count:  # k-means++: the farther from every centre, the likelier to be the next
        centres.append(points[int(torch.multinomial(gaps.clamp(min=1e-6) ** 2, 1))])
        gaps = torch.minimum(gaps, 1 - points @ centres[-1])
    middles = torch.stack(centres)
    for _ in range(25):
        middles, groups = neighbours.cluster(points, middles, rounds=1)
        middles[: len(fixed)] = fixed
    chosen: list[int] = []
    for group in groups.bincount(minlength=len(middles))[len(fixed) :].argsort(descending=True, stable=True):
        likeness = points @ middles[len(fixed) + group]
        likeness[chosen] = -2
        chosen.append(int(likeness.argmax()))
    return np.array(chosen)
