"""Which examples resemble which. Tensors in and out, whatever the examples are."""

import torch
from torch import Tensor
from torch.nn import functional

DIMENSIONS = 64
CELL = 500  # examples per cell of the search; neighbours are sought in a cell and its fringe, so time stays linear
SPREAD, SPREAD_STEPS = 0.9, 20  # the share of a guess that comes from its neighbours; more blurs rare classes


def directions(sample: Tensor) -> tuple[Tensor, Tensor]:
    """A mean, and principal components that are half whitened so that the largest few do not decide everything."""
    mean = sample.mean(0)
    _, sizes, vectors = torch.svd_lowrank(sample - mean, q=min(DIMENSIONS, *sample.shape), niter=3)
    return mean, vectors / (sizes + 1e-3 * sizes[0] + 1e-8).sqrt()


def cluster(points: Tensor, centres: Tensor, rounds: int) -> tuple[Tensor, Tensor]:
    """k-means for unit vectors: the centres, and which each point belongs to."""
    for _ in range(rounds):
        sums = (centres * 1e-3).index_add_(0, _closest(points, centres, 1)[:, 0], points)
        centres = functional.normalize(sums)
    return centres, _closest(points, centres, 1)[:, 0]


def nearest(points: Tensor, count: int) -> Tensor:
    """(n, count): about the most similar others of each unit vector."""
    centres, _ = cluster(points, points[torch.randperm(len(points))[: len(points) // CELL + 1]], rounds=3)
    cells = _closest(points, centres, min(3, len(centres)))
    found = torch.arange(len(points)).unsqueeze(1).repeat(1, count)  # itself, where a cell has too few
    for cell in range(len(centres)):
        inside, around = (cells[:, 0] == cell).nonzero()[:, 0], (cells == cell).any(1).nonzero()[:, 0]
        if len(inside) and len(around) > 1:
            others = around[_closest(points[inside], points[around], min(count + 1, len(around)))[:, 1:]]
            found[inside, : others.shape[1]] = others
    return found


def smooth(guesses: Tensor, neighbours: Tensor) -> Tensor:
    """Mix each row with its neighbours' rows, and theirs with their neighbours'."""
    mixed = guesses
    for _ in range(SPREAD_STEPS):
        mixed = torch.lerp(guesses, functional.embedding_bag(neighbours, mixed, mode="mean"), SPREAD)
    return mixed


def _closest(points: Tensor, others: Tensor, count: int) -> Tensor:
    return torch.cat([(chunk @ others.T).topk(count).indices for chunk in points.split(2048)])
