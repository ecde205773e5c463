"""Bags: members with their own samples and settings, and the accuracy on what each never saw."""

from dataclasses import dataclass, replace

import numpy as np

from inkdigit.errors import UsageError
from inkdigit.models.card import Result
from inkdigit.recipes.loading import load_recipe
from inkdigit.recipes.schema import Recipe
from inkdigit.training.loop import Stage
from inkdigit.training.networks import Network
from inkdigit.training.supervised import Indices, Problem

SHARED = ("split", "bag", "preprocess", "kind", "device")  # all members take the same inputs, in one run


@dataclass(frozen=True)
class Member:
    number: int
    recipe: Recipe
    labelled: Indices
    stage: Stage


def draw_members(recipe: Recipe, problem: Problem, stage: Stage, workers: int) -> list[Member]:
    """Of the members that `workers` train side by side, the first shows its progress."""
    bag = recipe.bag
    if bag.members == 1:
        return [Member(0, recipe, problem.labelled, stage)]
    for key in bag.vary:
        if key.partition(".")[0] in SHARED:
            raise UsageError(f"bag.vary: {key} cannot differ between members")
    members = []
    for number in range(bag.members):
        own = stage.then(f"member {number + 1} of {bag.members}", number)
        own = replace(own, speaks=workers > 1 and number % workers == 0)
        settings = {key: values[number % len(values)] for key, values in bag.vary.items()}
        labelled = bootstrap(problem.labelled, problem.targets, own.seed) if bag.bootstrap else problem.labelled
        members.append(Member(number, load_recipe(recipe, settings), labelled, own))
    return members


def bootstrap(labelled: Indices, targets: Indices, seed: int) -> Indices:
    """Drawn within each class, so that no member misses a rare one."""
    random = np.random.default_rng(seed)
    groups = (labelled[targets[labelled] == target] for target in np.unique(targets[labelled]))
    return np.concatenate([random.choice(group, len(group)) for group in groups])


def out_of_bag(members: list[Member], networks: list[Network], problem: Problem) -> Result | None:
    """Each labelled image is judged by the members whose sample lacked it."""
    votes = np.zeros((len(problem.targets), problem.classes), np.float32)
    for member, network in zip(members, networks, strict=True):
        if member.labelled is not problem.labelled and len(unseen := np.setdiff1d(problem.labelled, member.labelled)):
            votes[unseen] += network.predict(problem.inputs[unseen])
    judged = np.flatnonzero(votes.any(1))
    if not len(judged):
        return None
    accuracy = float((votes[judged].argmax(1) == problem.targets[judged]).mean())
    return Result(data="out of bag", count=len(judged), accuracy=accuracy)
