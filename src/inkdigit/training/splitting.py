"""Which images train, which validate, and which have their labels hidden."""

import numpy as np

from inkdigit.recipes.sections import Split
from inkdigit.training.preparing import Prepared
from inkdigit.training.supervised import Indices, Problem


def split(data: Prepared, settings: Split, seed: int) -> Problem:
    known = np.flatnonzero(data.targets >= 0)
    validation = held_out(known, data.targets, settings.validation)
    labelled = np.setdiff1d(known, validation, assume_unique=True)
    if keep := settings.labels_per_class:
        order = np.random.default_rng(seed).permutation(labelled) if settings.draw == "random" else labelled
        groups = _by_class(order, data.targets)
        labelled = np.sort(np.concatenate([group[:keep] for group in groups]))
        extra = [group[keep : keep + settings.validation_per_class] for group in groups]
        validation = np.sort(np.concatenate([validation, *extra]))
    targets = np.full(len(data.targets), -1)  # hidden labels do not leave this function
    for part in (labelled, validation):
        targets[part] = data.targets[part]
    return Problem(data.inputs, targets, len(data.classes), labelled, np.flatnonzero(targets < 0), validation)


def held_out(known: Indices, targets: Indices, share: float) -> Indices:
    """The last images, as MNIST is usually split; or the last of each class, if the data is sorted by class."""
    count = round(share * len(known))
    if not count:
        return known[:0]
    overall = np.bincount(targets[known])
    tail = np.bincount(targets[known[-count:]], minlength=len(overall))
    if (np.abs(tail - share * overall) <= 0.25 * share * overall).all() and (tail < overall).all():
        return known[-count:]
    groups = _by_class(known, targets)
    return np.sort(np.concatenate([group[max(1, round((1 - share) * len(group))) :] for group in groups]))


def _by_class(indices: Indices, targets: Indices) -> list[Indices]:
    ordered = indices[np.argsort(targets[indices], kind="stable")]
    return np.split(ordered, np.flatnonzero(np.diff(targets[ordered])) + 1)
